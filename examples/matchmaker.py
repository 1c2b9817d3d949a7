#!/usr/bin/env python3
"""Starts a match on an Agones fleet: allocates a place, makes the session there, and gets each player a token.

    examples/matchmaker.py --admin-token-file admin-token alice bob

It prints {"session": NAME, "server": NAME, "tokens": {PLAYER: BASE64}}. Run it in the cluster, where it can reach the
pods, under the account crumple-matchmaker. A real matchmaker calls start_match once it has gathered its players.
"""
import argparse
import json
import secrets
import ssl
import sys
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


class Unavailable(Exception):
    """Another try, on another server, may work."""


@dataclass(frozen=True)
class Api:
    url: str
    bearer_token: str
    tls: ssl.SSLContext | None = None

    def post(self, path: str, body: dict[str, Any]) -> Any:
        headers = {"Authorization": f"Bearer {self.bearer_token}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(), headers)
        # No proxy is to see the bearer token.
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=self.tls))
        try:
            with opener.open(request, timeout=30) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as error:
            message = f"{request.full_url} answered {error.code}: {error.read().decode(errors='replace').strip()}"
            raise (Unavailable if error.code == 429 or error.code >= 500 else RuntimeError)(message) from None
        except OSError as error:
            raise Unavailable(f"{request.full_url}: {error}") from None


@dataclass(frozen=True)
class Fleet:
    cluster: Api
    namespace: str
    name: str
    admin_token: str
    http_port: int

    def allocate(self) -> tuple[str, Api]:
        """Reserves a place for a minute, as deploy/agones/allocation.yaml does. Returns the server's name and its API."""
        has_room: dict[str, Any] = {"matchLabels": {"agones.dev/fleet": self.name}, "counters": {"sessions": {"minAvailable": 1}}}
        allocation = {
            "apiVersion": "allocation.agones.dev/v1",
            "kind": "GameServerAllocation",
            "spec": {
                "selectors": [{**has_room, "gameServerState": state} for state in ("Allocated", "Ready")],
                "counters": {"sessions": {"action": "Increment", "amount": 1}},
            },
        }
        path = f"/apis/allocation.agones.dev/v1/namespaces/{self.namespace}/gameserverallocations"
        status = self.cluster.post(path, allocation)["status"]
        if status["state"] != "Allocated":
            raise Unavailable(f"the fleet {self.name} has no room: {status['state']}")
        pod = next((entry["address"] for entry in status.get("addresses") or [] if entry["type"] == "PodIP"), None)
        if pod is None:
            raise Unavailable(f"Agones does not know the address of the pod {status['gameServerName']} yet")
        host = f"[{pod}]" if ":" in pod else pod
        return status["gameServerName"], Api(f"http://{host}:{self.http_port}", self.admin_token)


def start_match(fleet: Fleet, scene: str, players: list[str], tries: int) -> dict[str, Any]:
    # A place or a session that a failed try leaves behind lapses by itself.
    for attempt in range(tries):
        time.sleep(min(attempt / 2, 5))
        try:
            name, server = fleet.allocate()
            session = f"match-{secrets.token_hex(12)}"
            server.post("/v1/sessions", {"name": session, "scene": scene})
            tokens = {player: server.post(f"/v1/sessions/{session}/tokens", {"player": player})["token"] for player in players}
            return {"session": session, "server": name, "tokens": tokens}
        except Unavailable as error:
            print(error, file=sys.stderr)
    raise RuntimeError(f"no server took the match in {tries} tries")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("players", nargs="+", metavar="PLAYER")
    parser.add_argument("--admin-token-file", type=Path, required=True, help="the fleet's admin token")
    parser.add_argument("--scene", default="derby")
    parser.add_argument("--fleet", default="crumple")
    parser.add_argument("--namespace", default="default")
    parser.add_argument("--http-port", type=int, default=8081, help="of the servers' --http")
    parser.add_argument("--cluster", default="https://kubernetes.default.svc", help="the Kubernetes API server")
    parser.add_argument("--account", type=Path, default=SERVICE_ACCOUNT, help="a folder with its token and ca.crt")
    parser.add_argument("--tries", type=int, default=10)
    options = parser.parse_args()
    try:
        tls = ssl.create_default_context(cafile=options.account / "ca.crt") if options.cluster.startswith("https:") else None
        cluster = Api(options.cluster, (options.account / "token").read_text().strip(), tls)
        admin_token = options.admin_token_file.read_text().strip()
        fleet = Fleet(cluster, options.namespace, options.fleet, admin_token, options.http_port)
        print(json.dumps(start_match(fleet, options.scene, options.players, options.tries)))
    except (OSError, RuntimeError) as error:
        raise SystemExit(f"error: {error}") from None


if __name__ == "__main__":
    main()
