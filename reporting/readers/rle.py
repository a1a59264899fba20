"""COCO's run-length masks as rectangles, many at a time and without drawing their pixels.

Column by column, the counts alternate between a gap and a run. Compressed, a count is written in 5-bit digits, as its
difference from the count two before. So where a mask's edges are level the text is all "0", which is skipped unread.
"""

from collections.abc import Sequence

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Ints,
    concat_columns,
    expand_ranges,
    first_rows,
    is_run_start,
    place_in_run,
    stable_order,
)
from layout_report.metrics.batches import cut_by_work, in_parallel
from layout_report.reporting.readers.coco_records import Rle
from layout_report.reporting.readers.shapes import MOST_MASK_PIXELS

_CHARACTERS_A_BATCH = 1_200_000
_MORE, _NEGATIVE, _DIGIT_BITS, _MOST_DIGITS = 32, 16, 5, 7


class MaskError(ValueError):
    def __init__(self, mask: int, problem: str) -> None:
        super().__init__(problem)
        self.mask = mask


def mask_rectangles(masks: Sequence[Rle]) -> tuple[Ints, Ints]:
    """Each rectangle's mask, and (4, rectangles) corners. An empty mask is one rectangle of zeros."""
    height, width = (np.array([rle.size[axis] for rle in masks], float) for axis in (0, 1))
    for number in np.flatnonzero((np.minimum(height, width) < 1) | (height * width > MOST_MASK_PIXELS)).tolist():
        size, limit = masks[number].size, MOST_MASK_PIXELS // 10**6
        raise MaskError(number, f"the mask is {size[1]} × {size[0]}, and the limit is {limit} megapixels")
    height, width = height.astype(np.int64), width.astype(np.int64)
    texts = [text if type(text := rle.counts) is str else _as_text(at, rle) for at, rle in enumerate(masks)]
    length = np.fromiter(map(len, texts), np.int64, len(texts))

    def decode(batch: slice) -> tuple[Ints, Ints]:
        text = "".join(texts[batch]).encode("latin-1", "replace")
        last = np.frombuffer(text or b" ", np.uint8)[np.cumsum(length[batch]) - 1]
        for number in np.flatnonzero((length[batch] == 0) | (last - np.uint8(ord("0")) >= _MORE)).tolist():
            raise _damaged(batch.start + number, masks[batch.start + number])  # its last count is unfinished
        mask, gap, run, repeats, is_damaged = _stretches(text, length[batch])
        is_damaged[mask[(gap < 0) | (run < 0)]] = True
        is_damaged |= np.bincount(mask, (gap + run) * repeats.astype(float)) != height[batch] * width[batch]
        if is_damaged.any():
            number = batch.start + int(is_damaged.argmax())
            raise _damaged(number, masks[number])
        mask, corners = joined_across(*_columns(mask, gap, run, repeats, height[batch], width[batch]))
        if len(empty := np.flatnonzero(np.bincount(mask, minlength=len(is_damaged)) == 0)):
            at = np.searchsorted(mask, empty)
            mask, corners = np.insert(mask, at, empty), np.insert(corners, at, 0, axis=1)
        return mask + batch.start, corners.astype(np.int32)

    mask, corners = concat_columns(in_parallel(decode, cut_by_work(length, _CHARACTERS_A_BATCH)))
    return mask, corners


def _damaged(number: int, rle: Rle) -> MaskError:
    return MaskError(number, f"the mask's counts do not make a picture of {rle.size[1]} × {rle.size[0]}")


def _as_text(number: int, rle: Rle) -> str:
    (height, width), counts = rle.size, rle.counts
    are_whole = isinstance(counts, list) and set(map(type, counts)) == {int}
    if are_whole and min(counts) >= 0 and sum(counts) == height * width:
        from pycocotools import mask

        counts = mask.frPyObjects({"size": [height, width], "counts": counts}, height, width)["counts"]
    if not isinstance(counts, bytes):
        raise _damaged(number, rle)
    return counts.decode("latin-1")


