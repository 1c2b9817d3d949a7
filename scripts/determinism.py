#!/usr/bin/env python3
"""Replays a corpus of logs in builds for other compilers and machines, and compares every tick's hash."""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from local_server import local_server
from portable import BUILDS, LINUX, ROOT, TOOLCHAINS, WASM, WINDOWS, Toolchain, build, install

REFERENCE = str(ROOT / "build" / "release" / "bin" / "conformance")
GOLDEN = ROOT / "tests" / "determinism" / "golden"
GOLDEN_SCENES = 2
CORPUS_SCENES = 12
# Threads, and the widest vectors allowed.
EXECUTIONS = [(1, "auto"), (2, "scalar"), (7, "4"), (2, "8")]


def output_of(command: list[str]) -> tuple[bool, str]:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode == 0, result.stdout.strip() + ("" if result.returncode == 0 else result.stderr)


def report(name: str, passed: bool, text: str) -> bool:
    print(f"{'ok  ' if passed else 'FAIL'} {name}: {text}", flush=True)
    return passed


def check_bits(name: str, program: list[str], corpus: Path, executions: list[tuple[int, str]]) -> bool:
    commands = [[*program, "check", str(corpus), str(threads), simd] for threads, simd in executions]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        *checks, baked = pool.map(output_of, [*commands, [*program, "bake"]])
    bakes_alike = baked == output_of([REFERENCE, "bake"]) and baked[0]
    results = [report(name, *check) for check in checks]
    return report(name, bakes_alike, "bakes the same bytes" if bakes_alike else f"bakes {baked[1]}") and all(results)


def check_client(toolchain: Toolchain) -> bool:
    build(toolchain, "drive")
    with local_server("derby") as server:
        passed, text = output_of([*toolchain.command("drive"), server.token(), "3"])
    return report(toolchain.name, passed and "km/h" in text, "the C example drives: " + " / ".join(text.splitlines()[-2:]))


def check_ordering(toolchain: Toolchain) -> bool:
    """On a big-endian machine, g++ 12's `<` compares only the first bytes of two vectors of wide unsigned integers."""
    libraries = sorted(toolchain.folder.rglob("libcrumple_*.a"))
    symbols = subprocess.check_output(["nm", "--demangle", *libraries], text=True).splitlines()
    found = [line for line in symbols if re.search(r"lexicographical_compare_three_way<[^,]*unsigned (short|int|long)", line)]
    return report(toolchain.name, not found, found[0] if found else "orders no vectors of wide unsigned integers")


def check(toolchain: Toolchain, corpus: Path, quick: bool) -> bool:
    if toolchain is WINDOWS:
        install("wine", "wine64")
        os.environ.update(WINEPREFIX=str(BUILDS / "wine"), WINEDEBUG="-all")
        # Programs that start together would race to make the prefix.
        subprocess.run(["wineboot", "--init"], check=True)
    build(toolchain, "conformance")
    # Emulated and unoptimised builds are slow, and no other machine here has more than one vector width.
    is_slow = toolchain.optimisation == "-O0" or toolchain.runner not in ((), WINDOWS.runner)
    executions = [(2, "auto")] if quick else [(1, "auto"), (7, "scalar")] if is_slow else EXECUTIONS
    if toolchain is WASM:
        # It is built without threads, which a page may use only under headers that not every host can send.
        executions = [(1, "auto")] if quick else [(1, "auto"), (1, "scalar")]
    same_bits = check_bits(toolchain.name, toolchain.command("conformance"), corpus, executions)
    # Only an unoptimised build keeps a symbol for every template that it uses.
    if toolchain.optimisation == "-O0" and not check_ordering(toolchain):
        return False
    return (toolchain not in (LINUX, WINDOWS) or check_client(toolchain)) and same_bits


def record_golden() -> int:
    passed, text = output_of([REFERENCE, "check", str(GOLDEN), "1", "auto"])
    if GOLDEN.exists() and not passed and "simulation revision" not in text:
        sys.exit(f"{text}\nThe bits have changed, so raise kSimulationRevision in sim/core/settings.h first.")
    return subprocess.run([REFERENCE, "record", GOLDEN, str(GOLDEN_SCENES)], check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev determinism", description=__doc__)
    parser.add_argument("builds", nargs="*", help=f"all of them by default: {', '.join(TOOLCHAINS)}")
    parser.add_argument("--quick", action="store_true", help="only the golden logs, once in each build")
    parser.add_argument("--record-golden", action="store_true", help="replace the golden logs, and stop")
    arguments = parser.parse_args()
    if unknown := set(arguments.builds) - TOOLCHAINS.keys():
        parser.error(f"no build is called {', '.join(sorted(unknown))}; there are {', '.join(TOOLCHAINS)}")
    if arguments.record_golden:
        return record_golden()

    with tempfile.TemporaryDirectory() as folder:
        corpus = GOLDEN if arguments.quick else Path(folder)
        if not arguments.quick:
            subprocess.run([REFERENCE, "record", corpus, str(CORPUS_SCENES)], check=True)
            subprocess.run([REFERENCE, "record-large", corpus], check=True)
            for scene in ("level", "gateway"):
                subprocess.run([Path(REFERENCE).with_name("crumple"), "run", ROOT / "examples" / f"{scene}.toml", "--ticks", "240",
                                "--record", corpus / f"{scene}.crlog"], capture_output=True, check=True)
        results = [check_bits("release", [REFERENCE], corpus, EXECUTIONS)]
        results += [check(TOOLCHAINS[name], corpus, arguments.quick) for name in arguments.builds or TOOLCHAINS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
