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
from ..village.canvas import Canvas
from ..village.fallen_blocks import with_fallen_blocks
from ..village.scenes import damaged_town, random_village
from ..village.wilds import strew

PIXEL_M = 0.2
DRAWN_M = PIXEL_M / 2
TRAINED_SHARE = 0.9
VILLAGES = 90
INTACT_TAUGHT = 0.65
RUBBLE_REACH_PX = 14
VILLAGE_SIDE_M = 120
DAMAGED_COPIES = 2
NAMIE_QUARTERS = 30
WILDERNESSES, WILDERNESS_PX = 70, 700
RUINED_QUARTER_PX = 900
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
    namie, agreed = _namie(folder, "namie", DRAWN_M), _namie(folder, "namie_agreed", PIXEL_M)
    ludian, yushu = _trained(surveys.ludian), _trained(surveys.yushu)
    rubble = _real_rubble(surveys, with_yushu)

    def damaged(towns: list[Survey]) -> list[Survey]:
        return [damaged_town(town, rng, DRAWN_M, rubble).halved() for town in towns * DAMAGED_COPIES]

    villages = [
        random_village(rng, VILLAGE_SIDE_M, DRAWN_M, _backdrop(ground, rng) if index % 4 else None, rubble).halved()
        for index in range(VILLAGES)
    ]
    # Drawn on at twice the size, like the rest.
    quarters = [agreed[rng.integers(len(agreed))].crop(rng, 1200, 2) for _ in range(NAMIE_QUARTERS)]
    fields = [bare(cv2.resize(image, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)) for image in ground]
    others = [
        Source([_trained(surveys.banepa)], 2.2, (0.55, 1.5), close_ups=5, as_ground=0.5, under_ruins=40),
        Source([_trained(town) for town in damaged([banepa])], 3, (0.6, 1.5), close_ups=9),
        Source([zanzibar], 1.2, (0.45, 1.4), close_ups=1.5, as_ground=1, under_ruins=40),
        Source([town.halved() for town in namie], 1, (0.45, 1.5), close_ups=1, as_ground=1),
        Source(agreed, 3.5, (0.45, 1.4), close_ups=3, as_ground=3, under_ruins=80),
        Source(damaged(namie + quarters), 3, (0.55, 1.4), close_ups=8),
        Source(fields, 1.5, (0.4, 1.3), as_ground=2),
        Source([_wilderness(ground, rng) for _ in range(WILDERNESSES)], 1.5, (0.7, 1.5), as_ground=2.5, under_ruins=40),
        Source(villages, 3.5, (0.7, 1.6), close_ups=4, as_ground=2),
    ]
    others = [replace(source, intact_taught=INTACT_TAUGHT) for source in others]
    # Magnified, village houses stand in for the blocks of a city and for coarser imagery.
    earthquakes = [
        Source([ludian], 11, (0.85, 1.18), plain=True, close_ups=22),
        Source([ludian], 9, (0.75, 1.35), soft=True, close_ups=30),
        Source([ludian], 1, (1.35, 2.3), soft=True),
    ]
    if with_yushu:
        earthquakes += [
            Source([yushu], 4, (0.7, 1.4), soft=True, close_ups=15),
            Source([yushu], 1, (1.4, 2.4), soft=True),
        ]
    return BuildingMix(earthquakes + others, backdrops=others)


def with_ruins(mix: BuildingMix, surveys: Surveys, with_yushu: bool = True) -> BuildingMix:
    """The mix, and fallen blocks on its towns and its stony ground."""
    rng, rubble = np.random.default_rng(2), _real_rubble(surveys, with_yushu)
    places = [one.surveys[rng.integers(len(one.surveys))] for one in mix.sources for _ in range(one.under_ruins)]
    quarters = (place.crop(rng, RUINED_QUARTER_PX, PIXEL_M / DRAWN_M) for place in places)
    ruined = [with_fallen_blocks(quarter, rng, DRAWN_M, rubble).halved() for quarter in quarters]
    ruins = Source(ruined, 12, (0.6, 1.7), intact_taught=INTACT_TAUGHT)
    return BuildingMix([*mix.sources, ruins], [*mix.backdrops, replace(ruins, share=6)])


def _whole(labels: Path, pixel_m: float, options: LabelOptions) -> Survey:
    (survey,) = read_surveys(str(labels.with_suffix(".tif")), str(labels), pixel_m, options, side=WHOLE_FILE_PX)
    return survey


def _border(survey: Survey) -> int:
    columns = np.flatnonzero(survey.valid.any(0))
    return int(columns[0] + (columns[-1] - columns[0]) * TRAINED_SHARE)


def _trained(survey: Survey) -> Survey:
    return survey.within(np.arange(survey.valid.shape[1]) < _border(survey))


def _real_rubble(surveys: Surveys, with_yushu: bool) -> list[np.ndarray]:
    return _rubble(_trained(surveys.ludian)) + (_rubble(_trained(surveys.yushu)) if with_yushu else [])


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


def _namie(folder: Path, labels: str, pixel_m: float) -> list[Survey]:
    """Model-labelled, for its asphalt, car parks, fields and large roofs.

    `namie` is twelve squares labelled roof by roof. `namie_agreed` is the rest of the town, wherever an earlier
    building network and a probe on DINOv2's features agreed.
    """
    area, buildings = (str(Path(__file__).with_name(f"{labels}_{part}.geojson")) for part in ("area", "buildings"))
    options = LabelOptions(area=area, mapping="*=intact")
    towns = read_surveys(str(folder / "orthos/namie.tif"), buildings, pixel_m, options, 2048)
    if labels == "namie_agreed":
        return [town for town in towns if town.known.mean() > 0.3]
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


def _wilderness(ground: list[np.ndarray], rng: np.random.Generator) -> Survey:
    canvas = Canvas(_backdrop(ground, rng)[:WILDERNESS_PX, :WILDERNESS_PX].copy(), DRAWN_M, rng)
    strew(canvas)
    return bare(canvas.pixels).halved()
