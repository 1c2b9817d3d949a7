#!/usr/bin/env python3
"""Runs clang-format and clang-tidy on the project's C++, or on the files and folders named.

A file that passed clang-tidy is skipped until it, a project header that it includes or the configuration changes.
"""
import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The one preset that lists each file's own compile command.
BUILD = ROOT / "build" / "debug"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "crumple" / "tidy"
CLANG_FORMAT = "clang-format-19"
CLANG_TIDY = "clang-tidy-22"
BATCH_SIZE = 150


def source_files(paths: list[str]) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths]
    names = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout.split("\0")
    return sorted({ROOT / name for name in names if name.endswith((".cpp", ".h")) and (ROOT / name).exists()})


@functools.cache
def direct_includes(file: Path) -> list[Path]:
    names = re.findall(r'^\s*#\s*include [<"](.+)[>"]', file.read_text(encoding="utf-8"), re.MULTILINE)
    return [base / name for name in names for base in (ROOT, ROOT / "include") if (base / name).is_file()]


def fingerprint(file: Path) -> str:
    seen = {file, ROOT / ".clang-tidy"}
    pending = [file]
    while pending:
        fresh = set(direct_includes(pending.pop())) - seen
        seen |= fresh
        pending += fresh
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(seen))).hexdigest()


@functools.cache
def compile_flags() -> dict[Path, list[str]]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    flags = re.compile(r"-(?:[DI]|isystem|std=)")
    commands = {Path(entry["file"]).resolve(): entry["command"].replace("-isystem ", "-isystem") for entry in entries}
    return {file: list(filter(flags.match, shlex.split(command))) for file, command in commands.items()}


def private_names(file: Path) -> set[str]:
    """Those that would clash with another file's. One that this misses only costs a second try."""
    text = file.read_text(encoding="utf-8")
    private = "".join(re.findall(r"^namespace \{$(.*?)^\}  // namespace$", text, re.MULTILINE | re.DOTALL))
    types = re.findall(r"^(?:struct|class|enum class|enum|using) (\w+)\b(?![ :]*\w*::\w+;)", private, re.MULTILINE)
    values = re.findall(r"^(?!TEST|struct|class|enum|using|template|namespace)\w[^=({\n]*?\b(\w+)(?:\(| =|\{)", private, re.MULTILINE)
    return {*types, *values, *re.findall(r"^int (main)\(", text, re.MULTILINE)}


def family_of(file: Path) -> str:
    """Only files of one family are joined."""
    if '.inl.h"' in file.read_text(encoding="utf-8"):
        # It sets macros for a kernel's source.
        return str(file)
    top = file.relative_to(ROOT).parts[0]
    # The helpers of two test programs share names.
    return str(file.parent) if top == "tests" else top


def batches(files: list[Path]) -> list[list[Path]]:
    """Most of clang-tidy's time goes to the headers that files share, so it gets as many at once as can be joined."""
    packed: list[tuple[str, set[str], list[Path]]] = []
    for file in files:
        family = family_of(file)
        names = private_names(file)
        fits = (each for each in packed if each[0] == family and each[1].isdisjoint(names) and len(each[2]) < BATCH_SIZE)
        batch = next(fits, None)
        if batch is None:
            packed.append((family, names, [file]))
        else:
            batch[1].update(names)
            batch[2].append(file)
    return sorted((members for _, _, members in packed), key=len, reverse=True)


def tidy_findings(files: list[Path]) -> tuple[set[str], list[Path]]:
    """Checks the files as one unit. Also returns those that did not compile beside the others."""
    flags = [*dict.fromkeys(flag for file in files for flag in compile_flags()[file]), "-w", "-ferror-limit=0"]
    flags += [f"-include{file}" for file in files[:-1]]
    command = [CLANG_TIDY, "--quiet", "--checks=-bugprone-suspicious-include", str(files[-1]), "--", *flags]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    findings = set(re.findall(r"^.*error: .*$", result.stdout, re.MULTILINE))
    if result.returncode != 0 and not findings:
        findings = {f"clang-tidy failed on {files[-1]}: {result.stderr}"}
    clashing: list[Path] = []
    faults = {finding for finding in findings if "[clang-diagnostic-" in finding}
    if faults and len(files) > 1:
        clashing = [file for file in files if any(fault.startswith(f"{file}:") for fault in faults)] or files
        findings = {each for each in findings - faults if not any(each.startswith(f"{file}:") for file in clashing)}
    for finding in sorted(findings):
        print(finding, flush=True)
    blamed = {file for file in files if any(finding.startswith(f"{file}:") for finding in findings)}
    if all(finding.startswith(tuple(f"{file}:" for file in blamed)) for finding in findings):
        for file in set(files) - blamed - set(clashing):
            (PASSED / fingerprint(file)).touch()
    return findings, clashing


def tidy(files: list[Path], jobs: int) -> set[str]:
    findings: set[str] = set()
    pending = batches(files)
    with ThreadPoolExecutor(jobs) as pool:
        while pending:
            results = list(zip(pending, pool.map(tidy_findings, pending)))
            pending = []
            for batch, (found, clashing) in results:
                findings |= found
                pending += [batch[::2], batch[1::2]] if clashing == batch else batches(clashing)
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", help="relative to the project's root")
    parser.add_argument("--format", action="store_true", help="rewrite the files with clang-format, and stop")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    files = source_files(arguments.paths)
    if not files:
        parser.error("no C++ file there")
    mode = ["-i"] if arguments.format else ["--dry-run", "--Werror"]
    formatted = subprocess.run([CLANG_FORMAT, *mode, *files], check=False).returncode == 0
    if arguments.format:
        return 0 if formatted else 1

    units = [file for file in files if file in compile_flags() and not (PASSED / fingerprint(file)).exists()]
    PASSED.mkdir(parents=True, exist_ok=True)
    findings = tidy(units, arguments.jobs)
    print(f"clang-tidy: {len(findings)} findings in {len(units)} changed files")
    return 0 if formatted and not findings else 1


if __name__ == "__main__":
    sys.exit(main())
