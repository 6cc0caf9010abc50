import base64
import io
import json

import numpy as np
import pytest
import shapely
from PIL import Image

from aftermap.engine.feedback import Feedback
from aftermap.errors import AftermapError
from aftermap.training.labels.folders import pictures, reading
from aftermap.training.labels.folders.reading import Folder
from aftermap.training.labels.rules import LabelOptions
from aftermap.training.labels.statements import UNKNOWN

ROOF = [[20, 10], [60, 10], [60, 40], [20, 40]]


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def photo():
    """A red roof on green ground."""
    image = Image.new("RGB", (120, 80), (40, 120, 40))
    image.paste((220, 30, 30), (20, 10, 60, 40))
    return image


def labelme(shape=None, **changes):
    shape = {"label": "倒塌", "points": ROOF, "shape_type": "polygon", "group_id": None, **(shape or {})}
    return {"shapes": [shape], "imagePath": "a.png", "imageWidth": 120, "imageHeight": 80, **changes}


def coco(**changes):
    annotation = {"id": 1, "image_id": 7, "category_id": 2, "segmentation": [np.ravel(ROOF).tolist()], **changes}
    return {
        "images": [{"id": 7, "file_name": "a.png", "width": 120, "height": 80}],
        "categories": [{"id": 0, "name": "unused"}, {"id": 2, "name": "Collapse"}],
        "annotations": [annotation],
    }


def read(folder, document, encoding="utf-8", source_m=0.2, **options):
    (folder / "a.json").write_text(json.dumps(document, ensure_ascii=False), encoding)
    opened = Folder(folder, Feedback())
    return opened.tiles(opened.labels(LabelOptions(**options)), source_m, 0.2)


def assert_roof_is_labelled(labelled, pixels=1200):
    (survey,) = labelled.surveys()
    assert survey.classes[1:].tolist() == [3]
    assert (survey.objects > 0).sum() == pixels
    assert ((survey.objects > 0) == (survey.pixels[..., 0] > 130)).all()
    assert (survey.known == survey.valid).all()


@pytest.fixture
def folder(tmp_path):
    photo().save(tmp_path / "a.png")
    return tmp_path


RUNS = [20 * 80 + 10, *[30, 50] * 39, 30, 60 * 80 + 40]
MASK = base64.b64encode(encoded(Image.new("1", (40, 30), 1))).decode()


@pytest.mark.parametrize(
    "document",
    [
        labelme(),
        labelme({"shape_type": "rectangle", "points": [ROOF[2], ROOF[0]]}),
        labelme({"shape_type": "mask", "points": [[20, 10], [59, 39]], "mask": MASK}),
        labelme(imagePath="..\\photos\\A.PNG"),
        labelme(imagePath="D:\\地震\\a.png"),
        labelme(imagePath="gone.png", imageData=base64.b64encode(encoded(photo())).decode()),
        coco(),
        coco(image_id="7", category_id=2.0),
        coco(segmentation={"size": [80, 120], "counts": RUNS}, iscrowd=1),
        coco(
            segmentation={
                "size": [80, 120],
                "counts": "Zb1n0b100000000000000000000000000000000000000000000000000000000000000000000000000000fe4",
            }
        ),
    ],
)
def test_every_form_marks_the_same_roof(folder, document):
    assert_roof_is_labelled(read(folder, document))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_by_windows(folder, encoding):
    (folder / "._a.json").write_bytes(b"\0\5")
    assert_roof_is_labelled(read(folder, labelme(), encoding))


def test_pictures_are_resampled_with_their_labels(folder):
    assert_roof_is_labelled(read(folder, labelme(), source_m=0.1), 300)


def test_a_photo_is_turned_as_the_annotator_saw_it(tmp_path):
    tags = Image.Exif()
    tags[274] = 6
    photo().transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.png", exif=tags)
    assert_roof_is_labelled(read(tmp_path, labelme()))


def test_a_group_is_one_building(folder):
    halves = [
        {"label": "collapsed", "group_id": 0, "shape_type": "rectangle", "points": [[x, 10], [x + 20, 40]]}
        for x in (20, 40)
    ]
    assert_roof_is_labelled(read(folder, labelme(shapes=halves)))


def test_pictures_do_not_reach_each_other(folder):
    photo().save(folder / "b.png")
    (folder / "b.json").write_text(json.dumps(labelme(shapes=[], imagePath="b.png")))
    first, second = read(folder, labelme({"points": [[0, 0], [130, 0], [130, 80], [0, 80]]})).surveys()
    assert (first.objects > 0).sum() == second.known.sum() == 120 * 80
    assert not second.objects.any()


def test_a_crowd_is_unknown(folder):
    labelled = read(folder, coco(segmentation=[[0, 0, 9, 0, 9, 9], [50, 50, 70, 50, 70, 70]], iscrowd=1))
    assert labelled.labels.kinds.tolist() == [UNKNOWN]


def test_lines_are_ruptures_under_any_one_name(folder):
    crack = {"label": "裂缝", "shape_type": "linestrip", "points": [[10, 70], [110, 70]]}
    labels = read(folder, labelme(crack)).labels
    assert (labels.task, labels.kinds.tolist(), shapely.length(labels.shapes[0])) == ("ruptures", [0], 100)
    with pytest.raises(AftermapError, match="'road'"):
        read(folder, labelme(shapes=[crack, {**crack, "label": "road"}]))


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (labelme({"label": "ruin"}), r"a\.json has values .* 'ruin'"),
        (labelme({"shape_type": "point", "points": [[1, 1]]}), "is a 'point'"),
        (labelme({"points": [[0, 0], [1, None], [5, 5]]}), "not a number"),
        (labelme(imageWidth=240), "annotated at"),
        (labelme(imagePath="b.png"), "'b.png'.* is missing"),
        ({"imagePath": "a.png"}, "lacks the entry 'shapes'"),
        (coco(segmentation=[]), "a box is not enough"),
        (coco(category_id=9), "not listed"),
        (coco(segmentation={"size": [80, 120], "counts": [5, 10**15]}), "do not add up"),
        ({"settings": 1}, "holds no annotations"),
    ],
)
def test_a_fault_is_named(folder, document, cause):
    with pytest.raises(AftermapError, match=cause):
        read(folder, document)


def test_a_picture_annotated_twice_is_refused(folder):
    (folder / "coco.json").write_text(json.dumps(coco()))
    with pytest.raises(AftermapError, match="annotated twice"):
        read(folder, labelme())


def test_a_file_in_a_local_encoding_is_named(folder):
    with pytest.raises(AftermapError, match=r"a\.json is not in UTF-8"):
        read(folder, labelme(), "gbk")


def test_a_truncated_file_is_named(folder):
    (folder / "b.json").write_text(json.dumps(labelme())[:40])
    with pytest.raises(AftermapError, match=r"b\.json cannot be read"):
        read(folder, labelme())


def test_a_file_past_the_limit_is_refused_unread(folder):
    with (folder / "huge.json").open("wb") as file:
        file.truncate(reading.MAX_JSON_BYTES + 1)
    with pytest.raises(AftermapError, match=r"huge\.json is larger than"):
        read(folder, labelme())


def test_a_picture_past_the_limit_is_refused(folder):
    Image.new("1", (10_000, pictures.MAX_PICTURE_PIXELS // 10_000 + 1)).save(folder / "a.png")
    with pytest.raises(AftermapError, match="megapixels"):
        read(folder, labelme())
