"""Grades, fields and defaults. Standard library only: QGIS and the engine both read this."""

from __future__ import annotations

from collections.abc import Sequence

BUILDINGS = "buildings"
RUPTURES = "ruptures"
# The raster that each task can write beside its objects.
RASTERS = {BUILDINGS: "gradcam", RUPTURES: "probability"}
# The networks that can be trained afresh.
ARCHITECTURES = ("cracknet", "luding", "maduo", "roofnet", "yangbi")

GRADES = ("intact", "slight", "severe", "collapsed")
REVIEWS = ("pending", "confirmed", "changed", "rejected", "added")
PENDING, CONFIRMED, CHANGED, REJECTED, ADDED = REVIEWS
# The review panel adds this field: an object was drawn for the random sample, or reviewed by choice after it began.
SAMPLE_FIELD, DRAWN, LATER = "rnd_sample", "drawn", "later"

DEVICES = ("auto", "cpu", "cuda", "mps")

# Every field name fits a Shapefile's ten characters.
COMMON_FIELDS: dict[str, type] = {
    "confidence": float,
    "review": str,
    "uid": str,
    "cut": bool,
    "model": str,
    "source": str,
}
RUPTURE_FIELDS: dict[str, type] = {"length_m": float, "strike_deg": float, "width_m": float, **COMMON_FIELDS}


def probability_field(class_name: str) -> str:
    return f"p_{class_name}"[:10]


def building_fields(classes: Sequence[str] = GRADES) -> dict[str, type]:
    probabilities: dict[str, type] = {probability_field(name): float for name in classes}
    return {"damage": str, "predicted": str, **probabilities, "area_m2": float, **COMMON_FIELDS}
