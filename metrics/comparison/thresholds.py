"""Every constant of the rule. Users choose the first two; benchmarks/false_alarms.py measures what the rest give."""

from dataclasses import dataclass

MIN_CHANGE = 0.01
MAX_DROP = 0.05
FALSE_ALARMS = 0.05  # the chance of one that all the tests of a comparison share
SHARES = (0.4, 0.15, 0.1, 0.15, 0.2)  # of that: the benchmark's, classes', slices', classes in slices', documents'

REAL_GAIN = 8  # times the spread of the lesser gains: a document that gains this much was mended, and was not lucky
FEWEST_LESSER = 5  # documents with lesser gains, to tell that
LUCKY_SHARE = 1 / 3  # of the documents that changed: as fewer gain (or half as many lose), less is put down to luck
TAIL = 0.2  # of a typical gain: how much longer than a bell curve's the tail of one document's luck is
HARDER = 1.5  # times the usual shortfall: on a document that is harder than this for both, chance reaches further
SPARE_REGIONS = 5  # so that chance can still take all the regions of a scope that has only a few
POOLED_REGIONS = 100  # a class with this many takes half of its measure of chance from the whole benchmark


@dataclass(frozen=True)
class Thresholds:
    min_change: float = MIN_CHANGE  # no smaller change counts, unless it reaches `max_drop`
    max_drop: float = MAX_DROP  # of the benchmark's F1, and twice this of its mAP or COTe, counts without a test
