"""Prints docs/compatibility.md, from the tables of an up-to-date build and the public headers."""

import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import ascendc_page
import onnx.defs
import pyacl_page
from ascendc_names import names_by_subject

ROOT = Path(__file__).resolve().parents[1]
TABLES = ROOT / "build" / "release" / "test-bin" / "compatibility_tables"

# Operators that later opsets add are left out, so that the page does not change with the package.
OPSETS = range(7, 30)

Rows = list[list[str]]

OPERATOR_LIMITS = {
    "If": "where the branches give different numbers of axes and other nodes read the result, only "
    "the branch that those nodes fit can run, or else the one with fewer",
    "Loop": "a carried value keeps its number of axes; after no iteration, open sizes are 0",
    "Reshape, Expand": "the length of the shape must be fixed",
    "SequenceConstruct, SequenceInsert": "items have one number of axes; inserting copies the list",
    "RandomNormal, RandomUniform": "with a seed, every run and iteration draws the same numbers",
    "Conv, ConvTranspose": "an infinity or NaN in one group can make neighbouring groups NaN, "
    "where a group is not one channel or a multiple of 16",
    "Scan": "not opset 8's form, which has a batch axis",
    "Optional": "it must be given a value",
    "GatherND": "the last axis of the indices must be fixed",
    "CausalConvWithState": "the shape of the weights must be fixed",
    "TfIdfVectorizer": "integers only",
    "DequantizePacked": "not the formats gguf:iq1, iq2 and iq3",
    "Squeeze": "without axes, and read by other nodes, it fails on a run where an open size is 1, "
    "unless those nodes fit only then",
}

FUNCTION_LIMITS = {
    "aclInit": "of the file's sections, all but dump and profiler only draw a warning",
    "aclmdlSetDump": "the files are `.npy`; no statistics, and no dump of exceptions or overflows",
    "aclprofCreateConfig, aclprofCreateSubscribeConfig": "times only, with no hardware counters",
    "aclrtGetMemInfo": "every kind of memory is the machine's",
    "aclrtSetDeviceSatMode": "saturation is refused",
    "aclrtMalloc, aclrtMallocAlign32, aclrtMallocCached": "the policy changes nothing",
    "aclrtReserveMemAddress": "Cairn chooses the address",
    "aclrtMallocPhysical": "device memory only, which cannot be exported to another process",
    "aclmdlRICaptureBegin": "captured tasks cannot be updated, or wait for an outside event",
    "aclSetCompileopt, aclopSetCompileFlag": "they change nothing",
    "aclrtSetOpExecuteTimeOut, aclrtSetOpWaitTimeout": "they stop no operator",
    "aclrtSetSysParamOpt, aclrtCtxSetSysParamOpt": "only ACL_OPT_DETERMINISTIC, which always holds",
    "aclGetCompileopt, aclGetCompileoptSize": "only ACL_OP_JIT_COMPILE has a default",
    "aclGetDeviceCapability": "the size of the L2 cache is the processor's",
    "aclrtCreateStreamWithConfig": "the priority and the flags change nothing",
    "aclmdlSetConfigOpt, aclmdlLoadWithConfig": "queues are refused; the priority changes nothing",
    "aclmdlCreateAndGetOpDesc": "it describes the whole run, not one operator",
    "aclopCreateKernel, aclopRegisterCompileFunc, aclopUnregisterCompileFunc, aclopSetKernelArgs, "
    "aclopSetKernelWorkspaceSizes, aclopUpdateParams": "refused: they register machine code that "
    "TBE compiled for a card, which has no meaning here",
    "aclmdlSetAIPPScfParams": "refused with its switch on, since AIPP does not resize",
    "aclvencSetChannelDescParam": "the proportion of key frames only draws a warning",
    "hi_mpi_sys_set_chn_csc_matrix": "the six standard matrices",
    "hi_mpi_vdec_send_stream": "a JPEG is decoded whole",
    "hi_mpi_vdec_set_chn_param": "every kind of frame is decoded",
    "hi_mpi_venc_set_rc_param, hi_mpi_venc_set_scene_mode, hi_mpi_venc_set_chn_param": "they "
    "change nothing",
    "hi_mpi_venc_set_jpeg_param": "only the quality counts",
}

