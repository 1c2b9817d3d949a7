#!/usr/bin/env python3
"""Builds the examples as an outside project, away from the checkout, and runs them."""
import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from local_server import local_server

ROOT = Path(__file__).resolve().parent.parent


def run(*command: str | Path, folder: Path) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def expect_to_have_moved(name: str, output: str) -> None:
    if not re.search(r"^[1-9]\d* km/h", output, re.MULTILINE):
        sys.exit(f"{name}'s car did not move:\n{output}")


def check_examples(work: Path, *settings: str) -> None:
    source = shutil.copytree(ROOT / "examples", work / "game")
    build = work / "game build"
    run("cmake", "-S", source, "-B", build, "-G", "Ninja", *settings, folder=work)
    run("ninja", "-C", build, folder=work)
    with local_server(str(source / "hill" / "hill.toml"), program=[str(build / "hill" / "hill_server")]) as server:
        expect_to_have_moved("drive_example", run(build / "drive_example", server.token(), "2", folder=work))
    expect_to_have_moved("solo_example", run(build / "solo_example", folder=work))


def check_installed(build: Path, work: Path) -> None:
    # Moved, so that a path left from the installation would fail.
    run("cmake", "--install", build.resolve(), "--prefix", work / "installed", folder=work)
    prefix = (work / "installed").rename(work / "déplacé ici")
    demo = json.loads(run(prefix / "bin" / "crumple", "demo", "--headless", "--seconds", "2", "--json", folder=work))
    if not demo["verified"]:
        sys.exit(f"the installed demo's log did not verify: {demo}")
    check_examples(work, f"-DCMAKE_PREFIX_PATH={prefix}")


def check_fetched(work: Path) -> None:
    commit = run("git", "rev-parse", "HEAD", folder=ROOT).strip()
    check_examples(work, "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_UNITY_BUILD=ON",
                   f"-DCRUMPLE_GIT_URL={ROOT.as_uri()}", f"-DCRUMPLE_GIT_TAG={commit}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--installed", type=Path, metavar="BUILD", help="install this build, for find_package")
    source.add_argument("--fetched", action="store_true", help="build the last commit again, through FetchContent")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if arguments.fetched:
            check_fetched(Path(work))
        else:
            check_installed(arguments.installed, Path(work))
    print("The examples build and run as an outside project.")


if __name__ == "__main__":
    main()
