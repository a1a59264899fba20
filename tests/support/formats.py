"""One synthetic benchmark, written in every format that can be read. Shared by the tests and benchmarks/readers.py."""

import json
import random
from typing import NamedTuple

CLASSES = ["caption", "footnote", "heading", "paragraph", "picture", "table"]
WIDTH, HEIGHT = 1000, 1400
DOCUMENT_PAGES = 10


class Box(NamedTuple):
    label: str
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self):
        return self.right - self.left

    @property
    def height(self):
        return self.bottom - self.top

    @property
    def ring(self):
        return [(self.left, self.top), (self.right, self.top), (self.right, self.bottom), (self.left, self.bottom)]


def make_pages(count, boxes=14, seed=0):
    """Each page's boxes, by the page's name."""
    rng = random.Random(seed)

    def box():
        left, top = rng.randrange(600), rng.randrange(1100)
        return Box(rng.choice(CLASSES), left, top, left + rng.randrange(20, 400), top + rng.randrange(10, 300))

    names = (f"doc{page // DOCUMENT_PAGES:04}_page_{page % DOCUMENT_PAGES + 1}" for page in range(count))
    return {name: [box() for _ in range(boxes)] for name in names}


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def coco(pages, folder):
    images = [{"id": n, "file_name": f"{name}.png", "width": WIDTH, "height": HEIGHT} for n, name in enumerate(pages)]
    annotations = [
        {"image_id": n, "category_id": CLASSES.index(box.label), "bbox": [box.left, box.top, box.width, box.height]}
        for n, boxes in enumerate(pages.values())
        for box in boxes
    ]
    categories = [{"id": n, "name": name} for n, name in enumerate(CLASSES)]
    content = {"images": images, "annotations": annotations, "categories": categories}
    _write(folder / "coco.json", json.dumps(content))
    return folder / "coco.json"


def voc(pages, folder):
    for name, boxes in pages.items():
        objects = "".join(
            f"<object>\n<name>{box.label}</name>\n<pose>Unspecified</pose>\n<truncated>0</truncated>\n"
            f"<difficult>0</difficult>\n<bndbox>\n<xmin>{box.left}</xmin>\n<ymin>{box.top}</ymin>\n"
            f"<xmax>{box.right}</xmax>\n<ymax>{box.bottom}</ymax>\n</bndbox>\n</object>\n"
            for box in boxes
        )
        size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height><depth>3</depth></size>"
        _write(folder / f"{name}.xml", f"<annotation>\n<filename>{name}.png</filename>\n{size}\n{objects}</annotation>")
    return folder


def yolo(pages, folder):
    _write(folder / "classes.txt", "\n".join(CLASSES))
    for name, boxes in pages.items():
        rows = (
            f"{CLASSES.index(box.label)} {(box.left + box.right) / 2 / WIDTH:.6f} "
            f"{(box.top + box.bottom) / 2 / HEIGHT:.6f} {box.width / WIDTH:.6f} {box.height / HEIGHT:.6f}\n"
            for box in boxes
        )
        _write(folder / f"{name}.txt", "".join(rows))
    return folder


def page_xml(pages, folder):
    for name, boxes in pages.items():
        regions = "".join(
            f'<TextRegion id="r{at}" type="{box.label}" custom="readingOrder {{index:{at};}}">\n'
            f'<Coords points="{" ".join(f"{x},{y}" for x, y in box.ring)}"/>\n</TextRegion>\n'
            for at, box in enumerate(boxes)
        )
        _write(
            folder / f"{name}.xml",
            '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">\n<Metadata/>\n'
            f'<Page imageFilename="{name}.png" imageWidth="{WIDTH}" imageHeight="{HEIGHT}">\n{regions}</Page></PcGts>',
        )
    return folder


def alto(pages, folder):
    tags = "".join(f'<OtherTag ID="T{at}" LABEL="{label}"/>\n' for at, label in enumerate(CLASSES))
    for name, boxes in pages.items():
        blocks = "".join(
            f'<TextBlock ID="b{at}" HPOS="{box.left}" VPOS="{box.top}" WIDTH="{box.width}" HEIGHT="{box.height}" '
            f'TAGREFS="T{CLASSES.index(box.label)}"/>\n'
            for at, box in enumerate(boxes)
        )
        _write(
            folder / f"{name}.xml",
            '<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">\n<Description>'
            f"<MeasurementUnit>pixel</MeasurementUnit><sourceImageInformation><fileName>{name}.png</fileName>"
            f"</sourceImageInformation></Description>\n<Tags>{tags}</Tags>\n"
            f'<Layout><Page WIDTH="{WIDTH}" HEIGHT="{HEIGHT}">'
            f"<PrintSpace>\n{blocks}</PrintSpace></Page></Layout></alto>",
        )
    return folder


def cvat(pages, folder):
    def shape(box):
        return (
            f'<box label="{box.label}" source="manual" occluded="0" xtl="{box.left:.2f}" ytl="{box.top:.2f}" '
            f'xbr="{box.right:.2f}" ybr="{box.bottom:.2f}" z_order="0">\n</box>\n'
        )

    labels = "".join(f"<label><name>{label}</name></label>" for label in CLASSES)
    images = "".join(
        f'<image id="{at}" name="{name}.png" width="{WIDTH}" height="{HEIGHT}">\n{"".join(map(shape, boxes))}</image>\n'
        for at, (name, boxes) in enumerate(pages.items())
    )
    meta = f"<version>1.1</version><meta><task><labels>{labels}</labels></task></meta>"
    return _write(folder / "annotations.xml", f"<annotations>{meta}\n{images}</annotations>")


