"""`smolfit train` with no flags: its error, its interval, and its time beside tuned peers."""

import csv
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from harness import (
    DATA,
    SCRATCH,
    SETS,
    Array,
    Page,
    Run,
    duration,
    load,
    rmse,
    save,
    score,
    smolfit,
    smolfit_with_memory,
    timed,
)

MODEL = SCRATCH / "default.smol"


def files(name: str) -> tuple[Path, Path]:
    return DATA / f"{name}.train.csv", DATA / f"{name}.test.csv"


def ours(train: Path, test: Path, *flags: object) -> tuple[Run, Any]:
    return smolfit("train", train, "-o", MODEL, "--json", *flags), score(MODEL, test)


def theirs(train: Path, test: Path, *steps: Any) -> tuple[float, float]:
    """A scikit-learn pipeline's time to fit and test RMSE, with both sides standardised."""
    pipeline = make_pipeline(StandardScaler(), *steps)
    model = TransformedTargetRegressor(pipeline, transformer=StandardScaler())
    (inputs, target), (test_inputs, test_target) = load(train), load(test)
    with warnings.catch_warnings(action="ignore"):
        seconds = timed(lambda: model.fit(inputs, target))
    return seconds, rmse(model.predict(test_inputs), test_target)


def public_sets(page: Page) -> dict[str, tuple[float, float]]:
    with (DATA / "peers.csv").open() as file:
        peers = {
            row["dataset"]: row for row in csv.DictReader(file) if row["budget_bytes"] == "any"
        }
    results, ratios, lines = {}, [], []
    for name in SETS:
        fit, tested = ours(*files(name))
        results[name] = fit.seconds, tested["rmse"]
        ratios.append(tested["rmse"] / float(peers[name]["test_rmse"]))
        lines.append(
            [
                name,
                f"{fit.json['rows']:,}",
                duration(fit.seconds),
                f"{fit.json['model_bytes']:,}",
                f"{fit.json['held_out'][0]['rmse']:.4g}",
                f"{tested['rmse']:.4g}",
                f"{peers[name]['test_rmse']} ({peers[name]['family']})",
                f"{ratios[-1]:.3f}",
                f"{tested['interval_coverage']:.1%}",
            ]
        )
    page.text(
        "## Error\n\nThe best peer is the best of tuned networks, forests and boosting at any size,"
        " picked with hindsight. It is one split and one seed, so a gap under 5% is a tie. The"
        " reported RMSE is what `train` prints, from rows of the training file."
    )
    header = ["Set", "Rows", "Time", "Bytes", "Reported RMSE", "Test RMSE", "Best peer", "Ratio"]
    page.table([*header, "In the 90% interval"], lines)
    page.text(f"The geometric mean of the ratios is **{np.exp(np.mean(np.log(ratios))):.3f}**.")
    return results


def tuned_peers(page: Page, default: dict[str, tuple[float, float]]) -> None:
    lines = []

    def add(name: str, flags: str, mine: tuple[float, float], peer: str, *steps: Any) -> None:
        seconds, error = theirs(*files(name), *steps)
        cells = [duration(mine[0]), f"{mine[1]:.4g}", peer, duration(seconds), f"{error:.4g}"]
        lines.append([name, flags, *cells, f"{seconds / mine[0]:.1f}x"])

    for name in ["airfoil", "concrete"]:
        grid = {"gamma": np.logspace(-2.5, 1, 10), "alpha": np.logspace(-6, 1, 8)}
        search = GridSearchCV(KernelRidge(kernel="rbf"), grid, cv=5)
        add(name, "none", default[name], "GridSearchCV(KernelRidge), 10 × 8, 5 folds", search)
        lengths = np.ones(load(files(name)[0])[0].shape[1])
        process = GaussianProcessRegressor(
            ConstantKernel() * Matern(lengths, nu=1.5) + WhiteKernel(0.1)
        )
        add(name, "none", default[name], "Gaussian process, Matérn 3/2, a length an input", process)
    fit, tested = ours(*files("protein"), "--centres", 1200)
    nystroem = Nystroem(gamma=0.5, n_components=2000, random_state=0), Ridge(1e-3)
    quick = fit.seconds, tested["rmse"]
    add("protein", "`--centres 1200`", quick, "Nystroem, 2,000 centres, with Ridge", *nystroem)
    page.text(
        "## Time\n\nsmolfit's time is the whole process, which also fits once more to measure its"
        " error. The peer's is one call to `fit`."
    )
    page.table(
        ["Set", "Flags", "Time", "Test RMSE", "Peer", "Its time", "Its RMSE", "Speed"], lines
    )


