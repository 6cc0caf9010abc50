"""The building task: outlines from the network's maps, and one grade and confidence for each."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..cards import Card
from ..schema import GRADES
from . import outlines
from .building_evidence import Settings, class_probabilities, gather, graded_fields, mean_building, presence, realness
from .close_ups import LONGEST_PX, Sitter, look_again
from .grid import Window
from .tasks import Inspect, Objects, Tile

SMALLEST_M2, SMALLEST_HOUSE_M2 = 3.0, 15.0
# Chosen on the held-out data.
LARGEST_ANNEX_M2 = 22.0
# The mean building probabilities at which a doubtful outline is kept all the same.
SURE_ROOF, LIKELY_RUIN = 0.85, 0.6
# An outline is left out if the second look finds a building there less likely than this.
LEAST_ROOF, LEAST_RUIN = 0.2, 0.1
SURE_INTACT = 0.85
# Where the second look is this sure of a building, the outline's realness counts double.
CONFIRMED, CONFIRMED_GAIN = 0.95, 2.0
# What smoothing and that confirmation may add to the realness of a rough outline, as a factor.
POSSIBLE_GAIN = 1.5 * CONFIRMED_GAIN
# Outlines need less of the halo than the network does.
MASK_MARGIN = 96


@dataclass(frozen=True)
class Piece:
    outline: shapely.Geometry
    evidence: np.ndarray


class Buildings:
    # The network sees far. With less, over 1% of buildings change when the blocks move.
    halo = 192

    def __init__(self, card: Card, pixel_m: float, confidence: float | None = None) -> None:
        self.classes = card.classes
        self.settings = Settings(**card.settings)
        self.smallest_px, self.house_px = SMALLEST_M2 / pixel_m**2, SMALLEST_HOUSE_M2 / pixel_m**2
        self.annex_px = LARGEST_ANNEX_M2 / pixel_m**2
        self.confidence = confidence

    def candidates(
        self, tile: Tile, maps: tuple[np.ndarray, ...], inspect: Inspect | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rough outlines in a tile's core, their evidence, and whether each reaches the core's edge."""
        # Blocks share their last row and column with the next, so that the pieces of a building share an edge.
        mask = self._mask(tile, maps[0])
        core = mask[MASK_MARGIN : 1 - MASK_MARGIN, MASK_MARGIN : 1 - MASK_MARGIN]
        shapes, labels = outlines.trace(np.ascontiguousarray(core))
        evidence = gather(labels[:-1, :-1], len(shapes), tile, maps, self.settings)
        at_seam = np.isin(np.arange(1, len(shapes) + 1), np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        if inspect:
            rows = np.flatnonzero(self._worth_a_look(shapes, evidence, at_seam))
            look_again(evidence, _sitters(rows, shapes[rows], mask, tile.halo - MASK_MARGIN), tile, inspect)
        corner = np.array([tile.x + tile.halo, tile.y + tile.halo])
        return shapely.transform(shapes, lambda points: points + corner), evidence, at_seam

    def smoothed(self, shapes: np.ndarray, evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The candidates that are large enough to be buildings."""
        large = shapely.area(shapes) >= self.smallest_px
        return outlines.smooth(shapes[large], self.smallest_px), evidence[large]

    def find(
        self, tile: Tile, maps: tuple[np.ndarray, ...], inspect: Inspect | None = None
    ) -> tuple[Objects, list[Piece]]:
        shapes, evidence, at_seam = self.candidates(tile, maps, inspect)
        open_ended = at_seam & ~shapely.is_empty(shapes)
        pieces = [Piece(*pair) for pair in zip(shapes[open_ended], evidence[open_ended], strict=True)]
        return self._finish(shapes[~at_seam], evidence[~at_seam]), pieces

    def join(self, pieces: list[Piece], done_above: float) -> tuple[Objects, list[Piece]]:
        if not pieces:
            return Objects(), []
        shapes = np.array([piece.outline for piece in pieces])
        touching = shapely.STRtree(shapes).query(shapes, "intersects")
        groups = connected_components(coo_array((np.ones(touching.shape[1]), tuple(touching))), directed=False)[1]
        members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
        shapes = np.array([shapely.union_all(shapes[group]) for group in members])
        evidence = np.array([sum(pieces[index].evidence for index in group) for group in members])
        waits = shapely.bounds(shapes)[:, 3] > done_above
        waiting = [Piece(*pair) for pair in zip(shapes[waits], evidence[waits], strict=True)]
        return self._finish(shapes[~waits], evidence[~waits]), waiting

    def _mask(self, tile: Tile, maps: np.ndarray) -> np.ndarray:
        valid = _inner(tile.valid, tile.halo - MASK_MARGIN)
        settings, size = self.settings, valid.shape[::-1]
        building, core = cv2.split(_inner(maps, (tile.halo - MASK_MARGIN) * len(maps) // len(tile.valid)))
        core = outlines.lift_faint_cores(core, int(255 * settings.faint_core), int(255 * settings.core))
        is_building = cv2.resize(building, size) > int(255 * settings.building)
        is_core = cv2.resize(core, size) > int(255 * settings.core)
        return outlines.separate((is_building & valid).view(np.uint8), is_core.view(np.uint8), self.annex_px)

    def _worth_a_look(self, shapes: np.ndarray, evidence: np.ndarray, at_seam: np.ndarray) -> np.ndarray:
        """All but the roofs that are plainly sound, which are most of a town, and outlines that will not be kept."""
        intact = class_probabilities(evidence, self.settings)[:, np.array(self.classes) == GRADES[0]]
        sound, area = (intact >= SURE_INTACT).any(1), shapely.area(shapes)
        worth = (area >= np.where(at_seam, 1, self.smallest_px)) & ~(sound & (mean_building(evidence) >= SURE_ROOF))
        whole = np.flatnonzero(worth & ~at_seam)
        # Any roof that is not sound may turn out to be a ruin.
        real = realness(shapes[whole], evidence[whole], self.settings) * POSSIBLE_GAIN
        worth[whole] = self._likely(real, evidence[whole], (~sound & (area >= self.house_px))[whole])
        return np.asarray(worth)

    def _likely(self, real: np.ndarray, evidence: np.ndarray, ruin: np.ndarray) -> np.ndarray:
        """Ruins have the most doubtful outlines, and are what the map is for."""
        real = real * np.where(presence(evidence, 0) >= CONFIRMED, CONFIRMED_GAIN, 1)
        likely = (real >= self.settings.real) | (mean_building(evidence) >= np.where(ruin, LIKELY_RUIN, SURE_ROOF))
        return np.asarray(likely & (presence(evidence) >= np.where(ruin, LEAST_RUIN, LEAST_ROOF)))

    def _finish(self, shapes: np.ndarray, evidence: np.ndarray) -> Objects:
        shapes, evidence = self.smoothed(shapes, evidence)
        real = realness(shapes, evidence, self.settings)
        fields = graded_fields(evidence, self.classes, self.settings)
        fields["confidence"] = (fields["confidence"] * real).round(3)
        ruin = np.isin(fields["damage"], GRADES[2:]) & (shapely.area(shapes) >= self.house_px)
        kept = (
            self._likely(real, evidence, ruin) if self.confidence is None else fields["confidence"] >= self.confidence
        )
        if not kept.any():
            return Objects()
        return Objects(shapes[kept], {name: values[kept] for name, values in fields.items()})


def _sitters(rows: np.ndarray, shapes: np.ndarray, mask: np.ndarray, border: int) -> list[Sitter]:
    """The whole buildings that outlines in the core are part of. The mask begins `border` inside the tile."""
    sitters = []
    for row, (x, y) in zip(rows, shapely.get_coordinates(shapely.point_on_surface(shapes)).astype(int), strict=True):
        left, top = (max(place + MASK_MARGIN - LONGEST_PX - 1, 0) for place in (x, y))
        near = mask[top:, left:][: 2 * LONGEST_PX + 3, : 2 * LONGEST_PX + 3].copy()
        seed = int(x + MASK_MARGIN - left), int(y + MASK_MARGIN - top)
        box = Window(*cv2.floodFill(near, None, seed, (2,), flags=8)[3])
        if box.grown(1).overlap(Window(0, 0, *near.shape[::-1])) == box.grown(1):
            whole = near[box.y :, box.x :][: box.height, : box.width] == 2
            sitters.append(Sitter(row, whole, border + left + box.x, border + top + box.y))
    return sitters


def _inner(image: np.ndarray, border: int) -> np.ndarray:
    return image[border : image.shape[0] - border, border : image.shape[1] - border]
