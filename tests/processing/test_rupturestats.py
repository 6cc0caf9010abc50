import math
import re
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsDistanceArea, QgsGeometry, QgsPointXY
from result_layers import areas, box, line, records, ruptures, site

from aftermap.analysis.traces import Rose, length_classes
from aftermap.report.charts import rose_chart

LAYERS = ("DENSITY", "ZONE", "MAIN_TRACE", "WIDTHS")
RIDGECREST = Path(__file__).parents[3] / "shared/data/rupture/traces.gpkg"


@pytest.fixture
def measure(run, tmp_path):
    outputs = {"OUTPUT": str(tmp_path / "page.html"), **dict.fromkeys(LAYERS, "memory:")}
    return lambda layer, **options: run("rupturestats", INPUT=layer, **outputs, **options)


def crack(x, y, strike, length):
    east, north = math.sin(math.radians(strike)) * length / 2, math.cos(math.radians(strike)) * length / 2
    return line((x - east, y - north), (x + east, y + north))


@pytest.mark.parametrize(
    ("crs", "latitude", "longitude"),
    [
        ("EPSG:4326", 60, 10),
        ("EPSG:3857", 60, 10),
        ("EPSG:32633", 60, 12.1),
        ("EPSG:2229", 34, -118),
        ("EPSG:4543", 27, 103),
        ("EPSG:7415", 52, 5),
        ("EPSG:4979", 30, 100),
    ],
)
def test_lengths_and_strikes_are_true_in_any_crs(measure, crs, latitude, longitude):
    rows = [crack(0, 0, 40, 100), crack(5, 0, 220, 50), (crack(0, 0, 100, 500), {"review": "rejected"})]
    results = measure(ruptures(rows, crs=crs, at=site(latitude, longitude)))
    assert (results["TRACES"], results["TOTAL_LENGTH"]) == (2, pytest.approx(150, 1e-4))
    assert results["MEAN_STRIKE"] == pytest.approx(40, abs=0.01)


def test_north_is_true_north_far_from_the_first_trace(measure):
    ends = QgsPointXY(12, 60), QgsPointXY(12.01, 60.01)
    ellipsoid = QgsDistanceArea()
    ellipsoid.setEllipsoid("WGS84")
    rows = [line((10, 60), (10, 60.0000001)), QgsGeometry.fromPolylineXY(ends)]
    strike = measure(ruptures(rows, crs="EPSG:4326", at=False))["MEAN_STRIKE"]
    assert strike == pytest.approx(math.degrees(ellipsoid.bearing(*ends)), abs=0.02)


def test_the_rose_is_axial_and_weighted_by_length():
    rose = Rose.of(np.array([5.0, 175.0, 175.0]), np.array([2.0, 1.0, 1.0]))
    assert rose.lengths.tolist() == [2, *[0] * 16, 2]
    assert min(rose.mean_strike, 180 - rose.mean_strike) == pytest.approx(0, abs=1e-9)


def test_four_times_the_length_is_a_petal_of_four_times_the_area():
    petals = re.findall(r'<polygon points="([^"]+)"', rose_chart(Rose.of(np.array([15, 95]), np.array([4, 1]))))
    shapes = [[QgsPointXY(*map(float, pair.split(","))) for pair in petal.split()] for petal in petals]
    sizes = [QgsGeometry.fromPolygonXY([shape]).area() for shape in shapes]
    assert np.divide(sizes, sizes[-1]) == pytest.approx([4, 4, 1, 1], 0.01)


def test_a_bent_trace_counts_by_segment_or_from_tip_to_tip(measure):
    bent = ruptures([line((0, 0), (0, 30), (10, 30))])
    assert measure(bent)["MEAN_STRIKE"] % 179.99 == pytest.approx(0, abs=0.02)
    assert measure(bent, WHOLE_TRACES=True)["MEAN_STRIKE"] == pytest.approx(18.43, abs=0.01)


def test_length_classes_hold_every_trace():
    edges, counts = length_classes(np.array([0.3, 0.6, 0.7, 3, 50]))
    assert dict(zip(edges[1:], counts, strict=True)) == {0.5: 1, 1: 2, 2: 0, 5: 1, 10: 0, 20: 0, 50: 0, 100: 1}


def test_density_is_each_cells_clipped_length_over_its_assessed_area(measure):
    where = {"crs": "", "at": False}
    rng = np.random.default_rng(3)
    cracks = [line(*rng.uniform(0, 40, (3, 2))) for _ in range(20)]
    seen = box(-5, -5, 85, 50)
    cells = list(
        measure(ruptures(cracks, **where), CELL_SIZE=10, ASSESSED=[areas([seen], **where)])["DENSITY"].getFeatures()
    )
    for cell in cells:
        inside = sum(each.intersection(cell.geometry()).length() for each in cracks)
        assert cell["density"] == pytest.approx(inside / cell.geometry().intersection(seen).area())
    assert len(cells) == 9 * 5


