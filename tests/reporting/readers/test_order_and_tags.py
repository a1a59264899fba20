"""The reading order, the boxes' own ids, and lists of tags."""

import numpy as np
import pandas as pd
import pytest

from layout_report import evaluate
from layout_report.reporting.readers.detect import read_source
from support.sources import write


def sequence(source):
    """The ids of the boxes that have a place, in their order."""
    order, ids = source.boxes.order, source.boxes.ids
    return None if order is None else "".join(str(ids[row]) for row in np.argsort(order) if order[row] >= 0)


def refs(*places):
    return "".join(f'<RegionRefIndexed index="{index}" regionRef="{name}"/>' for name, index in places)


LOOSE = '<RegionRef regionRef="a"/><RegionRef regionRef="b"/>'


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        ("", None),
        (f"<OrderedGroup>{refs(('a', 10), ('c', 2), ('b', 9))}</OrderedGroup>", "cba"),
        (
            f'<OrderedGroup>{refs(("a", 2), ("d", 0))}<OrderedGroupIndexed index="1">{refs(("b", 1), ("c", 0))}'
            "</OrderedGroupIndexed></OrderedGroup>",
            "dcba",
        ),
        (f"<UnorderedGroup>{LOOSE}</UnorderedGroup>", None),
        (f"<UnorderedGroup>{LOOSE}<OrderedGroup>{refs(('c', 1), ('d', 0))}</OrderedGroup></UnorderedGroup>", "dc"),
    ],
)
def test_page_xml(groups, expected, tmp_path):
    regions = "".join(f'<TextRegion id="{name}"><Coords points="0,0 9,9"/></TextRegion>' for name in "abcd")
    page = f"<PcGts><Page><ReadingOrder>{groups}</ReadingOrder>{regions}</Page></PcGts>"
    assert sequence(read_source(write(tmp_path / "a.xml", page))) == expected


@pytest.mark.parametrize(
    ("order", "link", "expected"),
    [
        ("", "", "abc"),
        ("", 'IDNEXT="c"', "macb"),
        (
            '<ReadingOrder><OrderedGroup><ElementRef REF="c1"/><ElementRef REF="a"/></OrderedGroup></ReadingOrder>',
            "",
            "ca",
        ),
    ],
)
def test_alto(order, link, expected, tmp_path):
    def block(name, more=""):
        return (
            f'<TextBlock ID="{name}" {more} HPOS="1" VPOS="1" WIDTH="5" HEIGHT="5"><TextLine ID="{name}1"/></TextBlock>'
        )

    page = (
        f"<BottomMargin>{block('m')}</BottomMargin><PrintSpace>{block('a', link)}{block('b')}{block('c')}</PrintSpace>"
    )
    text = f"<alto>{order}<Layout><Page>{page}</Page></Layout></alto>"
    assert sequence(read_source(write(tmp_path / "a.xml", text))) == expected


def test_docling_follows_the_body_and_leaves_out_furniture():
    place = {"page_no": 1, "bbox": {"l": 1, "t": 1, "r": 5, "b": 5}}
    texts = [{"self_ref": name, "label": "text", "prov": [place]} for name in "abch"]
    texts[3]["content_layer"] = "furniture"
    document = {
        "texts": texts,
        "groups": [{"self_ref": "g", "children": [{"$ref": "c"}, {"$ref": "a"}]}],
        "body": {"children": [{"$ref": name} for name in "hgb"]},
        "pages": {"1": {"page_no": 1, "size": {"width": 9, "height": 9}}},
    }
    assert sequence(read_source(document)) == "cab"


PLACES = {1: None, 2: 7, 3: 0, 4: 3}
BOX = {"image": "a.png", "label": "text", "x": 1, "y": 1, "w": 5, "h": 5}
COCO_BOX = {"image_id": 1, "category_id": 1, "bbox": [1, 1, 5, 5]}


@pytest.mark.parametrize("key", ["order", "reading_order", "row"])
def test_a_column_or_key(key, tmp_path):
    def records(box):
        return [box | {"id": number, key: place} for number, place in PLACES.items()]

    pd.DataFrame(records(BOX)).to_csv(tmp_path / "a.csv", index=False)
    in_attributes = [COCO_BOX | {"id": number, "attributes": {key: place}} for number, place in PLACES.items()]
    for given in (records(BOX), records(COCO_BOX), in_attributes, tmp_path / "a.csv"):
        source = read_source(given)
        assert sequence(source) == (None if key == "row" else "342")
        assert list(source.boxes.take(np.array([3, 0])).ids) == [4, 1]


def test_omnidocbench():
    elements = [{"category_type": "text", "poly": [1] * 8, "anno_id": n, "order": at} for n, at in PLACES.items()]
    source = read_source([{"layout_dets": elements, "page_info": {"image_path": "a.png"}}])
    assert sequence(source) == "342"
    assert source.boxes.take(np.array([1, 0])).order.tolist() == [7, -1]


def test_each_tag_is_an_attribute(tmp_path):
    tags = {"a.png": ["scanned", "old, torn"], "b.png": ["scanned"], "c.png": []}
    rows = [BOX | {"image": name, "tags": own} for name, own in tags.items()]
    pd.DataFrame(rows).to_csv(tmp_path / "a.csv", index=False)
    marks = {name: "".join(f'<tag label="{tag}"/>' for tag in own) for name, own in tags.items()}
    cvat = "".join(f'<image name="{name}">{own}</image>' for name, own in marks.items())
    for given in (
        rows,
        pd.DataFrame(rows),
        tmp_path / "a.csv",
        write(tmp_path / "a.xml", f"<annotations>{cvat}</annotations>"),
        {"images": [{"id": name, "tags": own} for name, own in tags.items()], "annotations": []},
        [{"data": {"image": name, "tags": own}, "annotations": [{"result": []}]} for name, own in tags.items()],
        [
            {"layout_dets": [], "page_info": {"image_path": n, "page_attribute": {"tags": own}}}
            for n, own in tags.items()
        ],
    ):
        expected = {"tags: old, torn": ["yes", None, None], "tags: scanned": ["yes", "yes", None]}
        assert read_source(given).pages.attributes == expected


def test_a_tag_is_chosen_and_spoken_of_as_a_value_of_its_field():
    tags = {f"p{page}.png": ["scanned", "torn"] if page < 12 else ["clean"] for page in range(30)}
    rows = [
        {"image": name, "tags": own, "label": "Text", "x1": 10, "y1": top, "x2": 90, "y2": top + 15}
        for name, own in tags.items()
        for top in (0, 30, 60)
    ]
    found = [row for row in rows if row["tags"] == ["clean"] or row["y1"] == 0]
    assert evaluate(rows, found, page_size="100x100", only="Tags=Clean").benchmark["pages"] == 18
    assert " in scanned (tags)" in evaluate(rows, found, page_size="100x100").findings[0]["text"]
