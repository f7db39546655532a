"""`build`: from a list of tensors to kernel_meta, and to a kernel."""

from __future__ import annotations

import hashlib
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cairn._error import Error
from cairn._graph import Term
from tbe import _session
from tbe._errors import fail, here
from tbe._ir.expr import Size, Var
from tbe._ir.lowering import Lowering
from tbe._ir.shapes import OPEN
from tbe._ir.tensor import Tensor
from tbe.common.platform import get_soc_spec
from tbe.common.utils.para_check import check_kernel_name

if TYPE_CHECKING:
    from tbe._kernel import Kernel


def sizes_of_input(given: Tensor | Var) -> Sequence[Size]:
    return given.sizes if isinstance(given, Tensor) else ()


def declared(sizes: Sequence[Size]) -> list[int]:
    return [size if isinstance(size, int) else OPEN for size in sizes]


class Program:
    """A checked `tensor_list`. A variable in it is an input without axes."""

    def __init__(self, name: str, tensor_list: Any) -> None:
        check_kernel_name(name)
        if not isinstance(tensor_list, (list, tuple)):
            fail(f"tensor_list must be a list of the inputs and outputs, but is {tensor_list!r}")
        self.name, self.site = name, here()
        self.arguments: list[Tensor | Var] = list(tensor_list)
        self.inputs: list[Tensor | Var] = []
        self.outputs: list[Tensor] = []
        for each in self.arguments:
            if not isinstance(each, (Tensor, Var)):
                fail(f"tensor_list must hold tensors, but holds {each!r}")
            if isinstance(each, Tensor) and each.definition is not None:
                self.outputs.append(each)
            elif each in set(self.inputs):
                fail(f"tensor_list holds {each} twice")
            else:
                self.inputs.append(each)
        if not self.outputs:
            fail("tensor_list holds no result")

    def lower(self, shapes: Sequence[Sequence[int]]) -> tuple[Lowering, list[Term]]:
        """For inputs of those shapes."""
        lowering = Lowering()
        for each, shape in zip(self.inputs, shapes):
            lowering.give(each, lowering.graph.input(each.dtype, shape))
        return lowering, [lowering.term(each) for each in self.outputs]


def _write(program: Program, folder: Path) -> None:
    lowering, results = program.lower([declared(sizes_of_input(each)) for each in program.inputs])
    names: list[str] = []
    for each in (*program.inputs, *program.outputs):
        names.append(f"{each.name}_{len(names)}" if each.name in names else each.name)
    binary = folder / f"{program.name}.om"
    lowering.graph.save(results, names, binary, get_soc_spec("FULL_SOC_VERSION"), optimize=True)
    description = {
        "binFileName": program.name,
        "binFileSuffix": binary.suffix,
        "blockDim": 1,
        "kernelName": program.name,
        "magic": "CAIRN_OM",
        "parameters": [0] * len(program.arguments),
        "sha256": hashlib.sha256(binary.read_bytes()).hexdigest(),
    }
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        draft = Path(scratch, "description")
        draft.write_text(json.dumps(description, indent=2) + "\n")
        draft.replace(binary.with_suffix(".json"))


def build_kernel(name: str, tensor_list: Any, parent: str = ".") -> Kernel | None:
    """Nothing is returned where an operator is compiled into a model."""
    program = Program(name, tensor_list)
    if (programs := _session.programs.get()) is not None:
        programs.append(program)
        return None
    try:
        _write(program, Path(parent, "kernel_meta"))
    except Error as error:
        fail(error.args[2])
    # Only now, since it needs NumPy.
    from tbe._kernel import Kernel

    return Kernel(program)
