"""One-sided paired tests of a net loss against noise: of each tally in every scope, or of any one count."""

from dataclasses import dataclass, replace

import numpy as np

from layout_report.metrics.arrays import Bools, Floats, Ints, number_distinct, ratio, sum_by
from layout_report.metrics.comparison.noise import Totals, binomial_z, critical_loss, critical_z, estimate_noise
from layout_report.metrics.comparison.scopes import EVERY, Scopes
from layout_report.metrics.comparison.tallies import Tally
from layout_report.metrics.comparison.thresholds import ALPHA, ALPHA_SHARES, HARDER, PRIOR_REGIONS, SPARE_REGIONS
from layout_report.metrics.model import Pages

ROUNDING = 1e-9
TALLIES = 7  # that are tested in each scope


@dataclass(frozen=True)
class LossTest:
    """Per scope, as changes in the tally's figure."""

    loss: Floats
    critical: Floats  # the smallest loss that is significant
    balance: float  # as in `Noise`, for all classes


class ScopeTests:
    """Tests tallies whose rows have these pages and classes. Where `is_noiseless`, only gains show any noise.

    For speed, rows are first added up to blocks: a class's rows with the same document and slices.
    """

    def __init__(self, scopes: Scopes, page: Ints, label: Ints, z: Floats, is_noiseless: Bools) -> None:
        self.scopes, self.strata, self.z, self.is_noiseless = scopes, len(scopes.classes) + 1, z, is_noiseless
        self.is_finest_row = (label != EVERY) | (label == EVERY).all()
        alike_pages = document = scopes.layout.documents.index
        for grouping in scopes.layout.attributes.values():
            alike_pages = number_distinct(alike_pages * (len(grouping.names) + 1) + grouping.index + 1)[0]
        self.row_block, first = number_distinct(alike_pages[page] * self.strata + label + 1)
        page, label = page[first], label[first]
        self.block_stratum = label + 1
        self.block_document, first = number_distinct(document[page] * self.strata + self.block_stratum)
        self.document_stratum = self.block_stratum[first]

        # A block is a member of at most one scope of each partition. A cluster is one document's part of one scope.
        scope = np.array([scopes.find(partition, page, label) for partition in range(len(scopes.page_groups))])
        self.member_block, self.member_scope = np.nonzero(scope >= 0)[1], scope[scope >= 0]
        member_document = document[page[self.member_block]]
        self.member_cluster, first = number_distinct(member_document * len(scopes) + self.member_scope)
        self.cluster_scope = self.member_scope[first]

    def test(
        self, tally: Tally, least_balance: float = 0, *, is_bounded: bool = False, is_always_noisy: bool = False
    ) -> LossTest:
        """`is_bounded` where a scope can lose no more than the points that it had."""
        perfect, shortfalls = self._by_block(tally.perfect), [self._by_block(each) for each in tally.shortfall]
        exposure = self._exposure(perfect, shortfalls)
        columns = [*map(self._by_block, _moments(tally.gain)), exposure]
        documents = Totals(self.document_stratum, *(sum_by(self.block_document, each, 0) for each in columns))
        noise = estimate_noise(documents, self.strata, tally.step)
        noise = replace(noise, balance=noise.balance.clip(least_balance))

        scopes = Totals(self.scopes.label + 1, *map(self._by_scope, columns))
        cluster_exposure = sum_by(self.member_cluster, exposure[self.member_block], 0)
        squared_exposure = sum_by(self.cluster_scope, cluster_exposure**2, len(self.scopes))
        critical = critical_loss(noise, scopes, squared_exposure, self.z, tally.step)
        if not (is_always_noisy or (tally.gain > 0).any()):
            critical[self.is_noiseless] = 0
        if is_bounded:
            # Noise takes some of a scope's regions, but hardly all: the critical loss levels off below that.
            critical /= np.hypot(1, critical / (self._by_scope(perfect - shortfalls[0]) + SPARE_REGIONS))
        denominator = self._by_scope(self._by_block(tally.denominator))
        loss, critical = ratio(-scopes.net_gain, denominator), ratio(critical, denominator)
        return LossTest(loss, critical.clip(ROUNDING), noise.balance[0])

    def share_lost_z(self, tally: Tally) -> Floats:
        """Per scope: a binomial test of the share of its found regions that it lost, against the share lost elsewhere.

        A scope with few regions cannot lose many, but noise hardly takes nearly all of them, on page after page. It
        takes more where the scope is harder than usual, or has regained more.
        """
        gain, missed = tally.gain, tally.shortfall[0]
        columns = (-gain, gain.clip(0), tally.perfect, missed, (tally.perfect - missed) ** 2)
        lost, regained, regions, missed, squared_found = (self._by_scope(self._by_block(each)) for each in columns)
        found, all_lost = regions - missed, -gain[self.is_finest_row].clip(max=0).sum()
        # Add-one smoothing: that none was lost elsewhere does not show that none can be.
        lost_elsewhere = (all_lost - lost + 1) / (found[0] - found + 1)
        usual_miss_rate = (missed[0] + 1) / (regions[0] + 1)
        difficulty = (missed / usual_miss_rate + PRIOR_REGIONS) / (regions + PRIOR_REGIONS)
        expected = np.fmax(lost_elsewhere * difficulty.clip(1), ratio(regained, found - lost))
        # A page's regions can go together, so the trials are Kish's effective number of pages.
        return binomial_z(ratio(lost, found), expected, ratio(found**2, squared_found))

    def _exposure(self, size: Floats, shortfalls: list[Floats]) -> Floats:
        """A block's size or, where both runs find it harder than usual, the size that its shortfall suggests."""
        stratum_shortfall = np.minimum(*(sum_by(self.block_stratum, each, 0) for each in shortfalls))
        size_per_shortfall = ratio(sum_by(self.block_stratum, size, 0), stratum_shortfall.clip(0))
        return np.fmax(size, np.minimum(*shortfalls) * size_per_shortfall[self.block_stratum] / HARDER)

    def _by_block(self, of_rows: Floats) -> Floats:
        return sum_by(self.row_block, of_rows, 0)

    def _by_scope(self, of_blocks: Floats) -> Floats:
        return sum_by(self.member_scope, of_blocks[self.member_block], len(self.scopes))


def is_significant(pages: Pages, gain: Floats, exposure: Floats, tests: int = 1, inside: Bools | bool = True) -> bool:
    """The benchmark's test, on any count per page. All pages give the noise, and those `inside` the loss."""
    document, columns = pages.documents.index, (*_moments(gain), np.maximum(exposure, gain != 0))
    everywhere = [sum_by(document, each, 0) for each in columns]
    noise = estimate_noise(Totals(np.zeros(len(everywhere[0]), np.int64), *everywhere), strata=1, step=1)
    tested = np.array([sum_by(document, each * inside, 0) for each in columns])
    whole = Totals(np.zeros(1, np.int64), *tested.sum(axis=1, keepdims=True))
    z = critical_z(ALPHA * ALPHA_SHARES[0] / (TALLIES * tests))
    return bool(-whole.net_gain[0] >= critical_loss(noise, whole, (tested[-1] ** 2).sum(), z, step=1)[0])


def _moments(gain: Floats) -> tuple[Floats, Floats, Floats]:
    return gain, gain.clip(0) ** 2, gain.clip(max=0) ** 2