ACLNN_LIMITS = {
    "FusedInferAttentionScoreV2, FusedInferAttentionScoreV3, FusedInferAttentionScoreV4, "
    "PromptFlashAttentionV3, IncreFlashAttentionV4": "layouts BSH, BSND, BNSD and BNSD_BSND, and "
    "one key tensor; no quantisation, paged cache, left padding, shared prefix, separate rotary "
    "part or sink",
    "FlashAttentionScore, FlashAttentionVarLenScore": "with their gradients and second versions: "
    "sparse modes 0 to 6; no padding mask, start indices, shift from slopes, or shift in layout "
    "TND. With dropout, and in the gradient, all the scores are in memory at once",
    "ScaledMaskedSoftmax, ScaledMaskedSoftmaxBackward": "no fixed triangular mask",
    "WeightQuantBatchMatmulV2": "no quantised output",
    "CrossEntropyLoss, CrossEntropyLossGrad": "no z-loss",
    "DropoutV3": "no noise shape",
    "NpuFormatCast": "filters of one group; no C04 formats, and no packed types",
    "MaxPool": "two spatial axes, and no automatic padding",
    "GatherV3": "no batch axes",
    "InplaceScatterUpdate": "one index for each sample",
    "Nonzero, NonzeroV2, MaskedSelect, Unique, Unique2, UniqueDim, UniqueConsecutive": "phase two "
    "waits for the result, so it cannot be captured",
}

PROTOTYPE_LIMITS = {
    "GatherV2, GatherV2D, Gather": "no batch axes",
    "TransData": "filters of one group; no C04 formats",
    "Conv2D, Conv3D, DepthwiseConv2D, Conv2DTranspose, MatMulV2, BatchMatMulV2": "no offsets",
    "BatchNorm": "no sixth output",
    "DynamicRNN, DynamicRNNV2, DynamicGRUV2": "with their gradients: one layer, time first, and a "
    "fixed number of steps; no peepholes, projection, clip, forget bias or dropout. A GRU takes no "
    "lengths",
    "LRN": "across channels only",
    "AscendQuant": "to int8 only",
}

AIR_NOTE = (
    "No `.air` file that MindSpore itself exported has been tried: exporting one needs a card."
)

ACLNN_NOTES = """\
Each is complete for bool, the integers and the floating types that it takes, unless it is listed \
as limited. Complex numbers have [a few operators](aclnn.md#types). Arithmetic on 8-bit floats is \
absent, and so is every other operator. [What is assumed](aclnn.md#assumptions) includes the \
promotion of scalars, and types beyond a card's."""

HCCL_NOTES = """\
int128 and the 8-bit floats can be moved, but not reduced. Memory ranges and windows are checked, \
and change nothing. Absent: RDMA, suspending and resuming, groups of calls, and collectives as \
operators of a graph."""

CUSTOM_ASSUMED = [
    "There are 8 AI CPUs on every chip, for `block_num` and `GetCPUNum`.",
    "Among the listed types and formats, the column that needs the least change is taken. An AI "
    "CPU kernel's inputs are never cast.",
    "An operator with both forms runs on the AI Core of a chip that lists it, whatever its types.",
    "A plug-in comes before the parser's own operator, and an ONNX plug-in without a domain and a "
    "version serves them all.",
]

INTRODUCTION = """\
# Compatibility

<!-- `make compat-page` writes this file from the project's tables. -->

What is **complete** has no known gap. What is **limited** says how. What is **absent** is
refused with a message, or fails at build time. Nothing has been compared with a card:
[atc](atc.md#assumptions), [AscendCL](ascendcl.md#assumptions), [DVPP](dvpp.md#assumptions),
[video](video.md#assumptions), [hi_mpi](hi-mpi.md#assumptions), [AIPP](aipp.md#assumptions),
[AMCT](amct.md#limits-and-assumptions), [the frameworks](frameworks.md#assumptions),
[profiling](profiling.md#assumptions), [the dump](accuracy.md#assumptions),
[the graph API](graph-api.md#limits-and-assumptions) and
[aclnn](aclnn.md#assumptions) list what Cairn assumes where the public sources are silent."""

OPERATOR_NOTES = f"""\
The default domain, from opset {OPSETS[0]} to {OPSETS[-1]}, on bool, integers of 8 to 64 bits, \
float16, bfloat16, float32 and float64. Strings, complex numbers and narrower types are absent, as \
are other domains. A model's inputs and outputs are tensors, each with a fixed number of axes. An \
operator is complete unless it is listed as limited. Where its tuned kernel does not take a node's \
types or form, the AI CPU's plain code runs it."""

ABSENT_FAMILIES = """\
Absent: queues, feature search and compute groups. \
`libacl_tdt_channel.so`, `libascendalog.so` and \
`libpem_davinci.so` are empty, for programs that link them without calling them. `libruntime.so` \
has only the functions of `runtime/rt.h`, and `libc_sec.so` those of `securec.h`."""


