"""Charts as SVG text, which serves both a web page and a print layout. They keep to what Qt's SVG reader draws."""

from __future__ import annotations

import math
from collections.abc import Sequence
from html import escape

import numpy as np
from qgis.PyQt.QtGui import QFont

from ..analysis.ground import round_up
from ..analysis.rupture_zone import Zone
from ..analysis.traces import Rose, length_classes
from ..i18n import tr
from ..i18n.terms import length

INK, MUTED, RULE, ACCENT, PALE = "#1f2933", "#616e7c", "#d5dae0", "#8e1bab", "#dfc0e8"


def rose_chart(rose: Rose) -> str:
    """Equal-area: a petal's area, not its radius, is in proportion to its share of the length."""
    shares = 100 * rose.lengths / rose.lengths.sum()
    ring = round_up(shares.max() / 4)
    rings = np.arange(1, math.ceil(shares.max() / ring - 1e-9) + 1) * ring

    def radius(share: float) -> float:
        return 130 * math.sqrt(share / rings[-1])

    def at(degrees: float, distance: float) -> tuple[float, float]:
        return 160 + distance * math.sin(math.radians(degrees)), 160 - distance * math.cos(math.radians(degrees))

    parts = [f'<circle cx="160" cy="160" r="{radius(share):.1f}" fill="none" stroke="{RULE}"/>' for share in rings]
    parts += [_line([at(degrees, 130), at(degrees + 180, 130)], RULE) for degrees in range(0, 180, 30)]
    for share, first, last in zip(shares, rose.edges, rose.edges[1:]):
        for turn in (0, 180) if share else ():
            arc = [at(degrees + turn, radius(share)) for degrees in np.linspace(first, last, 9)]
            parts.append(f'<polygon points="{_points([(160, 160), *arc])}" fill="{ACCENT}" stroke="#ffffff"/>')
    parts.append(_line([at(rose.mean_strike, 136), at(rose.mean_strike + 180, 136)], INK, 1.2))
    for share in rings[::-2]:
        x, y = at(rose.mean_strike % 180 + 90, radius(share) - 12)
        parts.append(_text(x, y + 4, f"{share:g}%", 11, MUTED))
    for degrees, name in zip((0, 90, 180, 270), (tr("N"), tr("E"), tr("S"), tr("W"))):
        x, y = at(degrees, 148)
        parts.append(_text(x, y + 5, name, 14))
    return _svg(320, 320, parts)


def bar_chart(labels: Sequence[str], counts: Sequence[int], colours: Sequence[str], caption: str = "") -> str:
    """With one label more than there are bars, the labels stand between them."""
    pitch, base = 370 / len(counts), 164 if caption else 180
    size = min(13, pitch / 3.2)
    parts = [_line([(0, base), (400, base)], MUTED), _text(200, 198, caption, 12, MUTED)]
    for number, label in enumerate(labels):
        parts.append(_text(15 + pitch * (number + (len(labels) == len(counts)) / 2), base + 16, label, size))
    for number, (count, colour) in enumerate(zip(counts, colours)):
        height, x = (base - 20) * count / max(*counts, 1), 15 + pitch * (number + 0.5)
        box = f'x="{x - pitch * 0.36:.1f}" y="{base - height:.1f}" width="{pitch * 0.72:.1f}" height="{height:.1f}"'
        parts += [f'<rect {box} fill="{colour}"/>', _text(x, base - height - 5, f"{count:,}", size)]
    return _svg(400, 204, parts)


def length_chart(lengths: np.ndarray) -> str:
    edges, counts = length_classes(lengths)
    labels = [f"{edge:g}" for edge in edges]
    return bar_chart(labels, counts, [ACCENT] * len(counts), tr("Traces by length (m)"))


def width_chart(zone: Zone) -> str:
    """A bar for each window: the zone's width in front of the full spread of its cracks."""
    step = round_up(max(max(station.full_width for station in zone.stations), 0.1) / 4)
    top = step * max(1, math.ceil(max(station.full_width for station in zone.stations) / step))
    end = (zone.stations[-1].window + 1) * zone.window
    parts = [_text(440, 206, tr("Distance along the zone, from its western end"), 12, MUTED)]
    for value in np.arange(0, top * 1.001, step):
        y = 170 - 160 * value / top
        parts += [_line([(70, y), (810, y)], RULE), _text(64, y + 4, length(value), 12, MUTED, "end")]
    for value in np.arange(0, end * 1.001, round_up(end / 8)):
        parts.append(_text(70 + 740 * value / end, 187, length(value), 12, MUTED))
    pitch = 740 * zone.window / end
    for station in zone.stations:
        for width, colour in ((station.full_width, PALE), (station.width, ACCENT)):
            height = max(160 * width / top, 1)
            box = f'x="{70 + station.window * pitch:.2f}" y="{170 - height:.1f}" width="{pitch * 0.9:.2f}"'
            parts.append(f'<rect {box} height="{height:.1f}" fill="{colour}"/>')
    return _svg(840, 212, parts)


def north_arrow() -> str:
    paper = '<rect width="36" height="52" rx="3" fill="#ffffff" fill-opacity="0.85"/>'
    return _svg(36, 52, [paper, f'<polygon points="18,19 27,47 18,41 9,47" fill="{INK}"/>', _text(18, 16, tr("N"), 14)])


def _svg(width: int, height: int, parts: list[str]) -> str:
    size = f'viewBox="0 0 {width} {height}" width="{width}" height="{height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(parts)}</svg>'


def _points(points: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _line(points: Sequence[tuple[float, float]], colour: str, width: float = 1) -> str:
    return f'<polyline points="{_points(points)}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _text(x: float, y: float, text: str, size: float, colour: str = INK, anchor: str = "middle") -> str:
    style = f'font-family="{escape(QFont().family())}" font-size="{size:.0f}" fill="{colour}" text-anchor="{anchor}"'
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'
