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
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "crumple" / "tidy"
CLANG_FORMAT = "clang-format-19"
CLANG_TIDY = "clang-tidy-19"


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


def passes_tidy(file: Path) -> bool:
    stamp = PASSED / fingerprint(file)
    if stamp.exists():
        return True
    command = [CLANG_TIDY, "--quiet", "-p", str(BUILD), "--extra-arg=-Wno-unknown-warning-option", str(file)]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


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
    units = [file for file in files if file in compiled]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(pool.map(passes_tidy, units)).count(False)
    print(f"clang-tidy: {failures} of {len(units)} files have findings")
    return 0 if formatted and failures == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
