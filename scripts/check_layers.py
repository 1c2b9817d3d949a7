#!/usr/bin/env python3
"""Fails if an include points the wrong way or folders include each other, or if the simulation's source mentions floating
point, a clock or I/O."""
import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
MAY_INCLUDE: dict[str, set[str]] = {
    "include": set(),
    "sim": {"sim"},
    "protocol": {"sim", "protocol"},
    "content": {"sim", "protocol", "content"},
    "server": {"sim", "protocol", "content", "server"},
    "client": {"sim", "protocol", "client"},
    "cli": {"sim", "protocol", "content", "server", "client", "cli"},
}
VIEWER = ("client", "viewer")
SIM_ORDER = ["math", "collision", "dynamics", "core", "joints", "breakables", "dents", "water", "vehicles", "characters", "world",
             "prediction"]
# A failed assertion says where it is before it aborts.
ASSERTION_OUTPUT = ("sim/math/assert.cpp", "#include <cstdio>")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include "(.+)"', re.MULTILINE)
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
BANNED_IN_SIM = {
    "floating point": re.compile(r"\b(?:float|double|float\d+_t)\b|<c?math(?:\.h)?>"),
    # A literal with a unit, such as 0.35_m, is read digit by digit at compile time.
    "a floating-point literal": re.compile(r"(?<![\w.'])(?:\d[\d']*(?:\.(?![\d']*_)|[eE][-+]?\d)|\.\d)"),
    "a clock or I/O": re.compile(r"<(?:chrono|ctime|cstdio|iostream|fstream|filesystem|random)>"),
    "an order that differs between standard libraries": re.compile(r"\bunordered_(?:map|set)\b|\bnth_element\b"),
}


def may_include(file: tuple[str, ...], header: tuple[str, ...]) -> bool:
    if header[0] not in MAY_INCLUDE:
        return True
    # The viewer shows what a game can do with the public headers alone.
    if VIEWER in (file[:2], header[:2]) and file[0] == "client":
        return file[:2] == header[:2]
    if header[0] not in MAY_INCLUDE[file[0]]:
        return False
    return file[0] != "sim" or SIM_ORDER.index(header[1]) <= SIM_ORDER.index(file[1])


def findings(file: Path, text: str) -> Iterator[str]:
    """The faults in `text`, read as the source of `file`, a path relative to the project's root."""
    for number, line in enumerate(text.splitlines(), 1):
        include = INCLUDE.match(line)
        if include and not may_include(file.parts, Path(include[1]).parts):
            yield f"{file}:{number}: may not include {include[1]}"
    if file.parts[0] != "sim":
        return
    code = COMMENT_OR_STRING.sub(lambda match: "\n" * match[0].count("\n"), text)
    for number, line in enumerate(code.splitlines(), 1):
        for what, pattern in BANNED_IN_SIM.items():
            if pattern.search(line) and (file.as_posix(), line) != ASSERTION_OUTPUT:
                yield f"{file}:{number}: {what} in the simulation: {line.strip()}"


def cycles(texts: dict[Path, str]) -> Iterator[str]:
    """At every depth: an include joins the two folders in which the paths part. A folder's own files count as one more."""
    reasons: dict[str, dict[str, str]] = {}
    for file, text in texts.items():
        for header in map(Path, INCLUDE.findall(text)):
            if header in texts and header.parent != file.parent:
                depth = next(at for at, (own, other) in enumerate(zip(file.parts, header.parts)) if own != other)
                user, used = ("/".join(path.parent.parts[:depth + 1]) for path in (file, header))
                reasons.setdefault(user, {}).setdefault(used, f"{file} includes {header}")
    try:
        TopologicalSorter(reasons).prepare()
    except CycleError as error:
        loop = error.args[1]
        yield "folders include each other: " + "; ".join(reasons[user][used] for used, user in zip(loop, loop[1:]))


def main() -> int:
    files = [file for folder in MAY_INCLUDE for file in sorted((ROOT / folder).rglob("*")) if file.suffix in (".h", ".cpp")]
    texts = {file.relative_to(ROOT): file.read_text(encoding="utf-8") for file in files}
    faults = [*(fault for file, text in texts.items() for fault in findings(file, text)), *cycles(texts)]
    print("\n".join(faults) or f"layers: {len(files)} files are in order")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
