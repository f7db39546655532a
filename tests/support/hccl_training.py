"""The example of data-parallel training, examples/hccl."""

import re
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from support.example import CHECK_MODE, STRICT_FLAGS
from support.hosts import Host
from support.toolkit import BUILT_TOOLKIT, REPOSITORY, run, sourced_environment

EXAMPLE = REPOSITORY / "examples" / "hccl"


def build_trainer(folder: Path) -> Path:
    program = folder / "train"
    paths = [f"-I{BUILT_TOOLKIT / 'include'}", f"-L{BUILT_TOOLKIT / 'lib64'}"]
    libraries = ["-lhccl", "-lopapi", "-lnnopbase", "-lacl_rt"]
    source = EXAMPLE / "train.cpp"
    run(["g++", "-std=c++11", *STRICT_FLAGS, source, "-o", program, *paths, *libraries])
    return program


def _losses(output: str) -> list[float]:
    return [float(loss) for loss in re.findall(r"loss (\S+)", output)]


def train_alone(program: Path) -> list[float]:
    return _losses(run([program], sourced_environment(BUILT_TOOLKIT)))


def train_together(program: Path, table: Path, hosts: Sequence[Host]) -> list[float]:
    """With a rank for each entry of `hosts`."""
    environment = sourced_environment(BUILT_TOOLKIT) | CHECK_MODE
    environment["HCCL_CONNECT_TIMEOUT"] = "120"  # The least that a card takes.
    with ExitStack() as cleanup:
        others = []
        for rank, host in enumerate(hosts[1:], 1):
            others.append(
                subprocess.Popen(host.command([program, table, str(rank)]), env=environment)
            )
            cleanup.enter_context(others[-1])
            cleanup.callback(others[-1].kill)
        output = run(hosts[0].command([program, table, "0"]), environment)
        assert [other.wait() for other in others] == [0] * len(others)
    return _losses(output)


def assert_follows(together: Sequence[float], alone: Sequence[float]) -> None:
    """The ranks add the batch in another order, so each step may differ by float32's rounding."""
    assert len(alone) == 200 and alone[-1] < alone[0] / 10
    np.testing.assert_allclose(together, alone, rtol=1e-5)
