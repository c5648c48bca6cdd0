"""An emulated Arm machine with a PMU. Debian's arm64 packages serve as its root and as the
sysroot of the cross build."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, TESTS, has, run

CACHE = BUILD / "pmu"
ROOT = CACHE / "root"
TREE = CACHE / "build"
TRIPLET = "aarch64-linux-gnu"
TOOLS = {
    "qemu-system-aarch64": "qemu-system-arm",
    f"{TRIPLET}-gcc": f"gcc-{TRIPLET}",
    "cpio": "cpio",
}
PACKAGES = "busybox-static libc6-dev libgomp1 libpapi-dev libpfm4-dev libstdc++6 openmpi-bin"
MODULES = "virtio_mmio netfs fscache 9pnet 9pnet_virtio 9p".split()
COMPILER = [f"{TRIPLET}-gcc", f"--sysroot={ROOT}"]

INIT = """#!/busybox sh
for module in {modules}; do /busybox insmod /$module.ko; done
share="/busybox mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000"
$share,ro,cache=loose root /root
$share job /root/job
/busybox mount -t proc proc /root/proc
/busybox mount -t sysfs sys /root/sys
/busybox mount -t devtmpfs dev /root/dev
/busybox mkdir /root/dev/shm
/busybox mount -t tmpfs tmp /root/tmp
/busybox ip link set lo up
/busybox hostname guest
/busybox chroot /root /bin/busybox sh /job/script
/busybox umount /root/job
/busybox poweroff -f
"""


def install_tools():
    missing = [package for tool, package in TOOLS.items() if not has(tool)]
    if not has("apt-get") or (missing and os.geteuid() != 0):
        pytest.skip(f"needs Debian's apt-get and the packages {' '.join(TOOLS.values())}")
    if missing:
        quiet = {"env": {"DEBIAN_FRONTEND": "noninteractive"}, "timeout": 600}
        run("apt-get", "update", status=None, **quiet)
        run("apt-get", "install", "-y", "--no-install-recommends", *missing, **quiet)


def download():
    """Uses this machine's apt sources with a state of its own, so that nothing is installed."""
    state = CACHE / "apt"
    shutil.rmtree(state, ignore_errors=True)
    for folder in "lists", "archives":
        (state / folder / "partial").mkdir(parents=True)
    (state / "status").touch()
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "APT::Install-Recommends": "false",
        "APT::Sandbox::User": "root",
        "Acquire::Retries": "3",
        "Dir::Cache": state,
        "Dir::Cache::archives": state / "archives",
        "Dir::State": state,
        "Dir::State::lists": state / "lists",
        "Dir::State::status": state / "status",
    }
    options = [f"-o{name}={value}" for name, value in settings.items()]

    def apt(tool, *words, **more):
        return run(tool, *options, *words, cwd=state / "archives", timeout=600, **more).stdout

    # A source that has no arm64 packages does no harm.
    apt("apt-get", "update", status=None)
    apt("apt-get", "install", "-y", "--download-only", *PACKAGES.split())
    kernel = re.search(r"Depends: (\S+)", apt("apt-cache", "depends", "linux-image-arm64"))[1]
    # These two without their dependencies, which are large and not used.
    apt("apt-get", "download", kernel, "libopenmpi-dev")
    return sorted((state / "archives").glob("*.deb"))


def unpack():
    done = ROOT / "unpacked"
    if done.exists() and done.read_text() == PACKAGES:
        return
    shutil.rmtree(ROOT, ignore_errors=True)
    for folder in "dev", "job", "proc", "sys", "tmp", "etc":
        (ROOT / folder).mkdir(parents=True)
    for package in download():
        run("dpkg-deb", "-x", package, ROOT)
    # The cross linker would follow an absolute link out of the root.
    for link in (ROOT / "usr/lib" / TRIPLET).iterdir():
        if link.is_symlink() and (target := os.readlink(link)).startswith("/"):
            link.unlink()
            link.symlink_to(os.path.relpath(f"{ROOT}{target}", link.parent))
    (ROOT / "etc/passwd").write_text("root:x:0:0::/tmp:/bin/sh\n")
    (ROOT / "etc/hosts").write_text("127.0.0.1 localhost guest\n")
    shutil.rmtree(CACHE / "apt")
    done.write_text(PACKAGES)


