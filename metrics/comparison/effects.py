"""How much of each drop each fault accounts for.

The parts of a drop in F1 or COTe add up to it exactly. Those of AP are estimates, which are scaled to add up to it
where they come near.
"""

from dataclasses import replace

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, count_by, number_distinct, ratio, sum_by
from layout_report.metrics.comparison.losses import RANK, Losses, rank_losses
from layout_report.metrics.comparison.run import Run
from layout_report.metrics.comparison.scopes import EVERY, Partition
from layout_report.metrics.comparison.scorecard import COTE, F1, MAP
from layout_report.metrics.comparison.shifts import FIT, SCORES, Shift, Shifts
from layout_report.metrics.diagnosis.causes import NO_CAUSE

_NEAR = 3  # times, either way


class Effects:
    """On some figures of some scopes, which are called rows here.

    A source of a loss is a fault of `better`, one of `worse`, or a region whose box changed, numbered in that order;
    or RANK; or -1 for none that is known.
    """

    def __init__(self, shifts: Shifts, figure: Ints, scope: Ints) -> None:
        better, worse, turnover = shifts.better, shifts.worse, shifts.turnover
        self._runs, self._turnover, self._rows = (better, worse), turnover, len(scope)
        self._truth, self._scopes = worse.dataset.truth, worse.scorecard.scopes
        self._first_new, self._first_region = len(turnover.old), len(turnover.old) + len(turnover.new)
        self._scope, self._is_weak = scope, count_by(shifts.weak_losses.source, len(self._truth)) > 0
        self._row_of = np.full((3, len(self._scopes) + 1), -1)
        self._row_of[figure, scope] = np.arange(len(scope))

        f1, cells = worse.scorecard.figures[F1], better.scorecard.cells
        boxes = self._by_scope(cells.page, cells.label, cells.hits + cells.false + cells.regions)
        parts = [
            self._spread(F1, self._unfound_regions(), ratio(2 - f1, boxes)),
            self._spread(F1, self._false_boxes(), ratio(f1, boxes)),
        ]
        of_boxes, price = self._precision()
        parts.append(self._spread(MAP, of_boxes, np.ones(len(f1))))
        for partition in self._partitions_with(MAP):
            of_rank = rank_losses(better, worse, partition.group)
            of_rank = replace(of_rank, amount=of_rank.amount * price[of_rank.label])
            parts.append(self._spread(MAP, of_rank, np.ones(len(f1)), partition))
        if (figure == COTE).any():
            has_cote = ~np.isnan(worse.scorecard.page_cote)
            pages = self._by_scope(np.arange(len(has_cote)), np.full(len(has_cote), EVERY), has_cote * 1.0)
            parts.append(self._spread(COTE, self._areas(), ratio(1, pages)))
        self._row, losses = np.concatenate([rows for rows, _ in parts]), Losses.joined(*(each for _, each in parts))
        drop = (better.scorecard.figures - worse.scorecard.figures)[figure, scope]
        # Boxes below the threshold are priced by their own place on the curve, and take no share of the others' error.
        self._is_estimate = is_estimate = ~np.isin(losses.source, self._first_region + shifts.weak_losses.source)
        priced, estimated = (
            sum_by(self._row, losses.amount * each, len(scope)) for each in (~is_estimate, is_estimate)
        )
        scale = ratio(drop - priced, estimated)
        scale = np.where((scale >= 1 / _NEAR) & (scale <= _NEAR), scale, 1)
        # A fault that both have can still cost one of them more, as when a part of a split region no longer fits it.
        region = np.concatenate([turnover.old.region, turnover.new.region, [-1]])
        fault = np.where(losses.source < 0, -1, losses.source.clip(max=self._first_region))
        is_shared = ~self._is_changed[fault] & (region[fault] >= 0)
        source = np.where(is_shared, self._first_region + region[fault], losses.source)
        self._losses = replace(losses, source=source, amount=losses.amount * np.where(is_estimate, scale[self._row], 1))

    def of(self, shift: Shift) -> Floats:
        """The drop that it causes in each row."""
        losses = self._losses
        if shift.kind in (FIT, SCORES):
            is_own = losses.source == RANK if shift.kind == SCORES else losses.source >= self._first_region
            is_own &= self._is_estimate & ((self._label_of(losses) == shift.label) | (shift.label is None))
            if shift.place:
                # One place's scores move the ranks of boxes everywhere, so a scope that has any of it has it all.
                meets = np.concatenate([each.meets(shift.place.pages) for each in self._scopes.partitions])
                is_own &= (
                    np.isin(losses.page, shift.place.pages) if shift.kind == FIT else meets[self._scope[self._row]]
                )
        else:
            is_own = np.isin(losses.source, self._sources(shift), kind="table")
        return sum_by(self._row, losses.amount * is_own, self._rows)

    def main_faults(self, row: int, told: list[Shift]) -> Ints:
        """The new faults in a row's scope that have the cause that costs it most, besides those `told`. May be none."""
        own = self._losses.where(self._row == row)
        for shift in told:
            own = own.where(~np.isin(own.source, self._sources(shift)))
        causes = np.concatenate([self._turnover.old.cause, self._turnover.new.cause, [NO_CAUSE]])
        cause = causes[own.source.clip(-1, self._first_region)]
        costliest = sum_by(cause + 1, own.amount, 1).argmax() - 1
        return np.intersect1d(own.source[cause == costliest] - self._first_new, self._turnover.came)

    def _sources(self, shift: Shift) -> Ints:
        return np.concatenate([shift.gone, self._first_new + shift.came, self._first_region + shift.regions])

    def _label_of(self, losses: Losses) -> Ints:
        """The class of the region whose box changed, which need not be the one that loses by it."""
        region = losses.source - self._first_region
        return np.where(region >= 0, np.append(self._truth.label, -1)[region.clip(-1)], losses.label)

    def _by_scope(self, page: Ints, label: Ints, values: Floats) -> Floats:
        partitions = self._scopes.partitions
        return np.concatenate([sum_by(p.scope_of(page, label) + 1, values, len(p.keys) + 1)[1:] for p in partitions])

    def _spread(
        self, figure: int, losses: Losses, of_scope: Floats, only: Partition | None = None
    ) -> tuple[Ints, Losses]:
        """Each loss in each of the rows that it bears on, with its effect there as its amount."""
        losses = losses.where(losses.amount != 0)
        rows, parts = [losses.page[:0]], [losses.where(losses.page < 0)]
        for partition in [only] if only else self._partitions_with(figure):
            of_class, of_all = self._ap_weights(partition.group, losses) if figure == MAP else (1.0, 1.0)
            for label, weight in ((losses.label, of_class), (np.full(len(losses.page), EVERY), of_all)):
                place = partition.scope_of(losses.page, label)
                scope = np.where(place >= 0, partition.scopes.start + place, -1)
                row, effect = self._row_of[figure, scope], np.nan_to_num(losses.amount * weight * of_scope[scope])
                rows.append(row[row >= 0])
                parts.append(replace(losses, amount=effect).where(row >= 0))
        return np.concatenate(rows), Losses.joined(*parts)

    def _partitions_with(self, figure: int) -> list[Partition]:
        return [each for each in self._scopes.partitions if (self._row_of[figure, each.scopes] >= 0).any()]

    def _ap_weights(self, group: Ints, losses: Losses) -> tuple[Floats, Floats]:
        """What a region is worth to its class's AP in its group of pages, and to that group's mAP."""
        judged = self._runs[1].diagnosis.judged
        truth, classes = judged.dataset.truth, len(judged.dataset.classes)
        counted = np.flatnonzero(judged.detection.counted)
        page = np.concatenate([truth.page[counted], losses.page])
        label = np.concatenate([truth.label[counted], losses.label.clip(max=classes - 1)])
        curve, first = number_distinct((group[page] + 1) * classes + label)
        regions = count_by(curve[: len(counted)], len(first))
        curves = sum_by(group[page[first]] + 1, regions > 0, 0)[group[losses.page] + 1]
        of_class = ratio(1, regions[curve[len(counted) :]])
        return of_class, ratio(of_class, curves)

    def _unfound_regions(self) -> Losses:
        parts, truth = [], self._truth
        for run, first, sign in zip(self._runs, (0, self._first_new), (-1.0, 1.0), strict=True):
            rows = np.flatnonzero(run.is_unfound)
            source = first + run.diagnosis.faults.of_truth[rows]
            parts.append(Losses(source, truth.page[rows], truth.label[rows], np.full(len(rows), sign)))
        return Losses.joined(*parts)

    def _false_boxes(self) -> Losses:
        parts = []
        for run, first, sign in zip(self._runs, (0, self._first_new), (-1.0, 1.0), strict=True):
            boxes, rows = run.dataset.predictions, _false_rows(run)
            source = first + run.diagnosis.faults.of_prediction[rows]
            parts.append(Losses(source, boxes.page[rows], boxes.label[rows], np.full(len(rows), sign)))
        return Losses.joined(*parts)

    def _precision(self) -> tuple[Losses, Floats]:
        """Takes a class's AP for its recall times right boxes / (right boxes + wrong ones that come before them).

        Gives the losses, and each class's price of a wrong box that comes first.
        """
        (better, worse), truth, turnover = self._runs, self._truth, self._turnover
        classes, judged = len(worse.dataset.classes), worse.diagnosis.judged.dataset
        was, now = (np.nan_to_num(run.scorecard.regions.fit) for run in self._runs)
        right = sum_by(judged.truth.label, was, classes)
        in_the_way = [
            sum_by(run.diagnosis.judged.dataset.predictions.label, run.ranking.wrong * run.ranking.outranks, classes)
            for run in self._runs
        ]
        precision = np.nan_to_num(ratio(right, right + in_the_way[0]))
        price = precision * np.nan_to_num(ratio(right, right + in_the_way[1]))
        if worse.diagnosis.ignores_class:
            precision, price = np.full(classes, precision[0]), np.full(classes, price[0])

        source = self._first_region + np.arange(len(truth))
        is_lost = worse.is_unfound & ~self._is_weak & (~better.is_unfound | (was > now))
        is_regained = better.is_unfound & ~self._is_weak & ~is_lost
        source[is_lost] = self._first_new + turnover.new.of_truth[is_lost]
        source[is_regained] = turnover.old.of_truth[is_regained]
        amount = (was - now) * precision[truth.label]
        if self._is_weak.any():
            amount[self._is_weak] = (better.credit - worse.credit)[self._is_weak]
        of_regions = Losses(source, truth.page, truth.label, amount)

        # False boxes of one cause and class all get one price: it is their number that counts here, not their rank.
        false = self._false_boxes()
        outranks = np.concatenate([run.ranking.outranks[_false_rows(run)] for run in self._runs])
        kind = np.concatenate([turnover.old.cause, turnover.new.cause])[false.source] * classes + false.label
        usual = ratio(sum_by(kind, outranks, 0), count_by(kind, 0))[kind]
        of_false = replace(false, amount=false.amount * usual * price[false.label])
        return Losses.joined(of_regions, of_false), price

    def _areas(self) -> Losses:
        """A region's change is the doing of the box that trespasses on it, where that is what changed; else its own."""
        (better, worse), truth, turnover = self._runs, self._truth, self._turnover
        was, now = better.region_cote, worse.region_cote
        loss, trespass = was.net - now.net, now.trespass - was.trespass
        own = np.append(self._first_region + np.arange(len(truth)), -1)
        for faults, changed, first in (
            (turnover.old, turnover.gone, 0),
            (turnover.new, turnover.came, self._first_new),
        ):
            own[faults.region[changed]] = first + changed
            mended = np.flatnonzero(np.isin(faults.of_truth, changed))
            own[mended] = first + faults.of_truth[mended]
        own[-1] = -1
        source = own[:-1].copy()
        for run, first, sign in zip(self._runs, (0, self._first_new), (-1, 1), strict=True):
            rows = np.flatnonzero(sign * trespass > np.abs(loss) / 4)
            box = run.region_cote.trespasser[rows]
            fault, region = run.diagnosis.faults.of_prediction[box], run.diagnosis.causes.predictions.partner[box]
            source[rows] = np.where((fault >= 0) & self._is_changed[first + fault], first + fault, own[region])
        rows = np.flatnonzero(loss)
        amount = loss[rows] / worse.evaluation.units.area[truth.page[rows]]
        return Losses(source[rows], truth.page[rows], truth.label[rows], amount)

    @property
    def _is_changed(self) -> Bools:
        """Per fault of either model, and False for one more: does only that model have it?"""
        changed = np.concatenate([self._turnover.gone, self._first_new + self._turnover.came])
        return np.bincount(changed, minlength=self._first_region + 1) > 0


def _false_rows(run: Run) -> Ints:
    return np.flatnonzero(run.diagnosis.causes.predictions.cause != NO_CAUSE)
