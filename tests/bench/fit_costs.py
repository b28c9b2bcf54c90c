"""Fits host/src/model/cost/rates.csv to what `smolfit simulate` measures, on generated models.

Run it after a change to core's prediction code or to the compiler, and then build again:

    cargo build --workspace && python3 tests/bench/fit_costs.py target/debug/smolfit

It needs NumPy and SciPy, and takes some minutes. It prints how far each family's estimates are
from the measurements, each time with that model left out of the fit.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import lsq_linear

Array = NDArray[np.float64]

RATES = Path(__file__).resolve().parents[2] / "host" / "src" / "model" / "cost" / "rates.csv"
BOARDS = ["cortex-m0", "cortex-m3", "cortex-m4f", "riscv32"]
MEASURES = {
    "instructions": "instructions_per_prediction",
    "flash": "flash_bytes",
    "stack": "stack_bytes",
}
# The inputs, targets and rows of each model's data, the noise in them, and the flags to train with.
Case = tuple[int, int, int, float, str]


def cases() -> list[Case]:
    made: list[Case] = []
    for inputs, targets in [(1, 1), (3, 1), (4, 3), (8, 1), (14, 1), (30, 2)]:
        made.append((inputs, targets, 200, 0.1, "--model linear --lambda 0.1"))
    shapes = [(1, 1, 200), (2, 1, 900), (3, 2, 700), (4, 1, 4000), (5, 1, 1000), (6, 3, 2000)]
    for inputs, targets, budget in [*shapes, (8, 1, 1000), (9, 1, 4000), (14, 1, 2000)]:
        for precision, size in [("i16", budget), ("f32", budget * 3 // 2)]:
            flags = f"--model compact --budget {size} --precision {precision}"
            made.append((inputs, targets, 3000, 0.1, flags))
    for inputs, targets in [
        (1, 1),
        (1, 2),
        (2, 1),
        (3, 2),
        (4, 1),
        (5, 1),
        (6, 3),
        (9, 1),
        (15, 1),
    ]:
        made.append((inputs, targets, 600, 0.0, "--model polynomial --budget 1KiB"))
    # Ripples with next to no noise take a polynomial of high degree.
    made += [(inputs, 1, 600, 1e-9, "--model polynomial --budget 1KiB") for inputs in (1, 2)]
    kernels = ["gaussian", "laplace", "cauchy", "matern32", "matern52", "polynomial"]
    for index, kernel in enumerate(kernels):
        flags = f"--kernel {kernel} --lambda 0.1"
        flags += "" if kernel == "polynomial" else " --bandwidth 2"
        made += [
            (1 + index % 3, 1, 30, 0.1, flags),
            (5 + 2 * index, 1 + index % 2, 100, 0.1, flags),
        ]
    made.append((4, 1, 60, 0.1, "--kernel linear --lambda 0.1"))
    made.append((2, 1, 60, 0.1, "--method shrinking"))
    made += [
        (inputs, 1, rows, 0.1, "--model kernel")
        for inputs, rows in [(1, 40), (3, 100), (5, 300), (8, 300), (12, 300)]
    ]
    for precision in ["i16", "f32"]:
        for inputs, targets, flags in [
            (1, 1, "network --hidden 6 --activation tanh"),
            (3, 2, "network --hidden 16 --activation relu"),
            (4, 1, "network --hidden 11,7 --activation tanh"),
            (8, 1, "network --hidden 26,26 --activation tanh"),
            (8, 1, "network --hidden 32,19 --activation relu"),
            (20, 3, "network --hidden 12,8,8 --activation tanh"),
            (2, 1, "network --hidden 48 --activation tanh"),
            (5, 1, "network --hidden 3,6 --activation relu"),
            (12, 1, "network --hidden 16,16 --activation tanh"),
            (3, 1, "additive"),
            (6, 1, "additive"),
            (4, 1, "autoencoder --latent 2"),
            (12, 1, "autoencoder --latent 3"),
        ]:
            made.append((inputs, targets, 300, 0.1, f"--model {flags} --precision {precision}"))
    return made


@dataclass
class Measured:
    """One model: what `inspect` counts in it, and each board's figures."""

    family: str
    size: int
    counts: dict[str, int]
    figures: list[dict[str, int]]


