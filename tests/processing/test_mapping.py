import shutil

import pytest
from qgis.core import (
    QgsApplication,
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis_layers import NORTH, SIDE, WEST, assert_same, colour_of, features, opened

from aftermap.processing.styling import apply_style, bundled_style
from aftermap.processing.writing import layer_names, write_layer
from aftermap.schema import GRADES, RUPTURE_FIELDS, building_fields

TEMPORARY = "TEMPORARY_OUTPUT"


def polygons(*rows, fields="", crs="EPSG:32647"):
    layer = QgsVectorLayer(f"MultiPolygon?crs={crs}{fields}", "mine", "memory")
    layer.startEditing()
    for geometry, *values in rows:
        feature = QgsFeature(layer.fields())
        feature.setGeometry(geometry)
        feature.setAttributes(values)
        assert layer.addFeature(feature)
    return layer


def strip(west, east):
    x, far_x, y = WEST + west, WEST + east, NORTH - SIDE
    return QgsGeometry.fromWkt(f"MULTIPOLYGON((({x} {y},{far_x} {y},{far_x} {NORTH},{x} {NORTH},{x} {y})))")


@pytest.mark.parametrize("name", [None, "地震 ção/a b.gpkg", "a.shp", "a.geojson", "a.fgb", "a.sqlite"])
def test_any_destination_loads_named_and_styled(run, project, scenes, reference, tmp_path, name):
    output = str(tmp_path / name) if name else TEMPORARY
    results = run("buildings", load=True, INPUT=str(scenes / "village.tif"), OUTPUT=output, ASSESSED=TEMPORARY)
    [layer], [assessed] = (project.mapLayersByName(f"{title} (village)") for title in ("Buildings", "Assessed area"))
    assert_same(layer, reference)
    assert results["COUNT"] == layer.featureCount()
    assert set(layer.fields().names()) >= set(building_fields())
    assert sum(feature["area_m2"] for feature in features(assessed)) == pytest.approx(SIDE**2, rel=0.02)
    for styled in (layer, opened(results["OUTPUT"]) if name else layer):
        assert "#56b4e9" in {colour_of(styled, feature) for feature in styled.getFeatures()}


def test_ruptures_with_their_probability(run, project, scenes, tmp_path, feedback):
    outputs = {"OUTPUT": TEMPORARY, "PROBABILITY": str(tmp_path / "p.tif")}
    run("ruptures", load=True, INPUT=str(scenes / "crack.tif"), DEVICE="cpu", **outputs)
    [lines], [raster] = (project.mapLayersByName(f"{title} (crack)") for title in ("Ruptures", "Crack probability"))
    longest = max(features(lines), key=lambda line: line["length_m"])
    assert longest["strike_deg"] == pytest.approx(70, abs=5)
    assert lines.fields().names()[-len(RUPTURE_FIELDS) :] == list(RUPTURE_FIELDS)
    assert colour_of(lines, longest) in ("#c800a0", "#e150c8")
    assert (
        raster.renderer().type() == QgsRasterLayer(outputs["PROBABILITY"]).renderer().type() == "singlebandpseudocolor"
    )
    assert 0.5 < raster.dataProvider().bandStatistics(1).maximumValue <= 1.001
    assert "CPU" in feedback.textLog().upper()


def test_buildings_with_what_the_model_looked_at(run, project, scenes, tmp_path):
    village = {"INPUT": str(scenes / "village.tif"), "OUTPUT": TEMPORARY}
    run("buildings", load=True, GRADCAM=str(tmp_path / "view.tif"), **village)
    [raster] = project.mapLayersByName("Grad-CAM view (village)")
    assert raster.renderer().type() == "singlebandpseudocolor"
    assert 0.5 < raster.dataProvider().bandStatistics(1).maximumValue <= 1.001
    with pytest.raises(QgsProcessingException, match="is a GeoTIFF"):
        run("buildings", GRADCAM=str(tmp_path / "view.img"), **village)


def test_every_class_is_drawn_in_a_colour_of_its_own():
    rows = [*((grade, "pending") for grade in GRADES), (None, "pending"), ("burnt", "pending"), ("severe", "rejected")]
    layer = polygons(*((strip(0, 1), *row) for row in rows), fields="&field=damage:string&field=review:string")
    apply_style(layer, bundled_style("buildings"))
    assert len({colour_of(layer, feature) for feature in layer.getFeatures()} - {None}) == len(rows)


def test_results_share_a_geopackage_but_spare_a_users_layer(run, scenes, tmp_path):
    path = tmp_path / "survey.gpkg"
    write_layer(polygons((strip(0, 1),)), path, "buildings")
    with pytest.raises(QgsProcessingException, match="did not make"):
        run("buildings", INPUT=str(scenes / "village.tif"), OUTPUT=str(path))
    run("buildings", INPUT=str(scenes / "village.tif"), OUTPUT=f"ogr:dbname='{path}' table=\"found\" (geom)")
    run("ruptures", INPUT=str(scenes / "crack.tif"), OUTPUT=str(path), ASSESSED=str(path))
    assert sorted(layer_names(path)) == ["assessed", "buildings", "found", "ruptures"]
    assert len(features(f"{path}|layername=buildings")) == 1


def test_a_mask_is_its_selected_unsaved_features(run, project, scenes, reference):
    mask = project.addMapLayer(polygons((strip(0, 45),), (strip(45, SIDE),)))
    mask.selectByRect(strip(1, 2).boundingBox())
    selection = QgsProcessingFeatureSourceDefinition(mask.id(), selectedFeaturesOnly=True)
    masked = run("buildings", INPUT=str(scenes / "village.tif"), MASK=selection, OUTPUT=TEMPORARY)
    extent = f"{WEST},{WEST + 45},{NORTH - SIDE},{NORTH} [EPSG:32647]"
    clipped = run("buildings", INPUT=str(scenes / "village.tif"), EXTENT=extent, OUTPUT=TEMPORARY)
    assert 0 < masked["COUNT"] == clipped["COUNT"] < len(features(reference))
    assert all(feature.geometry().intersects(strip(0, 45)) for feature in features(masked["OUTPUT"]))


def test_a_confidence_of_one_keeps_fewer(run, scenes, reference):
    results = run("buildings", INPUT=str(scenes / "village.tif"), CONFIDENCE=1, MODEL="buildings", OUTPUT=TEMPORARY)
    assert results["COUNT"] < len(features(reference))
    assert set(opened(results["OUTPUT"]).fields().names()) >= set(building_fields())


@pytest.mark.parametrize("name", [None, "graded.gpkg"])
def test_grading_keeps_what_the_footprints_had(run, scenes, reference, tmp_path, name):
    shapes = [feature.geometry() for feature in opened(reference).getFeatures()][:3]
    shapes += [strip(500, 510), QgsGeometry()]
    for shape in shapes:
        shape.convertToMultiType()
    footprints = polygons(*((shape, 7, "mine") for shape in shapes), fields="&field=fid:integer&field=damage:string")
    footprints.commitChanges()
    output = str(tmp_path / name) if name else TEMPORARY
    graded = features(run("grade", INPUT=str(scenes / "village.tif"), FOOTPRINTS=footprints, OUTPUT=output)["OUTPUT"])
    assert [feature["damage"] in GRADES for feature in graded] == [True, True, True, False, False]
    assert all(7 in feature.attributes() and "mine" in feature.attributes() for feature in graded)
    assert [feature.geometry().asWkt(6) for feature in graded[:4]] == [shape.asWkt(6) for shape in shapes[:4]]


def test_an_output_never_replaces_its_input(run, scenes, reference, tmp_path):
    path = str(shutil.copy(reference, tmp_path / "mine.gpkg"))
    with pytest.raises(QgsProcessingException, match="replace the input"):
        run("grade", INPUT=str(scenes / "village.tif"), FOOTPRINTS=path, OUTPUT=path)


def test_a_model_graph_chains_the_algorithms(scenes, reference):
    import processing

    source = QgsProcessingModelChildParameterSource
    model = QgsProcessingModelAlgorithm("chain")
    for name in ("buildings", "grade"):
        child = QgsProcessingModelChildAlgorithm(f"aftermap:{name}")
        child.setChildId(name)
        child.addParameterSources("INPUT", [source.fromStaticValue(str(scenes / "village.tif"))])
        if name == "grade":
            child.addParameterSources("FOOTPRINTS", [source.fromChildOutput("buildings", "OUTPUT")])
            output = QgsProcessingModelOutput("graded")
            output.setChildId(name)
            output.setChildOutputName("OUTPUT")
            child.setModelOutputs({"graded": output})
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    [destination] = (parameter.name() for parameter in model.destinationParameterDefinitions())
    assert_same(processing.run(model, {destination: TEMPORARY})[destination], reference)


def test_every_algorithm_has_help():
    algorithms = QgsApplication.processingRegistry().providerById("aftermap").algorithms()
    assert {"buildings", "ruptures", "grade", "setup"} <= {algorithm.name() for algorithm in algorithms}
    assert all(len(algorithm.shortHelpString()) > 50 for algorithm in algorithms)
