"""The example program, examples/classify."""

import re
from collections.abc import Mapping
from pathlib import Path

from support.toolkit import REPOSITORY, run

EXAMPLE = REPOSITORY / "examples" / "classify"
PHOTOGRAPH = EXAMPLE / "cat.jpg"
STRICT_FLAGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
# People copy the examples, so any finding fails them, even a leak.
CHECK_MODE = {"CAIRN_CHECK": "1", "CAIRN_CHECK_EXIT": "all"}


def build_example(program: Path, flags: list[str], env: Mapping[str, str]) -> Path:
    """Builds it as strict C++11 with g++. `flags` say where AscendCL is."""
    sources = sorted(EXAMPLE.glob("*.cpp"))
    libraries = ["-ljpeg", "-lpng"]
    run(["g++", "-std=c++11", *STRICT_FLAGS, *sources, "-o", program, *flags, *libraries], env)
    return program


def parse_ranking(output: str) -> dict[str, float]:
    """The classes that it printed, best first, with their probabilities."""
    lines = re.findall(r"^\d\. +([\d.]+)%  (.*)$", output, re.MULTILINE)
    return {name: float(percent) / 100 for percent, name in lines}