def smolfit(*arguments: object) -> Any:
    command = [sys.argv[1], *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def trained(case: Case, folder: Path) -> Measured:
    """Noisy data have ripples, and noiseless data follow a polynomial."""
    inputs, targets, rows, noise, flags = case
    rng = np.random.default_rng(inputs)
    x = rng.uniform(-1, 1, (rows, inputs))
    mixed = [x * rng.uniform(1, 2, inputs) + np.roll(x, 1, axis=1) for _ in range(targets)]
    terms = [np.sin(2 * z) + z if noise else z ** max(2, 7 - inputs) for z in mixed]
    y = np.column_stack([term.sum(axis=1) + rng.normal(0, noise, rows) for term in terms])
    names = [f"x{index}" for index in range(inputs)] + [f"y{index}" for index in range(targets)]
    train, test, model = folder / "train.csv", folder / "test.csv", folder / "model.smol"
    for path, count in [(train, rows), (test, 60)]:
        table = np.hstack([x, y])[:count] * 7 + 3
        np.savetxt(path, table, "%.9g", ",", header=",".join(names), comments="")

    chosen = [] if "autoencoder" in flags else [f"--target={name}" for name in names[inputs:]]
    smolfit("train", train, "-o", model, "--folds", 0, *chosen, *flags.split())
    return measured(model, test)


def splines(folder: Path) -> list[Measured]:
    """Curves and stages of every shape, from the program that cargo builds beside smolfit."""
    subprocess.run([Path(sys.argv[1]).with_name("sample-splines"), folder], check=True)
    models = sorted(folder.glob("spline-*.smol"))
    return [measured(model, model.with_suffix(".csv")) for model in models]


def measured(model: Path, test: Path) -> Measured:
    about = smolfit("inspect", model)
    figures = [smolfit("simulate", model, test, "--board", board) for board in BOARDS]
    print(about["structure"], file=sys.stderr, flush=True)
    staged = any(" stage " in name for name in about["cost_counts"])
    family = "staged" if staged else about["model"]
    return Measured(family, about["model_bytes"], about["cost_counts"], figures)


def solve(counts: Array, costs: Array, totals: Array, names: list[str]) -> Array:
    """The rates with the least squared error, as a share of the `totals`."""
    lowest = [-np.inf if name.endswith(("relu", "base")) else 0 for name in names]
    shares = counts / totals[:, None]
    scales = np.linalg.norm(shares, axis=0) + 1e-12
    # A slight ridge settles counts that always occur together.
    system = np.vstack([shares / scales, 3e-3 * np.eye(len(names))])
    wanted = np.concatenate([costs / totals, np.zeros(len(names))])
    return np.asarray(lsq_linear(system, wanted, (lowest, np.inf), method="bvls").x / scales)


def fit(models: list[Measured]) -> None:
    lines = [",".join(["count", *BOARDS])]
    for measure, key in MEASURES.items():
        names = sorted(
            {name for each in models for name in each.counts if name.startswith(measure)}
        )
        counts = np.array([[each.counts.get(name, 0) for name in names] for each in models], float)
        sizes = np.array([each.size if measure == "flash" else 0 for each in models])
        rates, misses = [], []
        for board in range(len(BOARDS)):
            totals = np.array([each.figures[board][key] for each in models], float)
            costs = totals - sizes
            rates.append(solve(counts, costs, totals, names))
            for out in range(len(models)):
                others = np.arange(len(models)) != out
                unseen = solve(counts[others], costs[others], totals[others], names)
                misses.append(
                    (models[out].family, abs(counts[out] @ unseen - costs[out]) / totals[out])
                )
        for name, row in zip(names, np.transpose(rates), strict=True):
            lines.append(",".join([name, *(f"{round(rate, 2) + 0:g}" for rate in row)]))
        for family in sorted({each.family for each in models}):
            own = np.array([miss for name, miss in misses if name == family])
            within = np.mean(own <= 0.1)
            print(f"{measure}, {family}: median {np.median(own):.1%}, {within:.0%} within 10%")
    RATES.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fit([trained(case, Path(scratch)) for case in cases()] + splines(Path(scratch)))
