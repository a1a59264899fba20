import pytest

from support.coco_data import box, counts, data_set, load, refusal


def joined(truth, predictions):
    """Each joined truth page's name, with the number of the predicted page that it got."""
    dataset = load(truth, predictions).dataset
    boxes = dataset.predictions
    return {dataset.pages.names[page]: int(left) for page, left in zip(boxes.page, boxes.corners[0], strict=True)}


def results_for(*page_ids):
    return [box(page_id, bbox=(number, 20, 30, 40)) for number, page_id in enumerate(page_ids, start=1)]


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (["a.png", "b.png"], ["b.png", "a.png"], [2, 1]),
        (["a.png", "b.png"], ["C:\\out\\B.JPG", "/data/a"], [2, 1]),
        (["2305.03393v1.png", "2305.04444v1.png"], ["2305.04444v1", "2305.03393v1"], [2, 1]),
        (["x/1.png", "y/1.png"], ["out/y/1.jpg", "out/X/1.jpg"], [2, 1]),
        (["x/1.png", "y/1.jpg"], ["out/y/1.png", "out/x/1.jpg"], [2, 1]),
        (["a.png", "a.jpg"], ["out/a.jpg", "out/a.png"], [2, 1]),
        (["a.png", "A.png"], ["A.txt", "a.txt"], [2, 1]),
        (["x/1.png", "y/1.png"], ["z/1.png", "y/1.png"], [None, 2]),
        (["x/1.png", "y/2.png"], ["y/1.png", "y/2.png"], [None, 2]),
        (["r_page_1.png", "r_page_2.png"], ["r-002.png", "r-001.png"], [2, 1]),
    ],
)
def test_pages_join_by_name_whatever_their_ids(ours, theirs, expected):
    found = joined(data_set(ours), data_set(theirs))
    assert [found.get(name) for name in ours] == expected


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(["x/1.png", "y/1.png"], ["1.png", "2.png"]), (["1.png", "2.png"], ["x/1.png", "y/1.png"])],
)
def test_a_name_that_fits_twice_is_an_error(ours, theirs):
    assert "Cannot tell which page is which" in refusal(data_set(ours), data_set(theirs))
    assert "Cannot tell which page is which" in refusal(data_set(ours), results_for(*theirs))


@pytest.mark.parametrize("theirs", [["r-0.png", "r-1.png"], ["r_page_0.png", "r_page_1.png"]])
def test_page_numbers_from_0_are_moved_up_to_those_from_1(theirs):
    assert list(joined(data_set(["r_page_1.png", "r_page_2.png"]), data_set(theirs)).values()) == [1, 2]


@pytest.mark.parametrize(
    "exported",
    [
        "{}_png.rf.5f1c0e9a7b3d4c2e8f6a1b0c9d8e7f60.jpg",
        "images/{prefix}-{}.png",
        "{prefix}__{}.png",
        "{prefix}-{}_png.rf.5f1c0e9a7b3d4c2e8f6a1b0c9d8e7f60.jpg",
        "{}.gt.xml",
        "{}.gt.page.xml",
    ],
)
def test_names_that_an_exporter_changed_join_their_originals(exported):
    originals = data_set(["my scan (2).png", "b.png"])
    renamed = data_set(
        [exported.format(*name, prefix=prefix) for *name, prefix in (("b", "0a1b2c3d"), ("my_scan_2", "12345678"))]
    )
    assert list(joined(originals, renamed).values()) == list(joined(renamed, originals).values()) == [2, 1]


def test_a_date_is_not_an_exporters_prefix():
    ours, theirs = (data_set([f"{year}0101-a.png", f"{year}0102-b.png"]) for year in (2024, 2025))
    assert refusal(ours, theirs).startswith("No page")


def test_a_numbered_copy_joins_a_repeated_name_by_id():
    copies, repeats = data_set(["a.png", "a_1.png", "b.png"]), data_set(["a.png", "a.png", "b.png"])
    assert list(joined(copies, repeats).values()) == list(joined(repeats, copies).values()) == [1, 2, 3]


