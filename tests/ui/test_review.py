from pathlib import Path

import pytest
from qgis.core import QgsApplication, QgsProcessingUtils, QgsVectorLayer
from qgis.PyQt.QtCore import QEvent, Qt
from qgis.PyQt.QtGui import QKeyEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QFileDialog
from result_layers import areas, box, buildings, layer_of, line, records, ruptures, saved
from review_window import window as window

from aftermap.processing.delivery import holds_reviews
from aftermap.processing.styling import apply_style, bundled_style
from aftermap.review.journal import Journal
from aftermap.review.remap import KEY, pending_footprints, regrade_pending, replace_pending

VILLAGE = [
    (box(0, 0), "intact", {"confidence": 0.9}),
    (box(100, 0), "slight", {"confidence": 0.3, "p_slight": 0.4, "p_severe": 0.35}),
    (box(200, 0), "collapsed", {"confidence": 0.7}),
    (box(300, 0), "severe", {"confidence": 0.5}),
]


@pytest.fixture
def village(window, tmp_path):
    return window.review(saved(buildings(VILLAGE), tmp_path / "village.gpkg"))


def on_disk(layer, *names):
    return [tuple(row[name] for name in names or ("damage", "review")) for row in records(layer.source())]


def in_view(window):
    return [feature["uid"] for feature in window.active.getFeatures(window.canvas.extent())]


def choose_order(window, text):
    # Typed letters would join those of the last search, if that was only a moment ago.
    QTest.keyClick(window.panel.order, Qt.Key.Key_Home)
    for _ in range(window.panel.order.findText(text, Qt.MatchFlag.MatchStartsWith)):
        QTest.keyClick(window.panel.order, Qt.Key.Key_Down)
    assert window.panel.order.currentText().startswith(text)


def test_one_key_decides_saves_and_goes_on_to_the_next_least_certain(window, village):
    view, seen = window.panel.view, []
    assert [grade.probability for grade in view.grades] == [None, 0.4, 0.35, None]
    for key in "3", "X", "Return", "1":
        seen += in_view(window)
        window.press(key)
    assert seen == ["b1", "b3", "b2", "b0"]
    assert on_disk(village, "damage", "predicted", "review") == [
        ("intact", "intact", "confirmed"),
        ("severe", "slight", "changed"),
        ("collapsed", "collapsed", "confirmed"),
        ("severe", "severe", "rejected"),
    ]
    assert [row[1:3] for row in view.counts.rows[1:]] == [["1", "1"], ["1", "0"], ["1", "1"], ["1", "1"]]
    assert (view.heading.text(), view.progress.text()) == ("Nothing is left to review.", "4 of 4 reviewed")
    assert holds_reviews(QgsVectorLayer(village.source()))


def test_undo_goes_back_step_by_step(window, village):
    before = records(village.source())
    window.press("4", "X", "Z")
    assert (in_view(window), on_disk(village)[3]) == (["b3"], ("severe", "pending"))
    window.press("Ctrl+Z", "Z")
    assert (in_view(window), records(village.source())) == (["b1"], before)


def test_the_mouse_does_what_the_keys_do_and_leaves_them_working(window, village):
    choose_order(window, "Most")
    view = window.panel.view
    assert in_view(window) == ["b2"]
    for button in view.grades[2], view.buttons["Right"], view.buttons["X"], view.buttons["Z"], view.buttons["Return"]:
        window.click(button)
    window.press("X")
    assert on_disk(village, "review") == [("rejected",), ("confirmed",), ("changed",), ("pending",)]


def test_keys_work_on_the_map_but_not_when_held_down_or_after_the_review(window, village):
    window.canvas.setFocus()
    window.press("X")
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_X, Qt.KeyboardModifier.NoModifier, "x", True)
    QgsApplication.sendEvent(window.canvas, held)
    window.panel.close()
    QTest.keyClick(window.canvas, Qt.Key.Key_X)
    assert on_disk(village, "review").count(("rejected",)) == 1
    assert not village.isEditable() and not window.canvas.layerStyleOverrides()


