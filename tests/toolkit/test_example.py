"""The example, built against the installed toolkit in each documented way."""

import os
import shlex
import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from cairn_zoo import Spec
from support.example import (
    CHECK_MODE,
    EXAMPLE,
    PHOTOGRAPH,
    STRICT_FLAGS,
    build_example,
    parse_ranking,
)
from support.networks import Network
from support.toolkit import run, sourced_environment

HEIGHT, WIDTH = 64, 48
LABELS = ["tabby, tabby cat", "虎猫", "100%s", "lynx", "teapot", "espresso", "tench"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("example")


@pytest.fixture(scope="module")
def network(folder):
    return Network.write(Spec("vgg11", 0.1, (HEIGHT, WIDTH), classes=len(LABELS)), folder)


@pytest.fixture(scope="module")
def model(network, installed):
    return network.compile(installed)


@pytest.fixture(scope="module")
def labels(folder):
    """As Notepad saves them."""
    path = folder / "labels.txt"
    path.write_text("\n".join(LABELS) + "\n", encoding="utf-8-sig", newline="\r\n")
    return path


@pytest.fixture(scope="module")
def program(installed, folder):
    flags = [f"-I{installed}/include", f"-L{installed}/lib64", "-lascendcl"]
    env = sourced_environment(installed, {"PATH": os.environ["PATH"]})
    return build_example(folder / "classify", flags, env)


def assert_classifies(output, network, path):
    """Pillow and ONNX Runtime give the same probabilities."""
    picture = ImageOps.exif_transpose(Image.open(path)).convert("RGBA")
    picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    step = 224 / 256 * min(picture.height / HEIGHT, picture.width / WIDTH)
    left, top = (picture.width - WIDTH * step) / 2, (picture.height - HEIGHT * step) / 2
    centre = (left, top, picture.width - left, picture.height - top)
    pixels = picture.convert("RGB").resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR, centre)
    image = (np.asarray(pixels) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    weights = np.exp(network.reference(image.transpose(2, 0, 1)[None].astype(np.float32))[0])
    expected = dict(zip(LABELS, weights / weights.sum(), strict=True))
    best = sorted(expected, key=expected.get, reverse=True)[:5]

    ranking = parse_ranking(output)
    assert ranking == pytest.approx({name: expected[name] for name in best}, abs=0.0015)
    assert list(ranking.values()) == sorted(ranking.values(), reverse=True)
    assert "Latency: " in output


def test_built_by_gcc(program, network, model, labels, installed_env):
    output = run([program, model, labels, PHOTOGRAPH], installed_env | CHECK_MODE)
    assert_classifies(output, network, PHOTOGRAPH)


def test_built_by_pkg_config(network, model, labels, installed_env, tmp_path):
    flags = shlex.split(run(["pkg-config", "--cflags", "--libs", "ascendcl"], installed_env))
    program = build_example(tmp_path / "classify", flags, installed_env)
    assert_classifies(run([program, model, labels, PHOTOGRAPH], installed_env), network, PHOTOGRAPH)


def test_built_by_cmake(network, model, labels, installed_env, tmp_path):
    source, build = shutil.copytree(EXAMPLE, tmp_path / "source"), tmp_path / "build"
    strict = "-DCMAKE_CXX_FLAGS=" + " ".join(STRICT_FLAGS)
    run(["cmake", "-S", source, "-B", build, "-G", "Ninja", strict], installed_env)
    run(["cmake", "--build", build], installed_env)
    # CMake gives the program a run path, so it needs no environment.
    assert_classifies(run([build / "classify", model, labels, PHOTOGRAPH], {}), network, PHOTOGRAPH)


def test_running_a_model_loads_no_protobuf(
    program, model, labels, installed, installed_env, folder
):
    tracing = {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(folder / "loader")}
    run([program, model, labels, PHOTOGRAPH], installed_env | tracing)
    (trace,) = folder.glob("loader.*")
    loaded = [line for line in trace.read_text().splitlines() if "calling init: " in line]
    assert any(line.endswith(f"{installed}/lib64/libcairn_core.so") for line in loaded)
    assert [line for line in loaded if "libprotobuf" in line] == []


@pytest.mark.parametrize(
    ("name", "mode", "size"),
    [
        ("grey.jpg", "L", (451, 300)),
        ("upright.png", "RGB", (200, 333)),
        ("palette.png", "P", (451, 300)),
        ("alpha.png", "RGBA", (451, 300)),
        ("tiny.png", "RGB", (3, 2)),
    ],
)
def test_reads_other_pictures(program, network, model, labels, installed_env, name, mode, size):
    path = model.with_name(name)
    picture = Image.open(PHOTOGRAPH).resize(size).convert(mode)
    if mode == "RGBA":
        picture.paste((0, 0, 0, 0), (0, 0, 220, 300))
    picture.save(path)
    assert_classifies(run([program, model, labels, path], installed_env), network, path)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_turns_a_photograph_upright(program, network, model, labels, installed_env, orientation):
    exif = Image.Exif()
    exif.endian = "<>"[orientation % 2]
    exif.update({ExifTags.Base.Make: "camera", ExifTags.Base.Orientation: orientation})
    path = model.with_name("turned.jpg")
    Image.open(PHOTOGRAPH).save(path, exif=exif)
    assert_classifies(run([program, model, labels, path], installed_env), network, path)


@pytest.mark.parametrize(
    ("suffix", "share", "reason"),
    [
        (".jpg", 0, "neither a JPEG nor a PNG"),
        (".jpg", 0.5, "Premature end"),
        (".png", 0.5, "Read"),
    ],
)
def test_names_a_cut_picture(program, model, labels, installed_env, suffix, share, reason):
    path = model.with_name("cut" + suffix)
    Image.open(PHOTOGRAPH).save(path)
    os.truncate(path, int(path.stat().st_size * share))
    with pytest.raises(RuntimeError, match=rf"exited with 1:\n.*cannot read .*cut.*{reason}"):
        run([program, model, labels, path], installed_env)


def test_passes_on_why_a_model_does_not_load(program, labels, installed_env, tmp_path):
    with pytest.raises(RuntimeError, match=r"aclmdlLoadFromFile failed with \d+: .*absent\.om"):
        run([program, tmp_path / "absent.om", labels, PHOTOGRAPH], installed_env)
