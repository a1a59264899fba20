"""Seeded synthetic COCO inputs."""

import random


def coco(pages, classes=("Text", "Table", "Picture"), size=(100, 100)):
    """Truth from a list per page of (class, x, y, width, height), each optionally followed by a dict of more fields."""
    categories = [{"id": number, "name": name} for number, name in enumerate(classes, start=1)]
    images = [
        {"id": n, "file_name": f"p{n}.png", "width": size[0], "height": size[1]} for n in range(1, len(pages) + 1)
    ]
    annotations = [
        {"id": number, "iscrowd": 0, "area": box["bbox"][2] * box["bbox"][3], **box}
        for number, box in enumerate(_records(pages, classes), start=1)
    ]
    return {"images": images, "categories": categories, "annotations": annotations}


def results(pages, classes=("Text", "Table", "Picture")):
    """Predictions from the same lists. The score is 0.9 unless the dict gives one."""
    return [{"score": 0.9, **box} for box in _records(pages, classes)]


def _records(pages, classes):
    return [
        {"image_id": page, "category_id": classes.index(name) + 1, "bbox": [x, y, width, height], **dict(*more)}
        for page, boxes in enumerate(pages, start=1)
        for name, x, y, width, height, *more in boxes
    ]


def messy_scene(seed, pages=12, classes=4, step=1.0, crowds=True):
    """Truth and predictions with everything awkward in them, on a grid of `step` so that ties are common.

    There are crowds, equal scores, boxes off the page, nested truth, shared SSUs, blank pages, pages without
    predictions, unordered image ids, and class ids from 0 with gaps.
    """
    rng = random.Random(seed)
    class_ids = [3 * number for number in range(classes)]
    images, truth, predictions = [], [], []

    def snapped(box):
        x, y, width, height = (round(value / step) * step for value in box)
        return [x, y, max(width, step), max(height, step)]

    def anywhere(width, height):
        scale = rng.choice([12, 40, 130])
        return snapped(
            [rng.uniform(-8, width - 10), rng.uniform(-8, height - 10), *(rng.uniform(2, scale) for _ in "wh")]
        )

    for number, image_id in enumerate(rng.sample(range(1000), pages)):
        width, height = rng.randint(120, 160), rng.randint(120, 160)
        image = {"id": image_id, "file_name": f"{image_id}.png", "width": width, "height": height}
        images.append(image | {"doc_name": f"doc{number // 3}", "doc_category": "ab"[number % 2]})
        boxes = [anywhere(width, height) for _ in range(0 if number == 1 else rng.randint(1, 8))]
        boxes += [snapped([x + w / 4, y + h / 4, w / 2, h / 2]) for x, y, w, h in boxes[:1]] + boxes[2:3]
        found = []
        for box in boxes:
            label = rng.choice(class_ids)
            fields = {"area": box[2] * box[3] * rng.choice([1, 1, 0.6]), "iscrowd": int(crowds and rng.random() < 0.1)}
            truth.append(
                {"image_id": image_id, "category_id": label, "bbox": box, "ssu_id": rng.randint(1, 6)} | fields
            )
            for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
                shaken = snapped([value + rng.gauss(0, rng.choice([0, 1, 4])) for value in box])
                found.append((label if rng.random() < 0.75 else rng.choice(class_ids), shaken))
        found += [(rng.choice(class_ids), anywhere(width, height)) for _ in range(rng.randint(0, 3))]
        for label, box in [] if number == 2 else found:
            predictions.append(
                {"image_id": image_id, "category_id": label, "bbox": box, "score": rng.randint(1, 8) / 8}
            )
    rng.shuffle(truth)
    rng.shuffle(predictions)
    annotations = [box | {"id": number} for number, box in enumerate(truth, start=1)]
    categories = [{"id": label, "name": f"class {label}"} for label in class_ids]
    return {"images": images, "categories": categories, "annotations": annotations}, predictions


def tidy_scene(seed, documents=24):
    """Two-column pages of well-spaced regions, and perfect predictions, in three categories of two collections each."""
    rng = random.Random(seed)
    classes = ("Text", "Table", "Picture", "Title")
    pages = []
    for _ in range(3 * documents):
        tops = [(x, 40 + 160 * row) for x in (40, 460) for row in range(6)]
        pages.append([(rng.choice(classes), x, y, rng.randint(260, 360), rng.randint(60, 120)) for x, y in tops])
    truth = coco(pages, classes, (1000, 1000))
    for number, image in enumerate(truth["images"]):
        document = number // 3
        image |= {"doc_name": f"doc{document}.pdf", "doc_category": ("laws", "manuals", "patents")[document % 3]}
        image["collection"] = f"{image['doc_category']}_{document % 2}"
    return truth, [box | {"score": round(rng.uniform(0.6, 1), 3)} for box in results(pages, classes)]
