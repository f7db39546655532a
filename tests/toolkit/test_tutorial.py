"""The AscendCL tutorial's own commands, with small seeded networks in place of the trained ones."""

import re

import numpy as np
import onnxruntime
import pytest
from PIL import Image

from support.clips import ffmpeg
from support.example import CHECK_MODE
from support.tutorial import ASCENDCL_EXAMPLES, Reader, assert_quotes, blocks, read

TUTORIALS = ["ascendcl-tutorial.md", "ascendcl-tutorial.zh.md"]
SEEDED = "--seed 1 --width 0.25 --classes 10"


@pytest.mark.parametrize("tutorial", TUTORIALS)
def test_it_quotes_the_examples(tutorial):
    for language, patterns, least in [
        ("cpp", "*.[ch]*", 6),
        ("python", "*.py", 1),
        ("protobuf", "*.cfg", 2),
    ]:
        assert_quotes(tutorial, language, ASCENDCL_EXAMPLES.glob(patterns), least)


def test_both_languages_have_the_same_commands():
    english, chinese = (blocks(read(tutorial), "sh") for tutorial in TUTORIALS)
    assert english == chinese


def probabilities(folder):
    """By Pillow and ONNX Runtime."""
    image = Image.open(folder / "cat.jpg")
    left = (image.width - image.height) // 4 * 2
    square = image.crop((left, 0, left + image.height, image.height)).resize((256, 256))
    pixels = (np.asarray(square)[16:240, 16:240] / 255 - [0.485, 0.456, 0.406]) / [
        0.229,
        0.224,
        0.225,
    ]
    session = onnxruntime.InferenceSession(folder / "resnet18.onnx")
    given = {session.get_inputs()[0].name: pixels.transpose(2, 0, 1)[None].astype(np.float32)}
    scores = session.run(None, given)[0][0]
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def test_a_jpeg_gets_its_class_in_cpp_and_in_python(toolkit_env, tmp_path):
    reader = Reader(tmp_path, toolkit_env)
    reader.follow(1, SEEDED)
    plain, checked = reader.follow(2).splitlines()
    assert plain == checked == Reader(tmp_path, toolkit_env | CHECK_MODE).follow(3).strip()
    expected = probabilities(tmp_path)
    percent, name = plain.split("% ")
    assert name == f"class {expected.argmax()}"
    assert float(percent) == pytest.approx(100 * expected.max(), abs=2)


def test_every_frame_of_a_video_gets_its_boxes(toolkit_env, tmp_path):
    reader = Reader(tmp_path, toolkit_env)
    assert reader.follow(4, SEEDED).endswith("wrote 8 frames to boxes.h264\n")
    listing = Reader(tmp_path, toolkit_env | CHECK_MODE).type(
        "CAIRN_SOC=Ascend310P3 ./detect detr.om coco.txt cat.mp4 all.h264 0"
    )
    raw = ffmpeg("-i", tmp_path / "all.h264", "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    frames = np.frombuffer(raw, np.uint8).reshape(8, 480, 854, 3).astype(int)
    boxes = np.array(
        re.findall(r"frame (\d+): .* from \((\d+), (\d+)\) to \((\d+), ", listing), int
    )
    assert set(boxes[:, 0]) == set(range(8))
    for number, left, top, right in boxes:
        red, green, blue = frames[number, top + 1, left : right + 1].mean(axis=0)
        assert green > max(red, blue) + 100
