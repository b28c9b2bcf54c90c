"""The kernel experiments of Allerbo's thesis, run through the `smolfit` command."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from harness import DATA, SCRATCH, Array, Page, duration, load, rmse, save, smolfit

MODEL = SCRATCH / "thesis.smol"
SEEDS = 20
Generator = np.random.Generator


@dataclass
class Problem:
    """A function on an interval, where its rows fall, and their noise."""

    function: Callable[[Array], Array]
    ends: tuple[float, float]
    inputs: Callable[[Generator, int], Array]
    noise: Callable[[Generator, int], Array]

    def draw(self, generator: Generator, rows: int) -> tuple[Array, Array]:
        x = self.inputs(generator, rows)
        return x, self.function(x) + self.noise(generator, rows)

    def grid(self) -> tuple[Array, Array]:
        x = np.linspace(*self.ends, 1000, dtype=np.float64)
        return x, self.function(x)


HEAVY_TAILS = Problem(
    lambda x: np.sin(np.pi * x / 2),
    (-10, 10),
    lambda generator, n: generator.uniform(-10, 10, n),
    lambda generator, n: 0.1 * generator.standard_cauchy(n),
)
ONE_PEAK = Problem(
    lambda x: np.exp(-5 * x**2),
    (-10, 10),
    lambda generator, n: np.append(generator.uniform(-10, 10, n - 1), 0.0),
    lambda generator, n: generator.normal(0, 0.1, n),
)
TWO_SCALES = Problem(
    lambda x: np.sin(np.where(x < 0, 2, 16) * np.pi * x),
    (-2, 1),
    lambda generator, n: generator.uniform(size=n) * np.where(np.arange(n) < n // 5, -2, 1),
    lambda generator, n: generator.normal(0, 0.2, n),
)


def fit(x: Array, y: Array, at: Array, *flags: object) -> tuple[Array, Any, float]:
    """Predictions at `at`, what `train` prints, and its time."""
    data = save("train.csv", x.reshape(len(x), -1), y)
    trained = smolfit("train", data, "-o", MODEL, "--json", *flags)
    query = save("query.csv", at.reshape(len(at), -1), np.full(len(at), 0.5))
    lines = smolfit("predict", MODEL, query).stdout.splitlines()[1:]
    return np.array([float(line.split(",")[0]) for line in lines]), trained.json, trained.seconds


def r2(predicted: Array, truth: Array) -> float:
    return 1 - rmse(predicted, truth) ** 2 / float(truth.var())


def claims(page: Page) -> None:
    ridge = ["--bandwidth", "loo", "--folds", "0"]
    tuned = ["--bandwidth", "cv", "--folds", "0"]
    rows: list[tuple[str, Problem, list[str], str]] = [
        ("sin(πx/2), Cauchy noise", HEAVY_TAILS, ["--method", "sign", *tuned], "0.98 / 0.58"),
        ("exp(−5x²), one peak", ONE_PEAK, ["--method", "coordinate", *tuned], "0.95 / 0.87"),
        ("sin(2πx), then sin(16πx)", TWO_SCALES, ["--method", "shrinking"], "0.86 / 0.73"),
    ]
    figure, lines = Figure(figsize=(11, 3)), []
    for axes, (title, problem, flags, expected) in zip(figure.subplots(1, 3), rows, strict=True):
        scores, shares = [], []
        for seed in range(SEEDS):
            generator = np.random.default_rng(seed)
            (x, y), (at, truth) = problem.draw(generator, 100), problem.grid()
            (ours, printed, _), (plain, _, _) = fit(x, y, at, *flags), fit(x, y, at, *ridge)
            scores.append([r2(ours, truth), r2(plain, truth)])
            shares.append(printed["nonzero_weights"] / len(x))
            if seed == 0:
                axes.plot(x, y, ".", color="silver")
                for curve, label in [(truth, "truth"), (plain, "ridge"), (ours, flags[1])]:
                    axes.plot(at, curve, label=label, linewidth=1)
                axes.set(title=title, xlabel="x", ylim=(truth.min() - 0.6, truth.max() + 1))
                axes.legend(ncols=3, fontsize="small")
        medians = [f"{median:.3f}" for median in np.median(scores, axis=0)]
        lines.append(
            [title, f"`{' '.join(flags)}`", *medians, f"{np.median(shares):.1%}", expected]
        )
    page.text(
        f"## Where each method beats ridge\n\nMedian R² on an even grid of the true function, over"
        f" {SEEDS} seeds of 100 rows, with Gaussian kernels. Ridge is tuned by leave-one-out. The"
        " last column is the same experiment in a NumPy prototype, for the method and for ridge."
    )
    page.table(["Problem", "Flags", "R²", "Ridge's R²", "Non-zero weights", "Prototype"], lines)
    page.figure(figure, "claims", "The three problems, with each method's fit beside ridge's")


def bandwidth_rules(page: Page) -> None:
    rules, lines = ["jacobian", "silverman", "cv", "likelihood"], []
    figure = Figure(figsize=(9, 3))
    for axes, name in zip(figure.subplots(1, 2), ["concrete", "power"], strict=True):
        (inputs, target), generator = load(DATA / f"{name}.train.csv"), np.random.default_rng(0)
        results = []
        for _ in range(12):
            rows = generator.choice(len(target), 400, replace=False)
            sample = save("sample.csv", inputs[rows], target[rows])
            printed = smolfit("bandwidth", sample, "--lambda", 0.001, "--json").json
            by_rule = {entry["rule"]: entry for entry in printed["rules"]}
            chosen = [by_rule[rule] for rule in rules]
            results.append(
                [[e["bandwidth"], e["held_out"][0]["rmse"], e["seconds"]] for e in chosen]
            )
        bandwidths, errors, times = np.moveaxis(np.array(results), 2, 0)
        for index, rule in enumerate(rules):
            spread = bandwidths[:, index].std() / bandwidths[:, index].mean()
            bandwidth, error, time = (np.median(a[:, index]) for a in (bandwidths, errors, times))
            lines.append(
                [name, rule, f"{bandwidth:.3g}", f"{spread:.1%}", f"{error:.3g}", duration(time)]
            )
        axes.boxplot(bandwidths, tick_labels=rules)
        axes.set(title=name, ylabel="bandwidth (standard deviations)")
    page.text(
        "## The Jacobian bandwidth\n\nThe thesis finds it about as accurate as cross-validation and"
        " marginal likelihood, far quicker and more stable. These are medians over 12 resamples of"
        " 400 rows, with its λ = 0.001; the spread is the bandwidth's coefficient of variation."
    )
    page.table(["Set", "Rule", "Bandwidth", "Spread", "Held-out RMSE", "Time to choose"], lines)
    page.text(
        "It is the quickest and among the steadiest, as the thesis says. It is as accurate on"
        " concrete, but not on power, which is nearly linear: the rule never sees the target."
    )
    page.figure(figure, "bandwidths", "Each rule's bandwidth across resamples")


def early_stopping(page: Page) -> None:
    pairs: list[tuple[str, str, Problem, float]] = [
        ("flow", "ridge", TWO_SCALES, 0.05),
        ("coordinate", "l1", ONE_PEAK, 0.05),
        ("sign", "linf", HEAVY_TAILS, 0.15),
    ]
    figure, lines = Figure(figsize=(11, 3)), []
    for axes, (*methods, problem, bandwidth) in zip(figure.subplots(1, 3), pairs, strict=True):
        generator = np.random.default_rng(0)
        (x, y), (at, truth) = problem.draw(generator, 500), problem.grid()
        flags = ["--bandwidth", str(bandwidth), "--folds", "0", "--method"]
        (stopped, _, quick), (explicit, _, slow) = (fit(x, y, at, *flags, m) for m in methods)
        scores = [f"{r2(curve, truth):.3f}" for curve in (stopped, explicit)]
        gap = rmse(stopped, explicit) / truth.std()
        times = [duration(quick), duration(slow)]
        lines.append(
            [" and ".join(methods), " and ".join(scores), f"{gap:.1%}", " and ".join(times)]
        )
        for curve, method, style in zip((stopped, explicit), methods, ("-", "--"), strict=True):
            axes.plot(at, curve, style, label=method, linewidth=1)
        axes.set(xlabel="x")
        axes.legend(ncols=2, fontsize="small")
    page.text(
        "## Early stopping against an explicit penalty\n\nThe thesis finds that each pair gives"
        " nearly the same function, and that the descents are much quicker than `l1` and `linf`."
        " Here both get 500 rows and the same bandwidth, and choose their strength by 5-fold"
        " cross-validation. The gap is their RMS difference, over the function's standard"
        " deviation."
    )
    page.table(["Methods", "R²", "Gap", "Time, tuning included"], lines)
    page.text(
        "The functions agree, but only coordinate descent is clearly quicker: the explicit"
        " fits here have acceleration, warm starts and a loose tolerance."
    )
    page.figure(figure, "stopping", "Each early-stopped fit over its explicit twin")


def double_descent(page: Page) -> None:
    floors, errors = np.logspace(0.5, -3, 15), []
    for seed in range(SEEDS):
        generator = np.random.default_rng(seed)
        x, at = generator.uniform(-1, 1, 20), np.linspace(-0.9, 0.9, 300)
        y, truth = np.sin(2 * np.pi * x) + generator.normal(0, 0.2, 20), np.sin(2 * np.pi * at)
        flags = ["--method", "shrinking", "--step-size", "0.05", "--folds", "0", "--floor"]
        fits = [fit(x, y, np.append(at, x), *flags, floor)[0] for floor in floors]
        errors.append([[rmse(f[:300], truth), rmse(f[300:], y)] for f in fits])
    test, train = np.median(errors, axis=0).T
    figure = Figure(figsize=(6, 3))
    axes = figure.subplots()
    axes.semilogx(floors, test, label="against the true function")
    axes.semilogx(floors, train, label="on the training rows")
    axes.set(xlabel="the bandwidth's floor (standard deviations)", ylabel="median RMSE")
    axes.invert_xaxis()
    axes.legend()
    page.text(
        "## Double descent\n\nAs shrinking bandwidth's `--floor` falls, the thesis finds that the"
        " test error falls, rises where the model can just pass through its rows, and falls again."
        f" These are medians over {SEEDS} seeds of 20 rows of sin(2πx) with noise 0.2, with no"
        " early stopping."
    )
    page.table(
        ["Floor", *(f"{floor:.2g}" for floor in floors)],
        [
            [name, *(f"{error:.2f}" for error in e)]
            for name, e in [("Test", test), ("Training", train)]
        ],
    )
    page.figure(figure, "double-descent", "Test and training error as the floor falls")


def run() -> None:
    page = Page("thesis", "The thesis's kernel experiments")
    claims(page)
    bandwidth_rules(page)
    early_stopping(page)
    double_descent(page)
    page.save()
