import json

import pytest

from support.coco_data import CLASSES, box, counts, data_set, load, refusal

TRUTH = data_set(boxes=[box(category_id=class_id) for class_id in (1, 2, 3, 4)])


def model(*classes):
    return data_set(boxes=[box(category_id=number + 1) for number in range(len(classes))], classes=classes)


def labels(dataset, side="predictions"):
    return [dataset.classes[label] for label in getattr(dataset, side).label]


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def test_classes_join_by_name_and_the_models_own_come_last():
    inputs = load(TRUTH, model("Caption", "list_item", " TEXT"))
    dataset = inputs.dataset
    assert (dataset.classes, inputs.class_ids) == ((*CLASSES, "Caption"), (1, 2, 3, 4, "Caption"))
    assert labels(dataset) == ["Caption", "List-item", "Text"]
    assert dataset.truth_has.tolist() == [True, True, True, True, False]
    assert dataset.model_has.tolist() == [True, False, True, False, True]
    assert counts(inputs).items() >= {"classes_only_in_truth": 2, "classes_only_in_model": 1}.items()


def test_a_class_of_one_side_with_no_known_role_gets_a_caution():
    unknown = model("Text", "Lauftext")
    (check,) = (each for each in load(TRUTH, unknown).checks if each.kind == "unknown_roles")
    assert check.prominent and "Lauftext" in check.text and "[roles]" in check.text
    assert "unknown_roles" not in counts(load(TRUTH, unknown, class_map={"roles": {"Lauftext": "text"}}))
    assert "unknown_roles" not in counts(load(TRUTH, model("Text", "body")))
    assert "unknown_roles" not in counts(load(TRUTH, model("Lauftext")))  # a model without classes is never mistaken


def test_with_the_truths_ids_the_model_has_every_class():
    dataset = load(TRUTH, [box(category_id=3)]).dataset
    assert labels(dataset) == ["List-item"] and dataset.model_has.all()


def test_results_may_mix_the_truths_ids_with_names():
    dataset = load(TRUTH, [box(category_id=class_id) for class_id in (2, "table", "Caption")]).dataset
    assert labels(dataset) == ["Title", "Table", "Caption"]


def test_taxonomies_with_nothing_in_common_load_with_a_prominent_check():
    inputs = load(TRUTH, model("blob"))
    assert not inputs.dataset.shares_classes
    assert any(check.kind == "no_shared_classes" and check.prominent for check in inputs.checks)


def test_classes_that_the_truth_numbers_apart_stay_apart():
    assert labels(load(model("a", "A"), model("A", "a")).dataset) == ["A", "a"]


def test_classes_of_exactly_one_name_are_merged_and_reported():
    inputs = load(model("a", "a"), [box(category_id=2)])
    assert (inputs.dataset.classes, counts(inputs)["repeated_class_names"]) == (("a",), 1)


def test_a_class_called_background_is_not_the_matrixs_background():
    dataset = load(model("Background", "Background (class)"), model("background")).dataset
    assert len(set(dataset.classes) - {"Background"}) == 2
    assert dataset.predictions.label.tolist() == [0]


def test_a_class_list_names_the_ids_and_overrides_the_files_own_names(tmp_path):
    own = written(tmp_path, "own.txt", "Figure\ntable\ntext\n")
    assert labels(load(TRUTH, [box(category_id=0), box(category_id=1)], classes=own).dataset) == ["Figure", "Table"]
    assert labels(load(TRUTH, model("x", "y"), classes=own).dataset) == ["Table", "Text"]
    assert "class ids 7, which --classes lacks" in refusal(TRUTH, [box(category_id=7)], classes=own)


@pytest.mark.slow
def test_ids_against_truth_without_ids_need_a_class_list(tmp_path):
    truth = written(tmp_path, "truth.csv", "image,label,x,y,width,height\na,cat,1,2,3,4\na,dog,1,2,3,4\n")
    results = [box("a", 0), box("a", 1)]
    assert "--classes" in refusal(truth, results)
    assert labels(load(truth, results, classes=written(tmp_path, "own.txt", "dog\ncat")).dataset) == ["dog", "cat"]


