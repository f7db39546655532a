"""The .deb and .tar.gz packages, each used where nothing else of Cairn is."""

import functools
import os
import platform
import pwd
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest

from cairn_zoo import Spec
from support.networks import Network, assert_agrees
from support.toolkit import REPOSITORY, run, sourced_environment

NATIVE = platform.machine()
PROCESSORS = sorted({NATIVE, "aarch64"})
PARTS = ("nnrt", "nnae", "amct", "toolkit")
BARE = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
CLIENT = Path(__file__).with_name("run_model.c")
KERNELS = REPOSITORY / "examples" / "ascendc"
MANUAL = (REPOSITORY / "docs" / "packages.md").read_text()


@functools.cache
def built(processor):
    run(["make", "-C", REPOSITORY, "packages", f"ARCH={processor}"])
    return REPOSITORY / "build" / "packages" / processor


def package(part, extension, processor=NATIVE):
    (path,) = built(processor).glob(f"cairn-{part}_*.{extension}")
    return path


def unpacked(part, folder, processor=NATIVE):
    root = folder / f"the {part}"
    root.mkdir()
    run(["tar", "-xzf", package(part, "tar.gz", processor), "-C", root, "--strip-components=1"])
    return root


def entries(root):
    paths = (path for path in root.rglob("*") if path.is_symlink() or path.is_file())
    return {str(path.relative_to(root)) for path in paths if "__pycache__" not in path.parts}


class Job:
    """A folder with a small ResNet-18, and an input for it."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.network = Network.write(Spec("resnet18", 0.25, (48, 64), classes=10), folder)
        self.image = self.network.spec.seeded_input()
        self.image.tofile(folder / "input")
        np.save(folder / "image.npy", self.image)

    def build_client(self, toolkit, compiler="gcc"):
        flags = [f"-I{toolkit}/include", f"-L{toolkit}/lib64", "-Wl,--allow-shlib-undefined"]
        run([compiler, CLIENT, "-o", self.folder / "run_model", *flags, "-lascendcl"], BARE)

    def assert_output_is_right(self):
        output = self.folder / "output"
        assert_agrees(np.fromfile(output, np.float32)[None], self.network.reference(self.image))
        output.unlink()


@pytest.mark.parametrize("processor", PROCESSORS)
def test_the_manual_states_what_they_need(processor):
    run(["env", "-C", built(processor), "sha256sum", "--check", "SHA256SUMS"])
    depends = "".join(
        run(["dpkg-deb", "--field", package(part, "deb", processor), "Depends"]) for part in PARTS
    )
    glibc, gcc = (max(re.findall(rf"{name}6 \(>= (.*?)\)", depends)) for name in ("libc", r"\+\+"))
    assert re.search(rf"^\| {processor} \| {glibc} \| GCC {gcc}\b", MANUAL, re.MULTILINE)


@pytest.mark.parametrize("processor", PROCESSORS)
def test_all_that_is_bundled_has_its_licence(tmp_path, processor):
    root = unpacked("toolkit", tmp_path, processor)
    licences = {path.name for path in (root / "share/licenses").iterdir()} - {"Apache-2.0", "BSD"}
    bundled = [path.name.partition("-")[0] for path in root.glob("lib64/*-cairn.so*")]
    assert "libfmt" in bundled
    for name in bundled:
        assert any(licence.replace("-", "_").startswith(name) for licence in licences), name
    table = MANUAL.partition("## Licences")[2]
    assert licences == set(re.findall(r"\| `([^`]+)` \|$", table, re.MULTILINE))


@pytest.mark.parametrize("part", PARTS)
def test_a_tar_file_stands_alone(tmp_path, part):
    root = unpacked(part, tmp_path)
    assert {"LICENSE", "NOTICE"} <= entries(root)
    for path in root.rglob("*"):
        assert path.resolve(strict=True).is_relative_to(root)
        assert path.stat().st_mode & 0o026 == 0o004
    for library in root.glob("lib64/*.so"):
        assert not re.search("not found|undefined symbol", run(["ldd", "-r", library], BARE))


def test_the_debs_share_no_file_and_add_up_to_the_toolkit(toolkit, tmp_path):
    owned = []
    for part in PARTS:
        run(["dpkg-deb", "--extract", package(part, "deb"), tmp_path / part])
        owned += entries(tmp_path / part / "opt/cairn")
    assert sorted(owned) == sorted(entries(unpacked("toolkit", tmp_path)))
    assert entries(toolkit) - set(owned) <= {"lib64/libcairn_cuda.so"}


def test_nnrt_offers_cmake_and_python_what_it_has(toolkit, tmp_path):
    shell = sourced_environment(unpacked("nnrt", tmp_path), BARE)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.16)
        project(Client NONE)
        find_package(Cairn REQUIRED)
        if(TARGET Cairn::opapi OR NOT TARGET Cairn::ascendcl)
          message(FATAL_ERROR "these are not nnrt's libraries")
        endif()
    """)
    run([shutil.which("cmake"), "-S", tmp_path, "-B", tmp_path / "build"], shell)
    job = Job(tmp_path / "job")
    job.network.compile(toolkit)
    script = """if True:
        import acl, cairn, numpy
        assert acl.get_soc_name() == "Ascend910B3"
        cairn.Model("resnet18.om").run(numpy.load("image.npy"))[0].tofile("output")
    """
    run(["env", "-C", job.folder, sys.executable, "-c", script], shell)
    job.assert_output_is_right()


