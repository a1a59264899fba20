"""Everything that the views show about one model. Each part is put together when first asked for, once."""

import copy
import datetime
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from layout_report.metrics.arrays import Ints
from layout_report.metrics.class_suggestions import suggest_classes
from layout_report.metrics.diagnosis.calibration import Calibration, calibration
from layout_report.metrics.diagnosis.class_thresholds import ClassCurves
from layout_report.metrics.diagnosis.diagnosis import Diagnosis
from layout_report.metrics.evaluation import Evaluation
from layout_report.metrics.objects import shows_objects
from layout_report.metrics.settings import Settings
from layout_report.reporting import tables
from layout_report.reporting.blocks.column import Column, format_value
from layout_report.reporting.checks import Check
from layout_report.reporting.columns import columns_for
from layout_report.reporting.findings.advice import advice
from layout_report.reporting.findings.finding import Finding
from layout_report.reporting.findings.ranking import rank_findings
from layout_report.reporting.ignored_regions import ignored_checks
from layout_report.reporting.images.page_images import PageImages
from layout_report.reporting.inputs.loaded import Inputs
from layout_report.reporting.labels.copied_truth import copied_truth_checks
from layout_report.reporting.options import PathLike
from layout_report.reporting.paths import user_path
from layout_report.reporting.signature import signature
from layout_report.reporting.tables import TableData

BACKGROUND = "Background"
CLASS_MAP_FILE = "suggested-class-map.toml"
LOW_CEILING = 0.99  # a higher one changes nothing in how COTe is read
_NO_FIT = "no_fit"


