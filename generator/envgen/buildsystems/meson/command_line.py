"""Reads Meson's command line."""

from collections.abc import Sequence

from envgen.buildsystems.command_line import Invocation, is_known, ninja_compiles, program_of, split

_VALUES = (
    *("-D", "--buildtype", "--default-library", "--prefix", "--libdir", "--backend", "--wrap-mode"),
    *("--cross-file", "--native-file", "--warnlevel", "--optimization", "--unity"),
    *("--cmake-prefix-path", "--pkg-config-path", "--auto-features", "--force-fallback-for"),
)
_KEPT = (
    "--buildtype",
    "--default-library",
    "--optimization",
    "--warnlevel",
    "--werror",
    "--auto-features",
)
_COMPILING_VERBS = ("compile", "test", "install", "dist")
_OTHER_VERBS = (*_COMPILING_VERBS, "subprojects", "wrap", "introspect")


def read(words: Sequence[str]) -> Invocation | None:
    words = list(words)
    if words[1:3] == ["-m", "mesonbuild.mesonmain"]:
        words[:3] = ["meson"]
    pairs = list(split(words[1:], _VALUES))
    paths = [value for option, value in pairs if not option and is_known(value)]
    if program_of(words) != "meson" or not paths or paths[0] in _OTHER_VERBS:
        return None
    verb = paths.pop(0) if paths[0] in ("setup", "configure") else ""
    options = []
    for option, value in pairs:
        if option == "-D":
            options.append(f"-D{value}")
        elif option in _KEPT:
            options.append(f"{option}={value}".rstrip("="))
    given = dict(pairs)
    # It takes the two directories in either order.
    source = next(
        (path for path in paths if path.strip("./") == ""), paths[1] if paths[1:] else "."
    )
    toolchain = given.get("--cross-file") or given.get("--native-file", "")
    tree = next((path for path in paths if path != source), ".")
    if verb == "configure":
        return Invocation(source=tree, tree=tree, options=tuple(options)) if options else None
    return Invocation(source=source, tree=tree, options=tuple(options), toolchain=toolchain)


def compiles(words: Sequence[str]) -> bool:
    if program_of(words) != "meson":
        return ninja_compiles(words)
    return any(verb in words for verb in _COMPILING_VERBS)
