"""Writes the pages, their truth in DocLayNet's record layout, and the two models' predictions."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from layout_report.sample_data.generator import business, newspaper, scholarly
from layout_report.sample_data.generator.document import Document
from layout_report.sample_data.generator.page import HEIGHT, PIXELS, WIDTH, Page
from layout_report.sample_data.models import MODELS, simulate

CLASSES = (
    "Caption", "Footnote", "Formula", "List-item", "Page-footer", "Page-header", "Picture", "Section-header", "Table",
    "Text", "Title",
)  # fmt: skip
_DOCUMENTS = (
    business.annual_report,
    scholarly.paper,
    business.pump_manual,
    business.heat_store_guide,
    scholarly.law,
    scholarly.patent,
    newspaper.newspaper,
)


def write_sample_data(folder: Path) -> None:
    (folder / "images").mkdir(parents=True, exist_ok=True)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for typeset in _DOCUMENTS:
        document = typeset()
        for page_no, page in enumerate(document.pages, 1):
            image = _image_record(document, page_no, image_id=len(images) + 1)
            page.save(folder / "images" / image["file_name"])
            images.append(image)
            annotations += annotate(page, image["id"], first_id=len(annotations) + 1)
    categories = [{"supercategory": name, "id": number, "name": name} for number, name in enumerate(CLASSES, 1)]
    truth = {"categories": categories, "images": images, "annotations": annotations}
    info = '"info": {"description": "Synthetic pages and labels, made by layout-report"}'
    tables = (f'"{key}": {_a_record_a_line(records)}' for key, records in truth.items())
    _write(folder / "truth.json", "{\n" + ",\n".join((info, *tables)) + "\n}")
    for name, faults in MODELS.items():
        _write(folder / f"{name}.json", _a_record_a_line(simulate(truth, faults)))


def annotate(page: Page, image_id: int, first_id: int) -> list[dict[str, Any]]:
    has_units = any(region.unit is not None for region in page.regions)
    records = []
    for index, region in enumerate(page.regions):
        bbox = region.bbox
        record = {
            "id": first_id + index,
            "image_id": image_id,
            "category_id": CLASSES.index(region.label) + 1,
            "bbox": bbox,
            "area": round(bbox[2] * bbox[3], 2),
            "iscrowd": 0,
            "precedence": 0,
            "lines": region.lines,
        }
        if has_units:  # a unit is numbered after its first region
            record["ssu_id"] = 1 + (index if region.unit is None else region.unit)
        records.append(record)
    return records


def _image_record(document: Document, page_no: int, image_id: int) -> dict[str, Any]:
    return {
        "id": image_id,
        "width": round(WIDTH * PIXELS),
        "height": round(HEIGHT * PIXELS),
        "file_name": f"{document.name}_page_{page_no}.png",
        "doc_name": f"{document.name}.pdf",
        "page_no": page_no,
        "precedence": 0,
        "doc_category": document.category,
    }


def _a_record_a_line(records: Sequence[dict[str, Any]]) -> str:
    return "[\n" + ",\n".join(map(json.dumps, records)) + "\n]"


def _write(path: Path, text: str) -> None:
    path.write_text(text + "\n", "utf-8", newline="\n")