def friedman(name: str, rows: int, inputs: int, seed: int) -> Path:
    generator = np.random.default_rng(seed)
    x = generator.uniform(size=(rows, inputs))
    signal = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2
    return save(name, x, signal + 10 * x[:, 3] + 5 * x[:, 4] + generator.normal(size=rows))


def sizes(page: Page) -> None:
    lines = []
    for rows, inputs in [(100_000, 10), (1_000_000, 10), (2_000, 200)]:
        train, test = friedman("big.csv", rows, inputs, 0), friedman("test.csv", 5000, inputs, 1)
        fit, peak = smolfit_with_memory("train", train, "-o", MODEL, "--json")
        tested = score(MODEL, test)
        cost = [duration(fit.seconds), f"{peak} MiB"]
        kept = len(fit.json["inputs_used"])
        lines.append([f"{rows:,}", inputs, *cost, kept, f"{tested['rmse']:.3f}"])
    page.text(
        "## Size\n\nFriedman's function of five inputs, plus noise of standard deviation 1, which"
        " is the lowest RMSE that there can be. The other inputs are idle."
    )
    page.table(["Rows", "Inputs", "Time", "Peak memory", "Inputs kept", "Test RMSE"], lines)


def collinear(rows: int, seed: int) -> tuple[Array, Array]:
    """Fifteen saturating sensors that all watch the same three quantities."""
    hidden = np.random.default_rng(seed).uniform(-1, 1, (rows, 3))
    sensors = np.tanh(0.5 * hidden @ np.random.default_rng(0).normal(size=(3, 15)))
    return sensors, np.sin(2 * hidden[:, 0]) + hidden[:, 1] * np.exp(hidden[:, 2])


def hard_cases(page: Page, clean: float) -> None:
    inputs, target = load(files("concrete")[0])
    generator = np.random.default_rng(0)
    wild = generator.choice(len(target), len(target) // 20, replace=False)
    target[wild] = generator.uniform(-500, 500, len(wild))
    fit, tested = ours(save("wild.csv", inputs, target), rename(files("concrete")[1]))
    page.text(
        f"## Hard cases\n\nWith {len(wild)} of concrete's training targets (5%) replaced by values"
        f" from −500 to 500, training leaves out {len(fit.json['outliers'])} rows, and the test"
        f" RMSE goes from {clean:.4g} to {tested['rmse']:.4g} ({tested['rmse'] / clean - 1:+.1%})."
    )
    train, test = save("train.csv", *collinear(2000, 1)), save("test.csv", *collinear(2000, 2))
    _, cubic = theirs(train, test, PolynomialFeatures(3), RidgeCV(np.logspace(-8, 1, 10)))
    page.text(
        "On 2,000 noiseless rows of 15 saturating sensors that watch three hidden quantities, the"
        f" test RMSE is {ours(train, test)[1]['rmse']:.2g}. A cubic polynomial ridge in f64, tuned"
        f" by leave-one-out, has {cubic:.2g}."
    )


def rename(data: Path) -> Path:
    return save("renamed.csv", *load(data))


def run() -> None:
    page = Page("accuracy", "Training with no flags")
    default = public_sets(page)
    tuned_peers(page, default)
    sizes(page)
    hard_cases(page, default["concrete"][1])
    page.save()
