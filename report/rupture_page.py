"""The web page of rupture statistics."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from ..analysis.rupture_zone import Zone
from ..analysis.traces import Rose, Traces
from ..i18n import tr
from ..i18n.terms import length, percent
from .charts import INK, MUTED, RULE, length_chart, rose_chart, width_chart

STYLE = f"""
body {{ font: 15px/1.5 system-ui, sans-serif; color: {INK}; max-width: 860px; margin: 2em auto; padding: 0 1em }}
h2 {{ border-bottom: 1px solid {RULE}; margin-top: 1.6em }}
p {{ color: {MUTED} }}
section {{ display: flex; flex-wrap: wrap; align-items: center }}
svg {{ max-width: 100%; height: auto }}
svg text {{ font-family: inherit }}
section svg {{ margin-right: 3em }}
table {{ border-collapse: collapse }}
td {{ padding: .2em 0 .2em 2em; border-bottom: 1px solid {RULE}; text-align: right }}
td:first-child {{ padding-left: 0; text-align: left }}
"""


def rupture_facts(traces: Traces, rose: Rose) -> list[tuple[str, str]]:
    lengths = traces.trace_lengths
    return [
        (tr("Traces"), f"{len(lengths):,}"),
        (tr("Total length"), length(lengths.sum())),
        (tr("Median length"), length(float(np.median(lengths)))),
        (tr("Longest"), length(lengths.max())),
        (tr("Mean strike"), f"{round(rose.mean_strike) % 180}°"),
        (tr("Alignment (0 to 1)"), f"{rose.alignment:.2f}"),
    ]


def rose_caption() -> str:
    return tr("Strikes from true north. A petal's area shows its share of the total length; the line is the mean.")


def rupture_page(name: str, traces: Traces, rose: Rose | None, zones: Sequence[Zone], share: float) -> str:
    parts = [_tag("h1", tr("Rupture statistics")), _tag("p", name)]
    if rose is None:
        parts.append(_tag("p", tr("The layer holds no rupture traces.")))
    else:
        parts += [_tag("h2", tr("Strike")), _beside(rose_chart(rose), rupture_facts(traces, rose))]
        parts += [_tag("p", rose_caption()), _strike_table(rose), _tag("h2", tr("Length")), _lengths(traces)]
        parts += [_tag("h2", tr("Width along strike")), _tag("p", _zone_method(traces, zones, share))]
        parts += [_zone(number, zone) for number, zone in enumerate(zones, 1)]
    head = f'<meta charset="utf-8">{_tag("title", tr("Rupture statistics"))}<style>{STYLE}</style>'
    return "\n".join(["<!DOCTYPE html>", f"<html><head>{head}</head><body>", *parts, "</body></html>", ""])


def _strike_table(rose: Rose) -> str:
    rows = [
        (f"{first:g}–{last:g}°", length(metres), f"{metres / rose.lengths.sum():.1%}")
        for first, last, metres in zip(rose.edges, rose.edges[1:], rose.lengths)
    ]
    return f"<details>{_tag('summary', tr('Length by strike'))}{_table(rows)}</details>"


def _lengths(traces: Traces) -> str:
    rows = [
        (tr("{share}% are shorter than").format(share=share), length(float(np.percentile(traces.trace_lengths, share))))
        for share in (10, 25, 50, 75, 90, 99)
    ]
    return _beside(length_chart(traces.trace_lengths), rows)


def _zone_method(traces: Traces, zones: Sequence[Zone], share: float) -> str:
    text = tr(
        "Each zone is divided along strike into windows of {window}. The main trace is the path that passes the most "
        "cracks with the least turning. The width (dark) spans the central {share} of a window's crack length, "
        "across the main trace; the pale bar spans all of it. {outside} of the length lies in groups of cracks too "
        "small to be a zone."
    )
    outside = round(1 - sum(zone.crack_length for zone in zones) / traces.lengths.sum(), 6)
    return text.format(window=length(zones[0].window), share=percent(share), outside=percent(abs(outside)))


def _zone(number: int, zone: Zone) -> str:
    heading = tr("Zone {number}: {length} long, median width {median}, greatest {greatest}").format(
        number=number,
        length=length(zone.length),
        median=length(round(float(np.median(zone.widths)), 2)),
        greatest=length(round(zone.widths.max(), 2)),
    )
    return _tag("h3", heading) + width_chart(zone)


def _beside(chart: str, rows: Iterable[Sequence[str]]) -> str:
    return f"<section>{chart}{_table(rows)}</section>"


def _table(rows: Iterable[Sequence[str]]) -> str:
    return "<table>" + "".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in rows) + "</table>"


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"
