"""Which column of a table means what. Headings are compared without case, spaces or punctuation."""

from collections.abc import Iterable

from layout_report.options import BoxFormat

# The first name that a table has is the one that counts.
IMAGE: tuple[str, ...] = (
    "image",
    "imagename",
    "imagefile",
    "imagefilename",
    "filename",
    "imagepath",
    "filepath",
    "file",
    "path",
)
IMAGE += ("img", "imgname", "imgpath", "pagename")
IMAGE_ID = ("imageid", "imgid", "pageid")
DOCUMENT = ("document", "docname", "documentname", "doc", "pdf", "documentid", "docid")
PAGE_NO = ("pageno", "pagenumber", "pagenum", "page")
PAGE_WIDTH = ("pagewidth", "imagewidth", "imgwidth", "imgw")
PAGE_HEIGHT = ("pageheight", "imageheight", "imgheight", "imgh")
LABEL: tuple[str, ...] = (
    "label",
    "class",
    "labelname",
    "classname",
    "categoryname",
    "labelid",
    "classid",
    "categoryid",
    "cls",
)
LABEL += ("category", "name", "type", "labels")
SCORE = ("score", "confidence", "conf", "confidencescore", "probability", "prob", "scores")
UNIT = ("ssuid", "ssu")
CROWD = ("iscrowd", "crowd")
DIFFICULT = ("difficult",)
POSE = ("pose",)
AREA = ("area",)

_CORNERS = ["x0 y0 x1 y1", "x1 y1 x2 y2", "xmin ymin xmax ymax", "minx miny maxx maxy", "left top right bottom"]
_CORNERS += ["l t r b", "xtl ytl xbr ybr", "x0 top x1 bottom"]
_SIZES = ["width height", "w h"]
_CENTRES = ["cx cy", "xc yc", "xcenter ycenter", "xcentre ycentre", "centerx centery", "centrex centrey"]
_TOP_LEFTS = ["x y", "left top", "xmin ymin", "x0 y0", "x1 y1"]
_SPELLINGS: list[tuple[BoxFormat, list[str]]] = [
    ("xyxy", _CORNERS),
    ("xywh", [f"{point} {size}" for point in _TOP_LEFTS for size in _SIZES]),
    ("cxcywh", [f"{point} {size}" for point in _CENTRES for size in _SIZES]),
]
_BOXES: list[tuple[BoxFormat, tuple[str, ...]]] = [
    (box_format, tuple(prefix + name for name in names.split()))
    for prefix in ("", "bbox", "box")
    for box_format, spellings in _SPELLINGS
    for names in spellings
]
_BOXES.append(("xywh", ("bbox",)))  # four numbers in a cell, as in COCO

NUMERIC = frozenset(name for _, names in _BOXES[:-1] for name in names).union(PAGE_WIDTH, PAGE_HEIGHT, SCORE, AREA)


def key_of(heading: object) -> str:
    return "" if heading is None else "".join(filter(str.isalnum, str(heading).casefold()))


def box_columns(keys: Iterable[str]) -> tuple[BoxFormat, tuple[str, ...]] | None:
    present = set(keys)
    return next(((box_format, names) for box_format, names in _BOXES if present.issuperset(names)), None)
