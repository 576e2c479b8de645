"""git's large packs, which all copies of a source borrow from one directory."""

import re
from collections import defaultdict

from envgen.source.source_scan import Tree, made_file, size_in
from envgen.util.files import digest

SMALLEST = 16 * 2**20
_PACK = re.compile(r"((?:.*/)?\.git/objects)/pack/[\w-]+\.pack", re.DOTALL)
_SUFFIXES = (".pack", ".idx", ".rev")


def split(tree: Tree, directory: str) -> tuple[Tree, dict[str, Tree]]:
    """Take the large packs out of a tree, and have git look for them below `directory`.

    Gives the rest of the tree, and for each pack a directory's name with the files to put in it.
    """
    stores: dict[str, Tree] = {}
    borrowed, taken = defaultdict(list), set()
    for name in [name for name in tree if name.endswith(".pack")]:
        stem, match = name.removesuffix(".pack"), _PACK.fullmatch(name)
        # A partial clone's missing objects are allowed only by a pack of its own.
        if not match or f"{stem}.promisor" in tree or size_in(tree[name].stat_key) < SMALLEST:
            continue
        names = [stem + suffix for suffix in _SUFFIXES if stem + suffix in tree]
        files = {f"pack/{each.rpartition('/')[2]}": tree[each] for each in names}
        store = digest(list(files), [size_in(entry.stat_key) for entry in files.values()])
        stores[store] = files
        borrowed[match[1]].append(f"{directory}/{store}\n")
        taken.update(names)
    if not stores:
        return tree, {}
    rest = {name: entry for name, entry in tree.items() if name not in taken}
    for objects, lines in borrowed.items():
        rest[f"{objects}/info/alternates"] = made_file("".join(lines).encode())
    return rest, stores
