"""The real uv against a local index. Its one package points at the installed engine's, to spare the download."""

import hashlib
import json
import shutil
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from threading import Thread
from types import SimpleNamespace
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from osgeo import gdal
from qgis.core import QgsNetworkAccessManager, QgsProcessingException, QgsSettings

from aftermap.processing import bundle, environment, index, uv
from aftermap.processing.child import Child
from aftermap.processing.environment import engine_python

TAGS = "manylinux_2_17_x86_64.manylinux_2_17_aarch64.macosx_11_0_arm64.macosx_10_12_x86_64"


def zipped(files):
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture
def site(tmp_path, monkeypatch):
    python = engine_python()
    packages = {
        f"uv-{index.UV_VERSION}-py3-none-{TAGS}.whl": {
            f"uv-{index.UV_VERSION}.data/scripts/uv": index.uv_path().read_bytes()
        },
        "pointer-1-py3-none-any.whl": {
            "pointer.pth": str(bundle._packages(python.parents[1])),
            "pointer-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: pointer\nVersion: 1\n",
            "pointer-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "pointer-1.dist-info/RECORD": "",
        },
    }
    site = SimpleNamespace(files={}, asked=[], hook=lambda path: None, python=python, base=str(python.resolve()))
    for name, files in packages.items():
        site.files[f"/files/{name}"] = wheel = zipped(files)
        link = f'<a href="../../files/{name}#sha256={hashlib.sha256(wheel).hexdigest()}">{name}</a>'
        site.files[f"/simple/{name.partition('-')[0]}/"] = link.encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            path = urlsplit(self.path).path
            body = None if site.hook(path) == "missing" else site.files.get(path)
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            self.wfile.write(body if body and self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    (tmp_path / "requirements.txt").write_text("pointer==1\n")
    for module in (environment, uv):
        monkeypatch.setattr(module, "REQUIREMENTS", tmp_path / "requirements.txt")
    monkeypatch.setenv("AFTERMAP_HOME", str(tmp_path / "地震 home"))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.port = server.server_port
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{site.port}/simple")
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield site
        server.shutdown()


@pytest.fixture
def proxy(site):
    """The index doubles as QGIS's proxy, and sees whole addresses only in that role."""
    settings = QgsSettings()
    for name, value in {"Enabled": True, "Host": "127.0.0.1", "Port": site.port, "Type": "HttpProxy"}.items():
        settings.setValue(f"proxy/proxy{name}", value)
    QgsNetworkAccessManager.instance().setupDefaultProxyAndCache()
    yield
    settings.remove("proxy")
    QgsNetworkAccessManager.instance().setupDefaultProxyAndCache()


def engines():
    return list(environment.home().glob("engine-*"))


def test_install_through_a_proxy_then_repair_from_a_bundle(run, site, proxy, tmp_path, feedback, monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(QgsProcessingException, match="aftermap:setup"):
        run("buildings", INPUT=tiny_raster(), OUTPUT="TEMPORARY_OUTPUT")
    first = Path(run("setup", PYTHON=site.base, OUTPUT=str(tmp_path / "bundle.zip"))["ENGINE"])
    assert first == engine_python() and "Self-test: passed" in feedback.textLog()
    assert any("pointer" in path for path in site.asked)
    assert [path for path in site.asked if not path.startswith("http://")] == []

    (bundle._packages(first.parents[1]) / "pointer.pth").unlink()
    shutil.rmtree(index.uv_path().parent)
    site.asked.clear()
    monkeypatch.setenv("PATH", f"{Path(site.base).parent}:/usr/bin:/bin")
    second = Path(run("setup", BUNDLE=str(tmp_path / "bundle.zip"))["ENGINE"])
    assert second == engine_python() != first and engines() == [second.parents[1]] and not site.asked

    (tmp_path / "requirements.txt").write_text("pointer==2\n")
    assert engine_python() is None
    with pytest.raises(QgsProcessingException, match="another version"):
        run("setup", BUNDLE=str(tmp_path / "bundle.zip"))


def tiny_raster():
    gdal.GetDriverByName("GTiff").Create("/vsimem/tiny.tif", 1, 1, 3)
    return "/vsimem/tiny.tif"


def test_a_python_with_the_packages_is_used_as_it_is(run, site):
    assert run("setup", PYTHON=str(site.python))["ENGINE"] == str(site.python)
    assert not site.asked and not engines()


def test_a_cancelled_setup_is_not_taken_for_finished(run, site, feedback):
    living = set(Child.living)
    site.hook = lambda path: "pointer" in path and feedback.cancel()
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("setup", PYTHON=site.base, AFRESH=True)
    assert engine_python() is None and not engines() and Child.living == living


def test_a_failed_setup_tries_the_standard_build_and_keeps_the_working_engine(run, site, feedback):
    environment.home().mkdir()
    environment.record_engine(site.python)
    site.hook = lambda path: "missing" if "pointer" in path else None
    with pytest.raises(QgsProcessingException, match=r"(?s)could not be installed.*pointer"):
        run("setup", PYTHON=site.base, AFRESH=True, TORCH="cpu")
    assert "standard build" in feedback.textLog()
    assert engine_python() == site.python and not engines()


def test_a_damaged_or_missing_uv_is_refused(run, site):
    [wheel] = (path for path in site.files if path.startswith("/files/uv"))
    site.files[wheel] = site.files[wheel][:1000]
    with pytest.raises(QgsProcessingException, match="uv is damaged"):
        run("setup")
    site.files.clear()
    with pytest.raises(QgsProcessingException, match=r"127\.0\.0\.1.*offline bundle"):
        run("setup")
    assert not index.uv_path().exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"PK", "no Aftermap bundle"), (zipped({bundle.MANIFEST: json.dumps({"platform": "os2 m68k"})}), "os2 m68k")],
    ids=["damaged", "foreign"],
)
def test_an_unfit_bundle_is_refused(run, site, tmp_path, content, cause):
    (tmp_path / "bundle.zip").write_bytes(content)
    with pytest.raises(QgsProcessingException, match=cause):
        run("setup", BUNDLE=str(tmp_path / "bundle.zip"))
    assert engine_python() is None


def test_pips_index_is_honoured(tmp_path, monkeypatch):
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "pip").mkdir()
    (tmp_path / "pip/pip.conf").write_text("[global]\nindex-url = https://a%40b@mirror.example/simple\n")
    assert index.configured_index() == "https://a%40b@mirror.example/simple"
    assert uv.torch_build(uv.AUTO, index.configured_index()) == uv.STANDARD
