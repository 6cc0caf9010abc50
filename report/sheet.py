"""Places ordinary, editable layout items down A4 pages. Distances are millimetres."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence

from qgis.core import (
    QgsLayoutFrame,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemManualTable,
    QgsLayoutItemPage,
    QgsLayoutItemPicture,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsPrintLayout,
    QgsProject,
    QgsTableCell,
    QgsTextFormat,
)
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QFont, QFontMetricsF, QTextLayout, QTextOption

from .charts import INK, MUTED, RULE

LEFT, WIDTH, TOP, BOTTOM = 15, 180, 14, 280
POINT = 25.4 / 72
# Text is measured at this many pixels, where hinting no longer distorts it.
MEASURE = 200
LINE_PITCH = 1.4
ROW = 5.6


def literal(text: str) -> str:
    """Labels and legends evaluate [% … %] and $CURRENT_DATE. Here each first character is given by an expression."""
    return re.sub(r"\[(?=%)|\$(?=CURRENT_DATE)", r"[%'\g<0>'%]", text)


def text_format(size: float, colour: str = INK, bold: bool = False) -> QgsTextFormat:
    style = QgsTextFormat()
    style.setFont(QFont())
    style.setSize(size)
    style.setColor(QColor(colour))
    style.setForcedBold(bold)
    return style


def wrapped(text: str, size: float, width: float, bold: bool = False) -> list[str]:
    """QGIS breaks lines only at spaces, which Chinese and Thai do not have."""
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    lines = []
    for paragraph in text.splitlines():
        layout, units = QTextLayout(paragraph, _measuring_font(bold)), paragraph.encode("utf-16-le")
        layout.setTextOption(option)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(_measured(width, size))
            lines.append(units[2 * line.textStart() :][: 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
    return lines


def elided(text: str, size: float, width: float) -> str:
    metrics = QFontMetricsF(_measuring_font(False))
    return str(metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, _measured(width, size)))


def unprintable(text: str) -> str:
    """The characters that would come out as empty boxes."""
    metrics = QFontMetricsF(QFont())
    return "".join(char for char in dict.fromkeys(text) if char.isprintable() and not metrics.inFontUcs4(ord(char)))


def _measuring_font(bold: bool) -> QFont:
    font = QFont()
    font.setPixelSize(MEASURE)
    font.setBold(bold)
    return font


def _measured(width: float, size: float) -> float:
    return 0.98 * width * MEASURE / (size * POINT)


class Sheet:
    def __init__(self, project: QgsProject) -> None:
        self.layout = QgsPrintLayout(project)
        self.page = -1
        self.y = 0.0
        self.new_page()

    def new_page(self) -> None:
        page = QgsLayoutItemPage(self.layout)
        page.setPageSize("A4", QgsLayoutItemPage.Orientation.Portrait)
        self.layout.pageCollection().addPage(page)
        self.page, self.y = self.page + 1, TOP

    def need(self, height: float) -> None:
        if self.y + height > BOTTOM:
            self.new_page()

    def place(self, item: QgsLayoutItem, box: QRectF, name: str = "") -> None:
        self.layout.addLayoutItem(item)
        item.setId(name)
        item.attemptResize(QgsLayoutSize(box.width(), box.height()))
        item.attemptMove(QgsLayoutPoint(box.x(), box.y()), page=self.page)

    def label(
        self, text: str, x: float, y: float, width: float, size: float = 9, colour: str = INK, bold: bool = False
    ) -> QgsLayoutItemLabel:
        lines, style = wrapped(text, size, width, bold), text_format(size, colour, bold)
        style.setLineHeightUnit(style.sizeUnit())
        style.setLineHeight(size * LINE_PITCH)
        label = QgsLayoutItemLabel(self.layout)
        label.setText(literal("\n".join(lines)))
        label.setTextFormat(style)
        label.setHAlign(Qt.AlignmentFlag.AlignLeft)
        label.setVAlign(Qt.AlignmentFlag.AlignTop)
        self.place(label, QRectF(x, y, width, len(lines) * size * LINE_PITCH * POINT + 0.6))
        return label

    def paragraph(self, text: str, size: float = 8.5, colour: str = INK, bold: bool = False) -> QgsLayoutItemLabel:
        self.need(len(wrapped(text, size, WIDTH, bold)) * size * LINE_PITCH * POINT)
        label = self.label(text, LEFT, self.y, WIDTH, size, colour, bold)
        self.y += label.rect().height() + 0.6
        return label

    def heading(self, text: str, room: float) -> None:
        """On a page that has this much room below it."""
        self.y += 0 if self.y == TOP else 5
        self.need(room + 8)
        self.paragraph(text, 12.5, bold=True)
        self.y += 0.8

    def picture(self, svg: str, box: QRectF, name: str) -> QgsLayoutItemPicture:
        picture = QgsLayoutItemPicture(self.layout)
        picture.setPicturePath(f"base64:{base64.b64encode(svg.encode()).decode()}", picture.Format.FormatSVG)
        self.place(picture, box, name)
        return picture

    def table(
        self, rows: Sequence[Sequence[str]], x: float, y: float, widths: Sequence[float], header: bool = True
    ) -> float:
        """The first column is set left and the others right. Returns the height."""
        table = QgsLayoutItemManualTable.create(self.layout)
        self.layout.addMultiFrame(table)
        table.setTableContents(
            [
                [_cell(text, column, widths[column], header and not row) for column, text in enumerate(cells)]
                for row, cells in enumerate(rows)
            ]
        )
        table.setCellMargin(0.6)
        table.setColumnWidths([width - 1.2 for width in widths])
        table.setRowHeights([ROW - 1.2] * len(rows))
        table.setVerticalGrid(False)
        table.setGridColor(QColor(RULE))
        table.setGridStrokeWidth(0.15)
        frame = QgsLayoutFrame(self.layout, table)
        height = len(rows) * (ROW + 0.15) + 0.5
        frame.attemptResize(QgsLayoutSize(sum(widths), height))
        table.addFrame(frame)
        frame.attemptMove(QgsLayoutPoint(x, y), page=self.page)
        return height


def _cell(text: str, column: int, width: float, is_header: bool) -> QgsTableCell:
    size = 7.5 if is_header else 8.5
    cell = QgsTableCell(elided(text, size, width - 1.2))
    cell.setTextFormat(text_format(size, MUTED if is_header else INK))
    cell.setHorizontalAlignment(Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)
    return cell
