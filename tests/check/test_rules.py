"""Each rule has a wrong program that is reported, and a right one that is not."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import onnx
import pytest

from support.toolkit import REPOSITORY, compile_onnx, run, sourced_environment

PROGRAMS = REPOSITORY / "build" / "release" / "test-bin" / "check_programs"

# The program, its rule, the call that is blamed, and that call's result.
REFUSALS = [
    ("copy_kind", "copy-kind", "aclrtMemcpy", 107000),
    ("queued_kind", "copy-kind", "aclrtMemcpyAsync", 107000),
    ("memory_place", "memory-place", "aclmdlExecute", 107000),
    ("copy_alignment", "copy-alignment", "aclrtMemcpyAsync", 107008),
    ("peer_access", "peer-access", "aclrtMemcpy", 107000),
    ("overrun", "overrun", "aclrtMemcpy", 107000),
    ("use_after_free", "use-after-free", "aclrtMemset", 107000),
    ("replay_after_free", "use-after-free", "aclmdlRIExecuteAsync", 107000),
    ("double_free", "double-free", "aclrtFree", 107000),
    ("chip_memory", "chip-memory", "aclrtMalloc", 207001),
    ("no_context", "no-context", "aclrtMemcpy", 107002),
    ("wrong_context", "wrong-context", "aclrtSynchronizeStream", 107003),
    ("wrong_chip", "wrong-chip", "aclmdlLoadFromFile", 507008),
    ("stride", "media-limit", "acldvppVpcResizeAsync", 100000),
]
WAYS_TO_WAIT = (
    "synchronize synchronize_device wait_for_event poll_event poll_stream host_function follower"
)
# The last is a part of the cause.
HAZARDS = [
    ("unwritten", "unwritten", "aclrtMemcpy", "1024 bytes"),
    ("unwritten_input", "unwritten", "aclrtMemcpyAsync", "64 bytes"),
    ("free_in_use", "free-in-use", "aclrtFree", "aclrtMemsetAsync on stream"),
    ("unload_in_use", "free-in-use", "aclmdlUnload", "aclmdlExecuteAsync on stream"),
    *[(way, "missing-sync", "aclrtMemcpy", "aclnnNeg writes") for way in WAYS_TO_WAIT.split()],
    ("early_event", "missing-sync", "aclrtMemcpy", "aclrtMemsetAsync writes"),
    ("model_before_its_input", "missing-sync", "aclmdlExecute", "aclrtMemsetAsync writes"),
    ("picture", "missing-sync", "aclrtMemcpy", "acldvppVpcResizeAsync writes"),
    ("replay", "missing-sync", "aclrtMemcpy", "aclmdlRIExecuteAsync writes"),
    ("stream_race", "stream-race", "aclmdlExecuteAsync", "aclrtMemsetAsync writes"),
    ("halves", "stream-race", "aclrtMemsetAsync", "aclrtMemsetAsync writes"),
    ("columns", "stream-race", "aclnnNeg", "aclnnNeg writes"),
    ("wait_before_record", "stream-race", "aclnnNeg", "aclrtMemsetAsync writes"),
    ("wait_first_then_fetch", "missing-sync", "aclrtMemcpy", "aclrtMemsetAsync writes"),
    ("overlapping_copy", "overlap", "aclrtMemcpy", "overlaps the source"),
    ("overlap", "overlap", "aclnnNeg", "out overlaps self"),
]


def save_relu(kind, path):
    text = f'<ir_version: 8, opset_import: ["": 17]> net ({kind} x) => ({kind} y) {{ y = Relu(x) }}'
    onnx.save(onnx.parser.parse_model(text), path)


@pytest.fixture(scope="module")
def model(toolkit, tmp_path_factory):
    path = tmp_path_factory.mktemp("check") / "net.onnx"
    save_relu("float[256]", path)
    return compile_onnx(toolkit, path)


@pytest.fixture
def checked(toolkit_env, tmp_path):
    """Runs a command in check mode, and gives its end with the `findings` of its summary."""

    def attempt(*command, **settings):
        summary = tmp_path / "summary.json"
        summary.unlink(missing_ok=True)
        usual = {"CAIRN_CHECK": "1", "CAIRN_DEVICES": "2", "CAIRN_CHECK_REPORT": str(summary)}
        done = subprocess.run(
            command,
            env=toolkit_env | usual | settings,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
        done.findings = json.loads(summary.read_text())["findings"] if summary.exists() else None
        return done

    return attempt


@pytest.fixture
def client(checked, model):
    def attempt(name, way, **settings):
        chip = {"CAIRN_SOC": "Ascend310"} if name in ("chip_memory", "copy_alignment") else {}
        return checked(PROGRAMS, name, way, model, **(chip | settings))

    return attempt


def assert_clean(done):
    assert (done.returncode, done.stderr, done.findings) == (0, "", [])


def only_finding(done, rule):
    assert [finding["rule"] for finding in done.findings] == [rule], done.stderr
    finding = done.findings[0]
    assert finding["message"] in done.stderr
    assert f"(CAIRN_CHECK {rule})" in finding["message"]
    return finding


@pytest.mark.parametrize(("name", "rule", "call", "number"), REFUSALS)
def test_a_refusal_fails_its_call(client, name, rule, call, number):
    assert_clean(client(name, "right"))
    done = client(name, "wrong")
    finding = only_finding(done, rule)
    assert (finding["call"], finding["number"], finding["kind"], done.returncode) == (
        call,
        number,
        "refusal",
        0,
    )


@pytest.mark.parametrize(("name", "rule", "call", "cause"), HAZARDS)
def test_a_hazard_fails_the_process(client, name, rule, call, cause):
    assert_clean(client(name, "right"))
    done = client(name, "wrong")
    finding = only_finding(done, rule)
    assert (finding["call"], finding["kind"], done.returncode) == (call, "hazard", 66)
    assert cause in finding["message"]


@pytest.mark.parametrize(
    ("name", "rule"), [case[:2] for case in REFUSALS + HAZARDS] + [("host_access", "host-access")]
)
def test_a_rule_can_be_silenced(client, name, rule):
    done = client(name, "wrong", CAIRN_CHECK_IGNORE=f"leak, {rule}")
    assert (done.returncode, done.findings) == (0, [])
    is_impossible = name in ("overrun", "use_after_free", "double_free", "chip_memory")
    assert is_impossible or done.stderr == ""


@pytest.mark.parametrize(
    ("name", "chip", "cause"),
    [
        ("loose_kind", "Ascend310", "its kind is host to host, but it copies from device to host"),
        ("copy_alignment", "Ascend310P3", "aligned to 64 bytes"),
        ("copy_alignment", "Ascend910B3", "aligned to 64 bytes"),
    ],
)
def test_a_copy_that_cards_tolerate_is_a_warning(client, name, chip, cause):
    assert_clean(client(name, "right", CAIRN_SOC=chip))
    done = client(name, "wrong", CAIRN_SOC=chip)
    finding = only_finding(done, "loose-copy")
    assert (finding["kind"], done.returncode) == ("warning", 0)
    assert cause in finding["message"]


def test_host_code_stops_at_device_memory(client):
    assert_clean(client("host_access", "right"))
    done = client("host_access", "wrong")
    assert (done.returncode, done.stdout) == (-signal.SIGSEGV, "")
    assert "with aclrtMemcpy" in only_finding(done, "host-access")["message"]
    assert "check_programs(" in done.stderr


def test_leaks_are_listed_at_finalize(client):
    assert_clean(client("leak", "right"))
    done = client("leak", "wrong")
    assert {(finding["rule"], finding["call"]) for finding in done.findings} == {
        ("leak", "aclFinalize")
    }
    assert re.findall(r"never released: (.*)\. Release", done.stderr) == [
        "1 x aclIntArray from aclCreateIntArray",
        "2 x model description from aclmdlCreateDesc",
        "1 x stream from aclrtCreateStream",
        "1 x device memory from aclrtMalloc, 1000 bytes in all",
    ]


@pytest.fixture(scope="module")
def kernels(toolkit, tmp_path_factory):
    program = tmp_path_factory.mktemp("kernels") / "app"
    run(
        ["bisheng", "-O0", Path(__file__).with_name("kernels.asc"), "-o", program],
        sourced_environment(toolkit),
    )
    return program


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("fetch", "missing-sync"),
        ("race", "stream-race"),
        ("free", "free-in-use"),
        ("destroy", "stream-race"),
        ("replay", "missing-sync"),
        ("bounds", "kernel"),
    ],
)
def test_a_kernel_is_held_to_what_it_really_touches(checked, kernels, name, rule):
    assert_clean(checked(kernels, name, "right"))
    for _ in range(5):
        message = only_finding(checked(kernels, name, "wrong"), rule)["message"]
        assert ("aclmdlRIExecuteAsync" if name == "replay" else "kernel copy_one") in message


def test_an_empty_result_counts_as_written(checked):
    script = """
