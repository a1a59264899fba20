"""The record of what was left out, clipped, rescaled or assumed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    kind: str  # a stable snake_case name, for scripts
    count: int
    text: str  # a whole sentence, with the count in it
    prominent: bool = False  # does it change how the headline figures should be read?
