"""The published torch_npu, in the environment that has it, beside PyTorch's CPU."""

import re
import subprocess

import pytest

from cairn_models.store import export_python
from support.example import CHECK_MODE
from support.toolkit import REPOSITORY, run

EXAMPLE = REPOSITORY / "examples" / "operators"


@pytest.fixture(scope="module")
def python():
    return export_python("npu")


def run_cases(python, name, env):
    path = REPOSITORY / "tests" / "npu" / f"{name}_cases.py"
    run([python, "-m", "pytest", "-q", "--noconftest", path], env)


@pytest.mark.parametrize("imports", ["torch, torch_npu", "torch_npu, torch", "torch"])
def test_it_starts_however_it_is_imported(python, toolkit_env, imports):
    script = f"import {imports}; print((torch.ones(2).npu() + 1).tolist())"
    assert run([python, "-c", script], toolkit_env) == "[2.0, 2.0]\n"


def test_it_starts_beside_a_gpu(python, toolkit_env):
    """PyTorch is made to answer as it does where it has found one."""
    script = """if True:
        import torch
        real = torch._C._get_accelerator
        torch._C._get_accelerator = lambda: real() if real().type == "npu" else torch.device("cuda")
        import torch_npu
        print((torch.ones(2).npu() + 1).tolist())
    """
    env = toolkit_env | {"TORCH_DEVICE_BACKEND_AUTOLOAD": "0"}
    assert run([python, "-c", script], env) == "[2.0, 2.0]\n"


@pytest.mark.parametrize(
    "setting",
    [
        "TASK_QUEUE_ENABLE=1",
        "TASK_QUEUE_ENABLE=0",
        "TASK_QUEUE_ENABLE=2",
        "PYTORCH_NPU_ALLOC_CONF=expandable_segments:True",
    ],
)
def test_runtime(python, toolkit_env, setting):
    run_cases(python, "runtime", toolkit_env | dict([setting.split("=")], CAIRN_DEVICES="2"))


def failure_of(call, python, env):
    """The exception's text and Cairn's log. The device may be of no use afterwards."""
    script = f"""if True:
        import contextlib, torch, torch_npu
        x = torch.ones(4, 8).npu()
        try:
            {call}.cpu()
        except RuntimeError as error:
            print(error)
        with contextlib.suppress(RuntimeError):
            print("went on to", x.sum().item())
    """
    done = subprocess.run(
        [python, "-c", script], env=env, capture_output=True, text=True, check=True
    )
    return done.stdout, done.stderr


@pytest.mark.parametrize("queue", ["0", "1"])
def test_a_missing_operator_of_ges_is_named(python, toolkit_env, queue):
    env = toolkit_env | {"TASK_QUEUE_ENABLE": queue}
    raised, _ = failure_of("torch_npu.npu_ciou(x, x)", python, env)
    assert "CIoU" in raised
    assert ("went on to 32" in raised) == (queue == "0")


def test_a_fault_is_an_exception(python, toolkit_env):
    raised, log = failure_of("x.index_select(0, torch.tensor([9]).npu())", python, toolkit_env)
    assert "synchronize failed" in raised
    assert "aclnnIndexSelect" in log


@pytest.mark.parametrize("compatible", ["0", "1"])
def test_pretrained_models(python, toolkit_env, compatible):
    # The first forbids the silent fallback, from a missing aclnn operator to GE's.
    settings = {"ACL_OP_INIT_MODE": "2", "TORCH_NPU_USE_COMPATIBLE_IMPL": compatible}
    run_cases(python, "model", toolkit_env | settings)


def test_a_custom_operator_as_the_guide_calls_it(python, toolkit_env, tmp_path):
    script = """
        cmake -S "$1/project" -B "$2/build" && cmake --build "$2/build"
        "$2"/build/custom_opp_*.run --install-path="$2/opp"
        source "$2/opp/vendors/soft_clip/bin/set_env.bash"
        "$3" "$1/from_pytorch.py"
    """
    # torch_npu never releases its streams and pools.
    env = toolkit_env | CHECK_MODE | {"CAIRN_CHECK_IGNORE": "leak"}
    said = run(["bash", "-ec", script, "bash", EXAMPLE, tmp_path, python], env)
    assert "SoftClip and its gradient agree with PyTorch" in said

    guide = (REPOSITORY / "docs" / "torch-npu.md").read_text()
    (quoted,) = re.findall(r"```python\n(@torch\.library.*?)```", guide, re.DOTALL)
    assert quoted in (EXAMPLE / "from_pytorch.py").read_text()
