#!/usr/bin/env python3
"""Builds the browser client into build/web: the page that the server serves, and the npm package."""
import argparse
import filecmp
import shutil
import subprocess
import sys
from pathlib import Path

from generate_typescript import generate
from portable import EMSCRIPTEN, ROOT, SOURCES, WASM, build, emscripten_environment, install

WEB = ROOT / "client" / "web"
OUTPUT = ROOT / "build" / "web"
MODULES = ["client", "verifier"]


def run(*command: str) -> None:
    subprocess.run(command, cwd=WEB, env=emscripten_environment(), stdout=sys.stderr, check=True)


def install_modules() -> None:
    lock, installed = WEB / "package-lock.json", WEB / "node_modules" / ".installed-lock.json"
    if not installed.exists() or not filecmp.cmp(lock, installed):
        run("npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts")
        shutil.copyfile(lock, installed)


def licences() -> str:
    """Of all that the WebAssembly modules hold."""
    files = {"Crumple": ROOT / "LICENSE"}
    files |= {name: SOURCES / name / "debian" / "copyright" for name in ("highway", "libfixmath", "libsodium", "libzstd")}
    files |= {name.removesuffix("-dev"): Path("/usr/share/doc") / name / "copyright" for name in (
        "libfast-float-dev", "libflatbuffers-dev", "libfmt-dev", "libglm-dev", "libutfcpp-dev", "libxxhash-dev", "nlohmann-json3-dev")}
    emscripten = next((EMSCRIPTEN / "lib").glob("emscripten-*"))
    files |= {"Emscripten": emscripten / "LICENSE", "musl": emscripten / "system/lib/libc/musl/COPYRIGHT",
              "libc++": emscripten / "system/lib/libcxx/LICENSE.TXT"}
    return "".join(f"==== {name} ====\n\n{file.read_text(encoding='utf-8')}\n\n" for name, file in files.items())


def build_web() -> None:
    build(WASM, *(f"{name}_module" for name in MODULES))
    install_modules()
    generate()
    shutil.rmtree(WEB / "dist", ignore_errors=True)
    run("npx", "tsc", "-p", "tsconfig.package.json")
    for name in MODULES:
        for suffix in (".js", ".wasm"):
            shutil.copy(WASM.folder / "bin" / (name + suffix), WEB / "dist" / "native")
    (WEB / "dist" / "LICENCES.txt").write_text(licences(), encoding="utf-8")
    run("npx", "vite", "build", "--logLevel", "warn")
    three = (WEB / "node_modules" / "three" / "LICENSE").read_text(encoding="utf-8")
    (OUTPUT / "play" / "LICENCES.txt").write_text(f"{licences()}==== three.js ====\n\n{three}", encoding="utf-8")
    for old in OUTPUT.glob("*.tgz"):
        old.unlink()
    run("npm", "pack", "--silent", "--pack-destination", str(OUTPUT))
    print(f"The page is in {(OUTPUT / 'play').relative_to(ROOT)}, where `crumple serve` finds it.\n"
          f"The npm package is {next(OUTPUT.glob('*.tgz')).relative_to(ROOT)}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev web", description=__doc__)
    parser.add_argument("then", nargs="?", choices=["test", "benchmark"], help="what to do with it in Chromium")
    then = parser.parse_args().then
    build_web()
    if then and shutil.which("chromium") is None:
        install("chromium")
    if then == "test":
        run("npm", "run", "--silent", "lint")
    if then:
        run("npm", "run", "--silent", then)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(map(str, error.cmd))} failed")
