"""The objects under review: what is known of each, and the orders in which they come up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from qgis.core import Qgis, QgsFeatureRequest, QgsMapLayer, QgsVectorLayer

from ..analysis.features import plain, word
from ..analysis.sampling import State, draw_order
from ..schema import ADDED, GRADES, PENDING, SAMPLE_FIELD

# The one class of a layer of lines.
RUPTURE = "rupture"
FIELDS = ("predicted", "damage", "review", SAMPLE_FIELD, "confidence", "length_m", "uid")


class Order(Enum):
    LEAST_CERTAIN = 0
    MOST_SEVERE = 1
    SAMPLE = 2


class Item(NamedTuple):
    state: State
    confidence: float | None
    length: float
    uid: str


def can_review(layer: QgsMapLayer | None) -> bool:
    if not isinstance(layer, QgsVectorLayer) or layer.fields().lookupField("review") < 0:
        return False
    graded = layer.geometryType() == Qgis.GeometryType.Polygon and layer.fields().lookupField("damage") >= 0
    return graded or layer.geometryType() == Qgis.GeometryType.Line


class Objects:
    """Kept in memory, so that a key press costs the same in a layer of any size."""

    def __init__(self, layer: QgsVectorLayer) -> None:
        self.layer = layer
        self.are_buildings = layer.geometryType() == Qgis.GeometryType.Polygon
        self.items: dict[int, Item] = {}
        self.states = Counter[State]()
        self._read(QgsFeatureRequest())

    @property
    def classes(self) -> list[str]:
        """From the least to the most severe, as far as that is known."""
        found = {name for state in self.states for name in (state.predicted, state.damage)} - {""}
        return [*GRADES, *sorted(found - set(GRADES))] if self.are_buildings else [RUPTURE]

    def refresh(self, ids: Sequence[int]) -> None:
        self.states -= Counter(self.items.pop(fid).state for fid in ids if fid in self.items)
        self._read(QgsFeatureRequest().setFilterFids(list(ids)))

    def ordered(self, order: Order) -> list[int]:
        items = self.items
        if order is Order.SAMPLE:
            return draw_order({fid: (it.state.predicted, it.uid) for fid, it in items.items() if it.state.in_frame})
        if order is Order.LEAST_CERTAIN:
            # Footprints without imagery have no confidence, and nothing to look at: they come last.
            return sorted(items, key=lambda fid: (items[fid].confidence is None, items[fid].confidence or 0, fid))
        rank = {name: number for number, name in enumerate(self.classes)}

        def severity(fid: int) -> tuple[float, ...]:
            item = items[fid]
            return rank.get(item.state.predicted or item.state.damage, -1), item.length, item.confidence or 0, -fid

        return sorted(items, key=severity, reverse=True)

    def _read(self, request: QgsFeatureRequest) -> None:
        indexes = [self.layer.fields().lookupField(name) for name in FIELDS]
        request.setFlags(QgsFeatureRequest.Flag.NoGeometry).setSubsetOfAttributes([i for i in indexes if i >= 0])
        for feature in self.layer.getFeatures(request):
            *words, confidence, length, uid = (plain(feature.attribute(i)) if i >= 0 else None for i in indexes)
            predicted, damage, review, sample = map(word, words)
            if not self.are_buildings:
                predicted, damage = "" if review == ADDED else RUPTURE, RUPTURE
            state = State(predicted, damage, review or PENDING, sample)
            self.items[feature.id()] = Item(state, confidence, 0 if self.are_buildings else length or 0, uid or "")
            self.states[state] += 1
