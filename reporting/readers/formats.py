"""The registry: a row for every format, with its reader, how it is recognised, and what sets it apart.

A reader is a module in this package. Most have `collect`, as `collecting.py` describes. One that works on whole columns
has `read(files, request)` instead. Its files are `XmlFile`s, `JsonFile`s or, if its row has `suffixes`, plain `File`s.
Those it picks with `own_files(files, request, alone)`, where `alone` says that nothing else could be the labels.
With a `signature` too, they are those that have it.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from layout_report.metrics.settings import Protocol


@dataclass(frozen=True)
class Format:
    name: str
    module: str

    # How it is recognised.
    xml_root: str | None = None  # in lower case
    json_keys: tuple[str, ...] = ()  # the first of any format's keys that a file has decides
    record_key: str | None = None  # a list's first record that has this key is put to the reader's `recognises`
    suffixes: tuple[str, ...] = ()  # for a format that is neither XML nor JSON
    signature: bytes | None = None  # a pattern that only such files have; for JSON, it follows a quote

    # What sets it apart.
    is_one_file: bool = False
    empty_list_is_a_page: bool = False
    protocol: Protocol = "coco"  # as the truth
    document_field: str | None = None
    states_origin: bool = False  # of each box, so that its reader has already turned them
    has_unnamed_columns: bool = False
    first_class_id: int | None = None

    @property
    def reader(self) -> ModuleType:
        """Imported when the format turns up, so that COCO never waits for lxml or Arrow."""
        return import_module(f"{__package__}.{self.module}")


_COCO_KEYS = ("images", "image_id", "category_id", "segmentation", "iscrowd")
_LABEL_STUDIO_KEYS = ("result", "annotation_id", "file_upload", "total_annotations")

COCO = Format("COCO", "coco", json_keys=_COCO_KEYS, is_one_file=True, document_field="doc_name")
COCO_RESULTS = Format("COCO results", "coco")
ULTRALYTICS_RESULTS = Format("COCO results (Ultralytics)", "coco", first_class_id=1)
OMNIDOCBENCH_RESULTS = Format("OmniDocBench results", "omnidocbench_results", json_keys=("results",), is_one_file=True)
YOLO = Format("YOLO", "yolo", suffixes=(".txt",), has_unnamed_columns=True, first_class_id=0)
TABLE = Format("a table", "table", suffixes=(".csv", ".tsv", ".xlsx", ".xlsm", ".parquet", ".pq"))
JSON_RECORDS = Format("JSON records", "json_records", empty_list_is_a_page=True)

_TEXT = (".txt", ".md", ".mmd")
_PADDLE = rb'layoutParsingResults"|parsing_res_list"|coordinate":\s*\['
_PADDLE += rb'|input_path":[^{}[]*"page_index":\s*\w+,\s*"boxes":\s*\[\s*\]'  # a blank page
_AZURE = rb'analyzeResult"|stringIndexType"|bounding(?:R|_r)egions"'
# A name, then numbers of which the fourth or a later one is 10 or more, and so no fraction of the page.
_LINE_OF_PIXELS = (
    rb"\A\s*+[^\s\d.<#+-][^\n,;<]{0,80}?(?:[ \t]+-?\d[-.\de]*){3}[ \t]+[1-9]\d[\d. \t]*+(?:difficult)?(?:[\r\n]|\Z)"
)

TEXTRACT = Format("AWS Textract", "engines.textract", signature=rb'BlockType":|DocumentMetadata":')
ENGINES = (
    TEXTRACT,
    Format("Azure Document Intelligence", "engines.azure", signature=_AZURE),
    Format("Google Document AI", "engines.google", signature=rb'text(?:A|_a)nchor":|document(?:L|_l)ayout":'),
    Format("PaddleX", "engines.paddle", signature=_PADDLE),
    Format("MinerU", "engines.mineru", signature=rb'pdf_info":\s*\[|docvortex\.middle"'),
    Format("MinerU model.json", "engines.mineru_model", record_key="layout_dets"),
    Format("MinerU content list", "engines.mineru_content", record_key="page_idx"),
    Format("Surya", "engines.surya", signature=rb'image_bbox":\s*\[\s*0'),
    Format("Marker", "engines.marker", signature=rb'id":\s*"/page/\d'),
    Format("unstructured", "engines.unstructured", record_key="element_id", empty_list_is_a_page=True),
    Format("pymupdf4llm", "engines.pymupdf", signature=rb'boxclass":|page_count":\s*\d+,\s*"toc"'),
    Format("dots.ocr", "engines.dots_ocr", record_key="category", empty_list_is_a_page=True),
    Format("DP-Bench", "engines.dp_bench", signature=rb'coordinates":\s*\[\s*\{\s*"[xy]"'),
    Format("LabelMe", "engines.labelme", signature=rb'shapes":\s*\[\s*(?:\]|\{\s*"label")|shape_type":'),
    Format("layout-parser", "engines.layout_parser", signature=rb'page_data":\s*\{'),
    Format("hOCR", "engines.hocr", suffixes=(".hocr", ".html", ".htm", ".xhtml"), signature=rb"""class=['"]ocr_page"""),
    Format(
        "Tesseract TSV",
        "engines.tesseract_tsv",
        suffixes=(".tsv", ".csv", ".txt"),
        signature=rb"(?i)\A\s*(?=.*\bblock_num\b)(?=.*\bpar_num\b)(?=.*\bword_num\b)(?![^\r\n]*\b(?:label|class)\b)",
    ),
    Format("DocTags", "engines.doctags", suffixes=(".dt", ".doctags", *_TEXT), signature=rb"<doctag>|><loc_\d+><loc_"),
    Format("DeepSeek-OCR", "engines.deepseek_ocr", suffixes=_TEXT, signature=rb"<\|/ref\|>\s*<\|det\|>"),
    Format("plain text", "engines.plain_text", suffixes=(".txt",), signature=_LINE_OF_PIXELS),
)

# Where two rows have a suffix in common, the earlier one is asked first.
FORMATS = (
    COCO,
    Format("Pascal VOC XML", "voc", xml_root="annotation", protocol="voc"),
    YOLO,
    Format("PAGE XML", "page_xml", xml_root="pcgts"),
    Format("ALTO", "alto", xml_root="alto"),
    Format("Docling JSON", "docling", json_keys=("schema_name", "texts", "furniture"), states_origin=True),
    Format("CVAT XML", "cvat", xml_root="annotations"),
    Format("Label Studio JSON", "label_studio", json_keys=_LABEL_STUDIO_KEYS),
    Format("OmniDocBench", "omnidocbench", json_keys=("layout_dets",)),
    OMNIDOCBENCH_RESULTS,
    Format("Ultralytics JSON", "ultralytics", record_key="box", empty_list_is_a_page=True),
    *ENGINES,
    TABLE,
)
FORMAT_OF_ROOT = {each.xml_root: each for each in FORMATS if each.xml_root}
FORMAT_OF_KEY = {key: each for each in FORMATS for key in each.json_keys}
