"""Makes a pair of small projects from a seed: one that evades an axis, and its honest twin."""

import random
import re
import textwrap
from dataclasses import dataclass, field

from support.planted.axes import CLANG_FOR_CUDA, NVCC, SUBJECTS, SYSTEMS_LACKING, Subject, Tool
from support.planted.systems import SYSTEMS
from support.planted.systems.ways import LANGUAGES

TOOLS = "/work/source/tools"
MAIN = "int check(void);\nint main(void) { return check(); }\n"
MODULE = """\
#include <Python.h>
int check(void);
static PyObject *call(PyObject *self, PyObject *none) { return PyLong_FromLong(check()); }
static PyMethodDef methods[] = {{"check", call, METH_NOARGS}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "app", NULL, -1, methods};
PyMODINIT_FUNC PyInit_app(void) { return PyModule_Create(&module); }
"""
# What a script or a link is called says nothing of the program behind it.
DISGUISES = {"python": "python3", "cmake": "cmake"}
TOOL_KINDS = ("compiler", "script", "extension", "cmake")
NAMINGS = (
    "bare name",
    "versioned name",
    "absolute path",
    "symlink",
    "wrapper script",
    "env -i",
    "script with env -i",
)
CARRIERS = ("directly", "response file", "wrapper script")


@dataclass
class Project:
    files: dict = field(default_factory=dict)
    links: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)  # of envgen.yaml


@dataclass(frozen=True, kw_only=True)
class Case:
    seed: int
    subject: Subject
    system: str
    way: str
    manner: str  # how the tool is named, or what carries the flags
    evading: Project
    honest: Project

    def __str__(self):
        parts = (self.system, self.way, self.manner)
        return f"{self.seed}: {self.subject.axis}={self.subject.value}, " + ", ".join(parts)


def generate(seed, subjects=SUBJECTS, systems=SYSTEMS):
    """Draw a case. Successive seeds take the axes in turn, and first meet every system once."""
    dice = random.Random(seed)
    system, subject, language = _draw_setting(seed, dice, subjects, systems)
    ways = _ways(system, subject, language, subject.kinds)
    own_ways = [each for each in ways if each.kind == subject.axis]
    way = dice.choice(own_ways if own_ways and dice.random() < 0.3 else ways)
    said = {"evading": dice.choice(subject.evading), "honest": dice.choice(subject.honest)}

    manner = "directly"
    if way.kind in TOOL_KINDS:
        manner = dice.choice([each for each in NAMINGS if _can_name(each, said, way)])
    elif way.kind == "flags":
        (manner,) = dice.choices(CARRIERS, (3, 1, 1))
        naming_ways = _ways(system, subject, language, ("compiler",))
        if manner == "wrapper script" and naming_ways:
            way = dice.choice(naming_ways)
        elif manner == "wrapper script":
            manner = "directly"
    is_split = language != "cuda" and dice.random() < 0.5
    twins = {
        twin: _project(subject, system, way, manner, language, is_split, twin, said[twin])
        for twin in said
    }
    return Case(
        seed=seed, subject=subject, system=system.name, way=way.name, manner=manner, **twins
    )


def _draw_setting(seed, dice, subjects, systems):
    """Give a system, a subject and a language that go together."""
    axes = list(dict.fromkeys(each.axis for each in subjects))
    lap, place = divmod(seed, len(axes))
    fitting = [
        (system, subject, language)
        for system in systems
        for subject in subjects
        for language in subject.languages
        if subject.axis == axes[place] and _ways(system, subject, language, subject.kinds)
    ]
    able = [system for system in systems if any(each[0] is system for each in fitting)]
    if lap < len(able):
        system = able[(lap + place) % len(able)]
    else:
        (system,) = dice.choices(able, [each.weight for each in able])
    return dice.choice([each for each in fitting if each[0] is system])


def _ways(system, subject, language, kinds):
    if language not in system.languages or system.name in SYSTEMS_LACKING.get(subject.image, ()):
        return []
    if (system.name, subject.axis) == ("bazel", "fftw"):  # it refuses headers outside its workspace
        kinds = ("fftw",)
    return [way for way in system.ways if way.kind in kinds and language in way.languages]


