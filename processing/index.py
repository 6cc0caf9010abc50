"""The package index and the proxy that the user has configured, and uv from that index."""

from __future__ import annotations

import hashlib
import os
import platform
import re
import sys
from configparser import Error, RawConfigParser
from contextlib import suppress
from html import unescape
from io import BytesIO
from pathlib import Path
from urllib.parse import quote, urldefrag, urljoin, urlsplit
from zipfile import ZipFile

from qgis.core import QgsBlockingNetworkRequest, QgsNetworkAccessManager, QgsProcessingFeedback
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtNetwork import QNetworkProxy, QNetworkRequest

from ..errors import AftermapError
from ..i18n import tr
from .algorithm import check_cancelled
from .environment import home

PYPI = "https://pypi.org/simple"
UV_VERSION = "0.14.0"
UV = "uv.exe" if sys.platform == "win32" else "uv"


def configured_index() -> str:
    """From uv's variables, or from pip's settings, which uv does not read by itself."""
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        if os.environ.get(name):
            return os.environ[name]
    user = Path.home()
    folders = [Path("/etc"), user / ".pip", user / "pip", user / "Library/Application Support/pip"]
    folders.append(Path(os.environ.get("APPDATA") or os.environ.get("XDG_CONFIG_HOME") or user / ".config", "pip"))
    settings = RawConfigParser()
    with suppress(Error, UnicodeError):
        settings.read([folder / ("pip.ini" if sys.platform == "win32" else "pip.conf") for folder in folders])
    return settings.get("global", "index-url", fallback="")


def proxy_variables() -> dict[str, str]:
    """QGIS's proxy, for uv. With the system's proxy, or none, uv finds its own way."""
    manager = QgsNetworkAccessManager.instance()
    proxy = manager.fallbackProxy()
    if not proxy.hostName():
        return {}
    scheme = "socks5h" if proxy.type() == QNetworkProxy.ProxyType.Socks5Proxy else "http"
    login = f"{quote(proxy.user(), safe='')}:{quote(proxy.password(), safe='')}@" if proxy.user() else ""
    address = f"{scheme}://{login}{proxy.hostName()}:{proxy.port()}"
    variables = {"HTTP_PROXY": address, "HTTPS_PROXY": address}
    if direct := [QUrl.fromUserInput(url).host() for url in manager.noProxyList() if url]:
        variables["NO_PROXY"] = ",".join(direct)
    return variables


def uv_path() -> Path:
    return home() / f"uv-{UV_VERSION}" / UV


def fetch_uv(index: str, feedback: QgsProcessingFeedback) -> None:
    """A plugin may hold no executable, and QGIS's Python may have no pip, so uv comes out of its own wheel."""
    page = f"{(index or PYPI).rstrip('/')}/uv/"
    links = re.findall(r"""href=["']([^"']+)""", _download(page, feedback).decode(errors="replace"))
    wheel = re.compile(rf"/uv-{re.escape(UV_VERSION)}-py3-none-[^/]*{_platform_tag()}[^/]*\.whl$")
    found = [urldefrag(urljoin(page, unescape(link))) for link in links]
    url, fragment = next((link for link in found if wheel.search(urlsplit(link.url).path)), ("", ""))
    if not url:
        raise AftermapError(tr("The package index has no uv {version} for this computer.").format(version=UV_VERSION))
    content = _download(url, feedback)
    if fragment.startswith("sha256=") and fragment != f"sha256={hashlib.sha256(content).hexdigest()}":
        raise AftermapError(tr("The download of uv is damaged. Run the set-up again."))
    with ZipFile(BytesIO(content)) as archive:
        store_uv(archive.read(f"uv-{UV_VERSION}.data/scripts/{UV}"))


def store_uv(program: bytes) -> None:
    scratch = uv_path().with_suffix(".part")
    scratch.parent.mkdir(parents=True, exist_ok=True)
    scratch.write_bytes(program)
    scratch.chmod(0o755)
    scratch.replace(uv_path())


def _platform_tag() -> str:
    arm = platform.machine().lower() in ("arm64", "aarch64")
    systems = {"win32": ("win_amd64", "win_arm64"), "darwin": (r"macosx\w+x86_64", r"macosx\w+arm64")}
    return systems.get(sys.platform, (r"manylinux\w+x86_64", r"manylinux\w+aarch64"))[arm]


def _download(url: str, feedback: QgsProcessingFeedback) -> bytes:
    request, asked = QgsBlockingNetworkRequest(), QNetworkRequest(QUrl(url))
    asked.setRawHeader(b"Accept", b"text/html, */*;q=0.1")
    failed = request.get(asked, True, feedback) != QgsBlockingNetworkRequest.ErrorCode.NoError
    check_cancelled(feedback)
    if failed:
        message = tr(
            "Could not download from {host}: {reason}. Check the network and QGIS's proxy, or use an offline bundle."
        )
        raise AftermapError(message.format(host=urlsplit(url).hostname, reason=request.errorMessage()))
    return bytes(request.reply().content())
