"""Follows the tutorial up to where it needs a second terminal: saves its files, and runs its commands."""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

programs = Path(sys.argv[1]).parent
page = (Path(__file__).resolve().parents[2] / "docs/guides/tutorial.md").read_text(encoding="utf-8")
steps = page[page.index("## 2."):re.search(r"## \d+\. Host it", page).start()]
printed = ""
with tempfile.TemporaryDirectory() as folder:
    for before, language, text in re.findall(r"(.*?)```(\w+)\n(.*?)```", steps, re.DOTALL):
        if language != "sh":
            with open(Path(folder) / re.findall(r"(?:Save this as|to the end of)\s+`(.+?)`", before)[-1], "a") as file:
                file.write(text + "\n")
        elif "crumple play" not in text or (programs / "crumple-viewer").exists():
            printed += subprocess.run(["bash", "-eo", "pipefail", "-c", text], cwd=folder, check=True, stdout=subprocess.PIPE, text=True,
                                      env={**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"}).stdout
print(printed)
assert '"key": "score/red"' in printed and "2 passed, 0 failed" in printed