def _read_tables() -> dict[str, Rows]:
    tables: dict[str, Rows] = defaultdict(list)
    for line in subprocess.check_output([TABLES], text=True).splitlines():
        name, *cells = line.split("\t")
        tables[name].append(cells)
    return tables


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (heading, *rows)]
    lines.insert(1, "|" + "---|" * len(heading))
    return "\n".join(lines)


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)


def _listed(sentences: Iterable[str]) -> str:
    wrapper = textwrap.TextWrapper(100, "- ", "  ", break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, sentences))


def _limits(noun: str, limits: dict[str, str], known: Iterable[str]) -> str:
    if unknown := {name for names in limits for name in names.split(", ")} - set(known):
        sys.exit(f"These have a limit but do not exist: {sorted(unknown)}")
    return _table([f"Limited {noun}", "How"], limits.items())


def _onnx_operators() -> set[str]:
    if onnx.defs.onnx_opset_version() < OPSETS[-1]:
        sys.exit(f"onnx {onnx.__version__} lacks opset {OPSETS[-1]}: upgrade it")
    return {
        schema.name
        for schema in onnx.defs.get_all_schemas_with_history()
        if schema.domain == "" and schema.since_version <= OPSETS[-1]
    }


def _operators(rows: Rows) -> list[str]:
    standard = _onnx_operators()
    groups: dict[str, list[str]] = defaultdict(list)
    for name, engine, kernel, dtype in rows:
        if name in standard:
            tuning = f"{kernel}, {dtype}" if dtype else kernel
            groups[f"{engine} ({tuning})" if tuning else engine].append(name)
    present = {name for names in groups.values() for name in names}
    return [
        "## ONNX operators",
        _paragraph(f"{len(present)} of {len(standard)}. {OPERATOR_NOTES}"),
        _table(["Runs as", "Operators"], ((key, ", ".join(groups[key])) for key in sorted(groups))),
        _limits("operator", OPERATOR_LIMITS, present),
        _paragraph(f"Absent: {', '.join(sorted(standard - present))}."),
    ]


def _flags(rows: Rows) -> list[str]:
    def named(wanted: str) -> str:
        return ", ".join(f"`--{name}`" for name, support, _ in rows if support == wanted)

    explained = (
        (f"`--{name}`", support, text.replace("~", "\\~"))
        for name, support, text in rows
        if support == "limited"
    )
    return [
        "## atc's flags",
        _paragraph(f"Complete: {named('complete')}."),
        _paragraph(f"Accepted, with no effect: {named('no effect')}."),
        _table(["Flag", "State", "How"], explained),
    ]


def _declared() -> dict[str, set[str]]:
    return {
        header.name: set(re.findall(r"\b((?:acl|hi_)\w+)\(", header.read_text(encoding="utf-8")))
        for header in sorted((ROOT / "include" / "acl").rglob("*.h"))
    }


def _linked_only() -> list[str]:
    source = ROOT / "src" / "api" / "linked_only" / "refusals.cpp"
    return sorted(re.findall(r"^\w+ (\w+)\(\)", source.read_text(encoding="utf-8"), re.MULTILINE))


def _functions() -> list[str]:
    declared = _declared()
    everything = [name for names in declared.values() for name in names]
    rows = (
        (f"`{header}`", ", ".join(sorted(names))) for header, names in declared.items() if names
    )
    return [
        "## AscendCL",
        f"{len(everything)} functions. Each is complete unless it is listed as limited.",
        _table(["Header", "Functions"], rows),
        _limits("function", FUNCTION_LIMITS, everything),
        _paragraph(ABSENT_FAMILIES),
        _paragraph(
            "These exist only so that [torch_npu](torch-npu.md) loads, and answer that they are "
            f"not supported: {', '.join(_linked_only())}."
        ),
    ]


def _pyacl() -> list[str]:
    modules = pyacl_page.functions_by_module()
    declared = {name for names in _declared().values() for name in names if name.startswith("acl")}
    unbound = declared - pyacl_page.bound_functions()
    count = sum(map(len, modules.values()))
    return [
        "## pyACL",
        f"[`import acl`](pyacl.md) has {count} functions, each with the limits of its C function.",
        _table(["Module", "Functions"], ((f"`{key}`", ", ".join(modules[key])) for key in modules)),
        _paragraph(f"{pyacl_page.ABSENT} {', '.join(sorted(unbound))}."),
        "Assumed:",
        _listed(pyacl_page.ASSUMED),
    ]


