"""Seeded edits of YAML in random layouts: each changes one value, and loses no comment."""

import codecs
import itertools
import random
import re

import pytest
import yaml

from envgen.config.editing import append, assign

KEYS = ("one", "two", "three")
WORDS = ("a", "-DX=1", "é😀", "b#c", "d: e # no comment", "it's", "[f]")
COMMENTS = ("", " plain", " a: b", ' "open', " ]}, - x", " *alias &anchor", " # again", " 😀 |")
ENCODINGS = [
    ("utf-8", b""),
    ("utf-8", codecs.BOM_UTF8),
    ("utf-16-le", codecs.BOM_UTF16_LE),
    ("utf-16-be", codecs.BOM_UTF16_BE),
]


class Writer:
    """Writes a value in a random layout, with numbered comments wherever YAML allows one."""

    def __init__(self, chance):
        self.chance, self.numbers, self.comments = chance, itertools.count(), []

    def comment(self):
        self.comments.append(f"# <{next(self.numbers)}>{self.chance.choice(COMMENTS)}")
        return self.comments[-1]

    def end_of_line(self, *, own_lines=True):
        text = f"  {self.comment()}\n" if self.chance.random() < 0.4 else "\n"
        while own_lines and self.chance.random() < 0.25:
            text += (
                " " * self.chance.randrange(9) + self.comment() + "\n" * self.chance.randint(1, 2)
            )
        return text

    def gap(self, column):
        return self.end_of_line() + " " * (column + 1) if self.chance.random() < 0.3 else " "

    def word(self, text):
        if text in WORDS[:4] and self.chance.random() < 0.7:
            return text
        return self.chance.choice([f'"{text}"', "'" + text.replace("'", "''") + "'"])

    def flow(self, value, column):
        if isinstance(value, str):
            return self.word(value) if value else ""
        if isinstance(value, dict):
            entries = [f"{k}:{self.gap(column)}{self.flow(v, column)}" for k, v in value.items()]
        else:
            entries = [self.flow(each, column) for each in value]
        text = ",".join(self.gap(column) + entry + self.gap(column) for entry in entries)
        text += self.chance.choice(["", ","]) if entries else ""
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        return opening + text + self.gap(column) + closing

    def after_sign(self, value, column, *, under_key):
        """Write what follows a key's colon or an item's dash."""
        if value == "":
            return self.end_of_line()
        if isinstance(value, str) and self.chance.random() < 0.2:
            header = self.chance.choice([" |-", " >-"]) + self.end_of_line(own_lines=False)
            after = self.comment() + "\n" if self.chance.random() < 0.3 else ""
            return f"{header}{' ' * (column + 2)}{value}\n{after}"
        anchor = f" &unused{next(self.numbers)}" if self.chance.random() < 0.1 else ""
        if isinstance(value, str) or not value or self.chance.random() < 0.4:
            return anchor + self.gap(column) + self.flow(value, column) + self.end_of_line()
        step = self.chance.choice([0, 2] if under_key and isinstance(value, list) else [2, 4])
        return anchor + self.end_of_line() + self.block(value, column + step)

    def block(self, value, column):
        margin, text = " " * column, ""
        if isinstance(value, dict):
            for key, inner in value.items():
                text += f"{margin}{key}:{self.after_sign(inner, column, under_key=True)}"
        else:
            for item in value:
                text += f"{margin}-{self.after_sign(item, column, under_key=False)}"
        return text

    def document(self, value):
        start = self.chance.choice(["", "---"]) + self.end_of_line()
        if self.chance.random() < 0.15:
            text = start + self.flow(value, 0) + self.end_of_line()
        else:
            text = start + self.block(value, 0)
        text = text.rstrip("\n") if self.chance.random() < 0.2 else text
        return text.replace("\n", self.chance.choice(["\n", "\r\n"]))


def mapping(chance, depth=0):
    value = {}
    for key in chance.sample(KEYS, chance.randint(0 if depth else 1, 3)):
        kinds = ["", chance.choice(WORDS), chance.sample(WORDS, chance.randrange(3))]
        value[key] = chance.choice([*kinds, mapping(chance, depth + 1)] if depth < 2 else kinds)
    return value


def edit(chance, text, data):
    """Make one edit in the text, and the same in the data."""
    keys, holder = [chance.choice(KEYS)], data
    while chance.random() < 0.6:
        inner = holder.get(keys[-1]) or {}
        if not isinstance(inner, dict):
            break
        holder[keys[-1]] = inner
        holder = inner
        keys.append(chance.choice(KEYS))
    old, reason = holder.get(keys[-1]), chance.choice(["", "a reason"])
    if chance.random() < 0.5 and not (old and isinstance(old, dict)):
        item = chance.choice(WORDS)
        holder[keys[-1]] = [*([old] if old and isinstance(old, str) else old or []), item]
        return append(text, keys, item, reason)
    new = chance.choice([chance.choice(WORDS), chance.sample(WORDS, chance.randrange(3))])
    holder[keys[-1]] = new
    return assign(text, keys, new, reason)


def load(saved):
    return yaml.load(saved, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))


@pytest.mark.parametrize("seed", range(4))
def test_no_comment_is_lost_and_no_other_value_changes(seed):
    chance = random.Random(seed)
    for _ in range(150):
        writer, data = Writer(chance), mapping(chance)
        encoding, mark = chance.choice(ENCODINGS)
        saved = mark + writer.document(data).encode(encoding)
        assert load(saved) == data
        for _ in range(3):
            before = saved.decode(encoding)
            after = edit(chance, before, data)
            saved = after.encode(encoding)
            assert load(saved) == data, (before, after)
            assert re.findall(r"# <\d+>", after) == re.findall(r"# <\d+>", before), (before, after)
            assert all(comment in after for comment in writer.comments)
            assert saved.startswith(mark)
            assert "\r\n" not in before or "\n" not in after.replace("\r\n", "")
