"""torch.compile, in the environment that has PyTorch, with the toolkit's own `cairn`."""

import re

import pytest

from cairn_models.store import export_python
from support.example import CHECK_MODE
from support.toolkit import REPOSITORY, run


@pytest.mark.parametrize("cases", ["operator", "network"])
def test_agrees_with_eager(toolkit_env, cases):
    path = REPOSITORY / "tests" / "pytorch" / f"{cases}_cases.py"
    run([export_python(), "-m", "pytest", "-q", "--noconftest", path], toolkit_env)


def test_the_example_learns_the_digits(toolkit_env):
    example = REPOSITORY / "examples" / "pytorch" / "digits.py"
    said = run([export_python(), example], toolkit_env | CHECK_MODE)
    right, count = map(int, re.search(r"(\d+) of (\d+) held-out", said).groups())
    assert right >= 0.97 * count > 400
    assert set(re.findall(r"(\d+) in PyTorch", said)) == {"0"}
