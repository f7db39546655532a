"""The limits of docs/limits.md. Past each, atc refuses within caps on its memory and its time."""

import subprocess

import numpy as np
import pytest
from onnx import TensorProto, helper

from support.toolkit import run_model
from support.wire import field, tensorflow_function, tensorflow_node, tensorflow_shape

OVER_LIMIT = "EH0006"
CAPS = f"ulimit -v {768 << 10} -t 20"


@pytest.fixture
def capped(toolkit, tmp_path):
    """Runs atc on the file "model" with these bytes, and gives what it says."""

    def run(content, framework=5, *flags, status=1):
        (tmp_path / "model").write_bytes(content)
        usual = [f"--framework={framework}", "--output=out", "--soc_version=Ascend910B3"]
        source = [] if "--singleop=model" in flags else ["--model=model"]
        atc = [toolkit / "bin" / "atc", *source, *usual, *flags]
        done = subprocess.run(
            ["bash", "-c", f'{CAPS}; exec "$@"', "bash", *atc],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout[-1000:]
        return done.stdout

    return run


def node(kind, inputs, outputs, **attributes):
    return helper.make_node(kind, inputs.split(), outputs.split(), **attributes)


def graph(nodes, inputs, outputs="y", weights=()):
    results = [helper.make_empty_tensor_value_info(name) for name in outputs.split()]
    return helper.make_graph(nodes, "graph", inputs, results, weights)


def model(nodes, shape=(2,), functions=(), weights=()):
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("local", 1)]
    whole = graph(nodes, [x], weights=weights)
    return helper.make_model(whole, opset_imports=opsets, functions=functions).SerializeToString()


def call(level, source, target):
    return node(f"F{level}", source, target, domain="local")


def calls(levels, innermost, times=2):
    """Each function calls the one below it that many times."""
    names = ["x", *(f"t{index}" for index in range(times - 1)), "y"]
    bodies = [innermost] + [
        [call(level, *names[at : at + 2]) for at in range(times)] for level in range(levels)
    ]
    functions = [
        helper.make_function("local", f"F{level}", ["x"], ["y"], body, [])
        for level, body in enumerate(bodies)
    ]
    return model([call(levels, "x", "y")], functions=functions)


RELU = [node("Relu", "x", "y")]


def test_axes(capped):
    capped(model(RELU, [1] * 64), status=0)
    assert "input 'x': a tensor has 65 axes; the limit is 64" in capped(model(RELU, [1] * 65))
    ones = helper.make_tensor("ones", TensorProto.INT64, [65], [1] * 65)
    said = capped(model([node("Reshape", "x ones", "y")], [1], weights=[ones]))
    assert "(Reshape): a tensor has 65 axes" in said


def test_nodes(capped):
    said = capped(calls(40, RELU))
    assert f"{OVER_LIMIT}: cannot load 'model': the graph has over 1000000 nodes" in said


def test_constants_that_functions_repeat(capped):
    large = helper.make_tensor("", TensorProto.FLOAT, [1 << 18], bytes(1 << 20), raw=True)
    assert "expand to over 4 GiB" in capped(calls(13, [node("Constant", "", "y", value=large)]))


def test_depth_of_calls(capped):
    capped(calls(63, RELU, times=1), status=0)
    assert "nest over 64 deep" in capped(calls(64, RELU, times=1))


def nested_branches(depth):
    """In bytes, since Python's protobuf has a lower limit of its own."""
    plain = graph(RELU, []).SerializeToString()
    result = field(12, field(1, "y"))
    choice = node("If", "flag", "y").SerializeToString()
    body = plain
    for _ in range(depth):
        sides = {"then_branch": body, "else_branch": plain}
        branches = (field(1, name) + field(6, each) + field(20, 5) for name, each in sides.items())
        body = field(1, choice + field(5, *branches)) + result
    inputs = [
        helper.make_tensor_value_info("x", TensorProto.FLOAT, [2]).SerializeToString(),
        helper.make_tensor_value_info("flag", TensorProto.BOOL, []).SerializeToString(),
    ]
    return field(1, 9) + field(7, body + field(11, *inputs)) + field(8, field(2, 18))


def test_depth_of_branches(capped, toolkit, tmp_path):
    capped(nested_branches(64), status=0)
    inputs = [np.array([-1, 2], np.float32), np.array(True)]
    assert run_model(toolkit, tmp_path / "out.om", inputs)[0].tolist() == [0, 2]
    assert "branches and loops nest over 64 deep" in capped(nested_branches(65))


def test_loops_whose_types_settle_anew_at_every_level(capped):
    ports = [helper.make_empty_tensor_value_info(name) for name in ("step", "going", "carried")]
    inner = []
    for _ in range(24):
        grow = node("Concat", "carried x", "longer", axis=0)
        body = graph([grow, *inner], ports, "going longer")
        inner = [helper.make_node("Loop", ["", "", "x"], ["y"], body=body)]
    assert "nested loops take over 1000000 nodes" in capped(model(inner))


