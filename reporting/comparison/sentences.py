"""The words for a change and for its cause."""

import numpy as np

from layout_report.columns import CAUSES, Column, format_value
from layout_report.metrics.comparison.changes import EVERY, slice_names
from layout_report.metrics.comparison.difference import COLLAPSED_DOCUMENT, EMPTY_PAGES, Difference, Explanation
from layout_report.metrics.comparison.shifts import Shift
from layout_report.metrics.diagnosis.causes import Cause
from layout_report.metrics.diagnosis.concentration import DOCUMENT
from layout_report.wording import counted, listed, percent

SCORES, UNEXPLAINED = "scores", "unexplained"
KIND_LABELS = {
    **{key: label for key, (label, _) in CAUSES.items()},
    "fit": "Fit",
    SCORES: "Scores",
    UNEXPLAINED: "No single cause",
    EMPTY_PAGES: "Empty pages",
    COLLAPSED_DOCUMENT: "Collapsed document",
}
NO_CAUSE_FOUND = {
    SCORES: "the boxes that are kept do not account for it, so the scores now rank right and wrong boxes differently, "
    "or boxes below the threshold changed",
    UNEXPLAINED: "no one kind of fault accounts for it",
}
_OF_REGIONS = {
    "wrong_class": "given the wrong class",
    "split": "cut into several boxes",
    "loose_fit": "given a box that fits too loosely to match",
    "missed": "missed",
}
_OF_BOXES = {
    "duplicate": ("repeat", "{}regions that already have a box"),
    "merge": ("merge", "{}regions with their neighbours"),
    "spurious": ("mark", "something that is no region in the truth"),
}
_NAMED = 3
_FEW = 20  # regions: fewer are counted, not given as a share


