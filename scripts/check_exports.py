#!/usr/bin/env python3
"""Fails unless each shared library exports all of its public API and nothing else.

Usage: check_exports.py STATIC_CLIENT SHARED_CLIENT SHARED_HOST
"""
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterable

HEADERS = Path(__file__).resolve().parent.parent / "include" / "crumple"
# Internal namespaces are in lower case, so this is a C function, a free function or a public class's member.
PUBLIC = re.compile(r"crumple_\w+$|crumple::\w+[(\[]|crumple::[A-Z]\w*::(?!\w+::)")
ERROR_TYPE = re.compile(r"(typeinfo|typeinfo name|vtable) for crumple::InputError$")


def symbols(*arguments: str) -> dict[str, str]:
    """The kind of each defined symbol, as nm's letter."""
    listing = subprocess.run(["nm", "--demangle", "--defined-only", *arguments], capture_output=True, text=True, check=True)
    rows = (line.split(maxsplit=2) for line in listing.stdout.splitlines())
    return {row[2]: row[1] for row in rows if len(row) == 3}


def declared(headers: Iterable[Path]) -> set[str]:
    return {name for header in headers for name in re.findall(r"\b(crumple_\w+)\(", header.read_text(encoding="utf-8"))}


def main(static: str, shared: str, host: str) -> int:
    exported = symbols("--dynamic", shared)
    wanted = {name for name, kind in symbols(static).items() if kind == "T" and PUBLIC.match(name)}
    wanted |= declared(HEADERS.glob("c_*.h"))
    faults = [f"not exported: {name}" for name in sorted(wanted - exported.keys())]
    faults += [f"not public: {name}" for name in exported if not PUBLIC.match(name) and not ERROR_TYPE.match(name)]
    hosting = declared(HEADERS / name for name in ("server_c.h", "world_c.h", "world_c_types.h"))
    faults += [f"the host library and its headers differ in: {name}" for name in sorted(hosting ^ symbols("--dynamic", host).keys())]
    print("\n".join(faults) or f"exports: {len(exported)} symbols, all of them public")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
