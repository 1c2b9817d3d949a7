#!/usr/bin/env python3
"""Builds the examples as an outside project, away from the checkout, and runs them."""
import argparse
import json
import os
import re
import shlex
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


def documented_commands(setting: str) -> str:
    """The manual's one block of commands that has this setting."""
    pages = [page.read_text(encoding="utf-8") for page in (ROOT / "docs").rglob("*.md")]
    blocks: list[str] = [block for page in pages for block in re.findall(r"^```sh\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
                         if "-S examples " in block and setting in block]
    if len(blocks) != 1:
        sys.exit(f"the manual has {len(blocks)} blocks that build the examples with {setting}")
    return blocks[0]


def check_examples(work: Path, examples: Path, placeholder: str, value: str) -> None:
    """Runs the manual's commands as they are written, but for the one word that a user would replace."""
    source = shutil.copytree(examples, work / "examples")
    build = work / "build" / "examples"
    os.environ["CMAKE_BUILD_PARALLEL_LEVEL"] = str(os.cpu_count())
    run("sh", "-ec", documented_commands(f"={placeholder}").replace(f"={placeholder}", f"={shlex.quote(value)}"), folder=work)
    with local_server(str(source / "hill" / "hill.toml"), program=[str(build / "hill" / "hill_server")]) as server:
        expect_to_have_moved("drive_example", run(build / "drive_example", server.token(), "2", folder=work))
    expect_to_have_moved("solo_example", run(build / "solo_example", folder=work))
    run(build / "world_example", folder=work)


def check_installed(build: Path, work: Path) -> None:
    # Moved, so that a path left from the installation would fail.
    run("cmake", "--install", build.resolve(), "--prefix", work / "installed", folder=work)
    prefix = (work / "installed").rename(work / "déplacé ici")
    demo = json.loads(run(prefix / "bin" / "crumple", "demo", "--headless", "--seconds", "2", "--json", folder=work))
    if not demo["verified"]:
        sys.exit(f"the installed demo's log did not verify: {demo}")
    shared = prefix / "share" / "crumple"
    for scene in [*shared.glob("content/built_in/scenes/*.toml"), shared / "examples" / "gateway.toml"]:
        run(prefix / "bin" / "crumple", "check", scene, folder=work)
    for page in shared.rglob("*.md"):
        for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text(encoding="utf-8")):
            if not (page.parent / link).exists():
                sys.exit(f"{page.relative_to(shared)} links to {link}, which is not installed")
    check_examples(work, shared / "examples", "/opt/crumple", str(prefix))


def check_fetched(work: Path) -> None:
    # A repository whose main branch is this commit, whatever the checkout's is called.
    run("git", "init", "--quiet", "--bare", "--initial-branch=main", "crumple.git", folder=work)
    run("git", "push", "--quiet", work / "crumple.git", "HEAD:refs/heads/main", folder=ROOT)
    check_examples(work, ROOT / "examples", "URL", (work / "crumple.git").as_uri())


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
