#!/usr/bin/env python3
"""Hosts full derbies on one core, with their bots on the others, and prints what they cost as a Markdown table."""
import argparse
import json
import os
import re
import subprocess
import time

from local_server import CRUMPLE, SERVE, LocalServer, local_server

SEATS = 16


def metric(metrics: str, name: str) -> float:
    """The sum over all sessions."""
    return sum(map(float, re.findall(rf"^crumple_{name}(?:{{.*}})? (\S+)$", metrics, re.MULTILINE)))


def peak_megabytes(server: LocalServer) -> float:
    with open(f"/proc/{server.process.pid}/status", encoding="ascii") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


def measure(sessions: int, seconds: int) -> str:
    own_core, *other_cores = map(str, sorted(os.sched_getaffinity(0)))
    with local_server("--max-load", "64", program=["taskset", "-c", own_core, *SERVE]) as server:
        names = [f"derby{index}" for index in range(sessions)]
        for name in names:
            server.call("/v1/sessions", {"name": name, "scene": "derby"})
        before = server.call("/metrics")
        fleets = [subprocess.Popen(["taskset", "-c", ",".join(other_cores), CRUMPLE, "bots", server.url, "--session", name,
                                    "--count", str(SEATS), "--seconds", str(seconds), "--json"],
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for name in names]
        if any(json.loads(fleet.communicate()[0])["connected"] != SEATS for fleet in fleets):
            raise RuntimeError("not every bot joined")
        after = server.call("/metrics")
        memory = peak_megabytes(server)
        server.process.terminate()
        server.process.wait()
        log = min(server.data.glob("*.crlog"))
        start = time.perf_counter()
        verified = json.loads(subprocess.check_output([CRUMPLE, "replay", "verify", log, "--threads", "1", "--json"]))
        speed = verified["ticks"] / 60 / (time.perf_counter() - start)

    ticks, overruns, tick_seconds, log_bytes, lost = (metric(after, name) - metric(before, name) for name in (
        "ticks_total", "tick_overruns_total", "tick_duration_seconds_sum", "log_bytes_total", "clock_lost_seconds_total"))
    return (f"| {sessions} | {1000 * tick_seconds / ticks:.1f} | {100 * overruns / ticks:.1f}% | {lost:.1f} s | {memory:.0f} MB "
            f"| {log_bytes / 1e6 / (ticks / 3600):.1f} MB | {speed:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", nargs="*", type=int, default=[1, 3], help="how many to host at once, for each row")
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()
    if len(os.sched_getaffinity(0)) < 2:
        parser.error("it needs two cores")
    print("| Derbies | ms from a tick's start to its end | Late ticks | Clock lost | Peak memory | Log a minute "
          "| Verifies, times real time |\n|---|---|---|---|---|---|---|")
    for sessions in arguments.sessions:
        print(measure(sessions, arguments.seconds), flush=True)


if __name__ == "__main__":
    main()
