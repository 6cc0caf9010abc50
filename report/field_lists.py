"""The damaged buildings as CSV and KMZ, for teams on the ground."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from qgis.PyQt.QtCore import QBuffer
from qgis.PyQt.QtGui import QColor, QImage, QPainter, QPen

from ..analysis.ground import Move
from ..i18n import tr
from ..i18n.terms import class_label, percent, review_label
from .findings import Listed

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_text(value: Any) -> Any:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def write_csv(path: Path, damaged: Sequence[Listed], on_earth: bool) -> None:
    # Without the byte-order mark, Excel garbles every script but the local one.
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        place = ("latitude", "longitude") if on_earth else ("y", "x")
        writer.writerow(["number", "damage", *place, "zone", "area_m2", "confidence", "review", "uid", "source"])
        for number, building, x, y, zone in damaged:
            confidence = None if building.confidence is None else round(building.confidence, 2)
            row = [number, building.damage, round(y, 6), round(x, 6), zone, round(building.outline.area(), 1)]
            writer.writerow(map(as_text, [*row, confidence, building.review, building.uid, building.source]))


def write_kmz(path: Path, title: str, damaged: Sequence[Listed], colours: Mapping[str, str], to_wgs84: Move) -> None:
    """A folder for each grade. The pin is inside the file, since there may be no network."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr("doc.kml", "\n".join(_document(title, damaged, colours, to_wgs84)))
        for number, colour in enumerate(colours.values()):
            archive.writestr(f"pin{number}.png", _pin(colour))


def _document(title: str, damaged: Sequence[Listed], colours: Mapping[str, str], to_wgs84: Move) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>{_xml(title)}</name>'
    styles = {name: number for number, name in enumerate(colours)}
    for name, number in styles.items():
        bgr = bytes.fromhex(colours[name][1:])[::-1].hex()
        yield f'<Style id="grade{number}"><IconStyle><Icon><href>pin{number}.png</href></Icon></IconStyle>'
        yield f"<LineStyle><color>ff{bgr}</color><width>2</width></LineStyle>"
        yield f"<PolyStyle><color>40{bgr}</color></PolyStyle></Style>"
    reviews = {review: review_label(review) for review in {listed.building.review for listed in damaged}}
    labels = tr("Damage"), tr("Review"), tr("Confidence"), tr("Zone"), "uid"
    for name in dict.fromkeys(listed.building.damage for listed in damaged):
        grade = class_label(name)
        yield f"<Folder><name>{_xml(grade)}</name>"
        for number, building, x, y, zone in (listed for listed in damaged if listed.building.damage == name):
            facts = grade, reviews[building.review], percent(building.confidence), zone, building.uid
            # A description is HTML inside XML, so text is escaped for each.
            description = "<br>".join(escape(f"{label}: {fact}") for label, fact in zip(labels, facts) if fact)
            yield f"<Placemark><name>{number}</name><description>{_xml(description)}</description>"
            yield f"<styleUrl>#grade{styles[name]}</styleUrl><MultiGeometry>"
            yield f"<Point><coordinates>{x:.7f},{y:.7f}</coordinates></Point>"
            if outline := to_wgs84(building.outline):
                yield outline.constGet().asKml(7)
            yield "</MultiGeometry></Placemark>"
        yield "</Folder>"
    yield "</Document></kml>"


def _xml(text: str) -> str:
    return escape(NOT_XML.sub(" ", text))


def _pin(colour: str) -> bytes:
    image, buffer = QImage(32, 32, QImage.Format.Format_ARGB32), QBuffer()
    image.fill(0)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor("white"), 2))
    painter.setBrush(QColor(colour))
    painter.drawEllipse(7, 7, 18, 18)
    painter.end()
    image.save(buffer, "PNG")
    return bytes(buffer.data())
