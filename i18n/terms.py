"""The schema's words and common quantities as people read them."""

from __future__ import annotations

from . import tr


def class_label(name: str) -> str:
    """The classes of a user's own model keep their names."""
    labels = {
        "intact": tr("Intact"),
        "slight": tr("Slight"),
        "severe": tr("Severe"),
        "collapsed": tr("Collapsed"),
        "rupture": tr("Rupture"),
        "": tr("Not assessed"),
    }
    return labels.get(name, name)


def review_label(review: str) -> str:
    labels = {
        "pending": tr("Not reviewed"),
        "confirmed": tr("Confirmed"),
        "changed": tr("Changed"),
        "rejected": tr("Rejected"),
        "added": tr("Added"),
    }
    return labels.get(review, review)


def percent(share: float | None) -> str:
    """Never 0% for some, nor 100% for nearly all."""
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def length(metres: float) -> str:
    return f"{_figure(metres / 1000)} km" if metres >= 1000 else f"{_figure(metres)} m"


def area(square_metres: float) -> str:
    if square_metres >= 1e6:
        return f"{_figure(square_metres / 1e6)} km²"
    return f"{_figure(square_metres / 1e4)} ha" if square_metres >= 1e4 else f"{_figure(square_metres)} m²"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
