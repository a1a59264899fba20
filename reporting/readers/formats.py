"""Every format that is read: its name, its reader, how it is recognised, and what sets it apart."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from layout_report.metrics.settings import Protocol


@dataclass(frozen=True)
class Format:
    name: str
    module: str  # in this package. It is imported when the format turns up, so that COCO never waits for lxml
    xml_root: str | None = None  # in lower case
    json_keys: tuple[str, ...] = ()  # the first of any format's keys that a file has decides
    has_record: Callable[[dict[str, Any]], bool] | None = None  # for a JSON list whose keys alone do not tell
    is_one_file: bool = False  # then its module has `read`, and otherwise what `collecting.py` lists
    empty_file_is_a_page: bool = False
    protocol: Protocol = "coco"  # as the truth
    document_field: str | None = None
    states_origin: bool = False  # of each box, so that its reader has already turned them
    has_unnamed_columns: bool = False
    first_class_id: int | None = None

    @property
    def reader(self) -> ModuleType:
        return _imported(self.module)


@cache
def _imported(module: str) -> ModuleType:
    return import_module(f"{__package__}.{module}")


def _is_from_ultralytics(record: dict[str, Any]) -> bool:
    return isinstance(record.get("box"), dict) and ULTRALYTICS_JSON.reader.is_own_record(record)


_COCO_KEYS = ("images", "image_id", "category_id", "segmentation", "iscrowd")
COCO = Format("COCO", "coco", json_keys=_COCO_KEYS, is_one_file=True, document_field="doc_name")
COCO_RESULTS = Format("COCO results", "coco")
ULTRALYTICS_RESULTS = Format("COCO results (Ultralytics)", "coco", first_class_id=1)
ULTRALYTICS_JSON = Format("Ultralytics JSON", "ultralytics", has_record=_is_from_ultralytics, empty_file_is_a_page=True)
YOLO = Format("YOLO", "yolo", has_unnamed_columns=True, first_class_id=0)
JSON_RECORDS = Format("JSON records", "table")

FORMATS = (
    COCO,
    Format("Pascal VOC XML", "voc", xml_root="annotation", protocol="voc"),
    YOLO,
    Format("PAGE XML", "page_xml", xml_root="pcgts"),
    Format("ALTO", "alto", xml_root="alto"),
    Format("Docling JSON", "docling", json_keys=("schema_name", "texts", "furniture"), states_origin=True),
    Format("CVAT XML", "cvat", xml_root="annotations"),
    Format(
        "Label Studio JSON", "label_studio", json_keys=("result", "annotation_id", "file_upload", "total_annotations")
    ),
    Format("OmniDocBench", "omnidocbench", json_keys=("layout_dets", "page_info")),
    Format("OmniDocBench results", "omnidocbench_results", json_keys=("results",), is_one_file=True),
    ULTRALYTICS_JSON,
)
FORMAT_OF_ROOT = {each.xml_root: each for each in FORMATS if each.xml_root}
FORMAT_OF_KEY = {key: each for each in FORMATS for key in each.json_keys}
