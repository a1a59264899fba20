"""Fates against a slow, obvious version on pixels. Sides are long enough for every core to be whole pixels."""

import itertools
import random
from dataclasses import dataclass, replace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from layout_report.metrics.content import scene as scene_module
from layout_report.metrics.content.fates import FATES, INTACT, LOST, NO_FATE, fates_of
from layout_report.metrics.content.pieces import pieces_of
from layout_report.metrics.content.revised_fates import RevisedFates
from support.references import mask_of

WIDTH, HEIGHT, MARGIN = 200, 120, 2


@dataclass(eq=False)
class Shape:
    role: str
    mask: np.ndarray
    unit: object = None
    crowd: bool = False

    @classmethod
    def of(cls, role, left, top, right, bottom, more):
        ring = more.get("ring", [(left, top), (right, top), (right, bottom), (left, bottom)])
        mask = mask_of({"segmentation": [list(itertools.chain(*ring))]}, {"width": WIDTH, "height": HEIGHT})
        return cls(role, mask, more.get("unit", object()), more.get("crowd", False))


def eroded(mask):
    for axis in (0, 1):
        padding = [(MARGIN, MARGIN) if other == axis else (0, 0) for other in (0, 1)]
        mask = sliding_window_view(np.pad(mask, padding), 2 * MARGIN + 1, axis).all(axis=-1)
    return mask


def extent(mask):
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return columns[0], rows[0], columns[-1] + 1, rows[-1] + 1


def rectangles_of(mask, within):
    """Each run of equal rows, as far as it is within the other mask."""
    for _, run in itertools.groupby(range(HEIGHT), lambda row: mask[row].tobytes()):
        band, rows = np.zeros_like(mask), list(run)
        band[rows] = mask[rows] & within[rows]
        if band.any():
            yield extent(band)


def part_in(region, box):
    a, b = extent(region.mask), extent(box.mask)
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def is_beside(a, b):
    inset = min(MARGIN, 0.35 * (a[3] - a[1]))
    level = min(a[3] - inset, b[3]) > max(a[1] + inset, b[1])
    return level and min(a[2], b[2]) - max(a[0], b[0]) < min(a[2] - a[0], b[2] - b[0]) / 2


