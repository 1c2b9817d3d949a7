#!/usr/bin/env python3
"""Lints and builds the C# binding into build/csharp, and runs its tests and its example on .NET and on Mono.

It installs both from conda-forge, and needs the release build's crumple, crumple_client_shared and crumple_host.
Usage: check_csharp.py [WORDS...]    Runs only the tests whose names hold one of the words.
"""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Mapping

import check_c_layouts
import generate_csharp
from local_server import local_server
from portable import install_from_conda_forge

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "client" / "csharp"
OUTPUT = ROOT / "build" / "csharp"
LIBRARIES = ROOT / "build" / "release" / "lib"
# It is the runtime of Godot 4, and its SDK has .NET Standard 2.1's reference assemblies, which 10's would download.
DOTNET_VERSION = 8
# Debian's 6.8 cannot run a .NET Standard 2.1 library that reads a ReadOnlySpan, whose methods it gives other signatures.
MONO_VERSION = "6.12"
TOOLS = OUTPUT / "tools"
DOTNET = TOOLS / "lib" / "dotnet" / "dotnet"
MONO = TOOLS / "bin" / "mono"
TIMEOUT_SECONDS = 600


def run(*command: str | Path, env: Mapping[str, str] | None = None) -> None:
    quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "DOTNET_CLI_HOME": str(OUTPUT / "home"),
             "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1", "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
             "DOTNET_ROOT": str(DOTNET.parent), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    done = subprocess.run(command, env={**os.environ, **quiet, **(env or {})}, cwd=ROOT, timeout=TIMEOUT_SECONDS, check=False)
    if done.returncode != 0:
        sys.exit(f"failed: {' '.join(str(word)[:200] for word in command)}")


def check_sources() -> None:
    if generate_csharp.main(["--check"]) != 0 or check_c_layouts.main() != 0:
        sys.exit(1)
    example = (SOURCES / "Example" / "Program.cs").read_text(encoding="utf-8")
    if f"```csharp\n{example}```" not in (ROOT / "docs" / "guides" / "csharp.md").read_text(encoding="utf-8"):
        sys.exit("docs/guides/csharp.md does not show client/csharp/Example/Program.cs as it is")


def build() -> None:
    """The analysers and the rules of format run in the compiler. Its one source of packages is an empty folder."""
    (OUTPUT / "no-packages").mkdir(exist_ok=True)
    run(DOTNET, "build", SOURCES / "Tests", "--configuration", "Release", "--artifacts-path", OUTPUT, "--source",
        OUTPUT / "no-packages", "-warnaserror", "--disable-build-servers", "--verbosity", "quiet", "-maxcpucount:1")


def program(name: str) -> Path:
    return OUTPUT / "bin" / name / "release" / f"{name}.dll"


def main(wanted: list[str]) -> int:
    OUTPUT.mkdir(parents=True, exist_ok=True)
    check_sources()
    install_from_conda_forge(TOOLS, f"dotnet-sdk={DOTNET_VERSION}", f"mono={MONO_VERSION}")
    build()
    layouts = OUTPUT / "layouts.txt"
    layouts.write_text("\n".join(generate_csharp.layout_lines(generate_csharp.declarations())), encoding="utf-8")
    # A .NET Standard program names no runtime of its own.
    config = OUTPUT / "runtimeconfig.json"
    config.write_text(json.dumps({"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App",
                                                                   "version": f"{DOTNET_VERSION}.0.0"}}}), encoding="utf-8")
    runtimes: dict[str, list[str | Path]] = {".NET": [DOTNET, "exec", "--runtimeconfig", config], "Mono": [MONO, "--debug"]}
    scenes = SOURCES / "Tests" / "scenes"
    for name, runtime in runtimes.items():
        print(f"On {name}:", flush=True)
        with local_server(str(scenes / "yard.toml"), "--scenes", str(scenes)) as server, tempfile.TemporaryDirectory() as scratch:
            settings = {"ROOT": str(ROOT), "URL": server.url, "LAYOUTS": str(layouts), "SCRATCH": scratch,
                        "ADMIN_TOKEN": (server.data / "admin-token").read_text(encoding="utf-8").strip()}
            env = {"LD_LIBRARY_PATH": str(LIBRARIES), **{f"CRUMPLE_TEST_{key}": value for key, value in settings.items()}}
            run(*runtime, program("Tests"), *wanted, env=env)
            if not wanted:
                run(*runtime, program("Example"), server.token(), env=env)
                run(*runtime, program("Example"), env=env)
    print(f"C#: all pass. The library is {program('Crumple').relative_to(ROOT)}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
