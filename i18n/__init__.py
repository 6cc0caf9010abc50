"""Translation of the interface. `tools/translate.py` collects every literal given to `tr`."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QLocale, QTranslator

CONTEXT = "aftermap"


def tr(text: str) -> str:
    return QCoreApplication.translate(CONTEXT, text)


def install_translator(locale: str | None = None) -> QTranslator:
    """Translates into QGIS's own language for as long as the caller keeps the result."""
    translator = QTranslator()
    if translator.load(QLocale(locale or QgsApplication.locale()), CONTEXT, "_", str(Path(__file__).parent)):
        QCoreApplication.installTranslator(translator)
    return translator