def build_runtime():
    TREE.mkdir(exist_ok=True)
    # Nothing of the native build may leak in.
    plain = ["env", "-i", f"PATH={os.environ['PATH']}"]
    if not (TREE / "Makefile").exists():
        unused = [
            f"{library}_{flags}= "
            for library in ("HDF5", "LIBDW", "JANSSON", "CUNIT")
            for flags in ("CFLAGS", "LIBS")
        ]
        options = [f"--host={TRIPLET}", "--without-mpi", f"CC={' '.join(COMPILER)}", "FC=no"]
        papi = ["PAPI_CFLAGS= ", "PAPI_LIBS=-lpapi"]
        run(*plain, SOURCE / "configure", *options, *papi, *unused, cwd=TREE)
    libraries = ["lib/libinst.so.1", "lib/inst/libinst-link.so"]
    run(*plain, "make", f"-j{os.cpu_count()}", *libraries, cwd=TREE, timeout=600)


def prepare():
    install_tools()
    unpack()
    build_runtime()


def build_program(source, job):
    """Links as instcc does. The program and libinst end up in `job`."""
    shutil.copy(TREE / "lib/libinst.so.1", job)
    includes = [
        TESTS / "programs",
        SOURCE / "libinst/include",
        ROOT / "usr/lib" / TRIPLET / "openmpi/include",
    ]
    run(
        *COMPILER,
        *[
            "-O2",
            "-g",
            "-w",
            "-D_GNU_SOURCE",
            "-fopenmp",
            TESTS / source,
            "-o",
            job / Path(source).stem,
        ],
        *[f"-I{folder}" for folder in includes],
        *["-Wl,--no-as-needed", TREE / "lib/inst/libinst-link.so", "-l:libmpi.so.40", "-lm"],
        "-Wl,-rpath,$ORIGIN",
    )


def make_initramfs(folder):
    (folder / "root").mkdir(parents=True)
    shutil.copy(ROOT / "bin/busybox", folder)
    for name in MODULES:
        shutil.copy(next((ROOT / "lib/modules").rglob(f"{name}.ko")), folder)
    (folder / "init").write_text(INIT.format(modules=" ".join(MODULES)))
    (folder / "init").chmod(0o755)
    run("sh", "-c", "find . | cpio -o -H newc >../initramfs", cwd=folder)
    return folder.parent / "initramfs"


def boot(job, script):
    """Runs a shell script in the folder `job`, and returns what the console showed."""
    # The folder keeps its name in the guest, so that the host finds the programs' symbols.
    here = shlex.quote(str(job))
    (job / "script").write_text(
        f"busybox=/bin/busybox\n$busybox mkdir -p {here}\n$busybox mount --bind /job {here}\n"
        f"cd {here}\n{script}\n"
    )
    shares = []
    for tag, folder in ("root", ROOT), ("job", job):
        shares += ["-fsdev", f"local,id={tag},path={folder},security_model=none"]
        shares += ["-device", f"virtio-9p-device,fsdev={tag},mount_tag={tag}"]
    return run(
        *["qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a57", "-smp", "1", "-m", "1024"],
        # Only with -icount does the emulated PMU count instructions.
        *["-icount", "shift=0,sleep=off", "-nic", "none", "-nographic", "-no-reboot"],
        *["-kernel", next((ROOT / "boot").glob("vmlinuz-*"))],
        *["-initrd", make_initramfs(job / "boot")],
        *["-append", "console=ttyAMA0 quiet panic=-1"],
        *shares,
        timeout=280,
    ).stdout