class RasterPage:
    def __init__(self, truth, predictions):
        self.regions, self.boxes = ([Shape.of(*row) for row in side] for side in (truth, predictions))
        self.core = {region: eroded(region.mask) for region in self.regions}
        self.home, turns = {}, {}
        for box in self.boxes:
            merit = {
                region: ((box.mask & region.mask).sum() / (box.mask | region.mask).sum(), self.agree(region, box))
                for region in self.regions
                if self.share(region, box.mask)
            }
            best = [region for region in merit if merit[region] == max(merit.values()) and self.fits(box, region)]
            if best and self.agree(best[0], box):
                self.home[box] = best[next(turns.setdefault(best[0], itertools.count())) % len(best)]

    @staticmethod
    def fits(box, region):
        whole = box.mask if box.role == region.role == "table" else box.mask | region.mask
        return (box.mask & region.mask).sum() / whole.sum() >= 0.5

    @staticmethod
    def agree(region, box):
        return region.role == box.role or "any" in (region.role, box.role)

    def share(self, region, mask):
        return (self.core[region] & mask).sum() / self.core[region].sum()

    def under(self, region, boxes, depth=1):
        return self.share(region, sum(box.mask.astype(int) for box in boxes) >= depth)

    def carries(self, box, region):
        home, share = self.home.get(box, region), self.share(region, box.mask)
        is_excused = home is not region and self.share(region, home.mask) > share / 2
        return share > 0 and box.role != "artifact" and not is_excused

    def is_of_its_table(self, box, region):
        return box.role == self.home.get(box, region).role == "table" and not self.carries(box, region)

    def holds(self, box, region):
        if region.crowd or region.role == "artifact" or self.share(region, box.mask) < 0.1:
            return False
        part, whole = part_in(region, box), extent(region.mask)
        reaches = all(part[k + 2] - part[k] >= min(2 * MARGIN, (whole[k + 2] - whole[k]) / 2) for k in (0, 1))
        return reaches and self.carries(box, region)

    def mixes(self, box, region, other):
        if other is region or not (self.holds(box, region) and self.holds(box, other)):
            return False
        if region.role != other.role and "any" not in (region.role, other.role):
            return True
        are_several = region.role == other.role and region.role in ("table", "picture")
        return region.unit != other.unit and (are_several or is_beside(part_in(region, box), part_in(other, box)))

    def with_white_space(self, region, boxes):
        """On half pixels, since a piece grows by half of a gap."""
        left, top, right, bottom = extent(region.mask)
        within = np.zeros_like(region.mask)
        within[top:bottom, left:right] = True
        pieces = [piece for box in boxes for piece in rectangles_of(box.mask, within)]
        all_left, all_top, all_right, all_bottom = extent(np.any([box.mask & within for box in boxes], axis=0))
        spans = sorted((piece[1], piece[3]) for piece in pieces)
        tallest = max(end - start for start, end in spans)
        narrowest = min(lower[0] - upper[1] for upper, lower in itertools.pairwise(spans))
        down = MARGIN + (np.clip(narrowest, 0, 2 * tallest) if tallest <= 3 * MARGIN else 0)
        core = self.core[region].repeat(2, axis=0)
        grown = np.zeros_like(core)
        for x0, y0, x1, y1 in pieces:
            across = slice(all_left, all_right) if y1 - y0 <= 3 * MARGIN else slice(x0, x1)
            grown[max(2 * y0 - down, 2 * all_top) : min(2 * y1 + down, 2 * all_bottom), across] = True
        return (core & grown).sum() / core.sum()

    def fate(self, region):
        """The fate, and the share that it affects."""
        if region.crowd or region.role == "artifact":
            return "none", 0
        touching = [box for box in self.boxes if self.share(region, box.mask)]
        own = [box for box in touching if self.agree(region, box) or self.is_of_its_table(box, region)]
        carrying = [box for box in touching if self.carries(box, region)]
        is_text = region.role not in ("table", "picture", "formula")
        kept = self.with_white_space(region, own) if is_text and len(own) > 1 else self.under(region, own)
        if max(kept, self.under(region, touching)) < 0.5:
            return "lost", 1 - self.under(region, touching)
        if kept < 0.5:
            return "mistaken", 1 - self.under(region, own)
        if mixing := [box for box in carrying if any(self.mixes(box, region, other) for other in self.regions)]:
            return "mixed", max(self.share(region, box.mask) for box in mixing)
        if self.under(region, carrying, 2) > 0.5:
            return "repeated", self.under(region, carrying, 2)
        pieces = [box for box in own if box in carrying]
        largest = max((self.share(region, box.mask) for box in pieces), default=0)
        cut = any(is_beside(part_in(region, a), part_in(region, b)) for a, b in itertools.permutations(pieces, 2))
        if round(self.under(region, pieces) - largest, 6) > 0.02 and (cut or not is_text):
            return "broken", 1 - largest
        return ("clipped", 1 - kept) if kept < 0.98 else ("intact", 0)


def random_page(rng):
    roles = ["text"] * 6 + ["table", "picture", "formula", "artifact", "stamp", "any"]

    def shaped(role, left, top, right, bottom, **more):
        if min(right - left, bottom - top) >= 20 and rng.random() < 0.3:
            x, y = rng.randint(left + 8, right - 4), rng.randint(top + 8, bottom - 4)
            more["ring"] = [(left, top), (right, top), (right, y), (x, y), (x, bottom), (left, bottom)]
        return role, left, top, right, bottom, more

    def anywhere():
        left, top = rng.randint(-4, WIDTH - 30), rng.randint(-4, HEIGHT - 30)
        return left, top, left + rng.randint(12, 70), top + rng.randint(12, 45)

    places = [(x, y, x + rng.randint(30, 58), y + rng.randint(8, 34)) for x in (4, 68, 132) for y in (4, 42, 80)]
    places = rng.sample(places, rng.randint(0, 7)) + [anywhere() for _ in range(rng.choice([0, 0, 1, 3]))]
    places += places[: rng.choice([0, 0, 0, 1])]
    truth = [shaped(rng.choice(roles), *box, unit=rng.randint(0, 9), crowd=rng.random() < 0.05) for box in places]
    predictions = [shaped(rng.choice(roles), *anywhere()) for _ in range(rng.choice([0, 0, 1]))]
    for role, left, top, right, bottom, _ in truth:
        x, y, other = (left + right) // 2, (top + bottom) // 2, rng.choice(places)
        whole = (left, top, right, bottom)
        ways = [
            [],
            [whole],
            [whole] * 2,
            [tuple(side + rng.randint(-3, 3) for side in whole)],
            [(left, top, x, bottom), (x, top, right, bottom)],
            [(left, top, right, y), (left, y + rng.randint(0, 3), right, bottom)],
            [(left, top, right, bottom - 5), (left, bottom - 4, x, bottom)],
            [(*map(min, whole[:2], other[:2]), *map(max, whole[2:], other[2:]))],
        ]
        for box in rng.choices(ways, [1, 3, 1, 3, 1, 2, 1, 0.7])[0]:
            predictions.append(shaped(role if rng.random() < 0.9 else rng.choice(roles), *box))
    return truth, predictions


