"""Plants one kind of fault in the perfect predictions of `tidy_scene`."""

PICTURE = 3


def _boxed(box, *bbox):
    return box | {"bbox": list(bbox)}


PLANTERS = {
    "wrong_class": lambda box, x, y, w, h: [box | {"category_id": PICTURE if box["category_id"] != PICTURE else 1}],
    "duplicate": lambda box, x, y, w, h: [box, _boxed(box, x + 3, y + 2, w, h) | {"score": box["score"] * 0.7}],
    "merge": None,
    "split": lambda box, x, y, w, h: [_boxed(box, x, y + part * h / 3, w, h / 3) for part in range(3)],
    "loose_fit": lambda box, x, y, w, h: [_boxed(box, x, y, w * 0.4, h)],
    "spurious": lambda box, x, y, w, h: [box, _boxed(box, 860 + x / 7, y, 50, 40)],
    "missed": lambda box, x, y, w, h: [],
}


def plant(cause, truth, predictions, chosen):
    """The new predictions and the number of faults. `chosen(box, image)` picks the boxes to spoil."""
    images, rest = {image["id"]: image for image in truth["images"]}, list(predictions)
    spoiled, count = [], 0
    while rest:
        box = rest.pop(0)
        x, y, width, _ = box["bbox"]
        below = rest[0] if rest and rest[0]["bbox"][:2] == [x, y + 160] else None
        if not chosen(box, images[box["image_id"]]):
            spoiled.append(box)
        elif cause != "merge":
            spoiled += PLANTERS[cause](box, *box["bbox"])
            count += 1
        elif below and below["category_id"] == box["category_id"]:
            rest.pop(0)
            spoiled.append(_boxed(box, x, y, max(width, below["bbox"][2]), 160 + below["bbox"][3]))
            count += 1
        else:
            spoiled.append(box)
    return spoiled, count
