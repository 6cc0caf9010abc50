"""Finds a folder's annotations and pictures, and lays the pictures side by side on one grid."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np
import shapely
from affine import Affine

from ....engine.feedback import Feedback
from ....engine.grid import Window
from ....engine.ground import moved
from ....engine.tasks import Tile
from ....errors import AftermapError
from ....schema import BUILDINGS
from ...areas import clipped
from ..rules import LabelOptions, check_count, task_of
from ..spellings import Spellings, plain
from ..statements import NOWHERE, UNKNOWN, Labels
from ..tiles import SIDE, LabelledTiles, check_size, on_imagery, plan_cores, read_tiles
from .coco import read_coco
from .labelme import read_labelme
from .pictures import Picture, read_pixels

MAX_JSON_BYTES = 200_000_000
MAX_FILES = 200_000
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")


class Folder:
    """A folder with its subfolders, or one annotation file with the pictures beside it."""

    def __init__(self, path: Path, feedback: Feedback) -> None:
        self.path, self.feedback = path, feedback
        files = _files_under(path if path.is_dir() else path.parent)
        self.by_name: dict[str, list[Path]] = defaultdict(list)
        for file in files:
            if file.suffix.lower() in PICTURE_SUFFIXES:
                self.by_name[plain(file.name)].append(file)
        annotations = [file for file in files if file.suffix.lower() == ".json"] if path.is_dir() else [path]
        self.pictures = [picture for file in annotations for picture in self._annotated(file)]
        if not self.pictures:
            raise AftermapError(f"{path} holds no annotations in labelme's or COCO's format.")
        self.sources = [self._source(picture) for picture in self.pictures]
        _refuse_repeats(self.pictures, self.sources)
        unused = {file.resolve() for named in self.by_name.values() for file in named} - set(self.sources)
        if unused:
            feedback.info(f"Pictures without annotations are left out: {len(unused):,}.")
        self.shapes = np.array([shape for picture in self.pictures for shape in picture.shapes], object)
        check_count(len(self.shapes), str(path))

    def labels(self, options: LabelOptions) -> Labels:
        """In each picture's own pixels. Pictures are taken to be labelled completely, unless `partial` is set."""
        task = task_of(self.shapes, options.task, str(self.path))
        names = [name for picture in self.pictures for name in picture.names]
        spellings = options.spellings(task)
        if task != BUILDINGS and not options.mapping and len({plain(name) for name in names} - {""}) <= 1:
            spellings = Spellings(spellings.classes, f"*={spellings.classes[0]}")
        kinds = [
            np.where(
                [name is None for name in picture.names],
                UNKNOWN,
                spellings.kinds(picture.names, str(picture.annotated_in)),
            )
            for picture in self.pictures
        ]
        complete = NOWHERE if options.partial else None
        return Labels(task, spellings.classes, self.shapes, np.concatenate(kinds).astype(int), complete)

    def tiles(self, labels: Labels, source_m: float, pixel_m: float, side: int = SIDE) -> LabelledTiles:
        tiles: list[Tile] = []
        shapes, x, first = [], 0, 0
        for picture, source in zip(self.pictures, self.sources, strict=True):
            original = read_pixels(picture, source)
            rgba = _resized(original, source_m / pixel_m)
            whole = Window(x, 0, *rgba.shape[1::-1])
            onto = Affine.translation(x, 0) @ Affine.scale(*np.divide(rgba.shape[1::-1], original.shape[1::-1]))
            own = labels.select(np.arange(first, first := first + len(picture.shapes)))
            # A shape that strays past its picture must not reach the next.
            own = replace(own, shapes=clipped(moved(own.shapes, onto), whole.grown(SIDE).box))
            tiles += read_tiles(partial(_window, rgba, whole), plan_cores(own, whole.box, side), self.feedback)
            check_size(sum(tile.valid.size for tile in tiles))
            shapes.append(own.shapes)
            x += (whole.width // SIDE + 3) * SIDE
        labels = replace(labels, shapes=np.concatenate(shapes)).select(~shapely.is_empty(labels.shapes))
        return on_imagery(LabelledTiles(tiles, labels, pixel_m), self.feedback)

    def _annotated(self, file: Path) -> Iterator[Picture]:
        self.feedback.check()
        try:
            if file.stat().st_size > MAX_JSON_BYTES:
                raise AftermapError(
                    f"{file} is larger than the {MAX_JSON_BYTES / 1e6:g} MB that a label file may have."
                )
            document = json.loads(file.read_bytes())
            if isinstance(document, dict) and document.keys() & {"shapes", "imagePath"}:
                # The file beside the annotations is the same picture, and holding every copy would fill memory.
                for picture in read_labelme(document, file):
                    yield replace(picture, embedded=None) if self._candidates(picture) else picture
            elif isinstance(document, dict) and document.keys() & {"annotations", "images"}:
                yield from read_coco(document, file)
            else:
                self.feedback.warning(f"{file} is in neither labelme's nor COCO's format, and is left out.")
        except UnicodeDecodeError as error:
            raise AftermapError(f"The label file {file} is not in UTF-8. Save it again in that encoding.") from error
        except KeyError as error:
            raise AftermapError(f"The label file {file} lacks the entry {error}.") from error
        except (OSError, ValueError, TypeError, IndexError, AttributeError, OverflowError, RecursionError) as error:
            raise AftermapError(f"The label file {file} cannot be read: {error}.") from error

    def _candidates(self, picture: Picture) -> list[Path]:
        """Paths in annotations are often another computer's, so the nearest file of that name stands in."""
        stated, beside = PureWindowsPath(picture.file_name.strip()), picture.annotated_in.parent
        if not stated.anchor and (exact := beside.joinpath(*stated.parts)).is_file():
            return [exact]
        found = self.by_name.get(plain(stated.name), [])
        for likely in (beside.name, stated.parent.name, *picture.annotated_in.stem.split("_")[-1:]):
            found = [file for file in found if file.parent.name == likely] or found
        return found

    def _source(self, picture: Picture) -> Path | str:
        found = self._candidates(picture)
        if len(found) > 1:
            raise AftermapError(f"{picture.annotated_in} could mean either {found[0]} or {found[1]}.")
        if not found and not picture.embedded:
            raise AftermapError(
                f"The picture {picture.file_name!r}, which {picture.annotated_in} annotates, is missing."
            )
        return found[0].resolve() if found else str(picture.embedded)


def _files_under(folder: Path) -> list[Path]:
    """Hidden files are left out: macOS puts one beside every file that it copies."""
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
        if len(files) > MAX_FILES:
            raise AftermapError(f"{folder} holds more than the {MAX_FILES:,} files that a label folder may have.")
    return sorted(files)


def _refuse_repeats(pictures: list[Picture], sources: list[Path | str]) -> None:
    """A picture that came twice could be both trained on and held out."""
    first: dict[Path | str, Picture] = {}
    for picture, source in zip(pictures, sources, strict=True):
        if (other := first.setdefault(source, picture)) is not picture:
            raise AftermapError(
                f"{picture.file_name} is annotated twice, in {other.annotated_in} and {picture.annotated_in}. Keep one."
            )


def _resized(rgba: np.ndarray, scale: float) -> np.ndarray:
    size = [max(1, round(side * scale)) for side in rgba.shape[1::-1]]
    check_size(size[0] * size[1])
    return cv2.resize(rgba, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def _window(rgba: np.ndarray, whole: Window, window: Window) -> tuple[np.ndarray, np.ndarray]:
    shared = window.overlap(whole)
    part = np.zeros((window.height, window.width, 4), np.uint8)
    part[shared.inside(window)] = rgba[shared.inside(whole)]
    valid = part[..., 3] > 127
    return part[..., :3] * valid[..., None], valid
