"""One run of training on a user's labels, from the labelled tiles to the model file and its page."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import torch
from platformdirs import user_cache_path
from safetensors import SafetensorError

from ...engine.delivery import Output
from ...engine.devices import Predictor
from ...engine.feedback import Share
from ...errors import AftermapError, Cancelled
from ...models.files import Model, load_model, save_model
from ...schema import BUILDINGS
from ..areas import mostly_in
from ..labels.statements import UNKNOWN, Labels
from ..labels.tiles import LabelledTiles
from ..loop import Plan, fit
from ..metrics.comparison import Comparison
from ..notes import Notes
from ..pages.files import deliver_text
from ..pages.training import training_page
from ..surveys import Survey
from ..teaching import TEACHING
from .answers import Answers, answers_of
from .checks import RELIABLE_FROM, Check, score
from .holdout import held_out_area
from .lessons import SURE, lessons
from .offsets import common_shift, shifted
from .second_look import with_second_look
from .starts import Start, finished_card

# With this many unlabelled buildings in sight for each labelled one, the labels hardly look complete.
SUSPICIOUS_SHARE = 0.4
SUSPICIOUS_COUNT = 5
CLEAR_GAIN = 0.02
PLENTY = 400


@dataclass(frozen=True)
class TrainingRun:
    start: Start
    # What the labelled imagery is called on the card.
    data: str
    minutes: float
    device: torch.device
    feedback: Notes
    # The labels count as complete only because their format usually is.
    assumed_complete: bool = False

    def run(self, labelled: LabelledTiles, output: Output, report: Output) -> dict[str, Any]:
        self.feedback.info(f"Learning from {labelled.labels.description}.")
        checkpoint = _checkpoint_of(self.start, labelled)
        labelled, held, before, answers = self._prepare(labelled)
        curve = self._fit(lessons(labelled, held, answers), labelled.labels, checkpoint)
        draft = output.scratch / output.path.name
        with output.writing():
            model, after = self._best(labelled, held, draft)
        check = Check(before, after)
        card = finished_card(self.start, output.path.stem, self.data, labelled.labels, curve, check)
        with output.writing():
            save_model(Model(card, model.network), draft)
            output.move_in([draft])
        deliver_text(report, training_page(card, check, curve, self.feedback.notes))
        checkpoint.unlink(missing_ok=True)
        (self.feedback.warning if check.worse or not after else self.feedback.info)(check.verdict)
        return {"output": str(output.path), "report": str(report.path), "steps": len(curve), **check.summary()}

    def _best(self, labelled: LabelledTiles, held: shapely.Geometry, draft: Path) -> tuple[Model, Comparison | None]:
        def tried(model: Model) -> tuple[Model, Comparison | None]:
            # The file holds rounded weights, and it is the file that users will run.
            save_model(model, draft)
            model = load_model(str(draft), model.card.task)
            return model, None if held.is_empty else score(Predictor(model, self.device), labelled, held, self.feedback)

        careful, *bolder = self.start.outcomes()
        best = tried(careful)
        for model in bolder if best[1] and best[1].scores["reference"] >= RELIABLE_FROM else ():
            other = tried(model)
            if Check(best[1], other[1]).gain >= CLEAR_GAIN:
                best = other
        return best

    def _prepare(
        self, labelled: LabelledTiles
    ) -> tuple[LabelledTiles, shapely.Geometry, Comparison | None, Answers | None]:
        if not self.start.parent:
            return labelled, held_out_area(labelled.labels), None, None
        predict = Predictor(self.start.parent, self.device)
        answers = answers_of(predict, labelled.tiles, labelled.pixel_m, self.feedback)
        if labelled.labels.task == BUILDINGS:
            labelled = self._aligned(labelled, answers)
            self._doubt_completeness(labelled.labels, answers)
        held = held_out_area(labelled.labels)
        return labelled, held, None if held.is_empty else score(predict, labelled, held, self.feedback), answers

    def _aligned(self, labelled: LabelledTiles, answers: Answers) -> LabelledTiles:
        labels = labelled.labels
        shift = common_shift(labels.shapes[labels.is_object], answers.found.shapes)
        if shift is None:
            return labelled
        east, south = shift * labelled.pixel_m
        self.feedback.info(
            f"The outlines lie off their roofs, so they are moved {east:+.1f} m east and {-south:+.1f} m north."
        )
        shapes = np.where(labels.is_object, shifted(labels.shapes, shift), labels.shapes)
        return replace(labelled, labels=replace(labels, shapes=shapes))

    def _doubt_completeness(self, labels: Labels, answers: Answers) -> None:
        sure = answers.found.shapes[answers.found.confidence >= SURE]
        unlabelled = mostly_in(sure, labels.complete)
        unlabelled[shapely.STRtree(sure).query(labels.shapes, "intersects")[1]] = False
        if unlabelled.sum() < max(SUSPICIOUS_COUNT, SUSPICIOUS_SHARE * labels.is_object.sum()):
            return
        doubt = (
            f"The model sees {unlabelled.sum():,} buildings without a label, beside {labels.is_object.sum():,} labels."
        )
        if self.assumed_complete:
            raise AftermapError(
                f"{doubt} Say whether every building is labelled (--complete) or only some (--partial)."
            )
        self.feedback.warning(f"{doubt} The labels are said to be complete, so those will be taught as ground.")

    def _fit(self, surveys: list[Survey], labels: Labels, checkpoint: Path) -> list[tuple[float, float]]:
        model, tuning = self.start.model, self.start.parent is not None
        teaching = TEACHING[model.card.architecture]
        rate = teaching.tuning_rate * _caution(labels) if tuning else teaching.fresh_rate
        plan = Plan(
            seconds=self.minutes * 60,
            batch=teaching.batch,
            rate=rate,
            keep_statistics=tuning,
            optimiser=teaching.optimiser,
        )
        self.feedback.info(
            "Resuming the run that was stopped." if checkpoint.exists() else f"Training on {self.device}."
        )
        try:
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            sample, loss = with_second_look(model.network.inspector, surveys, teaching.sampler(surveys), teaching.loss)
            return fit(
                model.network, sample, loss, plan, checkpoint, Share(self.feedback, 0.02, 0.97), str(self.device)
            )
        except Cancelled:
            self.feedback.info("Training is paused. Run it again with the same inputs to go on from here.")
            raise
        except AftermapError:
            checkpoint.unlink(missing_ok=True)
            raise
        except (OSError, SafetensorError) as error:
            raise AftermapError(f"The checkpoint {checkpoint} cannot be read or written: {error}") from error
        except torch.OutOfMemoryError as error:
            raise AftermapError(
                "The graphics card has too little free memory. Free some, or choose the CPU."
            ) from error


def _caution(labels: Labels) -> float:
    """At the full rate, a few labels are soon learnt by heart."""
    return float(np.sqrt((labels.kinds != UNKNOWN).sum() / PLENTY).clip(0.25, 1))


def _checkpoint_of(start: Start, labelled: LabelledTiles) -> Path:
    """Named after the model, imagery and labels, so that no other run resumes it."""
    labels, parent = labelled.labels, start.parent and start.parent.digest()
    digest = hashlib.sha256(f"{start.model.card}{parent}{labels.kinds.tolist()}".encode())
    digest.update(b"".join(shapely.to_wkb([*labels.shapes, labels.complete])))
    for tile in labelled.tiles:
        digest.update(tile.pixels[::8, ::8].tobytes())
    return user_cache_path("aftermap", appauthor=False) / "training" / f"{digest.hexdigest()[:24]}.checkpoint"
