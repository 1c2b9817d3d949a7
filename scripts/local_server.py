"""A `crumple serve` on loopback, for scripts to measure and join."""
import contextlib
import json
import re
import subprocess
import tempfile
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

CRUMPLE = Path(__file__).resolve().parent.parent / "build" / "release" / "bin" / "crumple"
SERVE = (str(CRUMPLE), "serve")


@dataclass(frozen=True)
class LocalServer:
    process: "subprocess.Popen[str]"
    url: str
    data: Path

    def call(self, path: str, body: dict[str, str] | None = None, method: str | None = None) -> str:
        token = (self.data / "admin-token").read_text().strip()
        request = urllib.request.Request(self.url + path, None if body is None else json.dumps(body).encode(),
                                         {"Authorization": f"Bearer {token}"}, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return str(answer.read().decode())

    def token(self) -> str:
        return str(json.loads(self.call("/v1/sessions/default/tokens", {"role": "player"}))["token"])


@contextlib.contextmanager
def local_server(*arguments: str, program: Sequence[str] = SERVE) -> Iterator[LocalServer]:
    with tempfile.TemporaryDirectory() as data:
        command = [*program, *arguments, "--open", "--data", data, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            try:
                url = re.search(r"http://\S+", process.stdout.readline() if process.stdout else "")
                if url is None:
                    raise RuntimeError(f"{' '.join(command)} did not start")
                yield LocalServer(process, url[0], Path(data))
            finally:
                process.terminate()
