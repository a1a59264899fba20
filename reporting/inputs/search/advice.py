"""The words for a reading that fits better, and the options that ask for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from layout_report.inputs.coordinates import Reading
from layout_report.inputs.frames import NORMALISED, UNSCALED, Frame
from layout_report.inputs.search.geometry import changed_fields
from layout_report.inputs.search.pages import Misfits
from layout_report.inputs.search.rounding import round_factor
from layout_report.wording import counted, listed

AS_THEY_ARE = "--offset 0,0 to score them as they are"

_MOST_PAGES_NAMED = 20
ORDERS = {
    "xywh": "a corner and a size",
    "xyxy": "two corners",
    "cxcywh": "a centre and a size",
    "xxyy": "left, right, top and bottom",
    "yxhw": "a corner and a size with y first",
    "yxyx": "two corners with y first",
    "cycxhw": "a centre and a size with y first",
    "yyxx": "top, bottom, left and right",
}


@dataclass(frozen=True)
class Change:
    meaning: str  # follows "the boxes are"
    option: str


def changes(as_read: Reading, other: Reading, *, truth_in_pixels: bool) -> list[Change]:
    x, y = other.offset
    every = {
        "box_format": Change(ORDERS[other.box_format], f"--box-format {other.box_format}"),
        "origin": Change(f"measured from the {other.origin.replace('-', ' ')} corner", f"--origin {other.origin}"),
        "rotation": Change(f"from pages turned {other.rotation}° clockwise", f"--rotation {other.rotation}"),
        "frame": _resized(as_read, other, truth_in_pixels),
        "offset": Change(f"out of place by {-x + 0:g}, {-y + 0:g} pixels", f"--offset {x:.7g},{y:.7g}"),
    }
    return [every[field] for field in changed_fields(as_read, other)]


def meaning(some: Sequence[Change]) -> str:
    return listed([change.meaning for change in some])


def options(some: Sequence[Change]) -> str:
    return " ".join(change.option for change in some)


def misfit_pages(name: str, misfits: Misfits, names: Sequence[str], as_read: Reading) -> str:
    """What is wrong, and what to do about it."""
    shown = [names[page] for page in misfits.pages[:_MOST_PAGES_NAMED]]
    rest = len(misfits.pages) - len(shown)
    pages = listed(shown + [f"{rest:,} more"] * (rest > 0))
    start = f"On at least {len(misfits.pages):,} of {counted(misfits.of, 'page')}, the boxes of {name} fit"
    if misfits.on_neighbours:
        return f"{start} the page before or after their own: {pages}. Mend those pages' names, numbers or ids."
    way = "at another scale"
    if misfits.readings:
        way = meaning(changes(as_read, misfits.readings[0], truth_in_pixels=False))
    return (
        f"{start} the truth only when read another way, such as {way}: {pages}. Mend those pages on whichever side is "
        "wrong, or have the predictions state each image's size (COCO's images, or page_width and page_height columns)."
    )


def _resized(as_read: Reading, other: Reading, truth_in_pixels: bool) -> Change:
    frame = other.frame or UNSCALED
    if frame.kind == "letterbox":
        return Change(f"from images padded to {'a square' if frame.width == 1 else frame}", f"--letterbox {frame}")
    is_uniform = frame.kind == "size" and frame.width == frame.height
    if truth_in_pixels and as_read.frame == NORMALISED and is_uniform and not any(other.offset):
        # Fractions of a page have no scale of their own to be wrong in.
        factor = round_factor(1 / frame.width, 0.001 / frame.width)
        share = Frame("factor", factor, factor)
        return Change(
            f"for pages that are {share} of the size that the truth or its images give", f"--page-size {share}"
        )
    special = {NORMALISED: "fractions of the page", UNSCALED: "in the truth's pixels"}
    side = f"{frame.kind} side" if frame.kind in ("longest", "shortest") else frame.kind
    size = str(frame) if frame.kind in ("size", "factor") else f"a {side} of {frame.width:g}"
    return Change(special.get(frame, f"from images resized to {size}"), f"--prediction-size {frame}")
