"""The parts of the review panel that show the current object and the counts."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QPainter, QPaintEvent
from qgis.PyQt.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from ..analysis.sampling import State, estimates, sample_size
from ..i18n import tr
from ..i18n.terms import class_label, percent

MIDDLE = Qt.AlignmentFlag.AlignVCenter


def plain_label(text: str = "") -> QLabel:
    """Names come from users' files, and a label would take some of them for HTML."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    return label


def button(text: str, slot: Callable[[], object], tip: str = "") -> QPushButton:
    """A click leaves the keyboard with the panel."""
    made = QPushButton(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setToolTip(tip)
    made.clicked.connect(lambda: slot())
    return made


class GradeButton(QPushButton):
    """Gives a grade, and shows the model's probability of it as a bar."""

    def __init__(self, number: int, name: str, colour: str) -> None:
        super().__init__()
        self.number, self.name, self.colour = number, name, QColor(colour)
        self.probability: float | None = None
        self.chosen = False
        self.setAccessibleName(class_label(name))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(2 * self.fontMetrics().height())

    def show_answer(self, probability: float | None, chosen: bool) -> None:
        self.probability, self.chosen = probability, chosen
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        painter, inside, pale = QPainter(self), QRectF(self.rect()).adjusted(3, 3, -3, -3), QColor(self.colour)
        pale.setAlphaF(0.4)
        painter.fillRect(inside.adjusted(6, 0, (inside.width() - 6) * ((self.probability or 0) - 1), 0), pale)
        painter.fillRect(QRectF(inside.left(), inside.top(), 6, inside.height()), self.colour)
        font, text = self.font(), inside.adjusted(14, 0, -6, 0)
        font.setBold(self.chosen)
        painter.setFont(font)
        painter.setPen(self.palette().buttonText().color())
        name = f"{self.number}   {class_label(self.name)}{'  ✓' if self.chosen else ''}"
        painter.drawText(text, int(Qt.AlignmentFlag.AlignLeft | MIDDLE), name)
        painter.drawText(text, int(Qt.AlignmentFlag.AlignRight | MIDDLE), percent(self.probability))


class Counts(QWidget):
    """Each class as the model had it, as it is now, and as a random sample corrects it."""

    def __init__(self) -> None:
        super().__init__()
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setVerticalSpacing(2)
        self.grid.setHorizontalSpacing(10)
        self.rows: list[list[str]] = []

    def show_states(self, states: Mapping[State, int], classes: list[str]) -> None:
        corrected = estimates(states, classes) if sample_size(states) else {}
        self.rows = [["", tr("Model"), tr("Now"), tr("Corrected (95%)") if corrected else ""]]
        for name in classes:
            model = sum(count for state, count in states.items() if state.predicted == name)
            now = sum(count for state, count in states.items() if state.is_a(name))
            estimate = "{:,.0f} ({:,.0f}–{:,.0f})".format(*corrected[name]) if corrected else ""
            self.rows.append([class_label(name), f"{model:,}", f"{now:,}", estimate])
        if ungraded := sum(count for state, count in states.items() if state.is_a("")):
            self.rows.append([tr("No grade"), "", f"{ungraded:,}", ""])
        for row in range(max(len(self.rows), self.grid.rowCount())):
            for column, text in enumerate(self.rows[row] if row < len(self.rows) else [""] * 4):
                cell = self._cell(row, column)
                cell.setText(text)
                cell.setVisible(bool(text))

    def _cell(self, row: int, column: int) -> QLabel:
        if self.grid.itemAtPosition(row, column) is None:
            label = plain_label()
            label.setWordWrap(False)
            label.setStyleSheet("" if row else "font-weight: bold")
            label.setAlignment((Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft) | MIDDLE)
            self.grid.addWidget(label, row, column)
        return self.grid.itemAtPosition(row, column).widget()
