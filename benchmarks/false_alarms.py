"""How often a comparison cries wolf, and how small a regression it catches.

    python benchmarks/false_alarms.py [--pages 1000] [--pairs 200] [--trials 50] [--shape documents]

Every pair is two independent draws of one simulated model on a benchmark of its own, so neither is better. Faults
clump by document and by page, as real ones do. For the second table, the candidate also misses a share of its boxes,
or calls a share of the List-item boxes of one category Text.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from layout_report.metrics.comparison.difference import Difference
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.settings import Settings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.simulation import LIST_ITEM, draw_model, draw_truth, relabelled, without_some

SHAPES = {"documents": (2, 28), "single-pages": (1, 1), "books": (60, 60)}
POWER = 0.8
# Each planted regression: how to plant it, the rates to try, and the figure that measures it (a metric and a class).
PLANTS = {
    "boxes missed everywhere": (
        without_some,
        (0.02, 0.025, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4),
        "map",
        -1,
    ),
    "List-item called Text in manuals": (relabelled, (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1), "ap", LIST_ITEM),
}


def difference(baseline, candidate):
    return Difference(*(Diagnosis(Evaluation(model, Settings())) for model in (baseline, candidate)), min_change=0.01)


def equal_models(seed, arguments):
    random = np.random.default_rng(seed)
    truth = draw_truth(random, arguments.pages, SHAPES[arguments.shape])
    return random, draw_model(random, truth), draw_model(random, truth)


def count_false_alarms(arguments):
    alarms = failures = 0
    for seed in range(arguments.pairs):
        found = difference(*equal_models(seed, arguments)[1:])
        alarms += found.is_worse or found.is_better
        failures += found.is_worse
    print(f"{arguments.pairs} pairs of equal models on {arguments.pages} pages:")
    print(f"  {alarms} ({alarms / arguments.pairs:.1%}) are not `unchanged`, and {failures} fail the gate")


def find_smallest_drop(name, arguments, *, retrained):
    """A retrained candidate is a new draw. Otherwise it is the baseline itself, as after a change of code."""
    plant, rates, metric, label = PLANTS[name]
    for rate in rates if retrained else (*(rates[0] * share for share in (0.25, 0.375, 0.5, 0.75)), *rates):
        caught, drops = 0, []
        for trial in range(arguments.trials):
            random, baseline, other = equal_models(10_000 + trial, arguments)
            found = difference(baseline, plant(random, other if retrained else baseline, rate))
            changes = found.changes
            caught += found.is_worse
            drops += list(changes.change[(changes.metric == metric) & (changes.label == label) & (changes.slice < 0)])
            if trial + 1 - caught > (1 - POWER) * arguments.trials + 1e-9:
                break
        else:
            where = f"{name}, {'retrained' if retrained else 'same model'}"
            print(f"  {where}: {rate:.1%} of them, {metric} {np.nanmean(drops):+.3f}, caught in {caught} trials")
            return
    print(f"  {name}: not caught")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--trials", type=int, default=50, help="for each planted rate; 0 leaves that table out")
    parser.add_argument("--shape", choices=SHAPES, default="documents")
    arguments = parser.parse_args()
    count_false_alarms(arguments)
    if arguments.trials:
        print(f"The smallest planted drop that is caught in {POWER:.0%} of {arguments.trials} trials:")
        for name in PLANTS:
            for retrained in (False, True):
                find_smallest_drop(name, arguments, retrained=retrained)


if __name__ == "__main__":
    main()