def test_names_that_repeat_join_by_id_and_come_out_distinct():
    theirs = data_set([{"file_name": "a.png", "id": 2}, {"file_name": "a.png", "id": 1}])
    assert joined(data_set(["a.png", "a.png"]), theirs) == {"a.png (id 1)": 2, "a.png (id 2)": 1}


def test_names_that_repeat_join_by_document_before_id():
    ours, theirs = (data_set([{"file_name": "1.png", "doc_name": name} for name in names]) for names in ("xy", "yx"))
    assert joined(ours, theirs) == {"1.png (x)": 2, "1.png (y)": 1}


@pytest.mark.parametrize("page_ids", [(2, 1), ("2", "1"), ("2007_000032", "2007_000027.jpg"), (2007000032, 2007000027)])
def test_results_join_by_id_by_name_or_by_the_number_in_the_name(page_ids):
    truth = data_set(["2007_000027.jpg", "2007_000032.jpg"])
    assert joined(truth, results_for(*page_ids)) == {"2007_000027.jpg": 2, "2007_000032.jpg": 1}


def test_ids_come_before_numbers_in_names():
    assert joined(data_set(["2.png", "1.png"]), results_for(1, 2)) == {"2.png": 1, "1.png": 2}


def test_voc_file_names_are_a_second_choice(tmp_path):
    for own, stated in (("first", "b.jpg"), ("second", "a.jpg")):
        (tmp_path / f"{own}.xml").write_text(
            f"<annotation><filename>{stated}</filename><size><width>600</width><height>800</height></size></annotation>"
        )
    assert list(joined(tmp_path, data_set(["a.jpg", "b.jpg"])).values()) == [2, 1]
    assert list(joined(tmp_path, data_set(["first.jpg", "a.jpg"])).values()) == [1]


def test_two_single_pages_are_the_same_page():
    inputs = load(data_set(["a.png"]), data_set(["other.png"]))
    assert (len(inputs.dataset.predictions), counts(inputs)["single_pages_joined"]) == (1, 1)


def test_no_page_in_common_is_an_error_even_though_the_ids_agree():
    message = refusal(data_set(["a.png", "b.png"]), data_set(["c.png", "d.png"]))
    assert "it has c.png and d.png, and the truth has a.png and b.png" in message


def test_unknown_pages_are_left_out_and_pages_without_predictions_are_kept():
    inputs = load(data_set(["a.png", "b.png", "c.png"]), results_for(8, 2, 9, 9))
    assert (len(inputs.dataset.pages), inputs.dataset.predictions.position.tolist()) == (3, [1])
    assert counts(inputs).items() >= {"unknown_pages": 2, "pages_without_predictions": 2}.items()


def test_one_document_may_count_its_pages_from_0():
    ours = data_set(["a_page_1", "a_page_2", "b_page_1", "b_page_2"])
    assert list(joined(ours, data_set(["a_page_1", "a_page_2", "b_page_0", "b_page_1"])).values()) == [1, 2, 3, 4]


def test_an_address_joins_and_is_shown_without_its_token():
    ours = data_set([f"https://host/x/{name}?token=secret" for name in ("a.png", "b.png")])
    assert joined(ours, data_set(["b.png", "a.png"])) == {"a.png": 2, "b.png": 1}


def test_one_folder_may_hold_both_the_truth_and_the_output(tmp_path):
    for name, left in (("a.gt", 1), ("b.gt", 2), ("a", 3), ("b.ocr", 4)):
        edges = f"<xmin>{left}</xmin><ymin>0</ymin><xmax>50</xmax><ymax>50</ymax>"
        (tmp_path / f"{name}.xml").write_text(
            f"<annotation><object><name>x</name><bndbox>{edges}</bndbox></object></annotation>"
        )
    assert joined(tmp_path, tmp_path) == {"a.gt": 3, "b.gt": 4}
