import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import pytest
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsMultiBandColorRenderer,
    QgsProcessingAlgRunnerTask,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import QEventLoop
from qgis_layers import NORTH, SIDE, WEST, assert_same, utm

# Older GDALs crash when they warp in threads that come and go.
RENDERER = ThreadPoolExecutor(1)
WORLD = 20037508.342789244
EXTENT = f"{WEST},{WEST + SIDE},{NORTH - SIDE},{NORTH} [EPSG:32647]"
CAPABILITIES = """<WMS_Capabilities version="1.3.0" xmlns:xlink="http://www.w3.org/1999/xlink"><Capability><Request>
<GetMap><Format>image/png</Format><DCPType><HTTP><Get><OnlineResource xlink:href="{url}/wms?"/></Get></HTTP></DCPType>
</GetMap></Request><Layer><Name>ortho</Name><CRS>EPSG:32647</CRS>
<BoundingBox CRS="EPSG:32647" minx="499900" miny="3319800" maxx="500200" maxy="3320100"/></Layer>
</Capability></WMS_Capabilities>"""


def buildings(run, layer, **parameters):
    return run("buildings", INPUT=layer, OUTPUT="TEMPORARY_OUTPUT", **parameters)["OUTPUT"]


def translated(scenes, path, **options):
    gdal.Translate(str(path), str(scenes / "village.tif"), **options)
    return QgsRasterLayer(str(path), "copy")