import sys, numpy as np
from support.aclnn import open_library
from support.toolkit import BUILT_TOOLKIT
library = open_library(BUILT_TOOLKIT)
copy = library.acl.aclrtMemcpy
# Arrays of 64 bytes are not uploaded.
library.acl.aclrtMemcpy = lambda *given: given[-2:] == (64, 1) or copy(*given)
library.call("Nonzero", np.zeros(8, np.float32), np.zeros((8, 1), np.int64))
print("then an unwritten input", file=sys.stderr, flush=True)
library.call("Neg", np.zeros(16, np.float32), np.zeros(16, np.float32))
"""
    done = checked(sys.executable, "-c", script, PYTHONPATH=str(REPOSITORY / "tests"))
    assert done.stderr.startswith("then an unwritten input")
    only_finding(done, "unwritten")


def test_aipp_is_held_to_a_cards_limits(checked, tmp_path):
    def convert(width):
        save_relu(f"float[1,3,2,{width}]", tmp_path / "net.onnx")
        (tmp_path / "aipp.cfg").write_text("aipp_op { aipp_mode: static input_format: RGB888_U8 }")
        flags = "--model=net.onnx --framework=5 --output=net --soc_version=Ascend910B3"
        return checked("atc", *flags.split(), "--insert_op_conf=aipp.cfg")

    assert convert(4096).returncode == 0
    done = convert(4098)
    assert done.returncode != 0
    assert "(CAIRN_CHECK aipp-limit)" in done.stdout + done.stderr


def test_hccl_is_held_to_a_cards_timeout(checked, toolkit):
    if not (toolkit / "lib64" / "libhccl.so").exists():
        pytest.skip("HCCL is not built")
    script = """
