"""Lists the algorithms in the Processing toolbox."""

from __future__ import annotations

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .. import version
from .buildings import Buildings
from .evaluate import Evaluate
from .grade import Grade
from .oneclick import OneClick, RupturesIfFine
from .report import Report
from .ruptures import Ruptures
from .rupturestats import RuptureStatistics
from .setup import Setup
from .styling import icon
from .summary import Summary
from .train import Train

ALGORITHMS = [
    Buildings,
    Ruptures,
    Grade,
    Summary,
    RuptureStatistics,
    Report,
    Train,
    Evaluate,
    RupturesIfFine,
    OneClick,
    Setup,
]


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "aftermap"

    def name(self) -> str:
        return "Aftermap"

    def versionInfo(self) -> str:
        return version()

    def icon(self) -> QIcon:
        return icon()

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
