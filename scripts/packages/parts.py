"""Which package holds each file of the toolkit."""

import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from packages.bundle import is_binary, needs_of


@dataclass(frozen=True)
class Part:
    name: str
    summary: str
    # Patterns for paths in the toolkit, where * also matches a slash.
    files: str
    adds_to: tuple["Part", ...] = ()
    # The Debian packages that it runs. Those that it links are found from its binaries.
    depends: tuple[str, ...] = ()
    suggests: tuple[str, ...] = ()

    @property
    def package(self) -> str:
        return f"cairn-{self.name}"

    def with_all_below(self) -> set["Part"]:
        return {self}.union(*(part.with_all_below() for part in self.adds_to))


NNRT = Part(
    "nnrt",
    "runs offline models",
    """LICENSE NOTICE set_env.sh *.info share/licenses/* share/cmake/Cairn/* bin/cairn bin/npu-smi
    lib64/libascendcl.so lib64/libacl_cblas.so lib64/libacl_dvpp.so lib64/libacl_dvpp_mpi.so
    lib64/libruntime.so lib64/libmsprofiler.so lib64/libascendalog.so lib64/libc_sec.so
    lib64/libcairn_core.so lib64/libcairn_dvpp.so lib64/libcairn_python.so
    include/acl/* include/runtime/* include/securec.h
    python/site-packages/acl/* python/site-packages/cairn/*""",
    suggests=("ffmpeg", "graphviz", "python3-numpy"),
)
NNAE = Part(
    "nnae",
    "operators, HCCL and training",
    """lib64/libopapi.so lib64/libnnopbase.so lib64/libacl_op_compiler.so lib64/libhccl.so
    lib64/libacl_tdt_channel.so lib64/libcairn_linked_only.so lib64/libgraph.so lib64/libregister.so
    lib64/libplatform.so lib64/libtiling_api.so lib64/libcpu_kernels_context.so
    lib64/libcairn_aicore.so
    include/acl/acl_op_compiler.h include/aclnn/* include/aclnnop/* include/hccl/* include/ge/*
    include/graph/* include/parser/* include/all_ops.h
    python/site-packages/cairn/torch/* python/site-packages/cairn_toolkit.dist-info/*
    python/site-packages/sitecustomize.py
    python/site-packages/tbe/* python/site-packages/te/* python/site-packages/topi/*""",
    adds_to=(NNRT,),
)
AMCT = Part(
    "amct",
    "quantises ONNX models",
    "bin/amct_onnx python/site-packages/amct_onnx/*",
    depends=("python3 (>= 3.11)",),
    suggests=("python3-numpy", "python3-onnx"),
)
TOOLKIT = Part(
    "toolkit",
    "the compilers and the tools",
    # It also has every file that no other part names.
    "atc/* compiler/bin compiler/ccec_compiler/* compiler/tikcpp/* toolkit/* tools/*",
    adds_to=(NNAE, AMCT),
    depends=("g++", "python3"),
    suggests=("cmake", "make", "gdb"),
)
# Each comes after those that it adds to.
PARTS = (NNRT, NNAE, AMCT, TOOLKIT)


def entries_of(folder: Path) -> list[Path]:
    """The files and links under a folder."""
    return sorted(path for path in folder.rglob("*") if path.is_symlink() or path.is_file())


def _part_of(root: Path, path: Path) -> Part:
    name = str(path.relative_to(root))
    for part in reversed(PARTS):
        if any(fnmatchcase(name, pattern) for pattern in part.files.split()):
            return part
    if path.is_symlink():
        # A link is there as soon as it leads to something.
        target = path.resolve(strict=True)
        inside = entries_of(target) if target.is_dir() else [target]
        return min((_part_of(root, each) for each in inside), key=PARTS.index)
    if path.suffix == ".pc":
        return _part_of(root, root / "lib64" / f"lib{path.stem}.so")
    if fnmatchcase(name, "lib64/*-cairn.so*"):
        binaries = filter(is_binary, [*root.glob("bin/*"), *root.glob("lib64/*")])
        users = (binary for binary in binaries if path.name in needs_of(binary))
        return min((_part_of(root, user) for user in users), key=PARTS.index)
    return TOOLKIT


def divide(root: Path) -> dict[Part, list[Path]]:
    """Each part's own files and links."""
    owners = {path: _part_of(root, path) for path in entries_of(root)}
    for binary in filter(is_binary, owners):
        part = owners[binary]
        for name in needs_of(binary):
            holder = owners.get(root / "lib64" / name, part)
            if holder not in part.with_all_below():
                sys.exit(f"{binary.name} of {part.name} needs {name}, which is in {holder.name}")
    return {part: [path for path in owners if owners[path] == part] for part in PARTS}