import ctypes
acl, hccl, comm = ctypes.CDLL("libascendcl.so"), ctypes.CDLL("libhccl.so"), ctypes.c_void_p()
acl.aclrtSetDevice(0)
if hccl.HcclCommInitAll(1, ctypes.byref(ctypes.c_int32()), ctypes.byref(comm)) == 0:
    hccl.HcclCommDestroy(comm)
"""
    assert_clean(checked(sys.executable, "-c", script, HCCL_CONNECT_TIMEOUT="120"))
    only_finding(checked(sys.executable, "-c", script, HCCL_CONNECT_TIMEOUT="119"), "hccl-timeout")


@pytest.mark.parametrize(
    ("choice", "statuses"),
    [("none", [0, 0, 0]), ("hazards", [66, 0, 0]), ("errors", [66, 66, 0]), ("all", [66, 66, 66])],
)
def test_ci_chooses_what_fails_the_process(client, choice, statuses):
    names = ("halves", "copy_kind", "leak")
    assert [client(name, "wrong", CAIRN_CHECK_EXIT=choice).returncode for name in names] == statuses


def test_the_junit_summary_has_every_rule_of_the_guide(client, tmp_path):
    settings = {"CAIRN_CHECK_REPORT": "<new> folder/check-%p.xml", "CAIRN_CHECK_IGNORE": "overlap"}
    client("halves", "wrong", **settings)
    (path,) = (tmp_path / "<new> folder").glob("check-[0-9]*.xml")
    suite = ElementTree.parse(path).getroot()
    outcomes = {case.get("name"): [part.tag for part in case] for case in suite}
    assert {name: tags for name, tags in outcomes.items() if tags} == {
        "stream-race": ["failure"],
        "overlap": ["skipped"],
    }
    assert (suite.get("tests"), suite.get("failures")) == (str(len(outcomes)), "1")
    guide = (REPOSITORY / "docs" / "check-mode.md").read_text()
    assert re.findall(r"^\| `([a-z-]+)` \|", guide, re.MULTILINE) == list(outcomes)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("CAIRN_CHECK_IGNORE", "leaks", "names 'leaks'; the rules are host-access,"),
        ("CAIRN_CHECK_EXIT", "1", "it must be none, hazards, errors or all"),
        ("CAIRN_CHECK_REPORT", "summary.txt", "must end in .json"),
        ("CAIRN_CHECK_REPORT", "/dev/null/summary.json", "/dev/null"),
    ],
)
def test_a_wrong_setting_cannot_open_the_gate(client, name, value, words):
    done = client("leak", "right", **{name: value})
    assert done.returncode != 0
    assert words in done.stderr


def test_nothing_is_looked_for_outside_check_mode(client):
    for name in ("host_access", "halves", "unwritten", "leak"):
        done = client(name, "wrong", CAIRN_CHECK="0")
        assert (done.returncode, done.stderr, done.findings) == (0, "", None)
