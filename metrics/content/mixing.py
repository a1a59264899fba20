"""Finds the regions that share a box with one that they must be kept apart from."""

from functools import partial

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, best_in_group, number_distinct, stable_order
from layout_report.metrics.content.beside import row_beside
from layout_report.metrics.content.contacts import HOLDS, MOSTLY, Contacts
from layout_report.metrics.content.cores import LINE_HEIGHT
from layout_report.metrics.content.extents import common_part
from layout_report.metrics.content.roles import ANY, PICTURE, TABLE
from layout_report.metrics.content.tags import are_tagged


def mixing_contacts(contacts: Contacts, carries: Bools, is_asked: Bools) -> tuple[Ints, Ints]:
    """For each mixed region among those asked about: (the contact that has most of it, the other region in that box).

    `carries` marks the contacts whose box takes content from the region.
    """
    scene = contacts.scene
    holds = carries & (contacts.share >= HOLDS) & scene.has_fate[contacts.region]
    regions_held = np.bincount(contacts.box[holds], minlength=len(scene.boxes))
    rows = np.flatnonzero(holds & (regions_held[contacts.box] > 1))
    rows = rows[_reaches_well_in(contacts, rows)]
    rows = rows[stable_order(contacts.box[rows])]
    region, box, share = contacts.region[rows], contacts.box[rows], contacts.share[rows]
    role, unit, area = scene.regions.role[region], scene.unit[region], share * scene.core_area[region]

    partner = _largest_unlike(box, role, area, (role != ANY) & ~scene.is_formula_tag[region])
    # Where a box has several roles, all of them have a partner by now.
    alike = _largest_unlike(box, unit, area, (role == TABLE) | (role == PICTURE))
    partner = np.where(partner >= 0, partner, alike)

    # Under a pile of boxes, a region's largest contact usually settles it, and the others need no search.
    is_largest = np.zeros(len(rows), bool)
    is_largest[best_in_group(region, share)] = True
    (whole, of_box), margin = contacts.extents(rows), scene.margin[region]
    extent, may_share = common_part(whole, of_box), partial(are_tagged, whole, margin, role)
    is_open = is_asked.copy()
    for turn in (is_largest, ~is_largest):
        beside = row_beside(box, extent, margin, unit, turn & is_open[region] & (partner < 0), may_share)
        partner = np.where(partner >= 0, partner, beside)
        is_open[region[turn & (partner >= 0)]] = False

    mixed = np.flatnonzero(is_asked[region] & (partner >= 0))
    worst = mixed[best_in_group(region[mixed], share[mixed])]
    return rows[worst], region[partner[worst]]


def _reaches_well_in(contacts: Contacts, rows: Ints) -> Bools:
    """Does the box reach a line's height into the region, or to its middle? A tenth of a thin core is one pixel."""
    region, box = contacts.extents(rows)
    part = common_part(region, box)
    enough = np.minimum(LINE_HEIGHT * contacts.scene.margin[contacts.region[rows]], MOSTLY * (region[2:] - region[:2]))
    reaches: Bools = np.all(part[2:] - part[:2] >= enough, axis=0)
    return reaches


def _largest_unlike(group: Ints, kind: Ints, area: Floats, among: Bools) -> Ints:
    """For each row among some, the largest of them in its group that is of another kind, or -1."""
    rows = np.flatnonzero(among)
    group, kind, area = number_distinct(group[rows])[0], kind[rows], area[rows]
    largest = best_in_group(group, area)[group]
    is_unlike = kind != kind[largest]
    unlike = np.flatnonzero(is_unlike)
    runners_up = unlike[best_in_group(group[unlike], area[unlike])]
    runner_up = np.full(len(rows), -1)
    runner_up[group[runners_up]] = rows[runners_up]
    partner = np.full(len(among), -1)
    partner[rows] = np.where(is_unlike, rows[largest], runner_up[group])
    return partner
