import numpy as np
import pytest

from layout_report.errors import InputError
from layout_report.readers.detect import read_source
from support.sources import boxes_of, counts, outline_area, write

ROW = "1 0.5 0.5 0.2 0.4\n"


def test_boxes_polygons_scores_and_blank_pages(tmp_path):
    write(tmp_path / "a.b.txt", "3 0.5 0.5 0.2 0.4 0.9\n\n7.0\t0,1 0,1  0,5 0,1  0,1 0,3  0,8\n")
    write(tmp_path / "blank.txt", "")
    source = read_source(tmp_path)
    assert boxes_of(source, (100, 100)) == [("a.b", 3, 40, 30, 60, 70), ("a.b", 7, 10, 10, 50, 30)]
    assert source.pages.names == ["a.b", "blank"]
    assert np.isnan(source.pages.size).all()
    assert source.boxes.score.tolist() == [0.9, 0.8]
    assert outline_area(source, 1) == pytest.approx(0.04)
    assert source.boxes.locate(1) == "a.b.txt, line 3"


@pytest.mark.parametrize("labels", ["labels", "labels/val", "valid/labels", "obj_train_data"])
def test_names_are_found_at_the_top_of_the_data_set(labels, tmp_path):
    write(tmp_path / labels / "a.txt", ROW)
    write(tmp_path / "args.yaml", "name: run\n")
    write(tmp_path / "pages.yaml", "names: [text, title]\n")
    for given in (tmp_path, tmp_path / "pages.yaml", tmp_path / labels, tmp_path / labels / "a.txt"):
        assert read_source(given).classes.names == ["text", "title"]


def test_names_are_not_taken_from_an_unrelated_folder_above(tmp_path):
    write(tmp_path / "classes.txt", "cat\ndog\n")
    assert read_source(write(tmp_path / "model/a.txt", ROW).parent).classes.names is None


def test_a_page_may_be_called_test(tmp_path):
    write(tmp_path / "test.txt", ROW)
    write(tmp_path / "val.txt", "images/test.png\n")
    assert read_source(tmp_path).pages.names == ["test"]


def test_an_image_without_labels_is_a_blank_page(tmp_path):
    write(tmp_path / "labels/val/a.txt", ROW)
    for name in ("val/a.png", "val/b.png", "train/c.png"):
        write(tmp_path / "images" / name, "")
    source = read_source(tmp_path / "labels/val")
    assert (source.pages.names, counts(source)) == (["a", "b.png"], {"images_without_labels": 1})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1 0.5 0.5", "not a YOLO row"),
        ("title 0.5 0.5 0.2 0.4", "'title', which is not a number"),
        ("0.9 0.5 0.5 0.2 0.4", "must be a whole number"),
        ("1 50 50 20 40", "50 is not a fraction"),
        ("2 0.5 0.5 0.2 0.4", "class 2 is not among the 2 in classes.txt"),
    ],
)
def test_messages_name_the_line(row, message, tmp_path):
    write(tmp_path / "classes.txt", "text\ntitle\n")
    write(tmp_path / "a.txt", ROW + row)
    with pytest.raises(InputError, match=rf"a\.txt, line 2: .*{message}"):
        read_source(tmp_path)
