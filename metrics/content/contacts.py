"""Which boxes lie on which regions' cores, and how much of a core lies under several of them together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from layout_report.metrics.arrays import (
    Bools,
    Floats,
    Ints,
    best_in_group,
    is_run_start,
    number_distinct,
    place_in_run,
    rows_with,
    stable_order,
    sum_by,
)
from layout_report.metrics.cells import Cells, map_cells
from layout_report.metrics.content.extents import area_of, common_part, iou_of
from layout_report.metrics.content.roles import IN_ONE_PIECE, TABLE, TEXT
from layout_report.metrics.content.scene import Scene
from layout_report.metrics.content.white_space import with_white_space
from layout_report.metrics.pairs import Overlaps, overlapping_pairs
from layout_report.metrics.rectangles import Rectangles

# Shares of a core
WHOLE = 0.98
MOSTLY = 0.5
HOLDS = 0.1  # a box with less of a region than this only grazes it
_DIGITS = 9  # of a share. The order of a sum depends on the batch, and its rounding must not decide a fate.


@dataclass(frozen=True)
class Contacts:
    """A row per box that lies on a region's core, ordered by region and then by box."""

    scene: Scene
    region: Ints
    box: Ints
    share: Floats  # of the core

    @classmethod
    def of(cls, scene: Scene) -> Self:
        pairs = _shared_areas(scene.cores, scene.boxes.shapes)
        return cls(scene, pairs.first, pairs.second, (pairs.area / scene.core_area[pairs.first]).round(_DIGITS))

    def __len__(self) -> int:
        return len(self.region)

    @cached_property
    def has_role(self) -> Bools:
        """Is the box of the region's own role? A table's own box will do for what is labelled within the table."""
        role, home = self.scene.regions.role, self._excused_by
        is_its_tables: Bools = (home >= 0) & (role[home] == TABLE) & (self.scene.boxes.role[self.box] == TABLE)
        return self._agrees | is_its_tables

    @cached_property
    def is_excused(self) -> Bools:
        """Is the box on this region only because the region that it was drawn for is, too?"""
        return self._excused_by >= 0

    @cached_property
    def _agrees(self) -> Bools:
        scene = self.scene
        is_read_as_text = scene.is_formula_tag[self.region] & (scene.boxes.role[self.box] == TEXT)
        agrees: Bools = scene.agree(scene.regions.label[self.region], scene.boxes.label[self.box]) | is_read_as_text
        return agrees

    @cached_property
    def _excused_by(self) -> Ints:
        """That other region, or -1."""
        scene = self.scene
        excused = np.full(len(self), -1)
        is_shared = self.count(np.bincount(self.box)[self.box] > 1) > 0
        stacked = _shared_areas(scene.cores.of_sources(is_shared), scene.regions.shapes.of_sources(is_shared))
        is_other = stacked.first != stacked.second
        if not is_other.any():
            return excused
        is_stacked = np.bincount(stacked.first[is_other], minlength=len(scene.regions)) > 0
        in_doubt = np.bincount(self.box[is_stacked[self.region]], minlength=len(scene.boxes)) > 0
        home = self._drawn_for(np.flatnonzero(in_doubt[self.box]))[self.box]
        rows = np.flatnonzero((home >= 0) & (home != self.region))
        explained = _area_at(stacked, self.region[rows], home[rows]) / scene.core_area[self.region[rows]]
        rows = rows[(explained - MOSTLY * self.share[rows]).round(_DIGITS) > 0]
        excused[rows] = home[rows]
        return excused

    def extents(self, rows: Ints) -> tuple[Floats, Floats]:
        """The regions' extents and the boxes'."""
        return self.scene.regions.extent.take(self.region[rows], 1), self.scene.boxes.extent.take(self.box[rows], 1)

    def fit(self, rows: Ints) -> Floats:
        return iou_of(*self.extents(rows))

    def best(self, rows: Ints, value: Floats) -> Ints:
        """For each region that has any of `rows`, the one with the highest value."""
        return rows[best_in_group(self.region[rows], value)]

    def best_by(self, among: Bools, *merits: Floats | Bools) -> Ints:
        """The same by several values, which have a row for each of `among`. A later one only breaks ties."""
        rows = np.flatnonzero(among)
        rows = rows[np.lexsort([*(-merit.astype(float) for merit in reversed(merits)), self.region[rows]])]
        return rows[is_run_start(self.region[rows])]

    def largest(self, among: Bools) -> Ints:
        rows = np.flatnonzero(among)
        return self.best(rows, self.share[rows])

    def count(self, among: Bools) -> Ints:
        return np.bincount(self.region[among], minlength=len(self.scene.regions))

    def share_under(self, among: Bools, depth: int = 1) -> Floats:
        """For each region, the share of its core that lies under at least `depth` of these boxes."""
        boxes, whole_boxes = self.count(among), self.count(among & (self.share == 1))
        share = sum_by(self.region, self.share * among, len(boxes)) * (boxes >= depth)
        share[whole_boxes >= depth] = 1
        needs_cells = (boxes >= max(depth, 2)) & (whole_boxes < depth)
        by_cells = self._share_under_shapes(self._box_shapes(among & needs_cells[self.region]), depth)
        return np.where(needs_cells, by_cells, share)

    @cached_property
    def under_own_role(self) -> Floats:
        """For each region. Most are whole in one box, which counts as 1 and needs no union."""
        is_whole = self.count(self.has_role & (self.share >= WHOLE)) > 0
        return self.share_under(self.has_role & ~is_whole[self.region]) + is_whole

    @cached_property
    def captured(self) -> Floats:
        """The same, with the white space of text that is in several boxes."""
        is_split = (self.under_own_role < WHOLE) & (self.count(self.has_role) > 1)
        is_split &= ~np.isin(self.scene.regions.role, IN_ONE_PIECE)
        grown = with_white_space(self._box_shapes(self.has_role & is_split[self.region]), self.scene.margin)
        captured: Floats = np.maximum(self.under_own_role, self._share_under_shapes(grown, 1))
        return captured

    def _drawn_for(self, rows: Ints) -> Ints:
        """For each box of `rows`: the region that it matches best, if by half and in its role; else -1.

        A table's box need only lie mostly in it, since the cells under a piece of a table are not mistaken for one.
        """
        regions, boxes = self.scene.regions, self.scene.boxes
        rows = rows[stable_order(self.box[rows])]
        region, box = self.region[rows], self.box[rows]
        sides = (
            side.shapes.of_sources(np.bincount(members, minlength=len(side)) > 0)
            for side, members in ((regions, region), (boxes, box))
        )
        shared = _area_at(_shared_areas(*sides), region, box)
        iou = (shared / (regions.area[region] + boxes.area[box] - shared)).round(_DIGITS)
        merit = iou + self._agrees[rows] * 10.0 ** -(_DIGITS + 1)
        highest = np.zeros(len(boxes))
        np.maximum.at(highest, box, merit)
        is_of_table = (regions.role[region] == TABLE) & (boxes.role[box] == TABLE)
        fit = np.where(is_of_table, (shared / boxes.area[box]).round(_DIGITS), iou)
        is_best = (merit == highest[box]) & (fit >= MOSTLY) & self._agrees[rows]
        region, box = region[is_best], box[is_best]

        # Where the truth has one shape several times, the boxes that match it take the copies in turn.
        first = np.flatnonzero(is_run_start(box))
        copies = np.diff(first, append=len(box))
        by_region = stable_order(region[first])
        turn = np.empty(len(first), np.int64)
        turn[by_region] = place_in_run(region[first][by_region])
        home = np.full(len(boxes), -1)
        home[box[first]] = region[first + turn % copies]
        return home

    def _box_shapes(self, among: Bools) -> Rectangles:
        """What the boxes have within their regions' extents, with each region as a page of its own."""
        shapes = self.scene.boxes.shapes
        contact, row = rows_with(shapes.source, self.box[among])
        region = self.region[among][contact]
        corners = common_part(shapes.corners.take(row, 1), self.scene.regions.extent.take(region, 1))
        return Rectangles(np.ones_like(region), region, corners).take(np.flatnonzero(area_of(corners) > 0))

    def _share_under_shapes(self, box_shapes: Rectangles, depth: int) -> Floats:
        def area_under(cells: Cells) -> tuple[Ints, Floats]:
            is_box = cells.source
            return cells.sum_by_page(cells.area * ((cells.depth(is_box) >= depth) & (cells.depth(1 - is_box) > 0)))

        core_area = self.scene.core_area
        cores = self.scene.cores.of_sources(np.bincount(box_shapes.page, minlength=len(core_area)) > 0)
        each_alone = Rectangles(np.zeros_like(cores.source), cores.source, cores.corners)
        share = np.zeros(len(core_area))
        for regions, (area,) in map_cells([each_alone, box_shapes], area_under):
            share[regions] += area / core_area[regions]
        return share.round(_DIGITS)


def _pair_key(first: Ints, second: Ints, seconds: int) -> Ints:
    return first * seconds + second


def _shared_areas(first: Rectangles, second: Rectangles) -> Overlaps:
    """A row per pair of sources, in their order, however many rectangles each is made of."""
    seconds = int(second.source.max(initial=0)) + 1

    def added_up(pairs: Overlaps) -> Overlaps:
        pair, example = number_distinct(_pair_key(pairs.first, pairs.second, seconds))
        return Overlaps(pairs.first[example], pairs.second[example], sum_by(pair, pairs.area, len(example)))

    return overlapping_pairs(first, second, added_up)


def _area_at(pairs: Overlaps, first: Ints, second: Ints) -> Floats:
    """Look pairs up in `_shared_areas`, which is not empty. One that is not there has no area."""
    seconds = int(max(pairs.second.max(), second.max(initial=0))) + 1
    known, wanted = _pair_key(pairs.first, pairs.second, seconds), _pair_key(first, second, seconds)
    row = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[row] == wanted, pairs.area[row], 0)