def docling(pages, folder):
    documents = {}
    for name, boxes in pages.items():
        stem, _, number = name.partition("_page_")
        empty = {"schema_name": "DoclingDocument", "origin": {"filename": f"{stem}.pdf"}, "texts": [], "pages": {}}
        document = documents.setdefault(stem, empty)
        document["pages"][number] = {"size": {"width": WIDTH, "height": HEIGHT}, "page_no": int(number)}
        for box in boxes:
            edges = {"l": box.left, "t": HEIGHT - box.top, "r": box.right, "b": HEIGHT - box.bottom}
            place = {"page_no": int(number), "bbox": edges | {"coord_origin": "BOTTOMLEFT"}, "charspan": [0, 0]}
            item = {"self_ref": f"#/texts/{len(document['texts'])}", "parent": {"$ref": "#/body"}, "children": []}
            document["texts"].append(item | {"label": box.label, "prov": [place], "text": ""})
    for stem, document in documents.items():
        _write(folder / f"{stem}.json", json.dumps(document))
    return folder


def label_studio(pages, folder):
    def result(at, box):
        value = {"x": 100 * box.left / WIDTH, "y": 100 * box.top / HEIGHT, "rotation": 0}
        value |= {"width": 100 * box.width / WIDTH, "height": 100 * box.height / HEIGHT, "rectanglelabels": [box.label]}
        names = {"id": f"r{at}", "from_name": "label", "to_name": "image", "type": "rectanglelabels"}
        return {"original_width": WIDTH, "original_height": HEIGHT, "value": value} | names

    tasks = [
        {"annotations": [{"result": [result(*box) for box in enumerate(boxes)]}], "data": {"image": f"/{name}.png"}}
        for name, boxes in pages.items()
    ]
    return _write(folder / "tasks.json", json.dumps(tasks))


def omnidocbench(pages, folder):
    def element(box):
        return {"category_type": box.label, "poly": [float(at) for point in box.ring for at in point], "ignore": False}

    info = {"width": WIDTH, "height": HEIGHT, "page_attribute": {"language": "english"}}
    records = [
        {"layout_dets": [element(box) for box in boxes], "page_info": info | {"image_path": f"{name}.png"}}
        for name, boxes in pages.items()
    ]
    return _write(folder / "omnidocbench.json", json.dumps(records))


def omnidocbench_results(pages, folder):
    results = [
        {"image_name": name, "bbox": list(map(float, box[1:])), "category_id": CLASSES.index(box.label), "score": 0.5}
        for name, boxes in pages.items()
        for box in boxes
    ]
    return _write(folder / "results.json", json.dumps({"results": results, "categories": dict(enumerate(CLASSES))}))


def ultralytics(pages, folder):
    for name, boxes in pages.items():
        records = [
            {"name": box.label, "class": CLASSES.index(box.label), "confidence": 0.5}
            | {"box": dict(zip(("x1", "y1", "x2", "y2"), map(float, box[1:]), strict=True))}
            for box in boxes
        ]
        _write(folder / f"{name}.json", json.dumps(records))
    return folder


def coco_lines(pages, folder):
    results = (
        {"file_name": f"{name}.png", "category_name": box.label, "bbox": [box.left, box.top, box.width, box.height]}
        for name, boxes in pages.items()
        for box in boxes
    )
    return _write(folder / "results.jsonl", "".join(f"{json.dumps(result)}\n" for result in results))


def record_lines(pages, folder):
    return _write(folder / "boxes.jsonl", data_frame(pages).to_json(orient="records", lines=True))


def data_frame(pages):
    import pandas as pd

    rows = [
        (f"{name}.png", box.label, 0.5, *map(float, box[1:]), WIDTH, HEIGHT)
        for name, boxes in pages.items()
        for box in boxes
    ]
    return pd.DataFrame(rows, columns=["image", "label", "score", "x1", "y1", "x2", "y2", "page_width", "page_height"])


def csv(pages, folder):
    return _write(folder / "boxes.csv", data_frame(pages).to_csv(index=False, lineterminator="\n"))


def german_csv(pages, folder):
    text = data_frame(pages).to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "boxes.csv").write_bytes(text.encode("utf-8-sig"))
    return folder / "boxes.csv"


def xlsx(pages, folder):
    folder.mkdir(parents=True, exist_ok=True)
    data_frame(pages).to_excel(folder / "boxes.xlsx", index=False, engine="xlsxwriter")
    return folder / "boxes.xlsx"


def parquet(pages, folder):
    folder.mkdir(parents=True, exist_ok=True)
    data_frame(pages).to_parquet(folder / "boxes.parquet")
    return folder / "boxes.parquet"


# Each takes the pages and a folder, and returns the path that a user would give.
WRITERS = {
    writer.__name__: writer
    for writer in (
        *(coco, voc, yolo, page_xml, alto, cvat, docling, label_studio, omnidocbench, omnidocbench_results),
        *(ultralytics, coco_lines, record_lines, csv, german_csv, xlsx, parquet),
    )
}
