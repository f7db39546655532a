"""What the operator tables tell check mode of operands that share memory."""

import subprocess
import sys

import pytest

from support.toolkit import REPOSITORY

CALLER = """
import pathlib, sys
import numpy as np
from support.aclnn import open_library

a, b, c = (np.ones((4, 4), "f4") for _ in range(3))
z = np.ones(4, "c8")
open_library(pathlib.Path(sys.argv[1])).call({})
"""


@pytest.mark.parametrize(
    ("call", "finding"),
    [
        ("'Mm', a, b, a, 0", "out overlaps self"),
        ("'Addmm', a, b, c, 1.0, 1.0, b, 0", "out overlaps mat1"),
        ("'InplaceAddmm', a, b, a, 1.0, 1.0, 0", "selfRef overlaps mat2"),
        ("'Mv', a, b[0], b[0], 0", "out overlaps vec"),
        ("'Addmm', a, b, c, 1.0, 1.0, a, 0", None),
        ("'Mm', a, a, b, 0", None),
        ("'Complex', z.real, z.imag, z", None),
    ],
)
def test_an_output_may_replace_an_addend_or_its_parts_but_no_factor(
    toolkit, toolkit_env, call, finding
):
    done = subprocess.run(
        [sys.executable, "-c", CALLER.format(call), toolkit],
        env=toolkit_env | {"CAIRN_CHECK": "1", "CAIRN_CHECK_IGNORE": "leak"},
        cwd=REPOSITORY / "tests",
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == (66 if finding else 0), done.stderr
    assert finding is None or finding in done.stderr
