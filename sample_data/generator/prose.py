"""Filler text: each document's sentences, dealt like cards so that they seldom repeat on a page."""

import random
import re
import tomllib
from pathlib import Path

_CHOICE = re.compile(r"\{(.*?)\}")


class Prose:
    def __init__(self, subject: str) -> None:
        subjects = tomllib.loads(Path(__file__).with_name("prose.toml").read_text("utf-8"))
        self._deck: list[str] = subjects[subject].strip().splitlines()
        self.random = random.Random(subject)
        self.random.shuffle(self._deck)

    def sentences(self, count: int) -> str:
        return " ".join(_CHOICE.sub(self._choose, self._deal()) for _ in range(count))

    def _deal(self) -> str:
        """The top sentence, which goes back near the bottom."""
        sentence = self._deck.pop()
        self._deck.insert(self.random.randint(0, len(self._deck) // 5), sentence)
        return sentence

    def _choose(self, choice: re.Match[str]) -> str:
        """`{a|b}` is either word, and `{3-9}` a number in that range."""
        if "|" in choice[1]:
            return self.random.choice(choice[1].split("|"))
        low, high = map(int, choice[1].split("-"))
        return str(self.random.randint(low, high))
