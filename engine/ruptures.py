"""Turns a rupture network's crack probability into centre lines."""

import cv2
import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from ..cards import Card
from .crack_company import Census, can_be_counted, counted, is_counted
from .crack_evidence import NEAR_EDGE, PROBABILITY, WIDTH, Settings, Y, inland, measured
from .crack_seams import Stretch, joined, stretches_within
from .crack_skeleton import centre_lines
from .tasks import Inspect, Objects, Tile

# In pixels.
SHORTEST_LINE = 12
LONGEST_OVERSHOOT = 16
LARGEST_PINHOLE = 40
# The outermost pixels of imagery are often darkened by resampling or compression.
FRINGE = 3
# Under this share of the highest probability nearby, a pixel is on the skirt of a crack. Skirts merge neighbours.
SKIRT = 0.55
SMOOTHING = 1.5
SIMPLIFICATION = 0.3

Piece = Stretch | Census


class Ruptures:
    halo = 64

    def __init__(self, card: Card, pixel_m: float, confidence: float | None = None) -> None:
        self.settings = Settings(**card.settings)
        self.pixel_m = pixel_m
        self.confidence = self.settings.confidence if confidence is None else confidence

    def find(
        self, tile: Tile, maps: tuple[np.ndarray, ...], inspect: Inspect | None = None
    ) -> tuple[Objects, list[Piece]]:
        """No line is finished here, since its confidence depends on the blocks around."""
        return Objects(), pieces_in(tile, maps[0][..., 0], self.settings.floor)

    def join(self, pieces: list[Piece], done_above: float) -> tuple[Objects, list[Piece]]:
        lines, waiting = whole_lines(pieces, done_above)
        lines = [
            points
            for points in trimmed(lines, self.settings.tip)
            if self.settings.confidence_in(points) >= self.confidence
        ]
        return self._objects(lines) if lines else Objects(), waiting

    def _objects(self, lines: list[np.ndarray]) -> Objects:
        fields = {
            "width_m": np.array([_typical_width(points) * self.pixel_m for points in lines]),
            "confidence": np.array([self.settings.confidence_in(points) for points in lines]),
            "cut": np.array([points[[0, -1], NEAR_EDGE].any() for points in lines]),
        }
        return Objects(np.array([_smooth_line(points) for points in lines]), fields)


def pieces_in(tile: Tile, probability: np.ndarray, floor: float) -> list[Piece]:
    """The stretches of centre line in the tile's core, and their census."""
    if probability.max() <= floor * 255:
        return []
    mask = _crack_mask(probability, tile.valid, floor)
    radii = cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_3)
    if not (paths := centre_lines(mask.view(bool), radii)):
        return []
    origin = np.array([tile.x, tile.y])
    core = origin + tile.halo, origin + mask.shape[::-1] - tile.halo
    parts = [part for points in measured(paths, tile, probability, radii) for part in stretches_within(points, *core)]
    return (
        [Census.of(parts), *(part for part in parts if not part.whole or _is_plausible(part.points))] if parts else []
    )


def whole_lines(pieces: list[Piece], done_above: float) -> tuple[list[np.ndarray], list[Piece]]:
    """The points of each line that is finished, however doubtful, and the pieces that must wait."""
    censuses = [piece for piece in pieces if isinstance(piece, Census)]
    stretches = [piece for piece in pieces if isinstance(piece, Stretch)]
    fresh = [stretch for stretch in stretches if not is_counted(stretch)]
    ready = counted([stretch for stretch in fresh if can_be_counted(stretch, done_above)], censuses)
    early = [stretch for stretch in fresh if not can_be_counted(stretch, done_above)]
    frontier = min([done_above, *(stretch.points[:, Y].min() for stretch in early)])
    chains = joined([*filter(is_counted, stretches), *ready], frontier)
    lines = [chain.points for chain in chains if chain.whole]
    growing = [chain for chain in chains if not chain.whole]
    return lines, [*growing, *early, *(census for census in censuses if census.matters_below(frontier))]


def trimmed(lines: list[np.ndarray], tip: float) -> list[np.ndarray]:
    """Each line without its doubtful tips, if enough of it is left."""

    def overshoot(points: np.ndarray) -> int:
        return int(np.argmax([*(points[:LONGEST_OVERSHOOT, PROBABILITY] >= tip), True]))

    shortened = (points[overshoot(points) : len(points) - overshoot(points[::-1])] for points in lines)
    return [points for points in shortened if len(points) and _is_plausible(points)]


def _is_plausible(points: np.ndarray) -> bool:
    """Neither a speck, nor a line that follows the edge of the imagery."""
    return bool(np.hypot(*np.ptp(points[:, :2], axis=0)) >= SHORTEST_LINE and points[:, NEAR_EDGE].mean() < 0.7)


def _smooth_line(points: np.ndarray) -> shapely.LineString:
    """Runs from its northern end, however the blocks fell. The ends stay where they are."""
    centres = points[:: 1 if tuple(points[0, 1::-1]) < tuple(points[-1, 1::-1]) else -1, :2] + 0.5
    reach = int(4 * SMOOTHING)
    mirrored = np.pad(centres, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    smooth = gaussian_filter1d(mirrored, SMOOTHING, axis=0, radius=reach)[reach:-reach]
    return shapely.simplify(shapely.LineString(smooth), SIMPLIFICATION, preserve_topology=False)


def _crack_mask(probability: np.ndarray, valid: np.ndarray, floor: float) -> np.ndarray:
    skirt = cv2.convertScaleAbs(cv2.dilate(probability, np.ones((5, 5), np.uint8)), alpha=SKIRT)
    mask = ((probability > skirt) & (probability > int(floor * 255)) & inland(valid, FRINGE)).view(np.uint8)
    # Thinning would draw a ring around each pinhole.
    for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if 0 < cv2.contourArea(outline, oriented=True) <= LARGEST_PINHOLE:
            cv2.fillPoly(mask, [outline], 1)
    return mask


def _typical_width(points: np.ndarray) -> float:
    widths = points[~np.isnan(points[:, WIDTH]), WIDTH]
    return float(np.median(widths)) if len(widths) else np.nan
