"""Sparse linear models beside scikit-learn and glmnet, and the sources' experiments."""

import os
import shutil
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNetCV, enet_path

from harness import SCRATCH, Array, Page, Run, duration, execute, save, smolfit, timed

NOISE = 3.0
GAP = 1e-4


@dataclass
class Sample:
    """Normal inputs with a known covariance, and a noisy line through them."""

    inputs: Array
    target: Array
    truth: Array
    correlation: float
    file: Path

    def rmse(self, coefficients: Array, intercept: float) -> float:
        """The exact error on new rows."""
        miss = coefficients - self.truth
        spread = (1 - self.correlation) * miss @ miss + self.correlation * miss.sum() ** 2
        return float(np.sqrt(NOISE**2 + spread + intercept**2))

    def rmse_of(self, printed: Any) -> float:
        return self.rmse(np.array(printed["coefficients"]), printed["intercept"])


def sample(rows: int, size: int, used: int, correlation: float, seed: int) -> Sample:
    rng = np.random.default_rng(seed)
    inputs = np.sqrt(1 - correlation) * rng.normal(size=(rows, size))
    inputs += np.sqrt(correlation) * rng.normal(size=(rows, 1))
    truth = (np.arange(size) < used).astype(float)
    target = inputs @ truth + NOISE * rng.normal(size=rows)
    file = save(f"{rows}-{size}-{correlation}-{seed}.csv", inputs, target)
    return Sample(inputs, target, truth, correlation, file)


def train(file: Path, *flags: object, repeats: int = 1) -> Run:
    model = file.with_suffix(".smol")
    return smolfit(
        "train", file, "-o", model, "--model", "linear", "--json", *flags, repeats=repeats
    )


def path_of(file: Path, *flags: object) -> Any:
    train(file, "--path", SCRATCH / "path.csv", *flags)
    return pd.read_csv(SCRATCH / "path.csv")


def over_seeds(work: Callable[[int], list[float]], seeds: int) -> Array:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(work, range(seeds))))


def descent_row(data: Sample) -> list[object]:
    ours, peer = train(data.file, "--method", "elastic", repeats=3), ElasticNetCV(cv=5)
    seconds = timed(lambda: peer.fit(data.inputs, data.target))
    error, peer_error = data.rmse_of(ours.json), data.rmse(peer.coef_, peer.intercept_)
    times = [duration(ours.seconds), duration(seconds), f"{seconds / ours.seconds:.0f}x"]
    return [*times, f"{error:.3f}", f"{peer_error:.3f}", f"{error / peer_error - 1:+.1%}"]


def relative_gap(inputs: Array, target: Array, strength: float, weights: Array) -> float:
    """The duality gap of the elastic net with α = 0.5, over its objective."""
    rows, l1, l2 = len(target), strength / 2, strength / 2
    errors = target - inputs @ weights
    primal = errors @ errors / (2 * rows) + l1 * np.abs(weights).sum() + l2 / 2 * weights @ weights
    excess = np.maximum(np.abs(inputs.T @ errors / rows) - l1, 0)
    dual = (errors @ target - errors @ errors / 2) / rows - excess @ excess / (2 * l2)
    return float((primal - dual) / primal)


def net_row(data: Sample) -> list[object]:
    inputs = (data.inputs - data.inputs.mean(0)) / data.inputs.std(0)
    target = (data.target - data.target.mean()) / data.target.std()
    file = save("standardised.csv", inputs, target)
    ours = train(file, "--penalty", "elastic-net", repeats=3)
    path = path_of(file, "--penalty", "elastic-net").dropna()
    strengths, chosen = path["lambda"].to_numpy() / len(target), int(path["chosen"].argmax())
    gap = partial(relative_gap, inputs, target, strengths[chosen])

    def gap_at(tolerance: float) -> float:
        walk = enet_path(inputs, target, alphas=strengths[: chosen + 1], tol=tolerance)
        return gap(walk[1][:, -1])

    tolerance = next((t for t in 10.0 ** -np.arange(2, 8) if gap_at(t) <= GAP), 1e-8)
    peer = ElasticNetCV(alphas=strengths, cv=5, tol=tolerance)
    peers = [(timed(lambda: peer.fit(inputs, target)), gap_at(tolerance))]

    np.savetxt(SCRATCH / "strengths", strengths)
    script = Path(__file__).with_name("glmnet.R")
    for threshold in 10.0 ** -np.arange(6, 14):
        printed = execute("Rscript", script, file, SCRATCH / "strengths", threshold, chosen + 1)
        seconds, *weights = map(float, printed.stdout.split())
        if gap(np.array(weights)) <= GAP:
            break
    peers.append((seconds, gap(np.array(weights))))

    results = [(ours.seconds, abs(gap(np.array(ours.json["coefficients"])))), *peers]
    cells = [f"{duration(seconds)} (gap {gap:.0e})" for seconds, gap in results]
    return [len(strengths), *cells, f"{min(peers)[0] / ours.seconds:.1f}x"]


