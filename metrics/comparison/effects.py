"""How much of each drop each shift accounts for.

The parts of a drop in F1, COTe or `intact` add up to it exactly. Those of AP and `order` are estimates, which are
scaled to add up to it where they come near.
"""

from dataclasses import replace
from functools import cached_property
from itertools import starmap

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, count_by, number_distinct, ratio, sum_by, take_or
from layout_report.metrics.comparison.harm_table import CUT_OFF, REGROUPING
from layout_report.metrics.comparison.losses import RANK, Losses, rank_losses
from layout_report.metrics.comparison.scopes import EVERY
from layout_report.metrics.comparison.scorecard import COTE, COUNTS_TOWARDS, DECIDING, F1, INTACT, MAP, ORDER, READ
from layout_report.metrics.comparison.shifts import SCORES, Shift, Shifts
from layout_report.metrics.content import fates
from layout_report.metrics.diagnosis.harms import Way

_NEAR = 3  # times, either way


class Effects:
    """On some drops, each of one figure in one scope.

    The sources of losses are numbered: the turnover's harms, and then the regions, for a box that only changed. A
    source can also be RANK, or -1 for none that is known.
    """

    def __init__(self, shifts: Shifts, figure: Ints, scope: Ints) -> None:
        better, worse, turnover = shifts.better, shifts.worse, shifts.turnover
        self._better, self._worse, self._turnover = better, worse, turnover
        self._truth, self._scopes = worse.dataset.truth, worse.scorecard.scopes
        self._first_new, self._first_region = len(turnover.old), len(turnover.cause)
        self._sides = ((better, 0, -1.0), (worse, self._first_new, 1.0))  # each model, its first harm, and its sign
        self._figure, self._scope, self._without_class = figure, scope, shifts.missing_class.regions
        self._drop_of = np.full((len(DECIDING), len(self._scopes) + 1), -1)
        self._drop_of[figure, scope] = np.arange(len(scope))

        parts = self._of_every_figure(shifts.weak_losses.source, shifts.rank_losses)
        drop, losses = np.concatenate([drop for drop, _ in parts]), Losses.joined(*(each for _, each in parts))
        del parts
        # Boxes below the threshold are priced by their own place on the curve, and take no share of the others' error.
        is_estimate = ~np.isin(losses.source, self._first_region + shifts.weak_losses.source)
        measured = (better.scorecard.figures - worse.scorecard.figures)[figure, scope]
        left = measured - sum_by(drop, losses.amount * ~is_estimate, len(scope))
        scale = ratio(left, sum_by(drop, losses.amount * is_estimate, len(scope)))
        scale = np.where((scale >= 1 / _NEAR) & (scale <= _NEAR), scale, 1)
        amount = losses.amount * np.where(is_estimate, scale[drop], 1)
        # A harm that both have can still cost one of them more, as when a part of a split region no longer fits it.
        region = self._of_source(np.where(turnover.is_changed, -1, turnover.region), losses.source)
        source = np.where(region >= 0, self._first_region + region, losses.source)
        # Where a harm stays and the region's fate changes, that is another box's doing.
        harm = np.where(np.isin(figure, (INTACT, READ))[drop], -1, losses.source)
        columns = drop, replace(losses, source=source, amount=amount), harm
        self._drop, self._losses, self._harm = worse.dataset.for_keeping(columns)

    def of(self, shift: Shift) -> Floats:
        """What it adds to each drop."""
        losses, place = self._losses, shift.place
        if shift.box_losses:
            parts = zip((F1, F1, COTE), shift.box_losses, self._prices, strict=True)
            spread = [each for figure, own, price in parts if own for each in self._spread(figure, own, price)]
            effects = (sum_by(drop, own.amount, len(self._scope)) for drop, own in spread)
            return sum(effects, np.zeros(len(self._scope)))
        if shift.kind == SCORES:
            # One place's scores move the ranks of boxes everywhere, so a scope that has any of it has it all.
            is_own = (losses.source == RANK) & (shift.label is None or losses.label == shift.label)
            is_own &= self._scopes.meets(place.pages)[self._scope[self._drop]] if place else True
        else:
            is_own = self._is_from(shift)
        return sum_by(self._drop, losses.amount * is_own, len(self._scope))

    def main_harms(self, drop: int, told: list[Shift]) -> Ints:
        """The new harms with the cause that adds most to a drop, besides those `told`. May be none."""
        is_open = self._drop == drop
        for shift in told:
            is_open &= ~self._is_from(shift)
        own = self._losses.where(is_open)
        cause = self._of_source(self._turnover.cause, own.source)
        costliest = sum_by(cause + 1, own.amount, 1).argmax() - 1
        return np.intersect1d(own.source[cause == costliest] - self._first_new, self._turnover.came)

    def _is_from(self, shift: Shift) -> Bools:
        """Per loss. A habit also answers for the further boxes on regions where both models have it."""
        sources = np.append(shift.harms, self._first_region + shift.regions)
        return np.isin(self._losses.source, sources, kind="table") | np.isin(self._harm, shift.shared, kind="table")

    def _of_source(self, per_harm: Ints, source: Ints) -> Ints:
        """-1 for a source that is no harm."""
        return np.append(per_harm, -1).take(source.clip(-1, self._first_region))

    @cached_property
    def _prices(self) -> tuple[Floats, Floats, Floats]:
        """Per scope: what an unfound region and a false box take from its F1, and a page's COTe adds to its own."""
        scopes, counts, f1 = self._scopes, self._better.scorecard.counts, self._worse.scorecard.figures[F1]
        (boxes,) = scopes.totals(counts.page, counts.label, counts.hits + counts.false + counts.regions)
        has_cote = ~np.isnan(self._worse.scorecard.page_cote)
        (pages,) = scopes.totals(np.arange(len(has_cote)), EVERY, has_cote)
        return ratio(2 - f1, boxes), ratio(f1, boxes), ratio(1, pages)

    def _of_every_figure(self, weak_regions: Ints, in_rank: Losses) -> list[tuple[Ints, Losses]]:
        scopes, (per_unfound, per_false, per_page) = self._scopes, self._prices
        unfound, false = self._unfound_and_false()
        parts = self._spread(F1, unfound, per_unfound) + self._spread(F1, false, per_false)

        precision, price = self._precision_and_price()
        of_boxes = Losses.joined(self._ap_of_regions(precision, weak_regions), self._ap_of_false_boxes(false, price))
        parts += self._spread(MAP, of_boxes, np.ones(len(scopes)))
        for partition in self._partitions(MAP):
            of_rank = rank_losses(self._better, self._worse, scopes.page_groups[partition]) if partition else in_rank
            of_rank = replace(of_rank, amount=of_rank.amount * price[of_rank.label])
            parts += starmap(_summed_by_class, self._spread(MAP, of_rank, np.ones(len(scopes)), [partition]))

        if self._partitions(COTE):
            parts += self._spread(COTE, self._cote_of_regions(), per_page)
        for figure in filter(self._partitions, (INTACT, ORDER, READ)):
            losses = self._order_of_jumps() if figure == ORDER else self._share_of_regions(figure)
            parts += self._spread(figure, losses, np.ones(len(scopes)))
        return parts

    def _spread(
        self, figure: int, losses: Losses, scope_weight: Floats, partitions: list[int] | None = None
    ) -> list[tuple[Ints, Losses]]:
        """Each loss with each of the drops that it bears on, and its effect there as its amount."""
        losses, parts = losses.where(losses.amount != 0), []
        for partition in partitions or self._partitions(figure):
            of_class, of_all = self._ap_weights(partition, losses) if figure == MAP else (1.0, 1.0)
            for label, weight in ((losses.label, of_class), (EVERY, of_all)):
                scope = self._scopes.find(partition, losses.page, label)
                drop, effect = self._drop_of[figure, scope], np.nan_to_num(losses.amount * weight * scope_weight[scope])
                parts.append((drop[drop >= 0], replace(losses, amount=effect).where(drop >= 0)))
        return parts

    def _partitions(self, figure: int) -> list[int]:
        return sorted(set(self._scopes.partition[self._scope[self._figure == figure]].tolist()))

    def _ap_weights(self, partition: int, losses: Losses) -> tuple[Floats, Floats]:
        """What a region is worth to its class's AP in its group of pages, and to that group's mAP."""
        judged, group = self._worse.diagnosis.judged, self._scopes.page_groups[partition] + 1
        truth, classes = judged.dataset.truth, len(judged.dataset.classes)
        counted = np.flatnonzero(judged.detection.counted)
        page = np.concatenate([truth.page[counted], losses.page])
        label = np.concatenate([truth.label[counted], losses.label.clip(max=classes - 1)])
        curve, first = number_distinct(group[page] * classes + label)
        curve_regions = count_by(curve[: len(counted)], len(first))
        group_curves = sum_by(group[page[first]], curve_regions > 0, 0)
        of_class = ratio(1, curve_regions[curve[len(counted) :]])
        return of_class, ratio(of_class, group_curves[group[losses.page]])

    def _unfound_and_false(self) -> tuple[Losses, Losses]:
        """Both models' unfound regions, and their false boxes. Each is a loss of 1, or of -1 in the better model.

        A region that neither finds costs nothing, whatever became of it. So where a new harm takes an old one's place,
        it inherits the false boxes of the old one, and costs only what it adds.
        """
        turnover, heir = self._turnover, np.append(np.arange(self._first_region), -1)
        successor = take_or(turnover.new.of_truth, turnover.old.region[turnover.gone])
        is_replaced = np.isin(successor, turnover.came)
        heir[turnover.gone[is_replaced]] = self._first_new + successor[is_replaced]
        unfound, false, is_found_by_one = [], [], self._better.is_unfound != self._worse.is_unfound
        for run, first, sign in self._sides:
            harms, truth, boxes = run.harms, self._truth, run.dataset.predictions
            of_truth = Losses(_source(first, harms.of_truth), truth.page, truth.label, np.full(len(truth), sign))
            of_truth.source[self._without_class] = self._first_region + self._without_class
            source = heir[_source(first, harms.of_prediction)]
            of_boxes = Losses(source, boxes.page, boxes.label, np.full(len(boxes), sign))
            unfound.append(of_truth.where(run.is_unfound & is_found_by_one))
            false.append(of_boxes.where(run.is_false))
        return Losses.joined(*unfound), Losses.joined(*false)

    def _precision_and_price(self) -> tuple[Floats, Floats]:
        """Per class: what a region adds to AP, and what a wrong box that comes first takes from it.

        AP is taken for recall times right boxes / (right boxes + wrong ones that come before them).
        """
        classes, precisions = len(self._scopes.classes), []
        label = self._worse.diagnosis.judged.dataset.truth.label
        right = sum_by(label, np.nan_to_num(self._better.scorecard.region_fit), classes)
        for run in (self._better, self._worse):
            label = run.diagnosis.judged.dataset.predictions.label
            in_the_way = sum_by(label, run.ranking.wrong * run.ranking.outranks, classes)
            precision = np.nan_to_num(ratio(right, right + in_the_way))
            precisions.append(np.full(classes, precision[0]) if run.diagnosis.ignores_class else precision)
        return precisions[0], precisions[0] * precisions[1]

    def _ap_of_regions(self, precision: Floats, weak_regions: Ints) -> Losses:
        better, worse, truth = self._better, self._worse, self._truth
        was, now = np.nan_to_num([better.scorecard.region_fit, worse.scorecard.region_fit])
        is_weak = count_by(weak_regions, len(truth)) > 0
        is_lost = worse.is_unfound & ~is_weak & (~better.is_unfound | (was > now))
        is_regained = better.is_unfound & ~is_weak & ~is_lost
        source = self._first_region + np.arange(len(truth))
        reshaped = np.flatnonzero(self._turnover.is_changed & np.isin(self._turnover.cause, CUT_OFF + REGROUPING))
        source[self._turnover.region[reshaped]] = reshaped
        source[is_lost] = _source(self._first_new, self._turnover.new.of_truth[is_lost])
        source[is_regained] = self._turnover.old.of_truth[is_regained]
        source[self._without_class] = self._first_region + self._without_class
        amount = (was - now) * precision[truth.label]
        if is_weak.any():
            amount[is_weak] = (better.credit - worse.credit)[is_weak]
        return Losses(source, truth.page, truth.label, amount).where(amount != 0)

    def _ap_of_false_boxes(self, false: Losses, price: Floats) -> Losses:
        """Those of one cause and class all get one price: it is their number that counts here, not their rank."""
        runs = (self._better, self._worse)
        outranks = np.concatenate([run.ranking.outranks[run.is_false] for run in runs])
        kind = (self._of_source(self._turnover.cause, false.source) + 1) * len(price) + false.label
        usual = ratio(sum_by(kind, outranks, 0), count_by(kind, 0))[kind]
        return replace(false, amount=false.amount * usual * price[false.label])

    def _share_of_regions(self, figure: int) -> Losses:
        """A region that only one model leaves intact, or reads, goes by what the other does to it."""
        was, now = (run.evaluation.fates.fate for run in (self._better, self._worse))
        loss = 1.0 * COUNTS_TOWARDS[figure](was) - COUNTS_TOWARDS[figure](now)
        source = np.where(loss > 0, _source(self._first_new, self._turnover.new.of_fate), self._turnover.old.of_fate)
        return Losses(source, self._truth.page, self._truth.label, loss / (now != fates.NO_FATE).sum())

    def _order_of_jumps(self) -> Losses:
        """A page's loss is shared by the jumps that only the worse model makes there, and a gain by the other's."""
        orders, turnover = [run.evaluation.order for run in (self._better, self._worse)], self._turnover
        was, now = (order.page_order for order in orders if order)
        loss = np.nan_to_num(was - now) / np.isfinite(now).sum()
        is_jump = (turnover.cause == Way.JUMP) & turnover.is_changed
        rows = np.flatnonzero(is_jump & (turnover.is_new == (loss > 0)[turnover.page]))
        page = turnover.page[rows]
        return Losses(rows, page, turnover.label[rows], loss[page] / np.bincount(page)[page])

    def _cote_of_regions(self) -> Losses:
        """A region's change is the doing of the box that trespasses on it, where that is what changed; else its own."""
        was, now, truth, turnover = self._better.region_cote, self._worse.region_cote, self._truth, self._turnover
        loss, trespass = was.net - now.net, now.trespass - was.trespass
        own = np.append(self._first_region + np.arange(len(truth)), -1)
        doubled = np.flatnonzero(take_or(turnover.new.cause, turnover.new.of_fate) == Way.DOUBLED)
        own[doubled] = self._first_new + turnover.new.of_fate[doubled]
        for (run, first, _), changed in zip(self._sides, (turnover.gone, turnover.came), strict=True):
            for harm in (run.harms.of_truth, run.harms.of_fate):
                mended = np.flatnonzero(np.isin(harm, changed))
                own[mended] = first + harm[mended]
        own[-1] = -1
        source, is_changed = own[:-1].copy(), np.append(turnover.is_changed, False)
        for run, first, sign in self._sides:
            # A box that merges some regions harmlessly and repeats another is to blame only for the latter.
            is_regrouped = (take_or(run.harms.cause, run.harms.of_truth) == Way.REGROUPED) & (run.harms.of_fate < 0)
            rows = np.flatnonzero((sign * trespass > np.abs(loss) / 4) & ~is_regrouped)
            box = run.region_cote.trespasser[rows]
            harm, region = run.harms.of_prediction[box], run.diagnosis.causes.predictions.partner[box]
            source[rows] = np.where((harm >= 0) & is_changed[first + harm], first + harm, own[region])
        # But for a duplicate, a harm is one box's doing. The overlap of any further boxes is the region's own.
        overlap = now.overlap - was.overlap
        piled = (overlap - overlap.clip(-now.area, now.area)) * (self._of_source(turnover.cause, source) != Way.DOUBLED)
        units = self._worse.evaluation.cote_areas.units[truth.page]
        parts = [
            Losses(whose, truth.page, truth.label, np.nan_to_num(ratio(area, units)))
            for whose, area in ((source, loss - piled), (self._first_region + np.arange(len(truth)), piled))
        ]
        return Losses.joined(*(part.where(part.amount != 0) for part in parts))


def _summed_by_class(drop: Ints, losses: Losses) -> tuple[Ints, Losses]:
    """For losses of one source, whose pages no longer matter."""
    row, first = number_distinct(drop * (losses.label.max(initial=0) + 1) + losses.label)
    return drop[first], Losses(
        losses.source[first], losses.page[first], losses.label[first], sum_by(row, losses.amount, 0)
    )


def _source(first: int, rows: Ints) -> Ints:
    """Of some rows of the harms that begin at `first`."""
    return np.where(rows >= 0, first + rows, -1)
