#!/usr/bin/env python3
"""Builds Crumple with other compilers and for other machines. Run alone, it builds the client SDK into build/sdk."""
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILDS = ROOT / "build" / "portable"
SOURCES = BUILDS / "sources"
EMSCRIPTEN = ROOT / "build" / "emscripten"
SOURCE_PACKAGES = ["highway", "libfixmath", "libpng1.6", "libsodium", "libzstd", "zlib"]
PROGRAM_SUFFIXES = {"Windows": ".exe", "Emscripten": ".js"}
# The last keeps the builder's paths out of what a server hands to everyone.
WASM_FLAGS = f"-fwasm-exceptions -msimd128 -ffile-prefix-map={shlex.quote(str(ROOT))}/="


@dataclass(frozen=True)
class Toolchain:
    name: str
    c_compiler: str
    cxx_compiler: str
    optimisation: str
    packages: tuple[str, ...] = ()
    system: str = "Linux"
    # What its programs run under.
    runner: tuple[str, ...] = ()
    # The builds that users get keep the project's own choice of optimisation for each folder.
    is_sdk: bool = False

    @property
    def folder(self) -> Path:
        return BUILDS / self.name

    def command(self, program: str) -> list[str]:
        return [*self.runner, str(self.folder / "bin" / program) + PROGRAM_SUFFIXES.get(self.system, "")]


def under_qemu(name: str, triple: str, qemu: str) -> Toolchain:
    return Toolchain(name, f"{triple}-gcc", f"{triple}-g++", "-O1", (f"g++-{triple}", "qemu-user"),
                     runner=(f"qemu-{qemu}", "-L", f"/usr/{triple}"))


LINUX = Toolchain("linux", "gcc", "g++", "-O2", is_sdk=True)
WINDOWS = Toolchain("windows", "x86_64-w64-mingw32-gcc-posix", "x86_64-w64-mingw32-g++-posix", "-O2",
                    ("g++-mingw-w64-x86-64-posix",), "Windows", ("wine",), is_sdk=True)
WASM = Toolchain("wasm", "emcc", "em++", "-O2", system="Emscripten", runner=(str(EMSCRIPTEN / "bin" / "node"),), is_sdk=True)
TOOLCHAINS = {toolchain.name: toolchain for toolchain in [
    LINUX,
    Toolchain("gcc-O0", "gcc", "g++", "-O0"),
    Toolchain("clang-O0", "clang-19", "clang++-19", "-O0", ("clang-19",)),
    Toolchain("clang-O3", "clang-19", "clang++-19", "-O3", ("clang-19",)),
    under_qemu("aarch64", "aarch64-linux-gnu", "aarch64"),
    under_qemu("armhf", "arm-linux-gnueabihf", "arm"),
    under_qemu("s390x", "s390x-linux-gnu", "s390x"),
    WINDOWS,
    WASM,
]}


def install(*packages: str) -> None:
    subprocess.run([str(ROOT / "dev"), "install", *packages], check=True)


def install_from_conda_forge(folder: Path, *packages: str) -> None:
    if (folder / "bin").exists():
        return
    names = " and ".join(packages)
    if shutil.which("micromamba") is None:
        sys.exit(f"This needs {names} from conda-forge, and micromamba to install it into {folder.relative_to(ROOT)}.\n"
                 "Put micromamba on PATH, and run it again.")
    print(f"Installing {names} from conda-forge", file=sys.stderr)
    # A half-made folder must not pass for a whole one.
    try:
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", folder, "-c", "conda-forge", *packages], stdout=sys.stderr, check=True)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def emscripten_environment() -> dict[str, str]:
    """With its Node.js and npm, since Debian's of each is too old. It also has a linker, which no other build may see."""
    install_from_conda_forge(EMSCRIPTEN, "emscripten=4.0.9")
    return {**os.environ, "PATH": f"{EMSCRIPTEN / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def fetch_sources() -> None:
    """From the machine's own Debian mirror, with lists of its own, so that the system's settings stay as they are."""
    missing = [package for package in SOURCE_PACKAGES if not (SOURCES / package).exists()]
    if not missing:
        return
    install("dpkg-dev")
    SOURCES.mkdir(parents=True, exist_ok=True)
    mirrors = subprocess.check_output(["apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main",
                                       "Created-By: Packages", "Origin: Debian"], text=True)
    if not mirrors:
        sys.exit("apt knows no Debian mirror: run apt-get update")
    with tempfile.TemporaryDirectory(dir=SOURCES) as name:
        work = Path(name)
        (work / "lists" / "partial").mkdir(parents=True)
        (work / "sources.list").write_text("\n".join(sorted(set(mirrors.splitlines()))) + "\n")
        apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={work}/sources.list", "-oDir::Etc::SourceParts=/dev/null",
               f"-oDir::State::Lists={work}/lists", f"-oDir::Cache={work}", "-oAPT::Sandbox::User=root"]
        subprocess.run([*apt, "update"], check=True)
        for package in missing:
            if subprocess.run([*apt, "source", package], cwd=work, capture_output=True, check=False).returncode != 0:
                print(f"The mirror lacks the newest source of {package}, so this is the release's.", file=sys.stderr)
                subprocess.run([*apt, "source", f"{package}/bookworm"], cwd=work, stdout=subprocess.DEVNULL, check=True)
            next(path for path in work.glob(f"{package}-*") if path.is_dir()).rename(SOURCES / package)