class Report:
    def __init__(self, inputs: Inputs, settings: Settings, date: datetime.date) -> None:
        self.inputs, self.settings, self.date = inputs, settings, date
        self.dataset, self.name = inputs.dataset, inputs.name
        self.evaluation = Evaluation(inputs.dataset, settings)
        self.diagnosis = Diagnosis(self.evaluation)
        self.images = PageImages(inputs.images, inputs.dataset)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return columns_for(self.settings)

    @cached_property
    def signature(self) -> str:
        return signature(self.dataset, self.settings, self.inputs.choices)

    @property
    def checks(self) -> tuple[Check, ...]:
        """Those that change how the figures should be read come first, and an alert before them."""
        checks = (
            *self.copied_truth,
            *self.inputs.checks,
            *ignored_checks(self.dataset, self.settings.protocol),
            *self.images.checks,
        )
        return tuple(sorted(checks, key=lambda check: (check.kind != _NO_FIT, not check.prominent)))

    @cached_property
    def copied_truth(self) -> list[Check]:
        return copied_truth_checks(self.evaluation)

    @property
    def prominent_checks(self) -> list[Check]:
        return [check for check in self.checks if check.prominent]

    @property
    def described_settings(self) -> dict[str, Any]:
        inputs, settings = self.inputs, self.settings
        return {
            "truth": inputs.truth_name,
            "truth_format": inputs.truth_format,
            "predictions": inputs.predictions_name,
            "predictions_format": inputs.predictions_format,
            "protocol": settings.protocol,
            "iou": settings.iou,
            "min_score": settings.min_score,
            **({"class_min_scores": dict(settings.class_min_scores)} if settings.class_min_scores else {}),
            "document_rule": inputs.document_rule,
            **inputs.choices,
        }

    def with_images(self, folder: PathLike) -> "Report":
        """The same scores, with the page images looked for in `folder`."""
        report = copy.copy(self)
        report.inputs = replace(self.inputs, images=replace(self.inputs.images, folder=user_path(folder)))
        report.images = PageImages(report.inputs.images, self.dataset)
        return report

    @cached_property
    def benchmark(self) -> dict[str, Any]:
        extra, coco = self.evaluation.benchmark_only_figures()
        totals = {key: values[0].item() for key, values in self.evaluation.totals.items()}
        return {"documents": len(self.dataset.pages.documents.names), **totals, **extra, "coco": coco}

    @cached_property
    def classes(self) -> TableData:
        table = tables.class_table(self.evaluation)
        if (levels := self.inputs.agreement) is not None:
            table["agreement"] = np.array([levels.get(name, np.nan) for name in self.dataset.classes])
        return table

    @cached_property
    def fates_by_class(self) -> Ints:
        """(classes, fates): the number of regions."""
        return self.evaluation.own_statistics.fates_by_class()

    @cached_property
    def slices(self) -> TableData:
        return tables.slice_table(self.evaluation)

    @cached_property
    def slices_by_class(self) -> TableData:
        return tables.slice_class_table(self.evaluation)

    @cached_property
    def documents(self) -> TableData:
        return tables.document_table(self.evaluation)

    @cached_property
    def pages(self) -> TableData:
        """In the truth's order, so that a page's row is its index."""
        return tables.page_table(self.evaluation)

    @cached_property
    def causes(self) -> TableData:
        """A row for each of the seven causes. The gains do not add up."""
        return tables.cause_table(self.diagnosis.by_cause, self.dataset.classes)

    @cached_property
    def causes_by_class(self) -> TableData:
        return tables.cause_table(self.diagnosis.by_cause_and_class, self.dataset.classes)

    @cached_property
    def findings(self) -> list[Finding[None]]:
        return rank_findings(self.diagnosis, self.inputs.in_training)

    @cached_property
    def advice(self) -> str:
        fixes = advice(self.diagnosis.fixes, self.dataset.classes, self.diagnosis.ignores_class)
        if not self.alerts:
            return fixes
        return (
            "First make sure that the predictions are for these pages, and that their boxes were read as they were "
            f"meant. The rest holds only then. {fixes}"
        )

    @cached_property
    def class_curves(self) -> ClassCurves | None:
        """None without scores, or without a class that both sides have."""
        curves = ClassCurves.of(self.evaluation)
        return curves if self.dataset.scores_rank and len(self.dataset.predictions) and len(curves.labels) else None

    @cached_property
    def calibration(self) -> Calibration | None:
        return calibration(self.diagnosis.judged)

    @property
    def matrix_labels(self) -> list[str]:
        return [BACKGROUND, *self.dataset.classes]

    @cached_property
    def matrix_block(self) -> tuple[Ints, Ints]:
        """The rows and columns to show of a matrix with Background: the truth's classes by the model's."""
        rows, columns = (
            np.flatnonzero(np.append(True, has)) for has in (self.dataset.truth_has, self.dataset.model_has)
        )
        return rows, columns

    @cached_property
    def suggested_classes(self) -> dict[str, dict[str, str]]:
        """A class map with `truth` and `predictions` tables; both are empty where the taxonomies agree."""
        return suggest_classes(self.evaluation)

    @cached_property
    def map_leads(self) -> bool:
        """COTe is made for pages. For pictures with objects in them, mAP comes first."""
        return (self.settings.protocol != "coco" or shows_objects(self.evaluation)) and self.dataset.scores_rank

    @cached_property
    def headline(self) -> list[str]:
        """The keys of `benchmark` to lead with, in order."""
        if not self.dataset.classes_mostly_agree:
            ap, boxes = ["map_any_class"], ["f1_any_class", "mean_iou"]
        else:
            ap = ["map", "map_uncapped"] if self.evaluation.detection.cap_binds else ["map"]
            ap += ["map50"] if self.settings.protocol == "coco" and self.dataset.scores_rank else []
            boxes = ["f1", "pixel_f1"]
        cote = ["cote", "cote_ceiling"] if self.benchmark["cote_ceiling"] < LOW_CEILING else ["cote"]
        cote += [key for key in ("intact", "order") if not np.isnan(self.benchmark[key])]
        if self.map_leads:
            return [*ap, *boxes, *cote]
        return [*cote, *ap, *boxes] if self.dataset.scores_rank else [*cote, *boxes, *ap]

    @property
    def cautions(self) -> list[str]:
        """Whatever changes how the headline figures should be read."""
        return [*self.alerts, *self.other_cautions]

    @property
    def alerts(self) -> list[str]:
        """The cautions that stand before the figures, since they put all of them in doubt."""
        return [check.text for check in self.inputs.checks if check.kind == _NO_FIT]

    @property
    def findings_proviso(self) -> str:
        """What stands over the findings under an alert; else empty."""
        if not (self.alerts and self.findings):
            return ""
        return "The boxes do not fit these pages, so what follows may come from the files and not from the model."

    @property
    def other_cautions(self) -> list[str]:
        cautions = [check.text for check in self.prominent_checks if check.kind != _NO_FIT]
        if "map_uncapped" in self.headline:
            cautions.append(
                "Some pages have over 100 regions of one class, and COCO's mAP counts only 100 boxes there. "
                "The uncapped figure counts them all."
            )
        if self.benchmark["cote_ceiling"] < LOW_CEILING and not self.map_leads:
            ceiling = format_value(self.benchmark["cote_ceiling"], "score")
            cautions.append(f"The truth's regions overlap, so a perfect model would score a COTe of {ceiling}, not 1.")
        if any(self.suggested_classes.values()):
            renamed = {name for side in self.suggested_classes.values() for name in side}
            either = "common, or " * (renamed <= self.dataset.meanings.roles.keys())
            cautions.append(
                f"To score in the same classes, pass --class-map {either}the {CLASS_MAP_FILE} in the report's folder."
            )
        return cautions

    @property
    def worst_means(self) -> str:
        """How `worst_first` orders, as a phrase."""
        if self._ranks_by_f1:
            return "lowest F1 first"
        return "COTe furthest below its ceiling first" if self.benchmark["cote_ceiling"] < 1 else "lowest COTe first"

    @property
    def _ranks_by_f1(self) -> bool:
        return self.settings.protocol != "coco" and self.dataset.classes_mostly_agree

    def worst_first(self, table: TableData) -> Ints:
        """The rows of the pages, documents or slices. Distance from the ceiling blames no model for its labels."""
        cote, ceiling, excess, f1 = (np.asarray(table[key]) for key in ("cote", "cote_ceiling", "excess", "f1"))
        gap = np.nan_to_num(np.where(np.isnan(cote), excess, ceiling - cote)).round(9)
        f1 = np.nan_to_num(f1, nan=1)
        return np.lexsort((-gap, f1) if self._ranks_by_f1 else (f1, -gap))

    @cached_property
    def page_order(self) -> Ints:
        return self.worst_first(self.pages)
