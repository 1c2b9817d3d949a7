#!/usr/bin/env python3
"""Runs the fuzzers of the asan build. What they learn and find stays in build/asan/fuzz, for the next run."""
import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build" / "asan"
FUZZER = BUILD / "bin" / "fuzzer"
WORK = BUILD / "fuzz"


def fuzz(target: str, seconds: int) -> bool:
    command = [str(FUZZER), f"--target={target}", str(WORK / target), f"-max_total_time={seconds}", "-timeout=120",
               "-rss_limit_mb=6000", "-entropic_scale_per_exec_time=1", f"-artifact_prefix={WORK}/{target}-"]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        print(f"{result.stderr[-12_000:]}\n{target} failed. To run that input again: {FUZZER} --target={target} FILE", flush=True)
        return False
    runs, edges = re.findall(r"^#(\d+)\s+DONE\s+cov: (\d+)", result.stderr, re.MULTILINE)[-1]
    print(f"{target}: {runs} inputs reached {edges} edges", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("seconds", nargs="?", type=int, default=600)
    parser.add_argument("targets", nargs="*", help="all of them by default")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    known = subprocess.check_output([FUZZER, f"--write-seeds={WORK}"], text=True).split()
    if not set(arguments.targets) <= set(known):
        parser.error(f"the targets are {', '.join(known)}")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        return 0 if all(list(pool.map(lambda target: fuzz(target, arguments.seconds), arguments.targets or known))) else 1


if __name__ == "__main__":
    sys.exit(main())
