import pytest
import shapely
from labelled_village import NORTH, PLACE, SIDE, WEST, village, write_layer, write_raster

from aftermap.engine.feedback import Feedback
from aftermap.engine.imagery import Orthophoto
from aftermap.errors import AftermapError
from aftermap.schema import GRADES
from aftermap.training.labels import layers as label_layers
from aftermap.training.labels import rules as label_rules
from aftermap.training.labels.layers import labels_on, read_surveys
from aftermap.training.labels.rules import LabelOptions
from aftermap.training.labels.statements import BACKGROUND, UNKNOWN
from aftermap.training.labels.tiles import HALO
from aftermap.training.surveys import UNGRADED

CHINESE = dict(zip(GRADES, ("基本完好", "轻微破坏", "严重破坏", "倒塌"), strict=True))
SHAPES, WORDS = village().shapes, village().grades
KINDS = [GRADES.index(word) for word in WORDS]
WEST_HALF = shapely.box(WEST, NORTH - SIDE, WEST + SIDE / 2, NORTH)


@pytest.fixture(scope="module")
def ortho(tmp_path_factory):
    return write_raster(tmp_path_factory.mktemp("village") / "village.tif", village().pixels)


def labels(ortho, layer, **options):
    with Orthophoto(ortho) as imagery:
        return labels_on(imagery, layer, LabelOptions(**options), Feedback())


def square_metres(surveys, mask):
    return sum(mask(survey)[HALO:-HALO, HALO:-HALO].sum() for survey in surveys) * PLACE.a**2


@pytest.mark.parametrize(
    ("name", "fields", "options"),
    [
        ("地震 a.shp", {"DAMAGE": [CHINESE[word] for word in WORDS]}, {}),
        ("degrees.geojson", {"crs": "EPSG:4326", "damage": [word.upper() for word in WORDS]}, {}),
        ("named.gpkg", {"破坏等级": list(WORDS), "owner": ["x"] * len(WORDS)}, {}),
        ("real.gpkg", {"d": [4.0 - kind for kind in KINDS]}, {"mapping": "4=intact,3=slight,2=severe,1=collapsed"}),
        ("own.gpkg", {"damage": list(WORDS), "review": ["by Li"] * len(WORDS)}, {}),
    ],
)
def test_every_form_gives_the_same_labels(ortho, tmp_path, name, fields, options):
    read = labels(ortho, write_layer(tmp_path / name, SHAPES, **fields), **options)
    assert read.kinds.tolist() == KINDS
    assert shapely.hausdorff_distance(read.shapes, SHAPES).max() < 0.01


def test_untidy_geometries_are_mended_or_left_out(ortho, tmp_path):
    bow = shapely.Polygon([(WEST, NORTH), (WEST + 10, NORTH - 10), (WEST + 10, NORTH), (WEST, NORTH - 10)])
    mixed = shapely.GeometryCollection([SHAPES[0], SHAPES[1].centroid])
    layer = write_layer(tmp_path / "a.gpkg", [None, bow, shapely.force_3d(SHAPES[1], 9), mixed], damage=list(GRADES))
    read = labels(ortho, layer)
    assert read.kinds.tolist() == [1, 2, 3]
    assert shapely.area(read.shapes) == pytest.approx([50, SHAPES[1].area, SHAPES[0].area])


def test_a_reviewed_layer_teaches_only_what_was_reviewed(ortho, tmp_path):
    states = ["confirmed", "Changed", "added", "rejected", "pending", None]
    grades = ["intact", "collapsed", None, "nonsense", "severe", "slight"]
    layer = write_layer(tmp_path / "a.gpkg", SHAPES[:6], damage=grades, review=states)
    assert labels(ortho, layer).kinds.tolist() == [0, 3, UNGRADED, BACKGROUND, UNKNOWN, 1]
    surveys = read_surveys(ortho, layer, 0.2, LabelOptions(complete=True))
    assert square_metres(surveys, lambda s: s.objects > 0) == pytest.approx(
        shapely.area(SHAPES[[0, 1, 2, 5]]).sum(), rel=0.05
    )
    assert SHAPES[4].area < square_metres(surveys, lambda s: s.valid & ~s.known) < SHAPES[4].buffer(1).area


def test_labels_are_known_only_where_the_user_says(ortho, tmp_path):
    layer = write_layer(tmp_path / "a.gpkg", SHAPES, damage=list(WORDS))
    area = write_layer(tmp_path / "area.geojson", [WEST_HALF], crs="EPSG:4326")

    def known(**options):
        return square_metres(read_surveys(ortho, layer, 0.2, LabelOptions(**options), side=256), lambda s: s.known)

    assert shapely.area(SHAPES).sum() < known() < shapely.area(shapely.buffer(SHAPES, 0.6)).sum()
    assert known(complete=True) == pytest.approx(SIDE**2)
    assert known(area=area) == pytest.approx(SIDE**2 / 2, rel=0.06)
    assert known(area=area, partial=True) < 0.7 * known()


def test_memory_follows_the_labels_and_not_the_raster(tmp_path):
    huge = write_raster(tmp_path / "huge.tif", village().pixels, size=(100_000, 100_000))
    surveys = read_surveys(huge, write_layer(tmp_path / "a.gpkg", SHAPES[:1], damage=["intact"]), 0.2)
    assert [survey.valid.size < 600**2 for survey in surveys] == [True]


def test_a_labelled_area_past_the_limit_is_refused_unread(ortho, tmp_path):
    layer = write_layer(tmp_path / "a.gpkg", SHAPES[:1], damage=["intact"])
    with pytest.raises(AftermapError, match="holds at most 500"):
        read_surveys(ortho, layer, 0.002, LabelOptions(complete=True))


def test_layers_past_the_limits_are_refused(ortho, tmp_path, monkeypatch):
    with (tmp_path / "huge.geojson").open("wb") as file:
        file.truncate(label_layers.MAX_TEXT_BYTES + 1)
    with pytest.raises(AftermapError, match="larger than 500 MB"):
        labels(ortho, str(tmp_path / "huge.geojson"))
    monkeypatch.setattr(label_rules, "MAX_LABELS", 3)
    with pytest.raises(AftermapError, match="holds 4 objects"):
        labels(ortho, write_layer(tmp_path / "a.gpkg", SHAPES[:4]))


@pytest.mark.parametrize(
    ("shapes", "fields", "cause"),
    [
        (SHAPES[:2], {"damage": ["intact", "moderate"]}, "'moderate'"),
        (SHAPES[:2], {"level": [1, 2]}, "no field 'damage'.*'level'"),
        (SHAPES[:2], {"before": ["intact"] * 2, "after": ["severe"] * 2}, "'before', 'after'"),
        (SHAPES[:2], {"damage": ["intact"] * 2, "review": ["pending"] * 2}, "reviewed yet"),
        (SHAPES[:2], {"damage": ["intact"] * 2, "review": ["confirmed", "rejcted"]}, "'rejcted'"),
        (shapely.centroid(SHAPES[:2]), {}, "holds points"),
        ([SHAPES[0], SHAPES[1].boundary], {}, "both lines and polygons"),
        ([shapely.box(WEST - 900, NORTH, WEST - 890, NORTH + 9)], {}, "do not lie on the imagery"),
        ([], {}, "no labels"),
    ],
)
def test_a_fault_is_named(ortho, tmp_path, shapes, fields, cause):
    with pytest.raises(AftermapError, match=cause):
        read_surveys(ortho, write_layer(tmp_path / "a.gpkg", shapes, **fields), 0.2)
