"""Lays out a vendor's folder from what a project has, and wraps it in its installer."""

import hashlib
import io
import platform
import re
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path

from msopgen.names import UserError
from msopgen.text import template

_LIBRARY_FOLDERS = {
    "libcust_op_host.so": "op_proto",
    "libcust_op_proto.so": "op_proto",
    "libcust_opapi.so": "op_api/lib",
    "libcust_aicpu_kernels.so": "op_impl/cpu/aicpu_kernel/impl",
    "libcust_onnx_parsers.so": "framework/onnx",
    "libcust_caffe_parsers.so": "framework/caffe",
    "libcust_tf_parsers.so": "framework/tensorflow",
}


def make(project: Path, binary: Path, vendor: str, libraries: list[Path]) -> None:
    root = binary / "packages" / "vendors" / vendor
    shutil.rmtree(binary / "packages", ignore_errors=True)
    (root / "bin").mkdir(parents=True)
    for source, place in _files(project, binary, vendor, libraries):
        if (root / place).exists():
            raise UserError(f"'{source}' and another file would both be '{place}' in the package")
        (root / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, root / place)
    if not any(root.glob("op_impl/**/*.ini")) and not (root / "framework").exists():
        raise UserError(
            f"'{project}' has no operator: there is no op_host, no .ini file and no parser plug-in"
        )
    (root / "version.info").write_text("cairn_package_format=1\n")
    (root / "bin" / "set_env.bash").write_text(template("set_env.bash"))

    payload = _archive(root)
    script = template("installer.sh", vendor=vendor, checksum=hashlib.sha256(payload).hexdigest())
    installer = binary / f"custom_opp_{_system()}_{platform.machine()}.run"
    draft = installer.with_suffix(".part")
    try:
        draft.write_bytes(script.encode() + payload)
        draft.chmod(0o755)
        draft.replace(installer)
    finally:
        draft.unlink(missing_ok=True)
    print(f"The package is {installer}")


def _files(
    project: Path, binary: Path, vendor: str, libraries: list[Path]
) -> Iterator[tuple[Path, Path]]:
    """Each file, with its place in the package."""

    def tree(folder: Path, pattern: str, place: str) -> Iterator[tuple[Path, Path]]:
        for path in sorted(folder.glob(pattern)):
            if path.is_file() and "__pycache__" not in path.parts:
                yield path, place / path.relative_to(folder)

    for library in libraries:
        yield library, Path(_LIBRARY_FOLDERS[library.name], library.name)
    tbe = "op_impl/ai_core/tbe"
    if any(library.name == "libcust_op_host.so" for library in libraries):
        yield from tree(binary / "ai_core", "**/*", tbe)
        yield from tree(binary / "autogen", "aclnn_*.h", "op_api/include")
        yield from tree(binary / "autogen", "op_proto.h", "op_proto/inc")
    yield from tree(project / "op_proto", "*.h", "op_proto/inc")
    yield from tree(project / "tbe" / "impl", "**/*", f"{tbe}/{vendor}_impl")
    yield from tree(project / "tbe" / "op_info_cfg" / "ai_core", "*/*.ini", f"{tbe}/config")
    for path, place in tree(
        project / "tbe" / "op_info_cfg" / "vector_core", "*/*.ini", f"{tbe}/config"
    ):
        yield path, place.with_suffix(".vector_core.ini")
    yield from tree(
        project / "cpukernel" / "op_info_cfg" / "aicpu_kernel", "*.ini", "op_impl/cpu/config"
    )
    yield from tree(project, "custom.proto", "framework/caffe")


def _archive(root: Path) -> bytes:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        member.mode = 0o755 if member.isdir() or member.name.endswith(".so") else 0o644
        return member

    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=6) as archive:
        archive.add(root, "new", filter=anonymous)
    return buffer.getvalue()


def _system() -> str:
    release = Path("/etc/os-release")
    text = release.read_text(errors="replace") if release.exists() else ""
    found = re.search(r"^ID=\W?([\w.-]+)", text, re.MULTILINE)
    return found[1] if found else "linux"
