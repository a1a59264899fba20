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
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

COMMAND = [sys.executable, "-m", "layout_report"]
PEERS = ("pycocotools", "hotcoco", "ultrafast-pycocotools", "docling-metrics-layout", "mote-error")
_SCRIPTS = Path(__file__).parent


class Stopwatch:
    """Adds up the time spent in its `with` blocks."""

    def __init__(self) -> None:
        self._laps: list[float] = []

    def __enter__(self) -> None:
        self._start = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self._laps.append(time.perf_counter() - self._start)

    @property
    def seconds(self) -> float:
        if not self._laps:
            raise RuntimeError("Nothing was timed.")
        return sum(self._laps)

    def print_with(self, figures: dict[str, Any]) -> None:
        """The line that `run` reads."""
        print(json.dumps({"seconds": self.seconds, **figures}))


def preload(*modules: str) -> None:
    """For modules that would else be loaded on first use, on the clock."""
    for module in modules:
        import_module(module)


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # peak resident memory
    printed: Any = None


def run(*command: object, repeat: int = 1) -> Run:
    """The fastest of `repeat` runs. A program whose last line is a `Stopwatch`'s is taken at its word."""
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
            last_line = out.read().rstrip().rpartition(b"\n")[2]
        printed = json.loads(last_line) if last_line.startswith(b'{"seconds"') else {}
        megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        runs.append(Run(printed.get("seconds", seconds), megabytes, printed))
    return min(runs, key=lambda timed: timed.seconds)


def time_ours(job: str, folder: Path, repeat: int = 1, **keywords: object) -> Run:
    return run(sys.executable, _SCRIPTS / "ours.py", job, folder, json.dumps(keywords), repeat=repeat)


def time_peer(job: str, folder: Path, repeat: int = 1) -> Run:
    return run(sys.executable, _SCRIPTS / "peers.py", job, folder, repeat=repeat)


def sides(folder: Path, model: str = "model_a") -> tuple[Path, Path]:
    return folder / "truth.json", folder / f"{model}.json"


def table_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table_head(*names: str) -> None:
    print()
    table_row(*names)
    print("|" + "---|" * len(names))


def page_count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def peer_versions() -> str:
    try:
        return ", ".join(f"{name} {metadata.version(name)}" for name in PEERS)
    except metadata.PackageNotFoundError as missing:
        sys.exit(f"{missing.name} is not installed. docs/performance.md has the two commands that install the peers.")


class Bench:
    def __init__(self, description: str | None, *, needs_peers: bool = True) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--pages", type=page_count, help="for a quick trial: no input has more pages than this")
        parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="a new one by default")
        self.options = parser.parse_args()
        if needs_peers:
            print(peer_versions())
        self._scratch = tempfile.TemporaryDirectory()
        self.scratch = Path(self._scratch.name)
        print(f"seed {self.options.seed}, {os.cpu_count()} cores, Python {sys.version.split()[0]}")

    def capped(self, pages: int) -> int:
        return min(pages, self.options.pages or pages)

    def inputs(self, pages: int, shape: str = "report", *, images: bool = False) -> Path:
        """Made in another process, because a child's peak memory starts at its parent's."""
        folder = self.scratch / f"{shape}-{pages}{'-images' * images}"
        if not folder.exists():
            options = ["--pages", pages, "--shape", shape, "--seed", self.options.seed, *["--images"] * images]
            run(sys.executable, _SCRIPTS / "generator.py", folder, *options)
        return folder
