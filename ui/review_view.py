"""What the review panel shows of a session, and its buttons."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from qgis.core import QgsFeature
from qgis.PyQt.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from ..analysis.features import plain
from ..analysis.sampling import sample_size
from ..i18n import tr
from ..i18n.terms import area, class_label, length, percent, review_label
from ..report.symbols import class_colours
from ..review.objects import Order
from ..review.session import Session
from ..schema import ADDED, PENDING, probability_field
from .review_widgets import Counts, GradeButton, button, plain_label


class SessionView(QWidget):
    """Each button does what its key does."""

    def __init__(self, session: Session, actions: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.session = session
        self.heading, self.facts, self.note = plain_label(), plain_label(), plain_label()
        self.heading.setStyleSheet("font-weight: bold")
        self.facts.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.progress, self.counts = QProgressBar(), Counts()
        classes = session.objects.classes[:9] if session.objects.are_buildings else []
        colours = class_colours(classes)
        self.grades = [GradeButton(number, name, colours[name]) for number, name in enumerate(classes, 1)]
        for grade in self.grades:
            grade.clicked.connect(lambda _, key=str(grade.number): actions[key]())
        self.buttons = {key: button(text, actions[key], tip) for key, (text, tip) in _captions().items()}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for widget in (_rule(), self.heading, self.facts, *self.grades):
            column.addWidget(widget)
        column.addSpacing(4)
        for keys in (("Return", "X"), ("Left", "Z", "Right"), ("D", "H")):
            column.addLayout(_row([self.buttons[key] for key in keys]))
        for widget in (_rule(), self.progress, self.counts, self.note):
            column.addWidget(widget)

    def refresh(self, feature: QgsFeature | None) -> None:
        session, state = self.session, self.session.state
        values = {name: plain(value) for name, value in feature.attributeMap().items()} if feature else {}
        self.heading.setText(self._heading())
        self.facts.setText(self._facts(values))
        for grade in self.grades:
            grade.show_answer(values.get(probability_field(grade.name)), bool(state and state.is_a(grade.name)))
        for widget in (*self.grades, self.buttons["Return"], self.buttons["X"]):
            widget.setEnabled(state is not None)
        for key in ("Left", "Right"):
            self.buttons[key].setEnabled(session.order is not Order.SAMPLE)
        self.buttons["Z"].setEnabled(bool(session.journal.steps))
        states = session.objects.states
        done, total = sum(n for state, n in states.items() if state.review != PENDING), len(session.objects.items)
        self.progress.setRange(0, max(total, 1))
        self.progress.setValue(done)
        self.progress.setFormat(tr("{done:,} of {total:,} reviewed").format(done=done, total=total))
        self.counts.show_states(states, session.objects.classes)
        note = tr("Corrected from a random sample of {count:,}. Objects that the model missed are not in it.")
        self.note.setText(note.format(count=sample_size(states)) if sample_size(states) else "")

    def _heading(self) -> str:
        session, state = self.session, self.session.state
        if state is None:
            return tr("Nothing is left to review.") if session.objects.items else tr("The layer is empty.")
        if session.queue[session.position : session.position + 1] != [session.current]:
            return review_label(state.review)
        place = tr("{number:,} of {total:,}").format(number=session.position + 1, total=len(session.queue))
        return f"{place}  ·  {review_label(state.review)}"

    def _facts(self, values: Mapping[str, float | None]) -> str:
        state = self.session.state
        if state is None:
            return ""
        if not state.damage and state.review == ADDED:
            return tr("Now press the number of its grade.")
        sure = tr("confidence {share}").format(share=percent(values.get("confidence")))
        said = tr("Model: {name}").format(name=class_label(state.predicted)) + f", {sure}\n" if state.predicted else ""
        if self.session.objects.are_buildings:
            sizes = [area(size) for size in [values.get("area_m2")] if size]
        else:
            forms = {"length_m": "{}", "width_m": tr("{} wide")}
            sizes = [form.format(length(size)) for name, form in forms.items() if (size := values.get(name))]
            if (strike := values.get("strike_deg")) is not None:
                sizes.append(tr("strike {degrees:.0f}°").format(degrees=strike))
        return said + "  ·  ".join(sizes + ([tr("cut by the edge of the imagery")] if values.get("cut") else []))


def _captions() -> dict[str, tuple[str, str]]:
    return {
        "Return": (tr("Confirm (Enter)"), tr("It is real, and its grade is right.")),
        "X": (tr("Reject (X)"), tr("It is not real. It stays in the layer, but no longer counts.")),
        "Left": ("←", tr("The previous object")),
        "Z": (tr("Undo (Z)"), tr("Takes back the last decision or edit.")),
        "Right": ("→", tr("The next object, without deciding")),
        "D": (tr("Draw a missed one (D)"), tr("Click its corners on the map, then right-click.")),
        "H": (tr("Hide (H)"), tr("Hides or shows the layer, to see the imagery under it.")),
    }


def _row(buttons: list[QPushButton]) -> QHBoxLayout:
    row = QHBoxLayout()
    for each in buttons:
        row.addWidget(each)
    return row


def _rule() -> QFrame:
    rule = QFrame()
    rule.setFrameShape(QFrame.Shape.HLine)
    rule.setFrameShadow(QFrame.Shadow.Sunken)
    return rule
