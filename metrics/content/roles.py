"""A class's role is how its content is taken from the page: read as text, parsed as a table, cropped as a picture."""

from collections.abc import Sequence

import numpy as np

from layout_report.metrics.arrays import Bools, Ints
from layout_report.metrics.model import Dataset

ROLES = ("text", "table", "picture", "formula", "artifact", "any")
# An artifact, such as a rule or a speck, has no content. "any" is the role of a class that does not say what it holds.
TEXT, TABLE, PICTURE, FORMULA, ARTIFACT, ANY = range(len(ROLES))
IN_ONE_PIECE = (TABLE, PICTURE, FORMULA)  # unlike text, these are no use in parts


def agree(wanted: Ints, given: Ints) -> Bools:
    agrees: Bools = (wanted == given) | (wanted == ANY) | (given == ANY)
    return agrees


def classes_agree(dataset: Dataset, role: Ints, label: Ints, predicted_label: Ints) -> Bools:
    """As their roles do. Text and a table also agree where they differ only in naming, as over a table of contents."""
    wanted, given = role[label], role[predicted_label]
    agrees = agree(wanted, given)
    rows = np.flatnonzero(((wanted == TEXT) & (given == TABLE)) | ((wanted == TABLE) & (given == TEXT)))
    agrees[rows] = dataset.meanings.are_alike(dataset.classes, label[rows], predicted_label[rows])
    return agrees


def roles_of(dataset: Dataset) -> Ints:
    named = [dataset.meanings.roles.get(name) for name in dataset.classes]
    return number_roles(named, dataset.truth_has, dataset.model_has)


def number_roles(named: Sequence[str | None], truth_has: Bools, model_has: Bools) -> Ints:
    """Each class's role as a number, from its name in `ROLES`. None is a role of its own, numbered after those."""
    own_role = len(ROLES) + np.arange(len(named))
    role = np.array([own_role[label] if name is None else ROLES.index(name) for label, name in enumerate(named)], int)
    is_telling = (role < ANY) | (truth_has & model_has)
    for side_has in (truth_has, model_has):
        # Names that mean nothing to the vocabulary or to the other side are as good as no classes.
        if not is_telling[side_has].any():
            role[side_has] = ANY
    if not (role[truth_has] == FORMULA).any():
        # Such a truth calls its formulas text, so it cannot show that a box is wrong to call one a formula.
        role[role == FORMULA] = TEXT
    return role
