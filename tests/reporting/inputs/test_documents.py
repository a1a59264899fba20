import pytest

from support.coco_data import counts, data_set, load, refusal


def documents(pages):
    grouping = load(data_set(pages), []).dataset.pages.documents
    return [grouping.names[group] for group in grouping.index]


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        (["PMC54_00004.jpg", "PMC54_00007.jpg", "val/PMC9_00000.jpg"], ["PMC54", "PMC54", "PMC9"]),
        (["report_page_3.png", "report_page_12.png", "cover.png"], ["report", "report", "cover.png"]),
        (["2305.03393v1-pg9", "2305.03393v1-pg10"], ["2305.03393v1"] * 2),
        (["x/page_1.png", "x/page_2.png", "y/page_1.png"], ["x", "x", "y"]),
        (["2022/report_p1.png", "2023/report_p1.png"], ["2022/report", "2023/report"]),
        (["a_1_png.rf.0f3.jpg", "a_2_png.rf.9c.jpg", "b_1_jpg.rf.77.jpg"], ["a", "a", "b"]),
        ([{"file_name": "a_1.png", "doc_name": "d.pdf"}, "b_1.png"], ["d.pdf", "b_1.png"]),
    ],
)
def test_pages_go_into_documents(pages, expected):
    assert documents(pages) == expected


@pytest.mark.parametrize(
    "pages",
    [
        ["COCO_val2014_000000001146.jpg", "COCO_train2014_000000000042.jpg"],
        ["2007_000027.jpg", "2007_000032.jpg", "2008_000001.jpg"],
        ["IMG_0001.jpg", "IMG_0002.jpg", "scan_001.png"],
        ["invoice_001.png", "invoice_002.png"],
        ["images/page_1.png", "images/page_2.png"],
        ["0001.png", "0002.png"],
        ["a_1.png", "b_1.png", "cat.png", "dog.png", "map7.png"],
    ],
)
def test_serial_numbers_make_no_documents(pages):
    assert documents(pages) == pages


def test_the_rule_and_the_page_numbers_are_recorded():
    inputs = load(data_set(["report_page_3.png", "cover.png"]), [])
    assert "report_page_3.png is a page of report" in inputs.document_rule
    assert inputs.dataset.pages.page_no.tolist() == [3, -1]


def test_documents_in_the_training_split_are_marked():
    truth = data_set(["val/A_001.png", "val/B_001.png", "val/A_002.png"])
    inputs = load(truth, [], train=data_set(["train/A_007.jpg", "train/A_008.jpg"]))
    assert (inputs.in_training.tolist(), counts(inputs)["documents_in_training"]) == ([True, False, True], 1)
    assert load(truth, [], train=data_set([{"doc_name": "b.pdf"}]), only="document=B").in_training.tolist() == [True]
    assert load(truth, []).in_training is None


SLICED = data_set(
    [
        {
            "file_name": f"{n}.png",
            "doc_name": f"d{n // 2}.pdf",
            "language": ["en", "de", None][n % 3],
            "columns": n % 2 + 1,
            "constant": "x",
            "caption": f"text {n}",
            "license": n % 2,
            "scannerId": n % 2,
            "origin": f"https://example.org/{n % 2}",
            "scanned_on": f"2020-01-0{n % 2 + 1}",
        }
        for n in range(8)
    ]
)


def test_slices_are_the_attributes_that_describe_pages():
    slices = load(SLICED, []).dataset.pages.attributes
    assert {key: grouping.names for key, grouping in slices.items()} == {
        "language": ("de", "en"),
        "columns": ("1", "2"),
    }
    assert slices["language"].index[:3].tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    ("only", "numbers"),
    [
        ("document=d1.pdf", [2, 3]),
        ("document=D1", [2, 3]),
        ("page=5.png", [5]),
        ("page=8", [7]),
        ("Language = DE", [1, 4, 7]),
        ("caption=text 3", [3]),
    ],
)
def test_only_keeps_some_pages_with_all_that_belongs_to_them(only, numbers):
    inputs = load(SLICED, SLICED, only=only)
    dataset = inputs.dataset
    assert dataset.pages.names == inputs.images.names == tuple(f"{n}.png" for n in numbers)
    assert list(inputs.page_ids) == dataset.predictions.corners[0].tolist() == [n + 1 for n in numbers]
    assert dataset.truth.unit.tolist() == dataset.truth.page.tolist() == list(range(len(numbers)))


def test_only_leaves_no_slice_that_is_all_the_pages():
    assert list(load(SLICED, [], only="language=de").dataset.pages.attributes) == ["columns"]


def test_only_lists_what_exists():
    assert "Choose from document, page, language, columns" in refusal(SLICED, [], only="tongue=de")
    assert "Choose from de and en." in refusal(SLICED, [], only="language=fr")
