#!/usr/bin/env python3
"""Shows that the code compiles a file at a time, and means the same as when many files are one unit.

In one unit, a file sees its neighbours' private functions and headers, so a call can go to another overload. This builds
both ways with g++, unoptimised, and compares what each function calls.
"""
import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ["crumple", "crumple-viewer", "crumple_client_shared"]
FUNCTION = re.compile(r"^[0-9a-f]+ <(\S+)>:$")
# A call within the object names its target. Any other is left to the linker, and the next line has its relocation.
TARGET = re.compile(r"\t(?:call|lea) .* <([^+>]+)>$|R_X86_64_(?:PLT32|(?:REX_)?GOTPCRELX?)\t([^-+\s]+)")
# Until it is linked, such a call seems to go to whatever follows it.
UNLINKED = re.compile(r" <\S+>(?=\n[^\n]*R_X86_64)")
# Which clean-ups a function needs depends on what the compiler has seen of those that it calls.
DESTRUCTOR = re.compile(r"D[012]Ev$")

Calls = dict[str, set[str]]


def build(name: str, targets: list[str], *settings: str) -> Path:
    folder = ROOT / "build" / name
    subprocess.run(["cmake", "--preset", "debug", "-B", folder, "--log-level=WARNING", "-DCMAKE_CXX_FLAGS_DEBUG=", *settings],
                   cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
    if subprocess.run(["ninja", "-C", folder, "-j", str(os.cpu_count()), "-k", "0", *targets], stdout=sys.stderr, check=False).returncode != 0:
        sys.exit(f"The build in {folder.relative_to(ROOT)} failed.")
    return folder


def calls_in(unit: Path) -> Calls:
    """Of the project's functions in an object's own code. Inline functions and templates have sections of their own."""
    listing = subprocess.run(["objdump", "--disassemble", "--reloc", "--no-show-raw-insn", "--section=.text", unit],
                             capture_output=True, text=True, check=False).stdout
    calls: Calls = defaultdict(set)
    caller = ""
    for line in UNLINKED.sub("", listing.replace(".localalias", "")).splitlines():
        if start := FUNCTION.match(line):
            caller = start[1]
        elif (target := TARGET.search(line)) and re.match(r"_ZZ?NK?7crumple", caller):
            callee = target[1] or target[2]
            if re.match(r"_ZNK?7crumple", callee) and not DESTRUCTOR.search(callee):
                calls[caller].add(callee)
    return calls


def calls_of(folder: Path) -> Calls:
    inputs = subprocess.check_output(["ninja", "-C", folder, "-t", "inputs", *PROGRAMS], text=True).splitlines()
    calls: Calls = defaultdict(set)
    with ProcessPoolExecutor() as pool:
        for unit in pool.map(calls_in, [folder / name for name in inputs if name.endswith(".o")]):
            for caller, callees in unit.items():
                calls[caller] |= callees
    return calls


def main() -> int:
    apart = calls_of(build("apart", PROGRAMS))
    # The benchmarks come along, since nothing else that CI runs links them.
    joined = calls_of(build("joined", [*PROGRAMS, "benchmarks"], "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=OFF"))
    faults = [f"{caller}\n  alone, calls {callee}" if callee in apart[caller] else f"{caller}\n  in its unit, calls {callee}"
              for caller in sorted(apart.keys() | joined.keys()) for callee in sorted(apart[caller] ^ joined[caller])]
    if faults or not apart:
        subprocess.run(["c++filt"], input="\n".join(faults or ["no function was found"]) + "\n", text=True, check=True)
        return 1
    print(f"unity: {len(apart)} functions make the same {sum(map(len, apart.values()))} calls either way")
    return 0


if __name__ == "__main__":
    sys.exit(main())