def test_without_an_assessed_area_no_cell_claims_to_be_free_of_cracks(measure):
    rows = records(measure(ruptures([crack(0, 0, 45, 100)]), CELL_SIZE=10)["DENSITY"])
    assert min(row["density"] for row in rows) > 0
    assert sum(row["length_m"] for row in rows) == pytest.approx(100, 1e-4)


def test_the_width_follows_a_zone_that_widens(measure):
    rng = np.random.default_rng(4)
    along = rng.uniform(0, 1000, 8000)
    across = rng.uniform(-0.5, 0.5, 8000) * np.where(along < 500, 20, 60)
    cracks = [crack(0.6 * a + 0.8 * b, 0.8 * a - 0.6 * b, 36.87, 2) for a, b in zip(along, across, strict=True)]
    results = measure(ruptures([*cracks, crack(3000, 0, 0, 5)]), WINDOW=50)
    (zone,), widths = records(results["ZONE"]), records(results["WIDTHS"])
    assert (zone["length_m"], zone["strike_deg"]) == (pytest.approx(1000, 0.01), pytest.approx(36.9, abs=1.5))
    assert [row["along_m"] for row in widths] == pytest.approx(np.arange(25, 1000, 50), abs=3)
    assert [row["width_m"] for row in widths] == pytest.approx([19] * 10 + [57] * 10, 0.08)
    assert zone["area_m2"] == pytest.approx(38_000, 0.05)


def test_the_main_trace_follows_a_bend_and_widths_are_taken_across_it(measure):
    where = {"crs": "", "at": False}
    rng = np.random.default_rng(5)
    angles, radii = rng.uniform(-50, 50, 8000), 500 + rng.uniform(-10, 10, 8000)
    x, y = radii * np.sin(np.radians(angles)), radii * np.cos(np.radians(angles))
    results = measure(ruptures([crack(*row, 2) for row in zip(x, y, angles + 90, strict=True)], **where), WINDOW=20)
    (trace,), (zone,) = results["MAIN_TRACE"].getFeatures(), results["ZONE"].getFeatures()
    assert max(abs(math.hypot(point.x(), point.y()) - 500) for point in trace.geometry().vertices()) < 5
    assert [row["width_m"] for row in records(results["WIDTHS"])] == pytest.approx([19] * 44, 0.12)
    assert zone.geometry().isGeosValid() and zone.geometry().contains(trace.geometry().interpolate(400))


def test_separate_ruptures_are_separate_zones(measure):
    zones = records(measure(ruptures([crack(0, 0, 90, 100), crack(0, 300, 0, 200)]), WINDOW=10)["ZONE"])
    found = [(round(zone["length_m"]), round(zone["strike_deg"]) % 180, round(zone["width_med"], 1)) for zone in zones]
    assert found == [(200, 0, 0), (100, 90, 0)]


def test_multipart_curved_3d_and_degenerate_lines(measure):
    shapes = ["MULTILINESTRING Z((0 0 1, 3 4 9), (10 0 0, 10 5 0))", "LINESTRING Z(1 1 0, 1 1 0)", "LINESTRING Z EMPTY"]
    shapes.append("CIRCULARSTRING Z(0 0 0, 1 1 0, 2 0 0)")
    results = measure(ruptures(map(QgsGeometry.fromWkt, shapes), "MultiCurveZ", crs="", at=False))
    assert (results["TRACES"], results["TOTAL_LENGTH"]) == (3, pytest.approx(10 + math.pi, 1e-3))


@pytest.mark.parametrize("cracks", [[], [crack(0, 0, 10, 0.02)]])
def test_next_to_nothing_still_gives_a_page_and_names_stay_text(measure, cracks):
    layer = ruptures(cracks)
    layer.setName("<script>玛多</script>")
    results = measure(layer)
    assert "&lt;script&gt;玛多" in Path(results["OUTPUT"]).read_text("utf-8")
    assert results["TRACES"] == results["ZONE"].featureCount() == len(cracks)


@pytest.mark.skipif(not RIDGECREST.exists(), reason="needs the Ridgecrest traces")
def test_both_layers_of_ridgecrest_are_read_and_the_mainshock_strikes_north_west(run, measure, tmp_path):
    assert run("rupturestats", INPUT=str(RIDGECREST), OUTPUT=str(tmp_path / "all.html"))["TRACES"] == 17_821
    main = records(measure(f"{RIDGECREST}|layername=ridgecrest_2019_mainshock")["ZONE"])[0]
    assert 135 < main["strike_deg"] < 150 and 40_000 < main["length_m"] < 65_000
