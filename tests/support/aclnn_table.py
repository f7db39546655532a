"""The operator tables of src/api/opapi, from which the headers and entry points are generated."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

TABLES = Path(__file__).resolve().parents[2] / "src" / "api" / "opapi"

FLOATS = ("float32", "float16", "bfloat16", "float64")
INTEGERS = ("int8", "int16", "int32", "int64", "uint8")
ALL = (*FLOATS, *INTEGERS, "bool", "uint16", "uint32", "uint64")
_GROUPS = {"floats": FLOATS, "integers": INTEGERS, "all": ALL, "": ALL}

_PARAMETER = re.compile(r"(?:(out|inout|key|live) )?(\w+)(?:<(.+)>)?(\??) (\w+)(?: @\w+)?")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str  # Such as Tensor, IntArray or int64_t.
    role: str  # out, inout, key, live or nothing.
    types: tuple[str, ...]
    optional: bool

    @property
    def is_written(self) -> bool:
        return self.role in ("out", "inout")


@dataclass(frozen=True)
class Operator:
    name: str  # Without "aclnn".
    headers: tuple[str, ...]
    parameters: tuple[Parameter, ...]

    @property
    def symbol(self) -> str:
        """That of phase two. The few that do not begin with "aclnn" are named in full."""
        return self.name if self.name.startswith("acl") else f"aclnn{self.name}"


def _parameter(text: str) -> Parameter:
    match = _PARAMETER.fullmatch(text.strip())
    assert match, text
    role, kind, listed, optional, name = match.groups("")
    types = tuple(one for word in listed.split("|") for one in _GROUPS.get(word, (word,)))
    return Parameter(name, kind, role, types, bool(optional))


@functools.cache
def operators() -> dict[str, Operator]:
    """Those that have two phases."""
    found = {}
    for table in sorted(TABLES.glob("*.ops")):
        text = re.sub(r" *#.*", "", table.read_text(encoding="utf-8"))
        headers: tuple[str, ...] = ()
        for line in re.sub(r"\n +", " ", text).splitlines():
            if line.startswith(("aclnn_", "acl_")):
                headers = tuple(line.split())
            elif match := re.match(r"(\w+)\((.+)\)", line):
                parameters = tuple(map(_parameter, match[2].split(",")))
                found[match[1]] = Operator(match[1], headers, parameters)
    return found
