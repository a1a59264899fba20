"""Reads vocabulary.toml, and says what the names in a list of classes mean."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

Concept = tuple[str, ...]  # the path from the top of the tree, such as ("text", "caption", "table")

_NOT_A_LETTER = re.compile(r"[\W_]+")
# "heading-2", PAGE's "graphic:logo", and SegmOnto's "MainZone:column#1" and "MainZone-P"
_SUBTYPE = re.compile(r"\d+$|[:#].+|(?<=zone)-.+", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """What the vocabulary says of one concept."""

    names: Sequence[str]
    role: str
    unlabelled: bool
    takes_in: Sequence[Concept]


@dataclass(frozen=True)
class _Sense:
    name: str
    means: Concept
    beside_concepts: Sequence[Concept]
    beside_names: frozenset[str]


def spelling_key(name: str) -> str:
    """What names are compared by: `List-item` is `list_item`."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", name)).casefold() or name


def is_within(concept: Concept, broader: Concept) -> bool:
    """A concept is within itself."""
    return concept[: len(broader)] == broader


def meanings(classes: Sequence[str]) -> dict[str, Concept]:
    """The concept of each known class of one side. The whole list is needed: `title` depends on it."""
    plain = {name: concept for name in classes if (concept := _plain_meaning(name))}
    keys = {name: spelling_key(name) for name in classes}
    meant = dict(plain)
    for sense in _senses():
        has_concept = any(is_within(concept, other) for concept in plain.values() for other in sense.beside_concepts)
        if has_concept or not sense.beside_names.isdisjoint(keys.values()):
            meant |= {name: sense.means for name, key in keys.items() if key == sense.name}
    return meant


def entry_of(concept: Concept) -> Entry:
    """A subtype has no entry of its own, and takes its plain name's."""
    return entries().get(concept) or entries()[concept[:-1]]


def roles(classes: Sequence[str]) -> list[str | None]:
    """Each class's role: text, table, picture, formula, artifact or any; None for a name that is not known."""
    meant = meanings(classes)
    return [entry_of(meant[name]).role if name in meant else None for name in classes]


@cache
def vocabulary_file() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def entries() -> dict[Concept, Entry]:
    return dict(_entries_beneath((), vocabulary_file()["concepts"], Entry((), "", False, ())))


def _entries_beneath(parent: Concept, tables: dict[str, Any], inherited: Entry) -> Iterator[tuple[Concept, Entry]]:
    for key, table in tables.items():
        if isinstance(table, dict):
            role, unlabelled = table.get("role", inherited.role), table.get("unlabelled", inherited.unlabelled)
            entry = Entry(table["names"], role, unlabelled, [_concept(path) for path in table.get("takes_in", ())])
            yield (*parent, key), entry
            yield from _entries_beneath((*parent, key), table, entry)


@cache
def _concept_by_key() -> dict[str, Concept]:
    return {spelling_key(name): concept for concept, entry in entries().items() for name in entry.names}


@cache
def _senses() -> list[_Sense]:
    return [
        _Sense(
            spelling_key(sense["name"]),
            _concept(sense["means"]),
            [_concept(path) for path in sense.get("beside_concepts", ())],
            frozenset(map(spelling_key, sense.get("beside_names", ()))),
        )
        for sense in vocabulary_file()["senses"]
    ]


def _concept(path: str) -> Concept:
    return tuple(path.split("."))


def _plain_meaning(name: str) -> Concept | None:
    known = _concept_by_key()
    if concept := known.get(spelling_key(name)):
        return concept
    subtype = _SUBTYPE.search(name.strip())
    if subtype and (concept := known.get(spelling_key(name.strip()[: subtype.start()]))):
        return (*concept, ":" + spelling_key(subtype.group()))
    return None