def test_a_selected_object_comes_up_and_a_rejection_can_be_changed_later(window, village):
    window.press("X")
    village.selectByIds([2])
    window.press("2")
    assert (on_disk(village)[1], in_view(window)) == (("slight", "confirmed"), ["b3"])


def test_a_drawn_building_joins_as_reviewed_and_can_be_undone(window, village):
    window.press("D")
    window.draw((50, 50), (150, 50), (150, 100), (50, 100))
    assert "press the number" in window.panel.view.facts.text() and window.canvas.mapTool() is None
    window.press("Return")
    assert "no grade yet" in window.panel.problem.text()
    window.press("4")
    added = records(village.source())[-1]
    assert (added["damage"], added["review"], added["predicted"], added["source"]) == (
        "collapsed",
        "added",
        None,
        "ortho",
    )
    assert added["area_m2"] == pytest.approx(village.getFeature(5).geometry().area(), 0.01) and added["uid"]
    window.press("Z", "Z")
    assert len(on_disk(village)) == 4


def test_edits_with_other_tools_count_as_reviewed_and_can_be_undone(window, village):
    before = records(village.source())
    village.beginEditCommand("by hand")
    village.changeGeometry(1, areas([box(0, 0, 20, 10)]).getFeature(1).geometry())
    village.changeAttributeValue(2, village.fields().lookupField("damage"), "severe")
    village.changeAttributeValue(3, village.fields().lookupField("damage"), "severe")
    village.deleteFeature(3)
    QgsApplication.processEvents()
    assert len(on_disk(village)) == 4, "not in the middle of an edit"
    village.endEditCommand()
    QgsApplication.processEvents()
    assert on_disk(village, "review", "area_m2") == [("changed", 200), ("changed", None), ("pending", None)]
    window.press("Z")
    assert records(village.source()) == before
    assert village.getFeature(1).geometry().area() == pytest.approx(100, 0.01)


def test_edits_made_before_the_review_are_saved_with_it(window, tmp_path):
    layer = saved(buildings(VILLAGE), tmp_path / "village.gpkg")
    layer.startEditing()
    Journal(layer).add(areas([box(400, 0)]).getFeature(1).geometry(), {"damage": "severe"})
    window.review(layer)
    assert on_disk(layer)[4:] == [("severe", "added")] and window.panel.view.progress.text() == "1 of 5 reviewed"


def test_ruptures_come_longest_first_and_a_drawn_one_is_measured(window, tmp_path):
    cracks = ruptures([line((0, 0), (0, 5)), line((100, 0), (100, 20))], crs="EPSG:4326")
    layer = window.review(saved(cracks, tmp_path / "cracks.gpkg"))
    choose_order(window, "Most")
    window.press("1", "X", "C", "D")
    window.draw((50, 50), (250, 50))
    assert on_disk(layer, "review") == [("confirmed",), ("rejected",), ("added",)]
    assert records(layer)[2]["strike_deg"] == 90 and 0 < records(layer)[2]["length_m"] < 10


@pytest.mark.parametrize("form", ["memory", "scratch.gpkg", "result.geojson", "result.shp"])
def test_a_temporary_or_unfit_layer_is_saved_first_and_replaces_nothing(window, tmp_path, monkeypatch, form):
    folder = Path(QgsProcessingUtils.tempFolder()) if form == "scratch.gpkg" else tmp_path
    layer = buildings(VILLAGE) if form == "memory" else saved(buildings(VILLAGE), folder / form)
    apply_style(layer, bundled_style("buildings"))
    earlier = saved(areas([box(0, 0)]), tmp_path / "buildings.gpkg")
    answers = [(earlier.source(), ""), ("", "")]
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: answers.pop())
    window.review(layer)
    assert window.panel.session is None
    window.click(window.panel.switch)
    window.press("X")
    assert layer.source() == f"{earlier.source()}|layername=buildings_2"
    assert on_disk(layer)[1] == ("slight", "rejected")
    assert QgsVectorLayer(layer.source()).renderer().type() == layer.renderer().type() != "singleSymbol"
    assert len(records(f"{earlier.source()}|layername=buildings")) == 1


