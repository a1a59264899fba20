"""The options that several commands share, each described once."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from layout_report.metrics.settings import IouType, Protocol
from layout_report.reporting.options import BoxFormat, Origin, ShapeKind

Truth = Annotated[Path, Argument(metavar="TRUTH", help="The ground truth: a file or folder in any known format.")]
Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write to.")]
Images = Annotated[Path | None, Option(metavar="PATH", help="Folder of page images or PDFs.  [default: beside TRUTH]")]
MinScore = Annotated[
    str,
    Option(
        metavar="X",
        help="The score threshold for every figure except AP: 0.5, 0.25,Picture=0.6 or a report's postprocess.json.",
    ),
]
Only = Annotated[
    str | None, Option(metavar="KEY=VALUE", help="A subset: document=..., page=..., any slice, or predicted.")
]
ProtocolChoice = Annotated[Protocol | None, Option(help="The AP rules.  [default: coco, or voc for VOC XML truth]")]
Iou = Annotated[float, Option(metavar="X", help="The IoU for VOC AP and for box precision, recall and F1.")]
IouTypeChoice = Annotated[IouType, Option(help="Measure every IoU on the boxes, or on the polygons and masks.")]
Classes = Annotated[Path | None, Option(metavar="FILE", help="The model's own list of class ids and names.")]
ClassMap = Annotated[
    Path | None,
    Option(metavar="FILE|NAME", help="Rename, merge or drop classes: a file, or common, omnidocbench or none."),
]
BoxFormatChoice = Annotated[BoxFormat | None, Option(help="How the predictions write a box.")]
PredictionSize = Annotated[
    str | None,
    Option(metavar="WxH", help="The image size that the predictions refer to: 640x640, 200%, or 1x1 if normalised."),
]
Letterbox = Annotated[
    str | None,
    Option(metavar="WxH", help="The padded image that the predictions refer to, with the page centred."),
]
OriginChoice = Annotated[Origin | None, Option(help="The corner from which the predictions count.")]
Rotation = Annotated[int | None, Option(metavar="DEGREES", help="How far clockwise the model's image was turned.")]
Offset = Annotated[str | None, Option(metavar="X,Y", help="Move the predictions by this much, in the truth's pixels.")]
PageSize = Annotated[
    str | None,
    Option(metavar="WxH", help="For truth that gives no size and has no images; or 200% of the size that they give."),
]
Shapes = Annotated[
    ShapeKind | None, Option(help="What the area metrics use.  [default: box for COCO and VOC, else as annotated]")
]
Train = Annotated[Path | None, Option(metavar="FILE", help="The training split, to check for shared documents.")]
Date = Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The date of the run.  [default: today]")]
MinChange = Annotated[float, Option(metavar="X", help="The smallest change that counts.")]
MaxDrop = Annotated[
    float,
    Option(metavar="X", help="A drop of this much F1, or twice as much of another deciding figure, always counts."),
]
MaxHtmlMb = Annotated[float, Option(metavar="N", help="The size budget of the HTML file.")]
FailOnRegression = Annotated[bool, Option("--fail-on-regression", help="Exit with status 1 if anything got worse.")]
Open = Annotated[bool, Option("--open", help="Open the HTML in a browser.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print nothing but errors.")]

_READING = {
    "images": Images,
    "only": Only,
    "classes": Classes,
    "class_map": ClassMap,
    "box_format": BoxFormatChoice,
    "prediction_size": PredictionSize,
    "letterbox": Letterbox,
    "origin": OriginChoice,
    "rotation": Rotation,
    "offset": Offset,
    "page_size": PageSize,
    "shapes": Shapes,
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the options that say how to read the files, in place of a command's `**reading`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _READING.items()
    ]
    command.__dict__["__signature__"] = inspect.Signature([*own, *shared])
    command.__annotations__ |= _READING
    return command
