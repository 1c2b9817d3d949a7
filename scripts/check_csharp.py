#!/usr/bin/env python3
"""Lints and builds the C# binding into build/csharp, and runs its tests and its example on .NET and on Mono.

It installs what it lacks, and needs the release build's crumple, crumple_client_shared and crumple_host.
Usage: check_csharp.py [WORDS...]    Runs only the tests whose names hold one of the words.
"""
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Mapping

import check_c_layouts
import generate_csharp
from local_server import local_server

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "client" / "csharp"
OUTPUT = ROOT / "build" / "csharp"
LIBRARIES = ROOT / "build" / "release" / "lib"
# It is the runtime of Godot 4, and its SDK has .NET Standard 2.1's reference assemblies, which 10's would download.
DOTNET_VERSION = 8
DOTNET_PREFIX = ROOT / "build" / f"dotnet{DOTNET_VERSION}"
DOTNET = DOTNET_PREFIX / "lib" / "dotnet" / "dotnet"
MONO_PACKAGES = ["mono-runtime", "libmono-system-core4.0-cil", "libmono-system-numerics4.0-cil"]
FACADES = Path("usr/lib/mono/4.5/Facades")
TIMEOUT_SECONDS = 600


def run(*command: str | Path, env: Mapping[str, str] | None = None, cwd: Path = ROOT) -> None:
    quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "DOTNET_CLI_HOME": str(OUTPUT / "home"),
             "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1", "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
             "DOTNET_ROOT": str(DOTNET.parent), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    done = subprocess.run(command, env={**os.environ, **quiet, **(env or {})}, cwd=cwd, timeout=TIMEOUT_SECONDS, check=False)
    if done.returncode != 0:
        sys.exit(f"failed: {' '.join(str(word)[:200] for word in command)}")


def install_dotnet() -> None:
    if DOTNET.exists():
        return
    if shutil.which("micromamba") is None:
        sys.exit(f"Debian has no .NET. Install micromamba, or unpack the .NET {DOTNET_VERSION} SDK into {DOTNET.parent}.")
    run("micromamba", "create", "-q", "-y", "-p", DOTNET_PREFIX, "-c", "conda-forge", f"dotnet-sdk={DOTNET_VERSION}")


def install_mono() -> Path:
    """Returns the folder of netstandard.dll. Debian has it in mono-devel, which would bring over 100 more packages."""
    run(ROOT / "dev", "install", *MONO_PACKAGES)
    for root in (Path("/"), OUTPUT / "mono"):
        if (root / FACADES / "netstandard.dll").exists():
            return root / FACADES
    with tempfile.TemporaryDirectory() as folder:
        run("apt-get", "-qq", "download", "mono-devel", cwd=Path(folder))
        run("dpkg-deb", "--extract", *Path(folder).glob("*.deb"), OUTPUT / "mono")
    return OUTPUT / "mono" / FACADES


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
    install_dotnet()
    facades = install_mono()
    build()
    layouts = OUTPUT / "layouts.txt"
    layouts.write_text("\n".join(generate_csharp.layout_lines(generate_csharp.declarations())), encoding="utf-8")
    # A .NET Standard program names no runtime of its own.
    config = OUTPUT / "runtimeconfig.json"
    config.write_text(json.dumps({"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App",
                                                                   "version": f"{DOTNET_VERSION}.0.0"}}}), encoding="utf-8")
    runtimes: dict[str, list[str | Path]] = {".NET": [DOTNET, "exec", "--runtimeconfig", config], "Mono": ["mono", "--debug"]}
    scenes = SOURCES / "Tests" / "scenes"
    for name, runtime in runtimes.items():
        print(f"On {name}:", flush=True)
        with local_server(str(scenes / "yard.toml"), "--scenes", str(scenes)) as server, tempfile.TemporaryDirectory() as scratch:
            settings = {"ROOT": str(ROOT), "URL": server.url, "LAYOUTS": str(layouts), "SCRATCH": scratch,
                        "ADMIN_TOKEN": (server.data / "admin-token").read_text(encoding="utf-8").strip()}
            env = {"LD_LIBRARY_PATH": str(LIBRARIES), "MONO_PATH": str(facades),
                   **{f"CRUMPLE_TEST_{key}": value for key, value in settings.items()}}
            run(*runtime, program("Tests"), *wanted, env=env)
            if not wanted:
                run(*runtime, program("Example"), server.token(), env=env)
                run(*runtime, program("Example"), env=env)
    print(f"C#: all pass. The library is {program('Crumple').relative_to(ROOT)}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