def random_pages(seed, count=15):
    rng = random.Random(seed)
    return zip(*(random_page(rng) for _ in range(count)), strict=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_fates_equal_those_on_rasters(scene_of, seed):
    truth, predictions = random_pages(seed)
    fates = fates_of(scene_of(truth, predictions, (WIDTH, HEIGHT)))
    pages = [RasterPage(*sides) for sides in zip(truth, predictions, strict=True)]
    expected = [(page, region, *page.fate(region)) for page in pages for region in page.regions]
    assert [(*FATES, "none")[fate] for fate in fates.fate] == [fate for _, _, fate, _ in expected]
    assert fates.share == pytest.approx([share for *_, share in expected], abs=1e-8)
    boxes = [box for page in pages for box in page.boxes]
    for (page, region, fate, _), box, other in zip(expected, fates.box, fates.other, strict=True):
        if fate == "mixed":
            assert page.mixes(boxes[box], region, expected[other][1])
        elif fate in ("mistaken", "repeated", "broken", "clipped"):
            assert boxes[box] in page.boxes
            assert page.share(region, boxes[box].mask) > 0


def test_the_random_pages_have_every_fate(scene_of):
    assert set(fates_of(scene_of(*random_pages(0, 60), (WIDTH, HEIGHT))).fate.tolist()) == {NO_FATE, *range(len(FATES))}


def test_the_truth_is_intact_under_itself(scene_of):
    truth, _ = random_pages(0, 400)
    fate = fates_of(scene_of(truth, [page[::-1] for page in truth], (WIDTH, HEIGHT))).fate
    assert set(fate.tolist()) == {INTACT, NO_FATE}


def test_batches_change_nothing(scene_of, monkeypatch):
    scene = scene_of(*random_pages(1, 40), (WIDTH, HEIGHT))
    together = vars(fates_of(scene)), vars(pieces_of(scene))
    monkeypatch.setattr(scene_module, "_PAIRS_A_BATCH", 1)
    np.testing.assert_equal((vars(fates_of(scene)), vars(pieces_of(scene))), together)


def test_every_region_that_is_not_lost_is_found(scene_of):
    scene = scene_of(*random_pages(2, 100), (WIDTH, HEIGHT))
    assert set(pieces_of(scene).region) == set(np.flatnonzero(~np.isin(fates_of(scene).fate, (LOST, NO_FATE))))


@pytest.mark.parametrize("seed", range(3))
def test_revised_fates_equal_those_judged_afresh(scene_of, seed):
    scene = scene_of(*random_pages(seed, 80), (WIDTH, HEIGHT))

    def afresh(is_kept):
        return fates_of(replace(scene, boxes=replace(scene.boxes, shapes=scene.boxes.shapes.of_sources(is_kept)))).fate

    rng = np.random.default_rng(seed)
    first, *others = (rng.random(len(scene.boxes)) < share for share in (0.8, 1, 0.95, 0.9, 0.5, 0.1, 0))
    revised = RevisedFates(scene, first, afresh(first))
    np.testing.assert_equal(revised.among(others[:4]) + revised.among(others[4:]), list(map(afresh, others)))
    np.testing.assert_equal(revised.among([first]), [afresh(first)])