class Wording:
    def __init__(self, difference: Difference, columns: dict[str, Column]) -> None:
        self.difference, self.columns, self.dataset = difference, columns, difference.dataset
        self.slices = slice_names(self.dataset.pages)

    def change(self, row: int) -> str:
        """ "List-item AP fell from 0.500 to 0.463"."""
        changes = self.difference.changes
        label, at = changes.label[row], changes.slice[row]
        figure = self.columns[changes.metric[row]].label
        if label != EVERY:
            figure = (
                f"{self.dataset.classes[label]} {figure if figure[:2].isupper() else figure[0].lower() + figure[1:]}"
            )
        if at != EVERY:
            figure += f" in {self.slices[at][1]}"
        return f"{figure} {_moved(changes.baseline[row], changes.candidate[row])}"

    def cause(self, explanation: Explanation, row: int) -> str:
        """ "in manuals (doc_category), 37% of List-item regions are now called Text, up from under 1% (…)"."""
        shift, is_worse = explanation.shift, explanation.is_worse
        before, after = (shift.before, shift.after) if is_worse else (shift.after, shift.before)
        where = ""
        at = self.difference.changes.slice[row]
        if shift.place and at != EVERY and self.slices[at] == (shift.place.key, shift.place.value):
            where = "there, "
        elif shift.place:
            where = f"in {shift.place.value}{'' if shift.place.key == DOCUMENT else f' ({shift.place.key})'}, "
        if shift.kind == "fit":
            how = f"{self._of_class(shift)}boxes now fit {'less' if is_worse else 'more'} closely"
            return f"{where}{how} (their mean IoU {_moved(before, after)})"
        claim = self._claim(shift, int(before), int(after))
        tally = self._tally(shift, is_worse, self.difference.changes.label[row])
        return f"{where}{claim} ({tally}){self._below_threshold(explanation)}"

    def summary(self, shift: Shift) -> str:
        """The cause in a few words, for a table's cell."""
        names = [self.dataset.classes[label] for label in (shift.label, shift.other_label) if label is not None]
        what = ": ".join(filter(None, [KIND_LABELS[shift.kind], " as ".join(names)]))
        return f"{what}, in {shift.place.value}" if shift.place else what

    def breakage(self, shift: Shift) -> str:
        pages, collapses = self.dataset.pages, self.difference.collapses
        if shift.kind == EMPTY_PAGES:
            emptied = self.difference.emptied
            documents = [pages.documents.names[each] for each in np.unique(pages.documents.index[emptied])]
            lost = f"{counted(len(emptied), 'page')} lost all {'its' if len(emptied) == 1 else 'their'} predictions"
            model = self.difference.candidate.evaluation
            if np.isin(emptied, model.dataset.predictions.page).any():
                lost += f" with a score of {model.settings.min_score:g} or more"
            if len(emptied) > _NAMED and len(documents) < len(emptied):
                return f"{lost}, in {first_names(documents)}."
            return f"{lost}: {first_names([pages.names[page] for page in emptied])}."
        names = [pages.documents.names[document] for document in collapses.document]
        row = names.index(shift.place.value) if shift.place else 0
        fall = (
            f"{self.columns[collapses.metric[row]].label} {_moved(collapses.baseline[row], collapses.candidate[row])}"
        )
        if shift.place or len(names) == 1:
            return f"The document {names[row]} collapsed: its {fall}.{self._commonest_fault(shift)}"
        return f"{len(names):,} documents collapsed: {first_names(names)}. In the first, {fall}."

    def _claim(self, shift: Shift, before: int, after: int) -> str:
        of_class, since = self._of_class(shift), "up from" if after > before else "down from"
        if shift.kind in _OF_BOXES:
            verb, what = _OF_BOXES[shift.kind]
            box, what = f"{of_class if shift.kind == 'spurious' else ''}box", what.format(of_class)
            if not after:
                return f"{box}es no longer {verb} {what}"
            boxes = f"{after:,} {box}es now {verb}" if after > 1 else f"1 {box} now {verb}s"
            return f"{boxes} {what}, {since} {f'{before:,}' if before else 'none'}"
        state, chances = _OF_REGIONS[shift.kind], int(shift.chances)
        if shift.other_label is not None:
            state = f"called {self.dataset.classes[shift.other_label]}"
        if not after:
            return f"{of_class}regions are no longer {state}"

        def share(count: int) -> str:
            if count in (0, chances):
                return "all" if count else "none"
            rate = count / chances
            return f"{count:,}" if chances < _FEW else f"{rate:.1%}" if 0.001 <= rate < 0.1 else percent(rate)

        some = "all" if after == chances else f"{share(after)} of{f' {chances}' if chances < _FEW else ''}"
        are = "is" if share(after) == "1" else "are"
        return f"{some} {of_class}regions {are} now {state}, {since} {share(before)}"

    def _tally(self, shift: Shift, is_worse: bool, label: int) -> str:
        """`label` is the class whose figure is quoted, or EVERY."""
        events, net = shift.events, int(shift.after - shift.before)
        amount = events.amount * (np.isin(events.page, shift.place.pages) if shift.place else 1)
        pages = counted(int((np.bincount(events.page, amount) > 0).sum()), "page")
        things = ("box", "boxes") if shift.kind in _OF_BOXES else ("region", "regions")
        tally = f"{net:,} {'more' if is_worse else 'fewer'} {things[net != 1]} on {pages}"
        if is_worse and (shift.kind in _OF_BOXES or shift.chances < _FEW):  # the claim has the counts
            tally = f"on {pages}"
        if shift.label is None and label != EVERY:
            own = int(amount[(events.label == label) | (events.other_label == label)].sum())
            tally += f"; {min(own, net):,} of them {self.dataset.classes[label]}" if own > 0 else ""
        return tally

    def _below_threshold(self, explanation: Explanation) -> str:
        """A model whose scores sank has not stopped seeing the regions."""
        if explanation.shift.kind != "missed" or not explanation.is_worse:
            return ""
        model = self.difference.settled
        matches = model.judged.detection.matches
        is_seen = np.isin(model.faults.region[explanation.shift.faults], matches.truth[matches.is_hit()])
        if is_seen.mean() < 0.5:
            return ""
        return f". Most of them still have a box, with a score below {model.evaluation.settings.min_score:g}"

    def _commonest_fault(self, shift: Shift) -> str:
        faults = self.difference.settled.faults
        if not len(shift.faults):
            return ""
        cause = Cause(int(np.bincount(faults.cause[shift.faults]).argmax()))
        rows = shift.faults[faults.cause[shift.faults] == cause]
        what = KIND_LABELS[cause.key].lower()
        pairs, count = np.unique([faults.label[rows], faults.predicted_label[rows]], axis=1, return_counts=True)
        if cause == Cause.WRONG_CLASS:
            what += ", most often " + " as ".join(self.dataset.classes[label] for label in pairs[:, count.argmax()])
        return f" The commonest new fault is {what} ({len(rows):,} of {counted(len(shift.faults), 'new fault')})."

    def _of_class(self, shift: Shift) -> str:
        return "" if shift.label is None else f"{self.dataset.classes[shift.label]} "


def _moved(before: float, after: float) -> str:
    verb = "rose" if after > before else "fell"
    return f"{verb} from {format_value(before, 'score')} to {format_value(after, 'score')}"


def first_names(names: list[str]) -> str:
    return listed([*names[:_NAMED], f"{len(names) - _NAMED:,} more"] if len(names) > _NAMED else names)
