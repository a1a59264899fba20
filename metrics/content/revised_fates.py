"""The fates under other sets of kept boxes. A fate depends only on the boxes that lie on the region, and on the other
regions in those boxes, so only that much is judged again when a box comes or goes."""

import numpy as np
from numpy.typing import NDArray

from layout_report.metrics.arrays import Bools, Ints, concat_columns, first_rows
from layout_report.metrics.content.fates import fates_of
from layout_report.metrics.content.scene import Scene
from layout_report.metrics.pairs import overlapping_pairs

FateCodes = NDArray[np.int8]


class RevisedFates:
    def __init__(self, scene: Scene, is_kept: Bools, fate: Ints) -> None:
        """`scene` has every box that may be kept. `fate` is under those that are."""
        self._scene = scene
        self._region, self._box = concat_columns(scene.map_batches(_touching))
        self._kept: list[Bools] = [is_kept]
        self._fates: list[FateCodes] = [fate.astype(np.int8)]

    def among(self, subsets: list[Bools]) -> list[FateCodes]:
        """Each subset starts from the one most like it, and all are judged together, as pages of one scene."""
        if not subsets:
            return []
        starts, changed, parts = [], [], []
        for is_kept in subsets:
            starts.append(int(np.argmin([np.count_nonzero(is_kept != other) for other in self._kept])))
            changed.append(self._regions_under(is_kept != self._kept[starts[-1]]))
            boxes = self._boxes_on(changed[-1]) & is_kept
            parts.append((np.flatnonzero(changed[-1] | self._regions_under(boxes)), np.flatnonzero(boxes)))
            self._kept.append(is_kept)
        judged = fates_of(self._scene.of_parts(parts)).fate
        by_part = np.split(judged, first_rows([len(regions) for regions, _ in parts])[1:])
        for start, is_changed, (regions, _), own in zip(starts, changed, parts, by_part, strict=True):
            fate = self._fates[start].copy()
            fate[is_changed] = own[is_changed[regions]]
            self._fates.append(fate)
        return self._fates[-len(subsets) :]

    def _regions_under(self, is_box: Bools) -> Bools:
        return _marked(self._region[is_box[self._box]], len(self._scene.regions))

    def _boxes_on(self, is_region: Bools) -> Bools:
        return _marked(self._box[is_region[self._region]], len(self._scene.boxes))


def _touching(scene: Scene) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    pairs = overlapping_pairs(scene.cores, scene.boxes.shapes)
    regions, boxes = scene.regions.in_data_set(pairs.first), scene.boxes.in_data_set(pairs.second)
    return regions.astype(np.int32), boxes.astype(np.int32)


def _marked(rows: Ints, length: int) -> Bools:
    is_marked = np.zeros(length, bool)
    is_marked[rows] = True
    return is_marked
