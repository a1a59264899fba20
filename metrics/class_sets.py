"""Groups a page's area by which truth classes and which predicted classes lie on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, members_of, number_distinct, sum_by
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.matrices import GroupMatrices
from layout_report.metrics.rectangles import Rectangles

# Sets are bit masks, in as many words as it takes. A word is small enough to sort together with a cell's number.
_BITS_A_WORD = 28

Entries = tuple[Ints, Ints, Ints, Floats]
Rule = Callable[[Bools, Bools], Entries]
"""From (combinations, classes) truth and predicted sets to the (combination, row, column, weight) of a unit of area.

Column 0 of a set is Background. Entries are ordered by combination."""


@dataclass(frozen=True)
class _ClassSets:
    page: Ints  # a row per page and combination
    combination: Ints
    area: Floats
    members: Bools  # (combinations, codes)


def class_set_matrices(truth: Rectangles, predicted: Rectangles, classes: int, rule: Rule) -> list[GroupMatrices]:
    """Apply `rule` to the area that anything covers, in parts that add up. The rectangles' `source` is their class."""

    def matrices(cells: Cells) -> GroupMatrices:
        # Only the classes on these pages take up bits, so a large taxonomy costs little.
        present = np.flatnonzero(np.bincount(cells.source >> 1))
        code = np.zeros(2 * classes, np.int64)
        code[np.concatenate([2 * present, 2 * present + 1])] = np.arange(2 * len(present))
        sets = _class_sets(cells, code[cells.source], 2 * len(present))
        combination, row, column, weight = rule(*map(_with_background, np.hsplit(sets.members, 2)))
        entries = np.bincount(combination, minlength=len(sets.members))
        part, entry = members_of(entries, sets.combination)
        index = np.append(0, present + 1)
        value = sets.area[part] * weight[entry]
        return GroupMatrices.added_up(classes + 1, sets.page[part], index[row][entry], index[column][entry], value)

    sides = [replace(truth, source=2 * truth.source), replace(predicted, source=2 * predicted.source + 1)]
    return map_cells(sides, matrices)


def every_pairing(rows: Bools, columns: Bools) -> tuple[Ints, Ints, Ints]:
    """The (combination, row, column) of each member of one set with each member of the other."""
    (combination, row), (_, column) = np.nonzero(rows), np.nonzero(columns)
    members = columns.sum(axis=1)
    which, member = members_of(members, combination)
    return combination[which], row[which], column[member]


def _with_background(members: Bools) -> Bools:
    return np.column_stack([~members.any(axis=1), members])


def _class_sets(cells: Cells, code: Ints, codes: int) -> _ClassSets:
    word_of, bit = np.divmod(code, _BITS_A_WORD)
    words = [
        cells.paint(np.bitwise_or, ((word_of == word) << bit).astype(np.int32), 0)
        for word in range(-(-codes // _BITS_A_WORD))
    ]
    covered = np.flatnonzero(np.any(words, axis=0) & (cells.area > 0))
    part, first = _number_by_words(cells.page[covered] - cells.page[0], [word[covered] for word in words])
    cell = covered[first]
    combination, example = _number_by_words(np.zeros(len(cell), np.int64), [word[cell] for word in words])
    members = np.hstack([word[cell[example], None] >> np.arange(_BITS_A_WORD) & 1 for word in words])
    return _ClassSets(
        cells.page[cell], combination, sum_by(part, cells.area[covered], len(cell)), members[:, :codes] > 0
    )


def _number_by_words(number: Ints, words: list[np.typing.NDArray[np.int32]]) -> tuple[Ints, Ints]:
    for word in words:
        number, first = number_distinct(number << _BITS_A_WORD | word)
    return number, first