def test_nnae_runs_an_operator(tmp_path):
    root = unpacked("nnae", tmp_path)
    shell = sourced_environment(root, BARE)
    flags = shlex.split(
        run(["pkg-config", "--cflags", "--libs", "ascendcl", "nnopbase", "opapi"], shell)
    )
    run(
        ["g++", REPOSITORY / "examples/ci/backend_test.cpp", "-o", tmp_path / "test", *flags], shell
    )
    assert "results are right" in run([tmp_path / "test"], shell)
    assert not (root / "bin/atc").exists()


def test_amct_quantises_alone(tmp_path):
    job = Job(tmp_path / "job")
    (job.folder / "batches").mkdir()
    job.image.tofile(job.folder / "batches" / "0.bin")
    spec = job.network.spec
    command = [sys.executable, unpacked("amct", tmp_path) / "bin/amct_onnx", "calibration"]
    command += ["--model=resnet18.onnx", "--save_path=int8", "--data_dir=batches"]
    command += [f"--input_shape={spec.input_name}:1,3,48,64", "--data_types=float32"]
    run(["env", "-C", job.folder, *command], BARE)
    nodes = onnx.load(job.folder / "int8_deploy_model.onnx").graph.node
    assert "QuantizeLinear" in {node.op_type for node in nodes}


@pytest.fixture
def project():
    """A copy of the CI example, and what runs a command in it without root."""
    nobody = pwd.getpwnam("nobody")
    user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    # Only their owner can enter pytest's folders.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copytree(REPOSITORY / "examples/ci", folder / "ci")
        shutil.copy(package("toolkit", "tar.gz"), folder / "cairn.tar.gz")
        options = {"cwd": folder, "env": BARE, "capture_output": True, "text": True}
        yield folder, functools.partial(subprocess.run, **options, **({} if os.geteuid() else user))


def failed_rules(folder):
    cases = ElementTree.parse(folder / "build/check.xml").iter("testcase")
    return [case.get("name") for case in cases if case.find("failure") is not None]


def test_the_ci_recipe_passes_and_then_fails_on_a_planted_bug(project):
    folder, start = project
    recipe = ["ci/run.sh", "cairn.tar.gz"]
    done = start(recipe)
    assert (done.returncode, done.stdout) == (0, "The results are right.\n"), done.stderr
    assert (folder / "build/cairn/set_env.sh").stat().st_uid != 0
    assert failed_rules(folder) == []

    source = folder / "ci/backend_test.cpp"
    source.write_text(source.read_text().replace("DEVICE_TO_HOST", "HOST_TO_DEVICE"))
    done = start(recipe)
    assert done.returncode != 0
    assert re.search("error 107000: .*aclrtMemcpy", done.stderr)
    assert "copy-kind" in failed_rules(folder)
    unchecked = start(["bash", "-c", "source build/cairn/set_env.sh && build/backend_test"])
    assert unchecked.returncode == 0, "the bug must be one that only check mode finds"


def test_the_ci_guide_quotes_the_recipe():
    guide = (REPOSITORY / "docs/ci.md").read_text()
    quoted = re.search(r"```sh\n(.*?)```", guide, re.DOTALL)[1].splitlines()
    assert set(quoted) <= set((REPOSITORY / "examples/ci/run.sh").read_text().splitlines())


@pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("debootstrap"), reason="it needs root and debootstrap"
)
def test_in_a_minimal_debian(toolkit, tmp_path):
    root = tmp_path / "debian"
    release = run(["sh", "-c", '. /etc/os-release; printf %s "$VERSION_CODENAME"'])
    run(["debootstrap", "--variant=minbase", release, root])
    assert not [path for name in ("*cc", "*++", "python*") for path in root.glob(f"usr/bin/{name}")]
    job = Job(root / "job")
    job.network.compile(toolkit)
    job.build_client(toolkit)
    shutil.copytree(built(NATIVE), job.folder, dirs_exist_ok=True)
    shutil.copytree(KERNELS, job.folder, dirs_exist_ok=True)

    def inside(commands):
        enter = ["unshare", "--mount", "--mount-proc", f"--root={root}", "--wd=/job"]
        return run([*enter, "bash", "-euc", commands], BARE | {"DEBIAN_FRONTEND": "noninteractive"})

    def assert_runs_the_model(home):
        inside(f"source {home}/set_env.sh; ./run_model resnet18.om input output")
        job.assert_output_is_right()
        inside(f"{home}/bin/cairn run resnet18.om image.npy")
        assert "set_env.sh'" not in inside(f"source {home}/set_env.sh; cairn doctor")

    inside("tar -xzf cairn-nnrt_*.tar.gz")
    assert_runs_the_model("cairn-nnrt-*")
    inside("dpkg --install cairn-nnrt_*.deb")
    assert_runs_the_model("/opt/cairn")

    inside("apt-get install --yes --no-install-recommends ./*.deb")
    kernel = inside("""
        source /opt/cairn/set_env.sh
        atc --model=resnet18.onnx --framework=5 --output=resnet18 --soc_version=Ascend910B3
        python3 -c 'import acl, ctypes, tbe; ctypes.CDLL("libhccl.so")'
        bisheng add.cpp -o add
        ./add
    """)
    assert "results are right" in kernel
    assert_runs_the_model("/opt/cairn")
    inside("dpkg --install ./*.deb")  # Over themselves, as an upgrade is.
    assert_runs_the_model("/opt/cairn")
    inside("dpkg --purge " + " ".join(f"cairn-{part}" for part in PARTS))
    assert not (root / "opt/cairn").exists()


@pytest.mark.skipif(NATIVE == "aarch64", reason="the other tests have run it without an emulator")
class TestArmUnderQemu:
    @pytest.fixture
    def root(self, tmp_path):
        return unpacked("toolkit", tmp_path, "aarch64")

    @pytest.fixture
    def emulate(self, root, tmp_path):
        """On a system of only the C and C++ libraries and zlib, with the cross compiler."""
        system, tools = tmp_path / "system", tmp_path / "tools"
        (system / "lib").mkdir(parents=True)
        sysroot = REPOSITORY / "build" / "sysroot-aarch64"
        for name in ("ld-linux-aarch64", "libc", "libm", "libgcc_s", "libstdc++", "libz"):
            (library,) = sysroot.glob(f"**/lib/aarch64-linux-gnu/{name}.so.?")
            shutil.copy(library, system / "lib")
        tools.mkdir()
        for name in ("g++", "ld", "objcopy"):
            (tools / name).symlink_to(shutil.which(f"aarch64-linux-gnu-{name}"))
        shell = sourced_environment(root, {"PATH": f"{tools}:{BARE['PATH']}"})
        return lambda *words, **settings: run(
            ["qemu-aarch64", "-L", system, *words], shell | settings
        )

    def test_atc_and_a_model(self, root, emulate, toolkit, tmp_path):
        job = Job(tmp_path / "job")
        job.build_client(root, "aarch64-linux-gnu-gcc")
        flags = ["--framework=5", "--soc_version=Ascend910B3", "--export_compile_stat=0"]
        model = job.folder / "by_arm.om"
        emulate(root / "bin/atc", f"--model={job.network.onnx_path}", f"--output={model}", *flags)
        # An .om knows no processor.
        for each in (model, job.network.compile(toolkit)):
            emulate(job.folder / "run_model", each, job.folder / "input", job.folder / "output")
            job.assert_output_is_right()
        assert "neon" in emulate(root / "bin/cairn", "doctor")

    @pytest.mark.parametrize("kernel", ["add", "matmul"])
    def test_a_kernel(self, root, emulate, tmp_path, kernel):
        emulate(root / "bin/bisheng", KERNELS / f"{kernel}.cpp", "-o", tmp_path / kernel)
        assert "results are right" in emulate(tmp_path / kernel, CAIRN_CHECK="1")