def test_a_random_sample_corrects_the_totals_cannot_skip_and_resumes(window, tmp_path):
    layer = window.review(saved(buildings([(box(100 * n, 0), "severe") for n in range(100)]), tmp_path / "many.gpkg"))
    window.press("X")
    choose_order(window, "Random")
    first = in_view(window)
    window.press("Right")
    assert in_view(window) == first != ["b1"]
    window.press(*["Return", "4", "4"] * 5, "X", "Z")
    waiting = in_view(window)
    for _ in range(2):
        window.click(window.panel.switch)
    assert in_view(window) == waiting
    assert window.panel.view.counts.rows[3:] == [
        ["Severe", "100", "89", "33 (16–56)"],
        ["Collapsed", "0", "10", "66 (43–83)"],
    ]
    choose_order(window, "Least")
    window.press("4")
    assert window.panel.view.counts.rows[4] == ["Collapsed", "0", "11", "66 (43–83)"]
    assert sorted(set(on_disk(layer, "rnd_sample")), key=str) == [("drawn",), ("later",), (None,)]


def test_removing_the_layer_ends_the_review_and_an_empty_one_is_harmless(window, project, village, tmp_path):
    project.removeMapLayer(village)
    assert window.panel.session is None
    window.review(saved(buildings([]), tmp_path / "empty.gpkg"))
    window.press("1", "X", "Return", "Z", "Left")
    assert window.panel.view.heading.text() == "The layer is empty."


def test_mapping_again_replaces_only_what_waits_inside_the_area(window, village):
    window.press("4", "X")
    before = records(village.source())
    new = {"model": "tuned 1"}
    fresh = buildings([(box(x, 1), "slight", new) for x in (101, 150, 201, 301)], crs="EPSG:4326")
    assert replace_pending(window.panel.session, fresh, areas([box(50, -50, 400, 100)])) == 2
    after = records(village.source())
    assert after[:3] == [before[0], before[1], before[3]]
    assert [(row["model"], row["review"]) for row in after[3:]] == [("tuned 1", "pending")] * 2
    window.press("Z")
    assert records(village.source()) == before


def test_a_neighbour_is_not_lost_when_a_new_outline_swallows_it_with_a_reviewed_one(window, village):
    window.press("Return")
    replace_pending(window.panel.session, buildings([(box(0, 0, 110, 10), "intact")]), areas([box(-9, -9, 130, 30)]))
    assert on_disk(village, "uid") == [("b0",), ("b1",), ("b2",), ("b3",)]


def test_a_reviewed_crack_is_not_traced_twice(window, tmp_path):
    layer = window.review(saved(ruptures([line((0, 0), (10, 0))]), tmp_path / "cracks.gpkg"))
    window.press("Return")
    fresh = ruptures([line((0, 0.1), (30, 0.1)), line((5, -5), (5, 5)), line((2, 0), (8, 0))])
    replace_pending(window.panel.session, fresh, areas([box(-50, -50, 100, 100)]))
    assert [length for (length,) in on_disk(layer, "length_m")] == pytest.approx([10, 19.77, 10], abs=0.02)


def test_footprints_are_graded_again_in_place(window, village):
    window.press("4")
    footprints = pending_footprints(window.panel.session)
    window.press("X")
    rows = [(f.geometry(), {KEY: f[KEY], "damage": "slight" if f.id() > 1 else None}) for f in footprints.getFeatures()]
    fields = {KEY: str, "damage": str, "predicted": str, "confidence": float, "model": str}
    assert regrade_pending(window.panel.session, layer_of("MultiPolygon", fields, rows, at=False)) == 1
    assert on_disk(village, "damage") == [("intact",), ("collapsed",), ("slight",), ("severe",)]
