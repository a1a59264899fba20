"""Other ways to write a box, and the means to follow a message's advice."""

import re

import numpy as np

from support.coco_data import load


def corners(bbox, *_):
    x, y, w, h = bbox
    return x, y, x + w, y + h


def centred(bbox, *_):
    x, y, w, h = bbox
    return x + w / 2, y + h / 2, w, h


def reordered(*order):
    return lambda bbox, *_: [bbox[place] for place in order]


def moved(move):
    """`move` takes a point and the page's size, and gives another point."""

    def change(bbox, *size):
        left, top, right, bottom = corners(bbox)
        (x, y), (other_x, other_y) = move(left, top, *size), move(right, bottom, *size)
        return min(x, other_x), min(y, other_y), abs(other_x - x), abs(other_y - y)

    return change


def resized(new_width, new_height):
    return moved(lambda x, y, width, height: (x * new_width / width, y * new_height / height))


def scaled(across, down=None):
    return moved(lambda x, y, *_: (x * across, y * (down or across)))


def shifted(across, down):
    return moved(lambda x, y, *_: (x + across, y + down))


def with_side(measure, length):
    return lambda bbox, *size: [number * length / measure(size) for number in bbox]


def letterboxed(box_width, box_height):
    def move(x, y, width, height):
        scale = min(box_width / width, box_height / height)
        return (x - width / 2) * scale + box_width / 2, (y - height / 2) * scale + box_height / 2

    return moved(move)


def then(first, second):
    return lambda bbox, *size: second(first(bbox, *size), *size)


flipped = moved(lambda x, y, width, height: (x, height - y))
mirrored = moved(lambda x, y, width, height: (width - x, y))
TURNED = {
    90: moved(lambda x, y, width, height: (height - y, x)),
    180: moved(lambda x, y, width, height: (width - x, height - y)),
    270: moved(lambda x, y, width, height: (y, width - x)),
}


def changed(truth, results, change, page_ids=None):
    sizes = {image["id"]: (image["width"], image["height"]) for image in truth["images"]}
    return [
        result | {"bbox": list(change(result["bbox"], *sizes[result["image_id"]]))}
        if page_ids is None or result["image_id"] in page_ids
        else result
        for result in results
    ]


def advised(message):
    """The first options that a message says to pass, as keywords."""
    flags = re.search(r"(?:[Pp]ass|try) (--.*?)(?:, or |\.$| with )", message)[1]
    pairs = re.findall(r"--(\S+) (\S+)", flags)
    return {flag.replace("-", "_"): int(value) if flag == "rotation" else value for flag, value in pairs}


def cautions(inputs):
    return {check.kind: check.text for check in inputs.checks if check.prominent}


def assert_same_boxes(inputs, truth, results):
    """As those of the clean `results`, on the same pages, of the same classes, and with nothing more to warn of."""
    clean = load(truth, results)
    ours, theirs = inputs.dataset.predictions, clean.dataset.predictions
    np.testing.assert_allclose(ours.corners, theirs.corners, atol=0.01)
    np.testing.assert_allclose(ours.area, theirs.area, rtol=1e-4)
    np.testing.assert_allclose(ours.score, theirs.score)
    np.testing.assert_array_equal([ours.page, ours.label], [theirs.page, theirs.label])
    assert not {"no_fit", "other_reading", "misfit_pages"} & cautions(inputs).keys()


def write_yolo(folder, truth, results, confidence_at=5):
    """Class ids count from 1, as the truth's do."""
    folder.mkdir()
    for image in truth["images"]:
        lines = []
        for result in results:
            if result["image_id"] == image["id"]:
                row = [
                    result["category_id"],
                    *then(resized(1, 1), centred)(result["bbox"], image["width"], image["height"]),
                ]
                row.insert(confidence_at, result["score"])
                lines.append(" ".join(map(str, row)))
        (folder / image["file_name"]).with_suffix(".txt").write_text("\n".join(lines))
    return folder
