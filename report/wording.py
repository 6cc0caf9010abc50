"""The report's sentences and tables, as plain text."""

from __future__ import annotations

from collections import Counter
from datetime import date

from ..analysis.coverage import Coverage
from ..analysis.sampling import estimates, sample_size
from ..analysis.summary import Tally
from ..i18n import tr
from ..i18n.terms import area, class_label, length, percent, review_label
from ..schema import PENDING, REVIEWS, RUPTURES
from .findings import Findings, Listed


def subtitle(findings: Findings) -> str:
    parts = [tr("Orthophoto: {name}").format(name=findings.imagery.name())]
    if findings.pixel_m:
        parts.append(tr("{size:.3g} cm pixels").format(size=findings.pixel_m * 100))
    parts.append(assessed(findings.rupture_coverage if findings.mapped is None else findings.coverage))
    return "  ·  ".join([*parts, tr("Report made on {date}").format(date=date.today().isoformat())])


def assessed(coverage: Coverage | None) -> str:
    if coverage is None:
        return tr("Assessed area not recorded")
    return tr("{area} assessed").format(area=area(max(coverage.whole.area(), 0)))


def key_figures(findings: Findings) -> list[tuple[str, str]]:
    tally, traces, missing = findings.tally, findings.traces, tr("Not assessed")
    figures = [(missing if findings.mapped is None else f"{tally.total:,}", tr("Buildings"))]
    if tally.heavy_share is not None:
        figures.append((f"{tally.heavy:,} ({percent(tally.heavy_share)})", tr("Severe or collapsed")))
    found = missing if traces is None else length(traces.lengths.sum()) if len(traces.lengths) else tr("None found")
    figures.append((found, tr("Surface rupture")))
    reviews = _building_reviews(findings) + (traces.reviews if traces else Counter())
    return [*figures, (percent(_reviewed_share(reviews)), tr("Reviewed by a person"))]


def totals(findings: Findings) -> list[list[str]]:
    tally, graded = findings.tally, findings.tally.total - findings.tally.counts[""]
    rows = [[tr("Grade"), tr("Buildings"), tr("Share"), tr("Area")]]
    for name in findings.classes:
        count = tally.counts[name]
        rows.append(
            [class_label(name), f"{count:,}", percent(count / graded if graded else None), area(tally.areas[name])]
        )
    if tally.counts[""]:
        rows.append([class_label(""), f"{tally.counts['']:,}", percent(None), area(tally.areas[""])])
    return [*rows, [tr("Total"), f"{tally.total:,}", "", area(sum(tally.areas.values()))]]


def corrected_totals(findings: Findings) -> list[list[str]]:
    """Empty without a random sample."""
    if not sample_size(findings.states):
        return []
    rows = [[tr("Grade"), tr("On the map"), tr("Corrected"), tr("95% interval")]]
    for name, (total, low, high) in estimates(findings.states, findings.classes).items():
        rows.append([class_label(name), f"{findings.tally.counts[name]:,}", f"{total:,.0f}", f"{low:,.0f}–{high:,.0f}"])
    return rows


def worst_zones(findings: Findings) -> list[list[str]]:
    rows = [[tr("Zone"), tr("Buildings"), tr("Severe"), tr("Collapsed"), tr("Share"), tr("Assessed")]]
    for zone in findings.worst_zones:
        tally = Tally.of(zone.buildings)
        counts = tally.total, tally.counts["severe"], tally.counts["collapsed"]
        cells = [percent(None) if zone.unseen else f"{count:,}" for count in counts]
        rows.append([zone.name, *cells, percent(tally.heavy_share), percent(zone.assessed)])
    return rows


def zone_note(findings: Findings) -> str:
    zones = findings.zones
    text = tr("The {shown} of {count:,} zones with the most severe and collapsed buildings.")
    shown = len(findings.worst_zones)
    parts = [text.format(shown=shown, count=len(zones))] if shown < len(zones) else []
    if unseen := sum(zone.unseen for zone in zones):
        parts.append(tr("Zones that were not assessed at all: {count:,}.").format(count=unseen))
    if outside := findings.tally.total - len({id(building) for zone in zones for building in zone.buildings}):
        parts.append(tr("{count:,} buildings lie in no zone.").format(count=outside))
    return " ".join(parts)


def caption(listed: Listed, on_earth: bool) -> str:
    building = listed.building
    place = f"{listed.y:.6f}, {listed.x:.6f}" if on_earth else f"x {listed.x:.1f}, y {listed.y:.1f}"
    unchecked = tr("Not reviewed, confidence {share}").format(share=percent(building.confidence))
    return f"{place}\n{review_label(building.review) if building.reviewed else unchecked}"


def gaps(findings: Findings) -> list[str]:
    """What was not looked at."""
    lines = []
    if findings.mapped is None:
        lines.append(tr("Buildings were not assessed. That does not mean that none is damaged."))
    if findings.traces is None:
        lines.append(tr("Ruptures were not assessed. That does not mean that there are none."))
        limit = max((card.coarsest_m for card in findings.cards if card.task == RUPTURES), default=None)
        if limit and findings.pixel_m and findings.pixel_m > limit:
            reason = tr("Tracing them needs pixels of {limit:g} cm or finer.").format(limit=limit * 100)
            lines[-1] += f" {reason}"
    return lines


def review_status(findings: Findings) -> list[str]:
    lines = []
    ruptures = findings.traces.reviews if findings.traces else Counter()
    for subject, reviews in ((tr("Buildings"), _building_reviews(findings)), (tr("Ruptures"), ruptures)):
        if total := sum(reviews.values()):
            text = tr("{subject}: {done:,} of {total:,} reviewed ({share}).")
            share = percent(_reviewed_share(reviews))
            outcomes = [f"{review_label(name)} {reviews[name]:,}" for name in REVIEWS[1:] if reviews[name]]
            lines.append(text.format(subject=subject, done=total - reviews[PENDING], total=total, share=share))
            lines[-1] += " " + "  ·  ".join(outcomes)
    return lines


def _building_reviews(findings: Findings) -> Counter[str]:
    return Counter(building.review for building in findings.mapped or [])


def _reviewed_share(reviews: Counter[str]) -> float | None:
    total = sum(reviews.values())
    return 1 - reviews[PENDING] / total if total else None
