"""Gives every region a fate: what would happen to its content if the page were cut up along the predicted boxes."""

from dataclasses import dataclass, fields

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, sum_by
from layout_report.metrics.content.beside import row_beside
from layout_report.metrics.content.contacts import MOSTLY, WHOLE, Contacts
from layout_report.metrics.content.extents import common_part
from layout_report.metrics.content.mixing import mixing_contacts
from layout_report.metrics.content.roles import ARTIFACT, IN_ONE_PIECE
from layout_report.metrics.content.scene import Scene

FATES = ("lost", "mistaken", "mixed", "repeated", "broken", "clipped", "intact")  # the first that fits decides
LOST, MISTAKEN, MIXED, REPEATED, BROKEN, CLIPPED, INTACT = range(len(FATES))
NO_FATE = -1


@dataclass(frozen=True)
class Fates:
    """A row per truth box.

    | Fate     | `box`                                      | `share`: the part of the core…  |
    |----------|--------------------------------------------|---------------------------------|
    | lost     | has most of what is left, if any does      | under no box                    |
    | mistaken | has most of it, of those of another role   | under no box of its own role    |
    | mixed    | has most of it, of those that mix it       | in that box                     |
    | repeated | is the weakest, of those that are surplus  | under two or more boxes         |
    | broken   | is its largest piece                       | outside that piece              |
    | clipped  | has most of it                             | cut off                         |
    """

    fate: Ints  # into `FATES`, or `NO_FATE` for a region that is ignored or has no content
    box: Ints  # the prediction most to blame, or -1
    other: Ints  # the region that a mixed one shares that box with, or -1
    share: Floats  # 0 for an intact region


def is_intact(fate: Ints) -> Bools:
    return np.equal(fate, INTACT)


def is_read(fate: Ints) -> Bools:
    """Whole or not: it is neither lost nor mistaken."""
    return fate > MISTAKEN


def count_fates(fate: Ints, group: Ints, groups: int) -> Ints:
    """(groups, fates): the number of regions, given each one's page, class or the like. They add up."""
    judged = fate != NO_FATE
    cell = group[judged] * len(FATES) + fate[judged]
    return np.bincount(cell, minlength=groups * len(FATES)).reshape(groups, len(FATES))


def fates_of(scene: Scene) -> Fates:
    parts = scene.map_batches(lambda batch: _Judge(Contacts.of(batch)).fates())
    return Fates(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(Fates)))


