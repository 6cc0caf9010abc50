"""A model's card, kept in the header of its safetensors file. Standard library only: both sides read it."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .errors import AftermapError

WEIGHTS = Path(__file__).parent / "models" / "weights"
METADATA_KEY = "aftermap"
FORMAT = 1
MAX_HEADER_BYTES = 10_000_000
MAX_MODEL_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Card:
    name: str
    version: str
    task: str
    architecture: str
    classes: list[str]
    # The finest and coarsest pixel that the network is run at. Imagery outside this range is resampled.
    pixel_m: list[float]
    # Imagery coarser than this is refused.
    coarsest_m: float
    # Arguments of the architecture.
    options: dict[str, Any] = field(default_factory=dict)
    # Thresholds and calibration, chosen on a split of the training data.
    settings: dict[str, Any] = field(default_factory=dict)
    training: str = ""
    credits: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    limits: list[str] = field(default_factory=list)
    format: int = FORMAT

    def __post_init__(self) -> None:
        finest, coarsest = self.pixel_m
        if not (0 < finest <= coarsest <= self.coarsest_m and isinstance(self.classes, list) and self.classes):
            raise ValueError("A card needs a list of classes, and pixel sizes in rising order.")

    @property
    def label(self) -> str:
        """What the `model` field of a result holds."""
        return f"{self.name} {self.version}"

    def metadata(self) -> dict[str, str]:
        return {METADATA_KEY: json.dumps(asdict(self))}

    def markdown(self) -> str:
        finest, coarsest = (f"{metres * 100:g}" for metres in self.pixel_m)
        run_at = finest if finest == coarsest else f"{finest} to {coarsest}"
        facts = [
            f"Task: {self.task}",
            f"Architecture: `{self.architecture}`",
            f"Classes: {', '.join(self.classes)}",
            f"Resolution: runs at {run_at} cm; refuses imagery coarser than {self.coarsest_m * 100:g} cm",
        ]
        scores = [f"| {name} | {value:g} |" for name, value in self.scores.items()]
        sections = {
            "Training": [self.training] if self.training else [],
            "Data, credits and licences": [f"- {line}" for line in self.credits],
            "Scores": ["| Figure | Value |", "| --- | --- |", *scores] if scores else [],
            "Where it fails": [f"- {line}" for line in self.limits],
        }
        lines = [f"# {self.label}", "", *(f"- {fact}" for fact in facts)]
        for title, body in sections.items():
            if body:
                lines += ["", f"## {title}", "", *body]
        return "\n".join(lines) + "\n"


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(WEIGHTS.glob("*.safetensors"))}


def model_path(model: str) -> Path:
    """The file of a bundled model's name, or of a path. Each task's default model is named after the task."""
    bundled = bundled_models()
    path = bundled.get(model, Path(model))
    if not path.is_file():
        raise AftermapError(f"The model {model} is neither a file nor one of the bundled ones: {', '.join(bundled)}.")
    return path


def read_card(path: Path) -> Card:
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise AftermapError(f"{path} is larger than the {MAX_MODEL_BYTES / 1e9:g} GB that a model file may have.")
    try:
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(min(length, MAX_HEADER_BYTES)))
        values = json.loads(header["__metadata__"][METADATA_KEY])
        if values["format"] > FORMAT:
            raise AftermapError(f"{path} was made by a newer Aftermap. Update the plugin to use it.")
        return Card(**values)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise AftermapError(f"{path} is not an Aftermap model, or is damaged.") from error
