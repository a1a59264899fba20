"""A page's boxes as SVG paths, and the close-up that stands beside a finding."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from layout_report.reporting.blocks.pages import Lists, Mark, PageView, ViewSide
from layout_report.reporting.blocks.paths import box_path, group_paths

_SHAPE = 3 / 2
_LEAST_WIDTH = 0.4  # of the page, so that there is some context
_PADDING = 1.15


@dataclass(frozen=True)
class CloseUp:
    side: ViewSide
    mark: Mark
    view_box: str
    truth: str  # the paths of all that the finding has on the page
    predictions: str


def path_of(boxes: Lists, places: Iterable[int] | None = None) -> str:
    """The outlines of all the boxes, or of some."""
    corners = boxes["corners"]
    outlines = boxes.get("outline") or [""] * len(corners)
    return "".join(outlines[at] or box_path(corners[at]) for at in (range(len(corners)) if places is None else places))


def paths_of(pages: Sequence[Lists]) -> list[str]:
    """The `path_of` each of many pages' boxes."""
    if any("outline" in boxes for boxes in pages):
        return list(map(path_of, pages))
    corners = [boxes["corners"] for boxes in pages]
    edges = np.fromiter(chain.from_iterable(chain.from_iterable(corners)), np.int64).reshape(-1, 4).T
    return group_paths(edges, np.repeat(np.arange(len(pages)), list(map(len, corners))), len(pages))


def close_up(view: PageView, finding: int) -> CloseUp | None:
    """Around the clearest of a finding's marks on a page."""
    for side in reversed(view.sides):
        if marks := [mark for mark in (*side.cases, *side.marks) if mark.finding == finding]:
            truth = path_of(side.truth, (at for mark in marks for at in mark.regions))
            boxes = path_of(side.predictions, (at for mark in marks for at in mark.boxes))
            frames = "".join(box_path(mark.corners) for mark in marks if not (mark.regions or mark.boxes))
            return CloseUp(side, marks[0], view_box(view, marks[0]), truth, boxes + frames)
    return None


def view_box(view: PageView, mark: Mark) -> str:
    page = np.array([view.width, view.height])
    low, high = np.reshape(mark.corners, (2, 2)).clip(0, page)
    width = max(_PADDING * ((high - low) * (1, _SHAPE)).max(), _LEAST_WIDTH * view.width)
    size = np.array([width, width / _SHAPE])
    corner = np.where(size < page, np.clip((low + high - size) / 2, 0, page - size), (page - size) / 2)
    return " ".join(f"{length:.0f}" for length in (*corner, *size))


def captions(side: ViewSide) -> list[tuple[Mark, int]]:
    """The marks that show a finding, with how many have the same words."""
    counts = Counter((mark.tag, mark.text, mark.outcome) for mark in side.marks if mark.outcome)
    return [(Mark(tag, text, [], outcome=outcome), count) for (tag, text, outcome), count in counts.most_common()]