def _stretches(text: bytes, length: Ints) -> tuple[Ints, Ints, Ints, Ints, Bools]:
    """The (mask, gap, run, repeats) of each stretch of equal pairs of counts, and which masks are not such text."""
    characters = np.frombuffer(text, np.uint8)
    at = np.flatnonzero(characters != ord("0"))
    code = characters[at] - np.uint8(ord("0"))
    bounds = first_rows(np.append(length, 0))
    first_code = np.searchsorted(at, bounds)
    carried = first_rows(np.append(code >= _MORE, False).astype(np.int64))
    first_count = bounds - carried[first_code]
    counts = np.diff(first_count)
    pairs = (counts + 1) // 2
    first_pair = first_rows(pairs)
    slot = at - carried[:-1] + np.repeat(2 * first_pair - first_count[:-1], np.diff(first_code))
    place = place_in_run(slot)
    is_damaged = np.zeros(len(length), bool)
    is_damaged[np.searchsorted(bounds, at[(code >= 2 * _MORE) | (place >= _MOST_DIGITS)], "right") - 1] = True
    digit = (code & (_MORE - 1)).astype(np.int64) - _MORE * ((code & (_MORE | _NEGATIVE)) == _NEGATIVE)

    # A mask's first two gaps are written whole, and its last pair may lack a run, so these start stretches too.
    last_pair = first_pair + pairs - 1
    is_start = np.zeros(pairs.sum(), bool)
    for pair in (slot >> 1, first_pair, np.minimum(first_pair + 1, last_pair), last_pair):
        is_start[pair] = True
    start = np.flatnonzero(is_start)
    stretch_at = np.empty(len(is_start), np.int32)
    stretch_at[start] = np.arange(len(start))
    change = np.zeros(2 * len(start), np.int64)
    np.add.at(change, 2 * stretch_at[slot >> 1] + (slot & 1), digit << (_DIGIT_BITS * place))
    first, last = stretch_at[first_pair], stretch_at[last_pair]
    mask = np.repeat(np.arange(len(length)), last + 1 - first)
    gap, run = np.cumsum(change[::2]), np.cumsum(change[1::2])
    gap -= gap[first][mask]
    run -= (run[first] - change[1::2][first])[mask]
    gap[first], run[last[counts % 2 == 1]] = change[::2][first], 0
    return mask, gap, run, np.diff(start, append=len(is_start)), is_damaged


def _columns(mask: Ints, gap: Ints, run: Ints, repeats: Ints, height: Ints, width: Ints) -> tuple[Ints, ...]:
    """The (mask, left, top, right, bottom) of rectangles, in the order of their columns."""
    start = first_rows((gap + run) * repeats) - first_rows(height * width)[mask] + gap
    height = height[mask]
    left, top = np.divmod(start, height)
    is_block = ((gap + run == height) | (repeats == 1)) & (top + run <= height)
    if (is_block | (run == 0)).all():
        real = np.flatnonzero(run)
        left, top = left[real], top[real]
        return mask[real], left, top, left + repeats[real], top + run[real]
    # Other stretches go run by run, and a run that reaches into further columns is cut at their ends.
    stretch, repeat = expand_ranges(np.zeros_like(run), np.where(is_block, 1, repeats) * (run > 0))
    start, height = start[stretch] + repeat * (gap + run)[stretch], height[stretch]
    end = start + run[stretch]
    piece, left = expand_ranges(start // height, (end - 1) // height - start // height + 1)
    stretch, height = stretch[piece], height[piece]
    top, bottom = np.maximum(start[piece] - left * height, 0), np.minimum(end[piece] - left * height, height)
    return mask[stretch], left, top, left + np.where(is_block, repeats, 1)[stretch], bottom


def joined_across(mask: Ints, left: Ints, top: Ints, right: Ints, bottom: Ints) -> tuple[Ints, Ints]:
    """Join the rectangles of one top and bottom that stand side by side. They come in the order of their columns."""
    order = stable_order(mask * (top.max(initial=0) + 1) + top)
    starts = is_run_start(mask[order], top[order], bottom[order])
    starts[1:] |= left[order[1:]] != right[order[:-1]]
    first, last = order[starts], order[np.roll(starts, -1)]
    return mask[first], np.array([left[first], top[first], right[last], bottom[first]])
