import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from orthophotos import village, write

import aftermap
from aftermap.cli.commands import COMMANDS
from aftermap.cli.main import main
from aftermap.cli.mapping import distinct_names
from aftermap.engine.vectors import read_layer

LAUNCH = Path(aftermap.__file__).parent / "cli" / "launch.py"


@pytest.fixture
def small(tmp_path):
    return write(tmp_path / "north" / "ortho.tif", village()[:, :400, :400])


def test_a_bad_orthophoto_does_not_stop_a_batch(small, tmp_path, capsys):
    (bad := tmp_path / "bad.tif").write_text("not a raster")
    twin = write(tmp_path / "south" / "ortho.tif", village()[:, 400:, :400])
    status = main(["buildings", str(small), str(bad), str(twin), "-o", str(tmp_path / "out" / "map.gpkg"), "--json"])
    printed = capsys.readouterr()
    summary = json.loads(printed.out)
    assert status == 1
    assert list(summary["failed"]) == [str(bad)]
    assert f"Not mapped: {bad}" in printed.err
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == [
        "map_north_ortho.gpkg",
        "map_south_ortho.gpkg",
    ]
    sources = [set(read_layer(result["output"]).fields["source"]) for result in summary["results"].values()]
    assert sources == [{"north_ortho"}, {"south_ortho"}]


def test_names_in_a_batch_never_clash():
    assert distinct_names(["/a/x.tif", "/b/y.tif"]) == ["x", "y"]
    assert distinct_names(["/a/x.tif", "/a/X.jp2"]) == ["x_1", "X_2"]


@pytest.mark.parametrize(
    "option", [["--confidence", "50"], ["--pixel-size", "0"], ["--device", "gpu"], ["--extent", "0", "0", "nan", "1"]]
)
def test_a_mistaken_option_is_named(option, small, tmp_path, capsys):
    assert main(["buildings", str(small), "-o", str(tmp_path / "a.gpkg"), *option]) == 2
    assert f"argument {option[0]}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--model=ruptures", "a model for ruptures"),
        ("--model={ortho}", "not an Aftermap model"),
        ("--crs=nonsense", "not a known CRS"),
        ("--mask={ortho}", "cannot be read as a vector"),
    ],
)
def test_a_wrong_file_is_refused_by_name(option, cause, small, tmp_path, capsys):
    assert main(["buildings", str(small), "-o", str(tmp_path / "a.gpkg"), option.format(ortho=small)]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "a.gpkg").exists()


def test_about_runs_both_models(capsys):
    assert main(["about"]) == 0
    assert "Self-test: passed" in capsys.readouterr().out


def test_help_lists_every_command_without_loading_torch():
    shown = subprocess.run(
        [sys.executable, "-P", "-X", "importtime", LAUNCH, "--help"], capture_output=True, text=True, check=True
    )
    assert all(command in shown.stdout for command in COMMANDS)
    assert "torch" not in shown.stderr


def test_foreign_paths_work_in_a_locale_that_is_not_utf8(tmp_path):
    ortho = write(tmp_path / "地震 ção" / "甲 b.tif", village()[:, :400, :400])
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    subprocess.run(
        [sys.executable, "-P", LAUNCH, "buildings", ortho, "-o", ortho.with_suffix(".shp")], env=ascii_only, check=True
    )
    assert set(read_layer(ortho.with_suffix(".shp")).fields["source"]) == {"甲 b"}
