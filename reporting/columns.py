"""Every column that a report shows, defined once: key, label, meaning, format, and which way is better."""

from dataclasses import replace

from layout_report.metrics.settings import Settings
from layout_report.reporting.blocks.column import Column

_UNTESTED = "Blank where the figure is not part of the verdict, or has too few regions for any to count."
_NAMED_FOR_MASKS = ("map", "map50", "map_uncapped", "map_any_class", "ap", "ap50")
_BY_IOU = (*_NAMED_FOR_MASKS, "precision", "recall", "f1", "f1_any_class", "mean_iou", "iou")


def _name(key: str, label: str, meaning: str) -> Column:
    return Column(key, label, meaning, "text", None)


def _count(key: str, label: str, meaning: str) -> Column:
    return Column(key, label, meaning, "count", None)


def _lower(key: str, label: str, meaning: str) -> Column:
    return Column(key, label, meaning, better="lower")


def columns_for(settings: Settings) -> dict[str, Column]:
    """The columns by key. Some names and meanings depend on the protocol and the IoU threshold."""
    iou, is_coco = f"{settings.iou:g}", settings.protocol == "coco"
    ap_iou = "0.5" if is_coco else iou
    rules = "averaged over IoU 0.5 to 0.95 (COCO)" if is_coco else f"at IoU {iou} (Pascal VOC)"
    at = "" if is_coco else f"@{iou}"
    ignored = "Crowd" if is_coco else "Difficult and crowd"
    columns = [
        _name("page", "Page", "The page's name in the truth."),
        _name("document", "Document", "The document that the page comes from."),
        _name("class", "Class", "The truth's class, where there is one."),
        _name("other_class", "Predicted as", "The class that the model gave."),
        _name("key", "Slice", "The page attribute that defines the slice."),
        _name("value", "Value", "The value that the slice's pages share."),
        _name("cause", "Cause", "Why a box is wrong. Every wrong box has exactly one cause."),
        _name("meaning", "What it is", "The definition of the cause."),
        _name("annotation_id", "Id", "The box's own id in its file."),
        Column("x", "X", "The box's left edge, in the truth's pixels.", "length", None),
        Column("y", "Y", "The box's top edge, in the truth's pixels.", "length", None),
        Column("width", "Width", "In the truth's pixels.", "length", None),
        Column("height", "Height", "In the truth's pixels.", "length", None),
        _count("page_no", "Page no.", "The page's number within its document."),
        _count("pages", "Pages", "The number of pages."),
        _count("documents", "Documents", "The number of documents."),
        _count("truth_boxes", "Truth boxes", "Regions in the truth that a model is expected to find."),
        _count("ignored_boxes", "Ignored", f"{ignored} regions, which only COTe and the pixel figures count."),
        _count("predictions", "Predictions", "Predicted boxes, before the score threshold."),
        _count("faults", "Faults", "Mistakes as a person counts them: a merge or a split is one, however many boxes."),
        _count("false_positives", "False boxes", "Kept predictions that match no region (false positives)."),
        _count("false_negatives", "Unfound regions", "Regions that no kept prediction matches (false negatives)."),
        Column("map", f"mAP{at}", f"How well boxes are found, named and ranked: the classes' mean AP, {rules}."),
        Column("map50", f"mAP@{ap_iou}", f"mAP when an IoU of {ap_iou} is enough for a match."),
        Column("map_uncapped", "mAP, uncapped", "mAP without COCO's limit of 100 detections per page and class."),
        Column("map_any_class", "mAP, any class", "mAP when a box's class does not matter."),
        Column("ap", f"AP{at}", f"The area under the class's precision-recall curve, {rules}."),
        Column(
            "agreement",
            "People's AP",
            "The AP of one annotator against another. Near or above it, a gain may only be a closer fit to one person.",
            better=None,
        ),
        Column("ap50", f"AP@{ap_iou}", f"AP when an IoU of {ap_iou} is enough for a match."),
        Column(
            "precision", "Precision", f"The share of kept predictions that match a region of their class at IoU {iou}."
        ),
        Column("recall", "Recall", f"The share of regions that a kept prediction of their class matches at IoU {iou}."),
        Column("f1", "F1", "The balance of box precision and recall (their harmonic mean)."),
        Column("f1_any_class", "F1, any class", "F1 when a box's class does not matter."),
        Column(
            "mean_iou", "Mean IoU", "How closely boxes fit: each region's best IoU with a kept prediction, averaged."
        ),
        Column("pixel_precision", "Pixel precision", "The share of the pixels given a class that truly have it."),
        Column("pixel_recall", "Pixel recall", "The share of a class's pixels that are given that class."),
        Column(
            "pixel_f1", "Pixel F1", "How well pixels get the right class, however the boxes are cut; a mean of classes."
        ),
        Column(
            "cote",
            "COTe",
            "How cleanly content is captured: Coverage − Overlap − Trespass. 1 is perfect; MOTe is 1 − COTe.",
        ),
        Column("intact", "Intact", "The share of regions whose content would come out whole, once, and as what it is."),
        Column("order", "Order", "The share of pairs of found regions that are read in the right order."),
        Column("read", "Share read", "The share of regions that are read at all: neither lost nor mistaken."),
        _name("fate", "Fate", "What would happen to a region's content if the page were cut up along the boxes."),
        _name(
            "role", "Role", "How a class's content is taken from the page: as text, a table, a picture or a formula."
        ),
        _count("regions", "Regions", "The number of regions."),
        Column("share", "Share", "Of all the regions that have a fate.", "share", None),
        Column("coverage", "Coverage", "The share of the content that lies under at least one prediction."),
        _lower("overlap", "Overlap", "Content that is captured more than once, as a share of all content."),
        _lower("trespass", "Trespass", "Content in a box that belongs to another unit, as a share of all content."),
        _lower("excess", "Excess", "The share of the background that lies under a prediction. It is not part of COTe."),
        Column(
            "cote_ceiling",
            "COTe ceiling",
            "The COTe of the truth itself: below 1 where its regions overlap.",
            better=None,
        ),
        Column("cote_pooled", "COTe, pooled", "COTe with pages weighted by their area of content, not equally."),
        Column("score", "Score", "The model's confidence in the box.", better=None),
        Column("iou", "IoU", "The area that two boxes share, over the area that they cover together."),
        Column("map50_gain", f"mAP@{iou} gain", f"The rise in mAP@{iou} if this alone were mended.", "change", None),
        Column("cote_gain", "COTe gain", "The rise in COTe if this alone were mended.", "change", None),
        Column("f1_gain", "F1 gain", "The rise in F1 if this alone were mended.", "change", None),
        _name("fix", "Fix", "A step to apply to the model's output."),
        _name("recipe", "Best setting", "Chosen by cross-validation."),
        Column("intact_change", "Change in Intact", "On all pages.", "change"),
        Column("cote_change", "Change in COTe", "On all pages.", "change"),
        Column("f1_change", "Change in F1", "On all pages.", "change"),
        Column("map_change", f"Change in mAP{at}", "On all pages, if the dropped boxes left the file.", "change"),
        _name(
            "drawback", "Drawback", "A class is harmed if more of its regions are lost or unmatched, or fewer intact."
        ),
        _name("use", "Use it?", "A fix helps if it spares the content, and gains on pages that had no say in it."),
        Column("min_score", "Threshold now", "The class's predictions with a lower score are not kept.", "threshold"),
        Column("f1_now", "F1 now", "The class's F1 at the threshold in use."),
        Column("suggested_min_score", "Suggested threshold", "Chosen by cross-validation.", "threshold", None),
        Column("f1_suggested", "F1 if used", "The class's F1 on all pages, at the suggested threshold alone."),
        _name("basis", "Basis", "A class without enough evidence for its own threshold has the shared one."),
        Column("peak_min_score", "F1 peaks at", "The threshold that suits these very pages best.", "threshold", None),
        Column("f1_peak", "Peak F1", "The class's highest F1 at any threshold. It is not cross-validated."),
        _name("scores", "Scores", "A tenth of the range of scores."),
        Column("mean_score", "Mean score", "Of the predictions in that range.", better=None),
        Column("share_right", "Right", "The share of those predictions that match a region.", "share", None),
        _count("boxes", "Boxes", "The number of predictions."),
        Column("threshold", "Threshold", "Predictions with a lower score are dropped.", "threshold", None),
        Column("coverage_share", "Share of Coverage", "The predicted class's part of all Coverage.", "share", None),
        Column("overlap_share", "Share of Overlap", "The predicted class's part of all Overlap.", "share", None),
        Column("trespass_share", "Share of Trespass", "The predicted class's part of all Trespass.", "share", None),
        Column("missed_share", "Share of missed", "The truth class's part of all the missed area.", "share", None),
        Column("missed_rate", "Missed", "The share of the class's area that no prediction covers.", "share", "lower"),
        _name("model", "Model", "The model's name."),
        _name("against", "Against", "The model, or the earlier run, that it is compared with."),
        _name("verdict", "Verdict", "Regressed, improved, mixed (both at once) or unchanged."),
        _name("scope", "Scope", "The benchmark, a class, a slice, a class in a slice, or a document."),
        _name("slice", "Slice", "The pages that share a value of a page attribute."),
        _name("metric", "Metric", "The figure that is compared."),
        _name("outcome", "Outcome", "Worse or better, where the change counts."),
        _name("why", "Main cause", "The kind of fault that accounts for most of a change that counts."),
        _name("date", "Date", "The date of the run."),
        _name("began", "Began", "The date of the first run that shows the regression."),
        Column("baseline", "Before", "The figure of the baseline, or of the earlier run.", better=None),
        Column("candidate", "After", "The figure of the candidate, or of the latest run.", better=None),
        Column("change", "Change", "After minus before.", "change", None),
        Column("least_fall", "Least fall", f"The smallest fall that counts. {_UNTESTED}", better=None),
        Column("least_rise", "Least rise", f"The smallest rise that counts. {_UNTESTED}", better=None),
        Column("page_f1_change", "F1 change", "The page's F1 after, minus before.", "change"),
        Column("page_cote_change", "COTe change", "The page's COTe after, minus before.", "change"),
        _count("broken", "Newly broken", "Regions that were found before, and are not now."),
        _count("fixed", "Newly fixed", "Regions that are found now, and were not before."),
        _count("new_faults", "New faults", "Faults, false boxes included, that were not there before."),
        _count("gone_faults", "Faults gone", "Faults that were there before, and are not now."),
        _count("net_faults", "Net", "New faults minus faults gone."),
        Column("macro_f1", "Pose macro F1", "The mean of the poses' F1, over the matched boxes."),
        Column("weighted_f1", "Pose weighted F1", "The poses' F1, weighted by how often each is true."),
    ]
    return {column.key: _of_masks(column) if settings.iou_type == "segm" else column for column in columns}


def _of_masks(column: Column) -> Column:
    if column.key in _NAMED_FOR_MASKS:
        column = replace(column, label=f"Mask {column.label}")
    return replace(column, meaning=f"{column.meaning} IoU is that of the masks.") if column.key in _BY_IOU else column


GROUP_FIGURES = (
    *("cote", "coverage", "overlap", "trespass", "excess", "cote_ceiling", "intact", "order"),
    *("map", "map50", "precision", "recall", "f1", "mean_iou", "pixel_f1"),
)
"""The figures of a page, a document or a slice, in the order that tables show them."""

COCO_FIGURE_LABELS = (
    *("AP", "AP@0.5", "AP@0.75", "AP, small", "AP, medium", "AP, large"),
    *("AR, 1 box", "AR, 10 boxes", "AR, 100 boxes", "AR, small", "AR, medium", "AR, large"),
)
