"""The default building model's data. The eastern tenth of the larger surveys is held out, to choose thresholds on."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import find_objects

from ...schema import GRADES
from ..building_mix import BuildingMix, Source
from ..labels.layers import read_surveys
from ..labels.rules import LabelOptions
from ..surveys import Survey, bare
from ..village.scenes import damaged_town, random_village

PIXEL_M = 0.2
DRAWN_M = PIXEL_M / 2
TRAINED_SHARE = 0.9
VILLAGES = 90
INTACT_TAUGHT = 0.65
RUBBLE_REACH_PX = 14
VILLAGE_SIDE_M = 120
DAMAGED_COPIES = 2
GROUND_WITH_ROOFS = ("boruszyn_00", "boruszyn_06", "boruszyn_07", "boruszyn_08", "boruszyn_10", "boruszyn_11")
WHOLE_FILE_PX = 65536
UNDAMAGED = LabelOptions(complete=True, mapping="*=intact")


@dataclass(frozen=True)
class Surveys:
    ludian: Survey
    yushu: Survey
    banepa: Survey


def read_labelled(folder: Path) -> Surveys:
    return Surveys(
        _whole(folder / "damage/ludian_train.gpkg", PIXEL_M, LabelOptions(complete=True)),
        _whole(folder / "damage/yushu_train.gpkg", PIXEL_M, LabelOptions()),
        _whole(folder / "footprints/banepa.geojson", PIXEL_M, UNDAMAGED),
    )


def held_out(survey: Survey) -> Survey:
    east = np.s_[:, _border(survey) :]
    return Survey(survey.pixels[east], survey.valid[east], survey.known[east], survey.objects[east], survey.classes)


def training_mix(folder: Path, surveys: Surveys, with_yushu: bool = True) -> BuildingMix:
    rng = np.random.default_rng(2)
    ground = _ground(folder)
    banepa = _whole(folder / "footprints/banepa.geojson", DRAWN_M, UNDAMAGED)
    zanzibar = _whole(folder / "footprints/zanzibar.geojson", PIXEL_M, UNDAMAGED)
    namie = _namie(folder)
    ludian, yushu = _trained(surveys.ludian), _trained(surveys.yushu)
    rubble = _rubble(ludian) + (_rubble(yushu) if with_yushu else [])

    def damaged(towns: list[Survey]) -> list[Survey]:
        return [damaged_town(town, rng, DRAWN_M, rubble).halved() for town in towns * DAMAGED_COPIES]

    villages = [
        random_village(rng, VILLAGE_SIDE_M, DRAWN_M, _backdrop(ground, rng) if index % 4 else None, rubble).halved()
        for index in range(VILLAGES)
    ]
    others = [
        Source([_trained(surveys.banepa)], 2, (0.6, 1.5)),
        Source([_trained(town) for town in damaged([banepa])], 3, (0.7, 1.5)),
        Source([zanzibar], 1.2, (0.55, 1.4)),
        Source([town.halved() for town in namie], 1.6, (0.55, 1.5)),
        Source(damaged(namie), 2, (0.6, 1.4)),
        Source(
            [bare(cv2.resize(image, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)) for image in ground],
            2,
            (0.6, 1.3),
        ),
        Source(villages, 4, (0.7, 1.6)),
    ]
    others = [replace(source, intact_taught=INTACT_TAUGHT) for source in others]
    # Magnified, village houses stand in for the blocks of a city and for coarser imagery.
    earthquakes = [
        Source([ludian], 13, (0.85, 1.18), plain=True),
        Source([ludian], 9, (0.75, 1.35), soft=True),
        Source([ludian], 1, (1.35, 2.3), soft=True),
    ]
    if with_yushu:
        earthquakes += [Source([yushu], 4.5, (0.7, 1.4), soft=True), Source([yushu], 1, (1.4, 2.4), soft=True)]
    return BuildingMix(earthquakes + others, backdrops=others)


def _whole(labels: Path, pixel_m: float, options: LabelOptions) -> Survey:
    (survey,) = read_surveys(str(labels.with_suffix(".tif")), str(labels), pixel_m, options, side=WHOLE_FILE_PX)
    return survey


def _border(survey: Survey) -> int:
    columns = np.flatnonzero(survey.valid.any(0))
    return int(columns[0] + (columns[-1] - columns[0]) * TRAINED_SHARE)


def _trained(survey: Survey) -> Survey:
    return survey.within(np.arange(survey.valid.shape[1]) < _border(survey))


def _rubble(survey: Survey) -> list[np.ndarray]:
    """A square from the middle of each collapsed building that has room for one."""
    squares = []
    for number, box in enumerate(find_objects(survey.objects), 1):
        if box and survey.classes[number] == GRADES.index("collapsed"):
            heap = np.pad((survey.objects[box] == number) & survey.known[box], 1)
            _, reach, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(heap.view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1])
            if (half := int(reach) - 2) >= RUBBLE_REACH_PX:
                squares.append(survey.pixels[box][y - half : y + half, x - half : x + half])
    return squares


def _namie(folder: Path) -> list[Survey]:
    """Twelve model-labelled squares, for their asphalt, car parks and large roofs."""
    here = Path(__file__).parent
    options = LabelOptions(area=str(here / "namie_area.geojson"), mapping="*=intact")
    towns = read_surveys(
        str(folder / "orthos/namie.tif"), str(here / "namie_buildings.geojson"), DRAWN_M, options, 2048
    )
    # A label ends at its square's edge even where the roof goes on, so the imagery ends there too.
    inside = [cv2.erode(town.known.view(np.uint8), np.ones((9, 9), np.uint8)).view(bool) for town in towns]
    return [
        replace(town, valid=known, known=known)
        for town, known in zip(towns, inside, strict=True)
        if known.sum() * DRAWN_M**2 > 3000
    ]


def _ground(folder: Path) -> list[np.ndarray]:
    paths = sorted((folder / "rupture" / "ground").glob("*.jpg"))
    return [
        np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)) for path in paths if path.stem not in GROUND_WITH_ROOFS
    ]


def _backdrop(ground: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    image = cv2.resize(ground[rng.integers(len(ground))], None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
    missing = round(VILLAGE_SIDE_M / DRAWN_M) - len(image)
    lit = cv2.convertScaleAbs(image, alpha=rng.uniform(95, 140) / image.mean())
    return np.pad(lit, ((0, missing), (0, missing), (0, 0)), "symmetric")