@contextmanager
def server(scenes, fault=None):
    """Serves the village as XYZ tiles and by WMS. A fault strikes the picture that holds the village's middle."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            RENDERER.submit(self.serve).result()

        def serve(self):
            query = {name.upper(): value for name, value in parse_qsl(urlsplit(self.path).query)}
            if query.get("REQUEST") == "GetCapabilities":
                return self.answer(200, "text/xml", CAPABILITIES.format(url=url).encode())
            if "BBOX" in query:
                box, size = list(map(float, query["BBOX"].split(","))), (int(query["WIDTH"]), int(query["HEIGHT"]))
                crs, middle = "EPSG:32647", (WEST + SIDE / 2, NORTH - SIDE / 2)
            else:
                zoom, x, y = map(int, self.path.split("/")[-3:])
                step = 2 * WORLD / 2**zoom
                box = [x * step - WORLD, WORLD - (y + 1) * step, (x + 1) * step - WORLD, WORLD - y * step]
                crs, size, middle = "EPSG:3857", (256, 256), (11020681, 3504910)
            struck = fault and box[0] <= middle[0] < box[2] and box[1] <= middle[1] < box[3]
            if struck and fault != "blank":
                return self.answer(fault, "text/plain", b"failed")
            place = {"dstSRS": crs, "outputBounds": box, "width": size[0], "height": size[1]}
            picture = gdal.Warp(
                "", str(scenes / "village.tif"), format="MEM", resampleAlg="cubic", dstAlpha=True, **place
            )
            for band in range(4) if struck else ():
                picture.GetRasterBand(band + 1).Fill(255)
            file = scenes / f"{uuid4()}.png"
            gdal.Translate(str(file), picture, creationOptions=["ZLEVEL=1"])
            return self.answer(200, "image/png", file.read_bytes())

        def answer(self, status, kind, body):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as serving:
        url = f"http://127.0.0.1:{serving.server_port}/{uuid4()}"
        Thread(target=serving.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield {
                "xyz": f"type=xyz&zmax=20&url={url}/%7Bz%7D/%7Bx%7D/%7By%7D",
                "wms": f"crs=EPSG:32647&format=image/png&layers=ortho&styles=&url={url}/wms",
            }
        finally:
            serving.shutdown()


def test_the_layers_crs_overrides_the_files(run, scenes, reference, tmp_path):
    layer = translated(scenes, tmp_path / "wrong.tif", outputSRS="EPSG:2227")
    layer.setCrs(utm())
    assert_same(buildings(run, layer), reference)


def test_a_crs_set_only_on_the_layer(run, scenes, reference, tmp_path):
    translated(scenes, tmp_path / "a.png", creationOptions=["WORLDFILE=YES", "ZLEVEL=1"])
    (tmp_path / "a.png.aux.xml").unlink()
    layer = QgsRasterLayer(str(tmp_path / "a.png"), "png")
    layer.setCrs(utm())
    assert_same(buildings(run, layer), reference)


def test_the_bands_are_those_drawn_or_chosen(run, scenes, reference, tmp_path):
    unnamed = ",".join(["undefined"] * 5)
    layer = translated(scenes, tmp_path / "five.tif", options=f"-b 3 -b 3 -b 2 -b 1 -b 1 -colorinterp {unnamed}")
    assert_same(buildings(run, layer, BANDS=[4, 3, 2]), reference)
    layer.setRenderer(QgsMultiBandColorRenderer(layer.dataProvider(), 4, 3, 2))
    assert_same(buildings(run, layer), reference)


@pytest.mark.parametrize("extent", [None, EXTENT])
def test_a_raster_that_only_qgis_can_open(run, scenes, reference, feedback, extent):
    assert_same(buildings(run, translated(scenes, f"/vsimem/{uuid4()}.tif"), EXTENT=extent), reference)
    assert "copied first" in feedback.textLog()


def test_one_raster_among_several_in_a_geopackage(run, scenes, reference, tmp_path):
    path = tmp_path / "two.gpkg"
    for table, window in (("corner", [0, 0, 64, 64]), ("whole", None)):
        options = [f"RASTER_TABLE={table}", "APPEND_SUBDATASET=YES", "TILE_FORMAT=PNG", "ZLEVEL=1"]
        gdal.Translate(str(path), str(scenes / "village.tif"), srcWin=window, creationOptions=options)
    assert_same(buildings(run, QgsRasterLayer(f"GPKG:{path}:whole", "whole")), reference, iou=0.8)


@pytest.mark.parametrize("kind", ["xyz", "wms"])
def test_a_server_gives_the_files_result(run, scenes, reference, kind):
    with server(scenes) as sources:
        assert_same(buildings(run, QgsRasterLayer(sources[kind], kind, "wms"), EXTENT=EXTENT), reference, iou=0.8)


@pytest.mark.parametrize("kind", ["xyz", "wms"])
@pytest.mark.parametrize("fault", [404, 500, "blank"])
def test_one_failed_picture_fails_the_run(run, scenes, tmp_path, kind, fault):
    with server(scenes, fault) as sources, pytest.raises(QgsProcessingException, match=r"survey failed .* area \d+"):
        layer = QgsRasterLayer(sources[kind], "survey", "wms")
        run("buildings", INPUT=layer, EXTENT=EXTENT, OUTPUT=str(tmp_path / "out.gpkg"))
    assert not list(tmp_path.iterdir())


def test_the_whole_world_is_refused(run, scenes):
    with server(scenes) as sources, pytest.raises(QgsProcessingException, match="smaller extent"):
        buildings(run, QgsRasterLayer(sources["xyz"], "world", "wms"))


def test_bad_rasters_are_named_and_the_earlier_output_stays(run, scenes, reference, tmp_path):
    output = shutil.copy(reference, tmp_path / "out.gpkg")
    (tmp_path / "cut.tif").write_bytes((scenes / "village.tif").read_bytes()[:1_000_000])
    cases = {
        "single band": translated(scenes, tmp_path / "dsm.tif", bandList=[1]),
        "too coarse": translated(scenes, tmp_path / "coarse.tif", width=40, height=40),
        r"cut\.tif cannot be read": str(tmp_path / "cut.tif"),
    }
    for cause, layer in cases.items():
        with pytest.raises(QgsProcessingException, match=cause):
            run("buildings", INPUT=layer, OUTPUT=str(output))
    assert_same(output, reference)


@pytest.mark.parametrize("name", [None, "out.gpkg"])
def test_a_crs_without_a_code_outlives_the_thread_of_the_run(scenes, reference, tmp_path, context, feedback, name):
    from processing.gui.Postprocessing import handleAlgorithmResults

    west = WEST + 7 + bool(name)
    local = f"+proj=tmerc +lon_0=99 +k=0.9996 +x_0={west} +datum=WGS84"
    layer = translated(
        scenes, tmp_path / "local.tif", outputSRS=local, outputBounds=[west, NORTH, west + SIDE, NORTH - SIDE]
    )
    output = QgsProcessingOutputLayerDefinition(str(tmp_path / name) if name else "TEMPORARY_OUTPUT", context.project())
    algorithm = QgsApplication.processingRegistry().algorithmById("aftermap:buildings")
    task = QgsProcessingAlgRunnerTask(algorithm, {"INPUT": layer, "OUTPUT": output}, context, feedback)
    loop = QEventLoop()
    task.executed.connect(loop.quit)
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    handleAlgorithmResults(algorithm, context, feedback)
    # This ends the pool's idle threads.
    QgsApplication.taskManager().threadPool().waitForDone()
    [result] = context.project().mapLayers().values()
    assert_same(result, reference, iou=0.8)
