#!/usr/bin/env python3
"""Fails unless the C compiler lays out every struct as c_declarations.py says, since the bindings go by that.

Usage: check_c_layouts.py [COMPILER]
"""
import platform
import subprocess
import sys
from typing import Iterator

from c_declarations import HEADERS, Declarations, client_headers, read_headers

# By the size of a pointer. With its doubles aligned, 32-bit x86 lays structs out as wasm32 does.
TARGETS: dict[int, list[str]] = {8: [], 4: ["-m32", "-malign-double"]} if platform.machine() == "x86_64" else {8: []}


def claims(api: Declarations, pointer_size: int) -> Iterator[str]:
    for constant in [*api.constants, *(value for enum in api.enums for value in enum.values)]:
        yield f"{constant.name} == {constant.value}"
    for name, struct in api.structs.items():
        layout = api.layout(name, pointer_size)
        yield f"sizeof({name}) == {layout.size} && _Alignof({name}) == {layout.alignment}"
        for field in struct.fields:
            size = api.layout(field.type, pointer_size).size * (field.length or 1)
            yield f"offsetof({name}, {field.name}) == {layout.offsets[field.name]} && sizeof((({name}*)0)->{field.name}) == {size}"


def main(compiler: str = "cc") -> int:
    headers = [*client_headers(), HEADERS / "server_c.h"]
    api = read_headers(headers)
    for pointer_size, flags in TARGETS.items():
        lines = [*(f'#include "{header}"' for header in headers),
                 *(f'_Static_assert({claim}, "{claim}");' for claim in claims(api, pointer_size))]
        command = [compiler, *flags, "-std=c11", "-Wpedantic", "-Werror", "-ffreestanding", "-fsyntax-only",
                   f"-I{HEADERS.parent}", "-xc", "-"]
        if subprocess.run(command, input="\n".join(lines), text=True, check=False).returncode != 0:
            return 1
    print(f"layouts: the compiler agrees on {len(api.structs)} structs, for pointers of {' and '.join(map(str, TARGETS))} bytes")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
