"""One layer's review: the current object, the decisions, and edits made with QGIS's own tools."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from qgis.core import QgsField, QgsGeometry, QgsVectorLayer

from ..analysis.features import word
from ..analysis.ground import Ground
from ..analysis.sampling import State, sample_size
from ..analysis.traces import vertices
from ..errors import AftermapError
from ..i18n import tr
from ..schema import ADDED, CHANGED, CONFIRMED, DRAWN, LATER, PENDING, REJECTED, SAMPLE_FIELD, probability_field
from .journal import Journal
from .objects import Objects, Order


class Session:
    def __init__(self, layer: QgsVectorLayer, order: Order) -> None:
        self.layer = layer
        self.journal = Journal(layer)
        self.journal.edit()
        self.objects = Objects(layer)
        self.current: int | None = None
        self.set_order(order)
        self.absorb()

    def set_order(self, order: Order) -> None:
        self.order = order
        self.queue = self.objects.ordered(order)
        self.position = 0
        self._advance()

    @property
    def state(self) -> State | None:
        return None if self.current is None else self.objects.items[self.current].state

    def step(self, by: int) -> None:
        """To the next or the previous object, reviewed or not. A sample may not skip."""
        if self.order is Order.SAMPLE:
            self._advance()
        elif self.queue:
            self.position = (self.position + by) % len(self.queue)
            self.current = self.queue[self.position]

    def show(self, fid: int) -> None:
        """Out of turn. The queue goes on from where it was."""
        if fid in self.objects.items:
            self.current = fid

    def confirm(self) -> None:
        if self.state:
            if not self.state.damage:
                raise AftermapError(tr("This building has no grade yet. Give it one, or reject it."))
            self.grade(self.state.damage)

    def grade(self, damage: str) -> None:
        if self.state:
            review = {"review": _verdict(self.state, damage)}
            self._decide({**review, "damage": damage} if self.objects.are_buildings else review)

    def reject(self) -> None:
        if self.state and self.state.review == ADDED:
            # The model never found it, so there is no answer of its own to keep.
            self.journal.edit()
            self.layer.deleteFeature(self.current)
            self.save()
            self._advance()
        elif self.state:
            self._decide({"review": REJECTED})

    def undo(self) -> None:
        self.absorb()
        if self.journal.steps:
            touched = self.journal.undo()
            self._refresh(touched)
            back = [fid for fid in touched if fid in self.objects.items]
            if len(back) == 1:
                self.current = back[0]
                self.position = self.queue.index(back[0]) if back[0] in self.queue else self.position

    def absorb(self) -> bool:
        """Takes edits made with QGIS's tools as reviewed, and saves them. True if an object was drawn."""
        edits = self.layer.editBuffer()
        if edits is None or not edits.isModified():
            return False
        drawn, reshaped, retyped = edits.addedFeatures(), edits.changedGeometries(), edits.changedAttributeValues()
        damage, review = (self.layer.fields().lookupField(name) for name in ("damage", "review"))
        for fid, feature in drawn.items():
            self.journal.set(fid, {**self._as_added(), **self.measures(feature.geometry())})
        for fid, geometry in reshaped.items():
            kept = ADDED if self.objects.items[fid].state.review == ADDED else CHANGED
            self.journal.set(fid, {"review": kept, **self.measures(geometry), **self._stamp(fid)})
        for fid, values in retyped.items():
            if damage in values and review not in values:
                verdict = _verdict(self.objects.items[fid].state, word(values[damage]))
                self.journal.set(fid, {"review": verdict, **self._stamp(fid)})
        added = self.save()
        if added:
            self.show(added[-1])
        return bool(added)

    def save(self) -> list[int]:
        """The ids of the objects that this added."""
        unsaved = list(self.layer.editBuffer().addedFeatures())
        step = self.journal.save()
        self._refresh(step.ids + unsaved)
        return step.added

    def _decide(self, values: dict[str, Any]) -> None:
        fid = self.current
        if fid is None:
            return
        self.absorb()
        self.journal.edit()
        if self.order is Order.SAMPLE and self.layer.fields().lookupField(SAMPLE_FIELD) < 0:
            field = QgsField(self.layer.fields().field("review"))
            field.setName(SAMPLE_FIELD)
            field.setAlias("")
            self.layer.addAttribute(field)
            self.journal.save()
        in_turn = self.order is Order.SAMPLE and self.queue[self.position : self.position + 1] == [fid]
        self.journal.set(fid, {**values, **({SAMPLE_FIELD: DRAWN} if in_turn else self._stamp(fid))})
        self.save()
        self._advance()

    def _stamp(self, fid: int) -> dict[str, str]:
        """Keeps an object that is reviewed by choice in the frame of a sample that has begun."""
        pending = self.objects.items[fid].state.review == PENDING
        return {SAMPLE_FIELD: LATER} if pending and sample_size(self.objects.states) else {}

    def _refresh(self, ids: Sequence[int]) -> None:
        def members() -> list[tuple[bool, bool]]:
            items = self.objects.items
            sampling = self.order is Order.SAMPLE
            return [(fid in items, sampling and fid in items and items[fid].state.in_frame) for fid in ids]

        before = members()
        self.objects.refresh(ids)
        if members() != before:
            at = self.queue[self.position] if self.queue else None
            self.queue = self.objects.ordered(self.order)
            self.position = self.queue.index(at) if at in self.queue and self.order is not Order.SAMPLE else 0
        if self.current not in self.objects.items:
            self._advance()

    def _advance(self) -> None:
        """To the first object that still waits, from here on and then from the start."""
        self.current = None
        for position in chain(range(self.position, len(self.queue)), range(self.position)):
            state = self.objects.items[self.queue[position]].state
            if not state.drawn if self.order is Order.SAMPLE else state.review == PENDING:
                self.position, self.current = position, self.queue[position]
                return

    def _as_added(self) -> dict[str, Any]:
        """A split or pasted object arrives with the model's answer for another one, which is cleared."""
        unknown = ["predicted", "model", SAMPLE_FIELD, "width_m", *map(probability_field, self.objects.classes)]
        values = {
            **dict.fromkeys(unknown),
            "review": ADDED,
            "confidence": 1.0,
            "cut": False,
            "uid": uuid.uuid4().hex[:12],
        }
        if self.queue and self.layer.fields().lookupField("source") >= 0:
            values["source"] = self.layer.getFeature(self.queue[self.position])["source"]
        return values

    def measures(self, geometry: QgsGeometry) -> dict[str, float]:
        if geometry.isEmpty():
            return {}
        # The stored objects, since those being edited do not state their size yet.
        ground = Ground.under([self.layer.dataProvider(), self.layer], self.layer.transformContext())
        flat = ground.from_crs(self.layer.crs())(geometry)
        if self.objects.are_buildings:
            return {"area_m2": round(flat.area(), 2)}
        points = np.concatenate(vertices(flat))
        return {
            "length_m": round(flat.length(), 2),
            "strike_deg": round(ground.strike(points[:1], points[-1:]).item(), 1),
        }


def _verdict(state: State, damage: str) -> str:
    if state.review == ADDED:
        return ADDED
    return CONFIRMED if damage == state.predicted else CHANGED