def speed(page: Page) -> None:
    problems = {f"{n:,} × {p:,}": sample(n, p, 20, 0.5, 0) for n, p in [(2000, 500), (200, 5000)]}
    page.text(
        "## Speed\n\n"
        "The inputs are normal, with pairwise correlation 0.5. The target is the sum of 20 of "
        "them plus noise of standard deviation 3. Every fit is tuned on five folds. smolfit's "
        "time is that of the whole process, reading a 12 MB CSV file included; the peers start "
        "with the data in memory. The RMSE on new rows is computed from the known covariance.\n\n"
        "`--method elastic` against `ElasticNetCV(l1_ratio=0.5, cv=5)`:"
    )
    page.table(
        ["Rows × inputs", "smolfit", "Peer", "Speed", "RMSE", "Peer's RMSE", "Difference"],
        [[name, *descent_row(data)] for name, data in problems.items()],
    )
    page.text(
        "`--penalty elastic-net` against `ElasticNetCV` and `cv.glmnet`. The peers get the "
        "strengths that smolfit searched, and the loosest tolerance, in powers of ten, at which "
        f"the duality gap at the chosen strength is at most {GAP:g} of the objective."
    )
    page.table(
        ["Rows × inputs", "Strengths", "smolfit", "scikit-learn", "glmnet", "Against the faster"],
        [[name, *net_row(data)] for name, data in problems.items()],
    )


def paths(page: Page) -> None:
    data = sample(100, 8, 3, 0.5, 1)
    figure = Figure(figsize=(9, 6), layout="constrained")
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for (left, right), alpha in zip(grid, [0.95, 0.7], strict=True):
        for axes, title, flags in [
            (left, "Elastic descent", ["--method", "elastic-flow"]),
            (right, "Elastic net", ["--penalty", "elastic-net"]),
        ]:
            path = path_of(data.file, *flags, "--alpha", alpha).filter(regex=r"^x\d")
            axes.plot(path.abs().sum(axis=1), path, label=list(path))
            axes.set(title=f"{title}, α = {alpha}", xlabel="Σ|coefficient|", ylabel="Coefficient")
            axes.label_outer()
    grid[0, 0].legend(ncols=2)
    page.text(
        "## Elastic descent's path\n\n"
        "100 rows of 8 inputs with correlation 0.5; the target is x1 + x2 + x3 plus noise. The "
        "plots are `--path` files of `--method elastic-flow` and `--penalty elastic-net`."
    )
    page.figure(figure, "paths", "Coefficient paths of elastic descent and of the elastic net")


def descent_errors(correlation: float, seed: int) -> list[float]:
    data = sample(100, 100, 20, correlation, seed)
    fits = [train(data.file, "--method", method).json for method in ["elastic", "coordinate"]]
    misses = [np.linalg.norm(np.array(fit["coefficients"]) - data.truth) for fit in fits]
    return [*map(data.rmse_of, fits), *map(float, misses)]


def correlated_inputs(page: Page) -> None:
    correlations = [0.0, 0.3, 0.5, 0.7, 0.9]
    means = np.array([over_seeds(partial(descent_errors, c), 20).mean(0) for c in correlations])
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    labels = ["RMSE on new rows", "Distance to the true coefficients"]
    for axes, label, errors in zip(figure.subplots(1, 2), labels, np.hsplit(means, 2), strict=True):
        axes.plot(correlations, errors, "o-", label=["Elastic descent", "Coordinate descent"])
        axes.set(xlabel="Correlation between inputs", ylabel=label)
        axes.legend()
    page.text(
        "## Elastic against coordinate descent\n\n"
        "100 rows of 100 inputs, of which 20 make up the target; means over 20 seeds."
    )
    page.figure(figure, "correlated", "Errors of both descents as the inputs' correlation grows")


def ridge_errors(rows: int, condition: float, seed: int) -> list[float]:
    """The squared distance to the true coefficients, for least squares and each tuned ridge."""
    rng = np.random.default_rng(seed)
    left, _, right = np.linalg.svd(rng.normal(size=(rows, 10)), full_matrices=False)
    inputs = left * np.sqrt(rows * np.geomspace(1, 1 / condition, 10)) @ right
    truth = rng.normal(size=10)
    file = save(f"ridge-{seed}.csv", inputs, inputs @ truth + rng.normal(size=rows))
    fits = [
        train(file, "--no-scaling", "--threads", 1, "--lambda", *flags.split()).json
        for flags in ["0", "cv --folds 10", "gcv", "convex --folds 10"]
    ]
    return [float(np.sum((np.array(fit["coefficients"]) - truth) ** 2)) for fit in fits]


def convex_tuning(page: Page) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    conditions, counts = [10**power for power in range(6)], [15, 25, 50, 100, 200]
    for axes, label, places, cases in [
        (left, "Condition number of XᵀX (50 rows)", conditions, [(50, c) for c in conditions]),
        (right, "Rows (condition number 1,000)", counts, [(n, 1000) for n in counts]),
    ]:
        medians = [np.median(over_seeds(partial(ridge_errors, *case), 20), 0) for case in cases]
        names = ["Least squares", "10-fold cross-validation", "GCV", "Convex tuning"]
        axes.loglog(places, medians, "o-", label=names)
        axes.set_xticks(places, [f"{place:,.0f}" for place in places])
        axes.set_xticks([], minor=True)
        axes.set(xlabel=label, ylabel="Squared error of the coefficients")
    left.legend()
    page.text(
        "## Convex tuning\n\n"
        "The experiment of Pelckmans and Suykens's slides: 10 inputs, standard normal "
        "coefficients and noise; medians over 20 seeds."
    )
    page.figure(figure, "convex", "Least squares and three ways to tune a ridge")


def run() -> None:
    if shutil.which("Rscript") is None:
        raise SystemExit("the linear suite needs R and glmnet: apt install r-cran-glmnet")
    warnings.simplefilter("ignore", ConvergenceWarning)
    page = Page("linear", "Linear models")
    for section in [speed, paths, correlated_inputs, convex_tuning]:
        section(page)
    page.save()
