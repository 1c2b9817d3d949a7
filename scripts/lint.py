#!/usr/bin/env python3
"""Runs clang-format and clang-tidy on the project's C++, or on the files and folders named.

A file that passed clang-tidy is skipped until it, a project header that it includes or the configuration changes.
"""
import argparse
import functools
import hashlib
import itertools
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
# The one preset that lists each file's own compile command.
BUILD = ROOT / "build" / "debug"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "crumple" / "tidy"
CLANG_FORMAT = "clang-format-19"
CLANG_TIDY = "clang-tidy-19"
BATCH_SIZE = 64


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


def tidy_findings(files: list[Path]) -> set[str]:
    """Checks the files as one unit, since most of the time goes to the library headers that they share."""
    # clang 19 reports a deprecation inside libstdc++ 12's own stable_sort.
    flags = ["-Wno-unknown-warning-option", "-Wno-deprecated-declarations", *(f"-include{file}" for file in files[1:])]
    command = [CLANG_TIDY, "--quiet", "--checks=-bugprone-suspicious-include", "-p", str(BUILD), *(f"--extra-arg={flag}" for flag in flags), str(files[0])]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if len(files) > 1 and "[clang-diagnostic-" in result.stdout:
        # Two of them may use one private name.
        return tidy_findings(files[::2]) | tidy_findings(files[1::2])
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return set(re.findall(r"^.*error: .*$", result.stdout, re.MULTILINE)) or {f"clang-tidy failed on {files[0]}"}
    for file in files:
        (PASSED / fingerprint(file)).touch()
    return set()


def batches(files: list[Path]) -> Iterator[list[Path]]:
    """Files of one folder, which are compiled with the same flags."""
    for _, group in itertools.groupby(sorted(files, key=lambda file: file.parent), key=lambda file: file.parent):
        members = list(group)
        yield from (members[start : start + BATCH_SIZE] for start in range(0, len(members), BATCH_SIZE))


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

    compiled = {Path(entry["file"]).resolve() for entry in json.loads((BUILD / "compile_commands.json").read_text())}
    units = [file for file in files if file in compiled and not (PASSED / fingerprint(file)).exists()]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        findings = {finding for found in pool.map(tidy_findings, batches(units)) for finding in found}
    print(f"clang-tidy: {len(findings)} findings in {len(units)} changed files")
    return 0 if formatted and not findings else 1


if __name__ == "__main__":
    sys.exit(main())
