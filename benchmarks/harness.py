"""What the benchmark scripts share: their inputs, the peers, and timing in a fresh process."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COMMAND = [sys.executable, "-m", "layout_report"]
_API_CALL = """
import json, sys, time, layout_report
start = time.perf_counter()
layout_report.evaluate(sys.argv[1], sys.argv[2], **json.loads(sys.argv[3])).benchmark
print(json.dumps({"seconds": time.perf_counter() - start}))
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # peak resident memory
    printed: Any = None


def run(*command: object, repeat: int = 1) -> Run:
    """The fastest of `repeat` runs. A program that prints JSON with `seconds` is taken at its word."""
    runs = []
    for _ in range(repeat):
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen([str(part) for part in command], stdout=out, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - start, status
            out.seek(0), errors.seek(0)
            if status:
                sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode()}")
            text = out.read()
        printed = json.loads(text) if text.startswith(b'{"seconds"') else {}
        megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        runs.append(Run(printed.get("seconds", seconds), megabytes, printed))
    return min(runs, key=lambda timed: timed.seconds)


def time_api(folder: Path, repeat: int = 1, **options: object) -> Run:
    """`layout_report.evaluate` from files to numbers. Like the peers' times, it leaves out imports."""
    return run(sys.executable, "-c", _API_CALL, *sides(folder), json.dumps(options), repeat=repeat)


def sides(folder: Path, model: str = "model_a") -> tuple[Path, Path]:
    return folder / "truth.json", folder / f"{model}.json"


def table_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table_head(*names: str) -> None:
    print()
    table_row(*names)
    print("|" + "---|" * len(names))


class Bench:
    def __init__(self, description: str | None, *, needs_peers: bool = True) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("tools", type=Path, help="the folder with make_benchmark.py and peers.py")
        if needs_peers:
            parser.add_argument("peers", type=Path, help="the virtual environment that install_peers.sh made")
        parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="a new one by default")
        self.options = parser.parse_args()
        self._scratch = tempfile.TemporaryDirectory()
        self.scratch = Path(self._scratch.name)
        print(f"seed {self.options.seed}, {os.cpu_count()} cores, Python {sys.version.split()[0]}")

    def inputs(self, pages: int, shape: str = "report", *, images: bool = False) -> Path:
        folder = self.scratch / f"{shape}-{pages}{'-images' * images}"
        if not folder.exists():
            maker = [sys.executable, self.options.tools / "make_benchmark.py", folder, "--seed", self.options.seed]
            run(*maker, "--pages", pages, "--shape", shape, *["--images"] * images)
        return folder

    def peer(self, name: str, folder: Path, *more: object, repeat: int = 1) -> Run:
        return run(
            self.peer_program("python"), self.options.tools / "peers.py", name, *sides(folder), *more, repeat=repeat
        )

    def peer_program(self, name: str) -> Path:
        return Path(self.options.peers) / "bin" / name