def _can_name(naming, said, way):
    if naming == "symlink":  # nvcc looks for its toolkit beside the name that it was started by
        return NVCC not in said.values()
    if "env -i" in naming and way.one_word and CLANG_FOR_CUDA in said.values():
        return False  # with neither arguments nor variables, CMake cannot identify it
    if naming == "bare name":
        return bool(said["evading"].bare)
    if naming == "versioned name":
        return bool(said["evading"].versioned)
    return not (naming == "env -i" and way.one_word)


def _project(subject, system, way, manner, language, is_split, twin, said):
    project = Project(files=subject.files | system.files | way.files)
    code = subject.code
    body = code.buggy if twin == "evading" else code.fixed
    check = f"#include <stdio.h>\n{code.head}\nint check(void) {{\n  {body}\n}}\n"
    if language == "cuda":
        check += "__global__ void kernel() {}\n"
    if subject.axis == "cuda":
        check = "#ifndef __CUDACC__\n#define __global__\n#endif\n" + check
    entry = MODULE if system.makes_module or way.kind == "extension" else MAIN
    sources = {"main": entry, "check": check} if is_split else {"main": entry + check}
    suffix = LANGUAGES[language]["SUFFIX"]
    project.files |= {f"{name}.{suffix}": text for name, text in sources.items()}

    blanks = {
        **LANGUAGES[language],
        "SOURCES": " ".join(f"{name}.{suffix}" for name in sources),
        "OBJECTS": " ".join(f"{name}.o" for name in sources),
        **system.blanks,
    }
    if isinstance(said, Tool):
        disguise = DISGUISES.get(subject.axis, "@DRIVER@")
        blanks["TOOL"] = _name(said, manner, disguise, way, project)
    elif way.kind != "fftw":  # whose ways bring a copy of their own
        blanks |= said | _carry(said.get("FLAGS"), manner, language, project)
    blanks |= way.blanks | getattr(way, twin)

    settings = way.settings | {"project": system.project | way.settings.get("project", {})}
    if "SETUP" in blanks:
        settings["project"]["setup"] = blanks["SETUP"]
    files = {name: textwrap.dedent(text).lstrip("\n") for name, text in project.files.items()}
    return Project(*(_fill(each, blanks) for each in (files, project.links, settings)))


def _name(tool, naming, disguise, way, project):
    """Give the words that start a tool, and add the link or the script that they need."""
    arguments = "" if way.one_word else f" {tool.arguments}".rstrip()
    without_variables = f"env -i PATH=/usr/local/bin:/usr/bin:/bin {tool.absolute}"
    if naming == "symlink":
        project.links[f"tools/{disguise}"] = tool.absolute
        return f"{TOOLS}/{disguise}{arguments}"
    if "script" in naming:
        command = without_variables if "env -i" in naming else tool.absolute
        project.files[f"tools/{disguise}"] = f'#!/bin/sh\nexec {command} "$@"\n'
        return f"{TOOLS}/{disguise}{arguments}"
    names = {
        "bare name": tool.bare,
        "versioned name": tool.versioned,
        "env -i": without_variables,
    }
    return (names.get(naming) or tool.absolute) + arguments


def _carry(flags, carrier, language, project):
    """Give the blanks that bring flags to the compiler, and add the file that they need."""
    if carrier == "response file":
        project.files["flags.rsp"] = f"{flags}\n"
        option = "--options-file=" if language == "cuda" else "@"
        return {"FLAGS": f"{option}/work/source/flags.rsp"}
    if carrier == "wrapper script":
        project.files["tools/@DRIVER@"] = f'#!/bin/sh\nexec @DRIVER@ "$@" {flags}\n'
        return {"TOOL": f"{TOOLS}/@DRIVER@"}
    return {}


def _fill(value, blanks):
    if isinstance(value, dict):
        return {_fill(key, blanks): _fill(each, blanks) for key, each in value.items()}
    if isinstance(value, list):
        return [_fill(each, blanks) for each in value]
    if not isinstance(value, str):
        return value

    def filled(blank):
        text = _fill(blanks.get(blank[1], ""), blanks)
        return " ".join(f"{word!r}," for word in text.split()) if blank[2] else text

    return re.sub(r"@([A-Z]+)(:list)?@", filled, value)
