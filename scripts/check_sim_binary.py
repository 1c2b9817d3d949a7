#!/usr/bin/env python3
"""Fails if the compiled simulation does floating-point arithmetic, or calls anything that is not pure.

The source check cannot see a float that a library header brings in. This reads the machine code instead.
"""
import re
import subprocess
import sys

# The others keep caches, or misread text.
PURE_FIXMATH = {f"fix16_{name}" for name in "add sub mul div sadd ssub smul sdiv sqrt lerp8 lerp16 lerp32".split()}
FLOAT_FUNCTION = re.compile(r"(?:a?(?:sin|cos|tan)h?|atan2|sincos|sqrt|cbrt|pow|exp2?|log(?:2|10)?|fmod|hypot|l?l?round|floor|ceil|ldexp|frexp)[fl]?")
# x86-64 (SSE, AVX and x87), then AArch64. Moves and shuffles of vector registers are no arithmetic.
FLOAT_INSTRUCTION = re.compile(
    r"v?(?:add|sub|mul|div|sqrt|rsqrt|rcp|min|max|round|u?comi)[sp][sd]|v?cvt\w+|vfn?m(?:add|sub)\w+|fi?(?:ld|stp?)[lst]*"
    r"|f(?:add|sub|mul|div|sqrt|n?m(?:add|sub)|ml[as]|cmpe?|cvt\w*)[rpls]*|[su]cvtf"
)


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def findings(library: str) -> list[str]:
    faults = []
    for symbol in sorted(set(re.findall(r"^\s+U (\S+)$", output_of("nm", library), re.MULTILINE))):
        if FLOAT_FUNCTION.fullmatch(symbol) or (symbol.startswith("fix16_") and symbol not in PURE_FIXMATH):
            faults.append(f"calls {symbol}")
    function = ""
    for line in output_of("objdump", "--disassemble", "--demangle", "--no-show-raw-insn", library).splitlines():
        words = line.split()
        if line.endswith(">:"):
            function = line
        elif len(words) > 1 and words[0].endswith(":") and FLOAT_INSTRUCTION.fullmatch(words[1]):
            faults.append(f"{words[1]} in {function}")
    return faults


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit("Usage: check_sim_binary.py LIBRARY")
    faults = findings(sys.argv[1])
    print("\n".join(faults) or "the simulation's code is integer-only and pure")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
