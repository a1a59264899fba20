"""Two simulated models: the truth, spoilt by faults at chosen rates.

Each box has its own fixed draw for each fault. A higher rate therefore adds faults without moving the others, and two
runs differ only where their rates do.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

CocoResults = list[dict[str, Any]]

_EASY = ("Text", "Table", "Picture", "List-item")
_SECOND_GUESS = {"Section-header": "Text", "Caption": "Text", "Footnote": "Text", "Title": "Section-header"}


@dataclass(frozen=True)
class Relabelling:
    label: str
    called: str
    category: str
    rate: float


@dataclass(frozen=True)
class Faults:
    """Rates are shares of the boxes that the fault can befall."""

    seed: str
    jitter: float  # each edge's standard deviation, in pixels
    relabellings: tuple[Relabelling, ...] = ()
    merged_paragraphs: float = 0
    merged_columns: float = 0
    leftovers: float = 0  # merged paragraphs that also keep a box of their own
    duplicates: float = 0
    splits: float = 0
    missed_text: float = 0
    missed_footnotes: float = 0
    loose: float = 0
    spurious: float = 0


MODELS = {
    "model_a": Faults(
        seed="a70",  # with this one, the annual report's second page shows all six COTe states
        jitter=1.7,
        relabellings=(Relabelling("Table", "Picture", "financial_reports", 1),),
        merged_paragraphs=0.13,
        merged_columns=0.06,
        leftovers=0.35,
        duplicates=0.25,
        missed_text=0.025,
    ),
    "model_b": Faults(seed="b", jitter=1.6, splits=0.35, missed_footnotes=0.65, loose=0.1, spurious=0.5),
}


@dataclass(frozen=True)
class _Box:
    id: int
    label: str
    left: float
    top: float
    right: float
    bottom: float
    lines: int
    score: float = 1

    def joined(self, other: Self) -> Self:
        return replace(
            self,
            left=min(self.left, other.left),
            top=min(self.top, other.top),
            right=max(self.right, other.right),
            bottom=max(self.bottom, other.bottom),
        )

    def is_above(self, other: Self) -> bool:
        return abs(other.left - self.left) < 30 and 0 <= other.top - self.bottom < 25

    def is_beside(self, other: Self) -> bool:
        shared_height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return 0 < other.left - self.right < 50 and shared_height > (self.bottom - self.top) / 2


def simulate(truth: dict[str, Any], faults: Faults, run: int = 0) -> CocoResults:
    """Predictions for the sample truth. Another `run` nudges the edges and scores, as retraining would."""
    labels = {category["id"]: category["name"] for category in truth["categories"]}
    ids = {name: number for number, name in labels.items()}
    on_page: dict[int, list[_Box]] = {page["id"]: [] for page in truth["images"]}
    for note in truth["annotations"]:
        x, y, width, height = note["bbox"]
        box = _Box(note["id"], labels[note["category_id"]], x, y, x + width, y + height, note["lines"])
        on_page[note["image_id"]].append(box)
    return [
        {
            "image_id": page["id"],
            "category_id": ids[box.label],
            "bbox": [round(value, 1) for value in (box.left, box.top, box.right - box.left, box.bottom - box.top)],
            "score": round(box.score, 3),
        }
        for page in truth["images"]
        for box in _PageSimulation(page, faults, run).predict(on_page[page["id"]])
    ]


@dataclass(frozen=True)
class _PageSimulation:
    page: dict[str, Any]
    faults: Faults
    run: int

    def predict(self, truth: list[_Box]) -> list[_Box]:
        boxes = [spoilt for box in self._merged(list(map(self._scored, truth))) for spoilt in self._spoilt(box)]
        boxes += self._spurious()
        return sorted(map(self._jittered, boxes), key=lambda box: -box.score)

    def _draws(self, *key: object) -> random.Random:
        return random.Random(f"{self.faults.seed} {self.page['id']} {key}")

    def _befalls(self, box: _Box, fault: str, rate: float) -> bool:
        return rate > 0 and self._draws(box.id, fault).random() < rate

    def _scored(self, box: _Box) -> _Box:
        lowest = 0.78 if box.label in _EASY else 0.55
        return replace(box, score=self._draws(box.id, "score").triangular(lowest, 0.98, 0.93))

    def _merged(self, boxes: list[_Box]) -> Iterator[_Box]:
        while boxes:
            box = boxes.pop(0)
            paragraphs = [other for other in boxes if other.label == box.label == "Text"]
            below = [other for other in paragraphs if box.is_above(other)]
            beside = [other for other in paragraphs if box.is_beside(other)]
            parts = []
            if beside and self._befalls(box, "columns", self.faults.merged_columns):
                parts = [box, beside[0]]
            elif below and self._befalls(box, "paragraphs", self.faults.merged_paragraphs):
                parts = [box, below[0], *(other for other in paragraphs if below[0].is_above(other))]
            for part in parts[1:]:
                boxes.remove(part)
                box = replace(box.joined(part), score=box.score * 0.88)
            yield box
            for part in parts:
                if self._befalls(part, "leftover", self.faults.leftovers):
                    yield replace(part, score=part.score * 0.5)

    def _spoilt(self, box: _Box) -> list[_Box]:
        faults = self.faults
        for rule in faults.relabellings:
            applies = (box.label, self.page["doc_category"]) == (rule.label, rule.category)
            if applies and self._befalls(box, "label", rule.rate):
                return [replace(box, label=rule.called, score=box.score * 0.9)]
        if box.label == "Text" and box.lines < 6 and self._befalls(box, "miss", faults.missed_text):
            return []
        if box.label == "Footnote" and self._befalls(box, "miss", faults.missed_footnotes):
            return [replace(box, score=box.score * 0.2)] if self._befalls(box, "glimpse", 0.3) else []
        if box.label == "List-item" and box.lines > 1 and self._befalls(box, "split", faults.splits):
            return _line_by_line(box)
        if box.label in _SECOND_GUESS and self._befalls(box, "duplicate", faults.duplicates):
            return [box, replace(box, label=_SECOND_GUESS[box.label], score=box.score * 0.55)]
        if self._befalls(box, "loose", faults.loose):
            return [self._loosened(box)]
        return [box]

    def _loosened(self, box: _Box) -> _Box:
        draws = self._draws(box.id, "slack")
        left, top, right, bottom = (draws.uniform(7, 22) for _ in range(4))
        grown = replace(
            box, left=box.left - left, top=box.top - top, right=box.right + right, bottom=box.bottom + bottom
        )
        return replace(grown, score=box.score * 0.8)

    def _spurious(self) -> Iterator[_Box]:
        """Specks in the margins, taken for content."""
        width, height = self.page["width"], self.page["height"]
        for label, left, top, right, bottom in (
            ("Page-header", 0.35 * width, 10, 0.6 * width, 30),
            ("Picture", 8, 0.3 * height, 42, 0.38 * height),
            ("Page-footer", 0.2 * width, height - 34, 0.34 * width, height - 14),
        ):
            draws = self._draws(label, "spurious")
            if draws.random() < self.faults.spurious:
                shift = draws.uniform(0, 0.3) * width
                dx, dy = (0, shift) if label == "Picture" else (shift, 0)
                yield _Box(-1, label, left + dx, top + dy, right + dx, bottom + dy, 1, draws.uniform(0.08, 0.42))

    def _jittered(self, box: _Box) -> _Box:
        habit, retraining = self._draws(box.id, box.label, box.top), self._draws(box.id, box.label, box.top, self.run)
        # Edges err less on a single line of text than on a block.
        spread = self.faults.jitter * min(2, max(0.5, (box.bottom - box.top) / 40))
        left, top, right, bottom = (habit.gauss(0, spread) + retraining.gauss(0, 0.08) for _ in range(4))
        return replace(
            box,
            left=max(0, box.left + 2 * left),
            top=max(0, box.top + top),
            right=min(self.page["width"], box.right + 2 * right),
            bottom=min(self.page["height"], box.bottom + bottom),
            score=box.score + retraining.uniform(-0.004, 0.004),
        )


def _line_by_line(box: _Box) -> list[_Box]:
    pitch = (box.bottom - box.top) / box.lines
    return [
        replace(box, top=box.top + line * pitch, bottom=box.top + (line + 1) * pitch - 2, score=box.score * 0.8)
        for line in range(box.lines)
    ]
