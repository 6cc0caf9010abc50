"""Saves every edit at once and can still take it back.

QGIS's own undo ends at each save. But a review that is not in the file is lost in a crash, and cannot stop a new
run from replacing the layer.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from qgis.core import QgsFeature, QgsFeatureRequest, QgsGeometry, QgsVectorLayer

from ..errors import AftermapError
from ..i18n import tr


@dataclass
class Step:
    # These two hold the features as they were before.
    changed: list[QgsFeature]
    deleted: list[QgsFeature]
    added: list[int]

    @property
    def ids(self) -> list[int]:
        return [*(feature.id() for feature in self.changed + self.deleted), *self.added]


class Journal:
    def __init__(self, layer: QgsVectorLayer) -> None:
        self.layer = layer
        self.steps: list[Step] = []

    def edit(self) -> None:
        if not (self.layer.isEditable() or self.layer.startEditing()):
            raise AftermapError(tr("{layer} cannot be edited. Is its file read-only?").format(layer=self.layer.name()))

    def set(self, fid: int, values: dict[str, Any]) -> None:
        """Fields that the layer lacks are passed over."""
        self.layer.changeAttributeValues(fid, self._indexed(values))

    def add(self, geometry: QgsGeometry, values: dict[str, Any]) -> None:
        feature = QgsFeature(self.layer.fields())
        feature.setGeometry(geometry)
        for index, value in self._indexed(values).items():
            feature.setAttribute(index, value)
        self.layer.addFeature(feature)

    def save(self) -> Step:
        step = self._commit()
        if step.ids:
            self.steps.append(step)
        return step

    def undo(self) -> list[int]:
        """The ids of the objects that it touched."""
        step = self.steps[-1]
        self.edit()
        self.layer.deleteFeatures(step.added)
        for feature in step.changed:
            self.set(feature.id(), feature.attributeMap())
            self.layer.changeGeometry(feature.id(), feature.geometry())
        for feature in step.deleted:
            # With its key, so that it returns under the id that earlier steps know it by.
            self.add(feature.geometry(), feature.attributeMap())
        touched = self._commit().ids
        self.steps.pop()
        return touched

    def _indexed(self, values: dict[str, Any]) -> dict[int, Any]:
        fields = self.layer.fields()
        return {index: value for name, value in values.items() if (index := fields.lookupField(name)) >= 0}

    def _commit(self) -> Step:
        edits = self.layer.editBuffer()
        changed, deleted = {*edits.changedAttributeValues(), *edits.changedGeometries()}, set(edits.deletedFeatureIds())
        step = Step(self._stored(changed - deleted), self._stored(deleted), [])

        def note(_: str, features: list[QgsFeature]) -> None:
            step.added += [feature.id() for feature in features]

        self.layer.committedFeaturesAdded.connect(note)
        saved = self.layer.commitChanges(stopEditing=False)
        self.layer.committedFeaturesAdded.disconnect(note)
        if not saved:
            raise AftermapError(
                tr("The edit could not be saved: {why}").format(why=" ".join(self.layer.commitErrors()))
            )
        return step

    def _stored(self, ids: Collection[int]) -> list[QgsFeature]:
        return list(self.layer.dataProvider().getFeatures(QgsFeatureRequest().setFilterFids(list(ids)))) if ids else []