def test_truth_that_only_numbers_its_classes_takes_the_models_names():
    truth = TRUTH | {"categories": []}
    assert labels(load(truth, model(*"abcd")).dataset, "truth") == [*"abcd"]
    assert labels(load(truth, [box(category_id=9)]).dataset) == ["9"]
    assert "nothing names 3, 4" in refusal(truth, model("a", "b"))


MAP = {"truth": {"list item": "text", "Table": ""}, "predictions": {"para": "Text", "noise": "", "absent": "Text"}}
TOML = '[truth]\n"list item" = "text"\nTable = ""\n[predictions]\npara = "Text"\nnoise = ""\nabsent = "Text"\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [("map.toml", TOML), ("map.json", json.dumps(MAP)), ("map.txt", "\ufeff" + TOML.replace("\n", "\r\n"))],
)
def test_a_class_map_renames_merges_and_drops(name, text, tmp_path):
    inputs = load(TRUTH, model("noise", "para", "title"), class_map=written(tmp_path, name, text))
    assert (inputs.dataset.classes, inputs.class_ids) == (("Text", "Title"), (1, 2))
    assert labels(inputs.dataset, "truth") == ["Text", "Title", "Text"]
    assert (labels(inputs.dataset), inputs.dataset.predictions.position.tolist()) == (["Text", "Title"], [1, 2])
    expected = {"unused_class_map_names": 1, "dropped_truth_boxes": 1, "dropped_predictions": 1}
    assert counts(inputs).items() >= expected.items()


def test_a_class_map_can_swap_names_and_its_content_is_a_choice(tmp_path):
    swapped, other = (
        load(TRUTH, model("Text", "Title"), class_map=written(tmp_path, "map.toml", f"[predictions]\n{entries}"))
        for entries in ('Text = "Title"\nTitle = "Text"', 'Text = "Title"')
    )
    assert labels(swapped.dataset) == ["Title", "Text"]
    assert swapped.choices["class_map"] != other.choices["class_map"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[truth]\nText = Title", "line 2"),
        ('Text = "Title"', "'Text' is not in a 'truth', a 'predictions' or a 'roles' table"),
        ('[prediction]\na = "b"', "'prediction' is not"),
        ('[truth]\nText = ["a", "b"]', 'map "Text" to one name'),
        ('{"truth": ', "damaged"),
        ("", "is empty"),
        ("[truth]\n" + "".join(f'{name} = ""\n' for name in CLASSES), "drops every class"),
    ],
)
def test_a_bad_class_map_is_refused(text, message, tmp_path):
    error = refusal(TRUTH, [], class_map=written(tmp_path, "map.toml", text))
    assert error.startswith("map.toml") and message in error


@pytest.mark.parametrize(("ids", "expected"), [((1, 2), ["a", "b"]), ((3,), ["c"]), ((0, 1), ["a", "b"])])
def test_ultralytics_results_count_classes_from_one(tmp_path, ids, expected):
    names = written(tmp_path, "data.yaml", "names: [a, b, c]")
    written(tmp_path, "007.txt", "0 0.5 0.5 0.2 0.2")
    results = [box(category_id=class_id) | {"image_id": 7, "file_name": "007.jpg"} for class_id in ids]
    for options in ({}, {"classes": names}):
        inputs = load(tmp_path, results, page_size="100x100", **options)
        assert labels(inputs.dataset) == expected
        assert ("class_ids_from_one" in counts(inputs)) == (0 not in ids)


def test_ultralytics_results_keep_their_ids_against_coco_truth():
    assert labels(load(TRUTH, [box(category_id=2) | {"image_id": "a", "file_name": "a.jpg"}]).dataset) == ["Title"]