def _aclnn() -> list[str]:
    families = {
        table.stem.replace("_", " "): sorted(
            re.findall(r"^(?:plain )?(\w+)\(", table.read_text(encoding="utf-8"), re.MULTILINE)
        )
        for table in sorted((ROOT / "src" / "api" / "opapi").glob("*.ops"))
    }
    everything = [name for names in families.values() for name in names]
    headers = (ROOT / "include" / "aclnn").glob("*.h")
    text = "".join(header.read_text(encoding="utf-8") for header in headers)
    functions = sorted(set(re.findall(r"\b([aA]cl\w+)\(", text)))
    return [
        "## aclnn",
        _paragraph(f"{len(everything)} operators, named here without `aclnn`. {ACLNN_NOTES}"),
        _table(
            ["Family", "Operators"], ((key, ", ".join(names)) for key, names in families.items())
        ),
        _limits("operator", ACLNN_LIMITS, everything),
        _paragraph(f"`libnnopbase.so` has {', '.join(functions)}."),
    ]


def _ascend_c() -> list[str]:
    rows = ((subject, f"`{' '.join(names)}`") for subject, names in names_by_subject().items())
    parts = [
        "## Ascend C",
        _paragraph(ascendc_page.INTRODUCTION),
        _table(["Subject", "Names"], rows),
        _listed(ascendc_page.ABSENT),
    ]
    for subject, sentences in ascendc_page.ASSUMED.items():
        parts += [f"### Assumed: {subject}", _listed(sentences)]
    return parts


def _prototypes(rows: Rows, of_graphs: Rows) -> list[str]:
    names = [name for (name,) in rows]
    return [
        "## Built-in operators",
        _paragraph(
            "[`aclop` and `atc --singleop`](single-operators.md), whose page says what is assumed, "
            f"have {len(names)} built-in operators: {', '.join(names)}."
        ),
        _paragraph(
            "[The graph API](graph-api.md) and `.air` files have those, and also "
            f"{', '.join(name for (name,) in of_graphs)}. {AIR_NOTE}"
        ),
        _limits("operator", PROTOTYPE_LIMITS, names),
    ]


def _hccl() -> list[str]:
    header = (ROOT / "include" / "hccl" / "hccl.h").read_text(encoding="utf-8")
    names = sorted(set(re.findall(r"\b(Hccl\w+)\(", header)))
    return [
        "## HCCL",
        _paragraph(
            f"[HCCL](hccl.md), whose page says [what is assumed](hccl.md#assumptions), has "
            f"{len(names)} functions: {', '.join(names)}. {HCCL_NOTES}"
        ),
    ]


def _tbe() -> list[str]:
    return [
        "## TBE",
        _paragraph(
            "[TBE](tbe.md) lists the functions of the DSL, those that fail, and "
            "[what is assumed](tbe.md#assumptions). TIK is out of scope."
        ),
    ]


def _custom() -> list[str]:
    return [
        "## Custom operators",
        _paragraph("[Custom operators](custom-operators.md) says what is refused. Assumed:"),
        _listed(CUSTOM_ASSUMED),
    ]


def _chips(rows: Rows) -> list[str]:
    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name, *profile in rows:
        groups[tuple(profile)].append(name)
    heading = ["Chips", "Family", "Cube cores", "Vector cores", "UB", "L1", "L0A", "L0B", "L0C"]
    return [
        "## Chips",
        _paragraph(
            "Buffers are in KiB for each core, and memory in GiB. A figure with `?` is assumed, "
            "since no source that Cairn uses gives it. A chip's name and family decide which "
            "models it takes without a warning; its figures limit no model."
        ),
        _table([*heading, "Memory"], ((", ".join(names), *key) for key, names in groups.items())),
    ]


def _devices() -> list[str]:
    rows = [
        ("`cpu`", "complete", ""),
        ("`cuda`", "limited", "It has not yet run on a GPU. [Its page](cuda.md) has the limits."),
    ]
    return ["## Devices", _table(["`CAIRN_DEVICE`", "State", "Note"], rows)]


def main() -> None:
    tables = _read_tables()
    parts = [
        INTRODUCTION,
        *_devices(),
        *_operators(tables["operator"]),
        *_flags(tables["flag"]),
        *_functions(),
        *_pyacl(),
        *_aclnn(),
        *_prototypes(tables["prototype"], tables["of graphs"]),
        *_ascend_c(),
        *_tbe(),
        *_custom(),
        *_hccl(),
        *_chips(tables["chip"]),
    ]
    print("\n\n".join(parts))


if __name__ == "__main__":
    main()