def build(toolchain: Toolchain, *targets: str) -> None:
    install(*toolchain.packages)
    fetch_sources()
    settings = {
        "CMAKE_SYSTEM_NAME": toolchain.system,
        "CMAKE_C_COMPILER": toolchain.c_compiler,
        "CMAKE_CXX_COMPILER": toolchain.cxx_compiler,
        "CMAKE_BUILD_TYPE": "Release" if toolchain.is_sdk else "None",
        "CMAKE_C_FLAGS": "-O2" if toolchain.is_sdk else "-O1",
        "CMAKE_CXX_FLAGS": f"{toolchain.optimisation} -Wno-psabi" if toolchain.name == "armhf" else toolchain.optimisation,
        "CMAKE_CXX_FLAGS_RELEASE": "",
        "CMAKE_EXE_LINKER_FLAGS": "-static" if toolchain.system == "Windows" else "",
        "CRUMPLE_LIBRARY_SOURCES": str(SOURCES),
    }
    launcher, environment = [], None
    if toolchain is WASM:
        launcher, environment = ["emcmake"], emscripten_environment()
        settings["CMAKE_C_FLAGS"] += f" {WASM_FLAGS}"
        # libc++ 19 counts std::jthread as experimental.
        settings["CMAKE_CXX_FLAGS"] += f" {WASM_FLAGS} -D_LIBCPP_ENABLE_EXPERIMENTAL"
        # Past -O1 the link optimises everything again, which takes minutes and fails in the binaryen that this release pins.
        settings["CMAKE_EXE_LINKER_FLAGS"] = "-O1 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=4MB -Wno-version-check"
        for key in ("CMAKE_SYSTEM_NAME", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"):
            del settings[key]
    subprocess.run([*launcher, "cmake", "-S", ROOT, "-B", toolchain.folder, "-G", "Ninja", "--log-level=WARNING",
                    *(f"-D{key}={value}" for key, value in settings.items())], env=environment, stdout=subprocess.DEVNULL, check=True)
    subprocess.run(["ninja", "-C", toolchain.folder, "-j", str(os.cpu_count()), "-k", "0", *targets], env=environment,
                   stdout=sys.stderr, check=True)


def exported_names(library: Path) -> list[str]:
    if library.suffix == ".so":
        return subprocess.check_output(["nm", "--dynamic", "--defined-only", "--just-symbols", library], text=True).split()
    listing = subprocess.check_output(["objdump", "-p", library], text=True)
    table = listing.split("[Ordinal/Name Pointer] Table\n")[1].split("\n\n")[0]
    return [line.split()[-1] for line in table.splitlines()]


def build_sdk(toolchain: Toolchain) -> None:
    build(toolchain, "crumple_sdk", "drive")
    folder = ROOT / "build" / "sdk" / toolchain.name
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run(["cmake", "--install", toolchain.folder, "--prefix", folder, "--component", "sdk"],
                   stdout=subprocess.DEVNULL, check=True)
    library = folder / "lib" / ("crumple_client.dll" if toolchain is WINDOWS else "libcrumple_client.so")
    names = exported_names(library)
    strangers = [name for name in names if not name.startswith("crumple_")]
    if strangers:
        sys.exit(f"{library} exports {', '.join(strangers)}")
    print(f"{library.relative_to(ROOT)}: {library.stat().st_size / 1e6:.1f} MB, {len(names)} functions")


if __name__ == "__main__":
    for sdk in (LINUX, WINDOWS):
        build_sdk(sdk)