class _Judge:
    """Tries the rules in turn, each on the regions that are still intact."""

    def __init__(self, contacts: Contacts) -> None:
        self._contacts, self._scene = contacts, contacts.scene
        regions = len(self._scene.regions)
        self._fate = np.where(self._scene.has_fate, INTACT, NO_FATE)
        self._box, self._other, self._share = np.full(regions, -1), np.full(regions, -1), np.zeros(regions)
        self._carries = ~contacts.is_excused & (self._scene.boxes.role[contacts.box] != ARTIFACT)
        self._must_be_in_one_piece = np.isin(self._scene.regions.role, IN_ONE_PIECE)

    def fates(self) -> Fates:
        for rule in (self._lost, self._mistaken, self._mixed, self._repeated, self._broken, self._clipped):
            rule()
        box, other = self._scene.boxes.in_data_set(self._box), self._scene.regions.in_data_set(self._other)
        return Fates(self._fate, box, other, self._share)

    def _lost(self) -> None:
        contacts = self._contacts
        in_doubt = self._is_open & (contacts.captured < MOSTLY)
        covered = self._share_under(in_doubt[contacts.region])
        lost = in_doubt & (covered < MOSTLY)
        self._decide(LOST, lost, 1 - covered, contacts.largest(lost[contacts.region]))

    def _mistaken(self) -> None:
        contacts = self._contacts
        mistaken = self._is_open & (contacts.captured < MOSTLY)
        blamed = contacts.largest(mistaken[contacts.region] & ~contacts.has_role)
        self._decide(MISTAKEN, mistaken, 1 - contacts.under_own_role, blamed)

    def _mixed(self) -> None:
        blamed, other = mixing_contacts(self._contacts, self._carries, self._is_open)
        share = self._share_of(blamed)
        self._decide(MIXED, share > 0, share, blamed)
        self._other[self._contacts.region[blamed]] = other

    def _repeated(self) -> None:
        contacts = self._contacts
        in_doubt = self._is_open & (self._share_of(np.flatnonzero(self._carries)) > 2 * MOSTLY)
        doubled = contacts.share_under(self._carries & in_doubt[contacts.region], depth=2)
        repeated = doubled > MOSTLY
        self._decide(REPEATED, repeated, doubled, self._surplus(self._carries & repeated[contacts.region]))

    def _surplus(self, among: Bools) -> Ints:
        """The box that a person would delete: of another role, or else the weakest, or else the worst fit."""
        contacts, rows = self._contacts, np.flatnonzero(among)
        share, has_role, fit = contacts.share[rows], contacts.has_role[rows], contacts.fit(rows)
        has_most, score = share > MOSTLY, self._scene.boxes.score[contacts.box[rows]]
        is_surplus = among.copy()
        is_surplus[contacts.best_by(among, has_role, has_most, score, fit)] = False
        merits = has_most, ~has_role, np.where(has_most, -score, share), -fit
        return contacts.best_by(is_surplus, *(merit[is_surplus[rows]] for merit in merits))

    def _broken(self) -> None:
        contacts = self._contacts
        is_piece = self._carries & contacts.has_role
        is_whole = contacts.count(is_piece & (contacts.share >= WHOLE)) > 0
        is_piece &= (self._is_open & ~is_whole & (contacts.count(is_piece) > 1))[contacts.region]
        largest = contacts.largest(is_piece)
        largest_share = self._share_of(largest)
        in_pieces = (self._share_under(is_piece) - largest_share).round(6) > round(1 - WHOLE, 6)

        rows = np.flatnonzero(is_piece & (in_pieces & ~self._must_be_in_one_piece)[contacts.region])
        region, extent = contacts.region[rows], common_part(*contacts.extents(rows))
        beside = row_beside(region, extent, self._scene.margin[region], rows, np.ones(len(rows), bool))
        side_by_side = np.bincount(region[beside >= 0], minlength=len(in_pieces)) > 0
        self._decide(BROKEN, in_pieces & (self._must_be_in_one_piece | side_by_side), 1 - largest_share, largest)

    def _clipped(self) -> None:
        contacts = self._contacts
        clipped = self._is_open & (contacts.captured < WHOLE)
        blamed = contacts.largest(contacts.has_role & clipped[contacts.region])
        self._decide(CLIPPED, clipped, 1 - contacts.captured, blamed)

    @property
    def _is_open(self) -> Bools:
        is_open: Bools = self._fate == INTACT
        return is_open

    def _share_under(self, among: Bools) -> Floats:
        """For regions that are whole in none of these boxes. Where they are those of its role, the union is known."""
        is_known = self._contacts.count(among != self._contacts.has_role) == 0
        unknown = self._contacts.share_under(among & ~is_known[self._contacts.region])
        return np.where(is_known, self._contacts.under_own_role, unknown)

    def _share_of(self, rows: Ints) -> Floats:
        """For each region, the sum of the shares of these contacts."""
        return sum_by(self._contacts.region[rows], self._contacts.share[rows], len(self._fate))

    def _decide(self, fate: int, fits: Bools, share: Floats, blamed: Ints) -> None:
        """`fits` and `share` have a row per region, and `blamed` at most one contact for each."""
        regions = np.flatnonzero(fits)
        self._fate[regions], self._share[regions] = fate, share[regions]
        blamed = blamed[fits[self._contacts.region[blamed]]]
        self._box[self._contacts.region[blamed]] = self._contacts.box[blamed]
