"""docs/custom-operators.md: one operator, written three ways."""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import cairn
from support.example import CHECK_MODE, STRICT_FLAGS
from support.frameworks import node_types
from support.probes import node, onnx_flags
from support.toolkit import REPOSITORY, run

FORMS = ["SoftClip", "SoftClipDsl", "SoftClipCpu"]


def soft_clip(x, limit):
    return limit * x / (limit + np.abs(x))


def test_the_example_runs_and_only_the_dsl_form_fuses(toolkit, toolkit_env):
    printed = run(
        [sys.executable, REPOSITORY / "examples/operators/run.py"],
        toolkit_env | CHECK_MODE,
    )
    assert printed.count("agrees with NumPy") == 3
    assert node_types(toolkit, Path("SoftClipDsl.om")) == ["FusedMatMul"]
    for form in ("SoftClip", "SoftClipCpu"):
        assert form in node_types(toolkit, Path(f"{form}.om"))
        assert b"\x7fELF" not in Path(f"{form}.om").read_bytes()


def test_the_guide_quotes_the_example():
    guide = (REPOSITORY / "docs/custom-operators.md").read_text()
    files = (
        path for path in (REPOSITORY / "examples/operators").rglob("*.*") if path.suffix != ".pyc"
    )
    sources = {line.strip() for path in files for line in path.read_text().splitlines()}
    quoted = "".join(re.findall(r"```(?:cpp|python|ini)\n(.*?)```", guide, re.DOTALL)).splitlines()
    assert len(quoted) > 20
    assert [line for line in quoted if line.strip() not in sources] == []


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("shape", [(3, 1001), (-1, 1001)])
def test_as_a_single_operator(atc, aclop, tmp_path, form, shape):
    tensors = [{"type": "float", "format": "ND", "shape": shape}]
    limit = [{"name": "limit", "type": "float", "value": 3}]
    Path("ops.json").write_text(
        json.dumps([{"op": form, "input_desc": tensors, "output_desc": tensors, "attr": limit}])
    )
    atc("--singleop=ops.json")
    aclop.check(aclop.acl.aclopSetModelDir(bytes(tmp_path)))
    x = np.random.default_rng(0).standard_normal((abs(shape[0]), 1001), np.float32)
    y = np.zeros_like(x)
    aclop.execute(form, [x], [y], limit=3.0)
    np.testing.assert_allclose(y, soft_clip(x, 3), rtol=1e-6)


@pytest.mark.parametrize("form", FORMS)
def test_compiled_on_the_spot_with_its_default(aclop, form):
    x = np.linspace(-9, 9, 35, dtype=np.float32).reshape(5, 7)
    y = np.zeros_like(x)
    aclop.run(form, [x], [y])
    np.testing.assert_allclose(y, soft_clip(x, 1), rtol=1e-6)


@pytest.mark.parametrize("form", FORMS)
def test_between_convolutions_with_gears(atc, form):
    pool = {"domain": "", "kernel_shape": [1, 1]}
    nodes = [
        node("MaxPool", "x", "a", **pool),
        node(form, "a", "b", "example"),
        node("AveragePool", "b", "y", **pool),
    ]
    atc(
        *onnx_flags(nodes, {"x": ["n", 20, 3, 3]}),
        "--input_shape=x:-1,20,3,3",
        "--dynamic_batch_size=1,4",
    )
    model = cairn.Model("model.om")
    for batch in (4, 1):
        x = np.random.default_rng(batch).standard_normal((batch, 20, 3, 3), np.float32)
        np.testing.assert_allclose(model.run(x)[0], soft_clip(x, 1), rtol=1e-6)


def test_threads_share_one_model(atc):
    nodes = [
        node(form, *names, "example") for form, names in zip(FORMS, ("xa", "ab", "by"), strict=True)
    ]
    atc(*onnx_flags(nodes, {"x": ["n"]}))
    model = cairn.Model("model.om")
    inputs = [np.linspace(-9, 9, size, dtype=np.float32) for size in range(0, 4000, 97)]
    with ThreadPoolExecutor(4) as pool:
        for x, (y,) in zip(inputs, pool.map(model.run, inputs), strict=True):
            np.testing.assert_allclose(y, x / (1 + 3 * np.abs(x)), rtol=1e-6)


def test_through_the_graph_api(toolkit, atc):
    headers = [f"-I{toolkit}/compiler/include/{name}" for name in ("", "graph", "ge")]
    links = [f"-L{toolkit}/lib64", "-lge_compiler", f"-Wl,-rpath,{toolkit}/lib64"]
    source = Path(__file__).with_name("client.cpp")
    run(["g++", "-std=c++11", *STRICT_FLAGS, *headers, source, "-o", "client", *links])
    x = np.float32([1, -8])
    expected = soft_clip(soft_clip(x + 2, 3), 1)
    np.testing.assert_allclose(np.float32(run(["./client"]).split()), expected, rtol=1e-5)
    atc("--framework=1", "--model=out.air")
    for model in ("out.om", "model.om"):
        np.testing.assert_allclose(cairn.Model(model).run(x)[0], expected, rtol=1e-6)
