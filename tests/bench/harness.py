"""What the suites share: running and timing things, data files, and writing a page."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ["SMOLFIT_SHARED"]) / "data"
BINARIES = Path(os.environ["SMOLFIT_BINARIES"])
SETS = ["airfoil", "concrete", "energy", "power", "kin8nm", "air", "protein"]

_scratch = tempfile.TemporaryDirectory(prefix="smolfit-bench-")
SCRATCH = Path(_scratch.name)


@dataclass
class Run:
    """A finished process. Its time runs from start to exit, files included."""

    seconds: float
    stdout: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


def execute(*command: object, env: dict[str, str] | None = None) -> Run:
    """Runs a command, which must succeed."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.run(words, stdout=out, stderr=err, env={**os.environ, **(env or {})})
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            raise RuntimeError(f"{' '.join(words)} failed:\n{err.read()}")
        return Run(seconds, out.read())


def smolfit(*arguments: object, repeats: int = 1) -> Run:
    """Runs smolfit, and keeps the quickest of the repeats."""
    runs = [execute(BINARIES / "smolfit", *arguments) for _ in range(repeats)]
    return min(runs, key=lambda run: run.seconds)


def smolfit_with_memory(*arguments: object) -> tuple[Run, int]:
    """Runs smolfit, and also gives its peak memory in MiB.

    A child starts with its parent's peak, so a small Python stands between it and this large one.
    """
    between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
    )
    run = execute(sys.executable, "-S", "-c", between, BINARIES / "smolfit", *arguments)
    printed, _, peak = run.stdout.rstrip().rpartition("\n")
    return Run(run.seconds, printed), int(peak)


def score(model: Path, data: Path) -> Any:
    """The first target's entry in `smolfit eval`."""
    return smolfit("eval", model, data, "--json").json["targets"][0]


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The least time that a peer's work takes, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    # OpenBLAS's threads spin for a while after a call, and would slow whatever is timed next.
    time.sleep(0.2)
    return min(times)


def load(path: Path) -> tuple[Array, Array]:
    """A CSV file's inputs, and its last column."""
    table = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)
    return table[:, :-1], table[:, -1]


def save(name: str, inputs: Array, target: Array) -> Path:
    """Writes a scratch CSV file with the columns x1, x2, …, y."""
    header = ",".join([f"x{index + 1}" for index in range(inputs.shape[1])] + ["y"])
    path = SCRATCH / name
    np.savetxt(path, np.column_stack([inputs, target]), "%.9g", ",", header=header, comments="")
    return path


def rmse(predicted: Array, measured: Array) -> float:
    return float(np.sqrt(np.mean((predicted - measured) ** 2)))


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def machine() -> str:
    """The processor and the peers' versions."""
    processor, vectors = platform.processor() or platform.machine(), ""
    if (info := Path("/proc/cpuinfo")).exists():
        lines = info.read_text().splitlines()
        names = [line.split(": ")[1] for line in lines if line.startswith("model name")]
        processor = names[0] if names else processor
        vectors = " with AVX-512" if any("avx512f" in line for line in lines) else ""
    peers = f"scikit-learn {version('scikit-learn')} and NumPy {version('numpy')}"
    return f"{os.cpu_count()} cores of {processor}{vectors}, beside {peers}"


class Page:
    """docs/benchmarks/NAME.md. Each part is printed as it is added."""

    def __init__(self, name: str, title: str) -> None:
        self.name = name
        self.folder = ROOT / "docs" / "benchmarks"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.parts: list[str] = []
        self.text(f"# {title}")
        self.text(f"`tests/bench/run {name}` writes this page. It ran on {machine()}.")

    def text(self, markdown: str) -> None:
        print(markdown, end="\n\n", flush=True)
        self.parts.append(markdown)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = [header, ["---"] * len(header), *rows]
        self.text("\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines))

    def figure(self, figure: Figure, name: str, description: str) -> None:
        file = f"{self.name}-{name}.svg"
        with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "smolfit"}):
            figure.savefig(self.folder / file, bbox_inches="tight", metadata={"Date": None})
        self.text(f"![{description}]({file})")

    def save(self) -> None:
        (self.folder / f"{self.name}.md").write_text("\n\n".join(self.parts) + "\n")