def test_constants_that_double_at_every_node_are_left_to_run_time(capped, tmp_path):
    seed = helper.make_tensor("t0", TensorProto.FLOAT, [1024], bytes(4096), raw=True)
    doubling = [node("Concat", f"t{at} t{at}", f"t{at + 1}", axis=0) for at in range(30)]
    capped(model([*doubling, node("Add", "x t30", "y")], [1], weights=[seed]), status=0)
    assert (tmp_path / "out.om").stat().st_size < 64 << 20
    (tmp_path / "out.om").unlink()


X = tensorflow_node("x", "Placeholder", dtype=field(6, 1), shape=field(7, tensorflow_shape(2)))


def test_tensorflow_functions(capped):
    def twice(name):
        return [tensorflow_node("t", name, "x"), tensorflow_node("y", name, "t")]

    bodies = [[tensorflow_node("y", "Relu", "x")], *(twice(f"F{level}") for level in range(40))]
    functions = (tensorflow_function(f"F{at}", body, "y") for at, body in enumerate(bodies))
    content = field(1, X, *twice("F40")) + field(2, field(1, *functions))
    assert "over 1000000 nodes" in capped(content, 3)


def test_tensorflow_constants_of_one_repeated_number(capped):
    gibibyte = field(8, field(1, 1) + field(2, tensorflow_shape(1 << 28)) + field(5, 1.0))
    constants = [tensorflow_node(name, "Const", value=gibibyte) for name in "abcde"]
    content = field(1, *constants, tensorflow_node("y", "AddN", *"abcde"))
    assert "expand to over 4 GiB" in capped(content, 3)


def conds_in_a_row(count):
    flag = tensorflow_node("flag", "Placeholder", dtype=field(6, 10), shape=field(7, b""))
    nodes, last = [X, flag], "x"
    for at in range(count):
        nodes.append(tensorflow_node(f"s{at}", "Switch", last, "flag"))
        nodes.append(tensorflow_node(f"n{at}", "Neg", f"s{at}:1"))
        nodes.append(tensorflow_node(last := f"m{at}", "Merge", f"s{at}", f"n{at}"))
    return field(1, *nodes)


def test_tensorflow_conds_in_a_row(capped):
    capped(conds_in_a_row(1000), 3, status=0)
    assert "over 1024 conds and loops" in capped(conds_in_a_row(20_000), 3)


def test_attributes(capped):
    many = {f"a{index}": field(3, 0) for index in range(4097)}
    content = field(1, X, tensorflow_node("y", "Relu", "x", **many))
    assert "over 4096 attributes" in capped(content, 3)


@pytest.mark.parametrize("flag", ["singleop", "fusion_switch_file", "modify_mixlist"])
def test_depth_of_json(capped, tmp_path, flag):
    deep = b'{"Switch": {"UBFusion": {"ALL": ' + b"[" * 10**6 + b"]" * 10**6 + b"}}}"
    (tmp_path / "deep").write_bytes(deep)
    if flag == "singleop":
        said = capped(deep, 5, "--singleop=model")
    else:
        said = capped(model(RELU), 5, f"--{flag}=deep", "--precision_mode=allow_mix_precision")
    assert "nests its lists and objects over 64 deep" in said


@pytest.mark.parametrize(
    ("text", "words"),
    [(b"a {" * 10**6, "the limit is 32"), (b"a" * 257 + b": [1]", "over 256 characters")],
    ids=["depth", "name"],
)
def test_prototxt(capped, tmp_path, text, words):
    (tmp_path / "aipp").write_bytes(text)
    assert words in capped(model(RELU), 5, "--insert_op_conf=aipp")


def test_size_of_a_text(capped, tmp_path):
    with (tmp_path / "large").open("wb") as large:
        large.truncate(1 << 32)
    assert "a text may have up to 64 MiB" in capped(model(RELU), 5, "--insert_op_conf=large")


def test_outputs_of_a_tensorflow_node(capped):
    content = field(1, X, tensorflow_node("y", "Unpack", "x", num=field(3, 1 << 40)))
    assert f"it is to make {1 << 40} parts; the limit is 65536" in capped(content, 3)


def test_side_of_a_picture(capped, tmp_path):
    sides = "src_image_size_w: 65537 src_image_size_h: 8"
    (tmp_path / "aipp").write_text(
        f"aipp_op {{ aipp_mode: static input_format: RGB888_U8 {sides} }}"
    )
    said = capped(model(RELU, (1, 3, 8, 65537)), 5, "--insert_op_conf=aipp")
    assert "each side must be from 1 to 65536" in said
