"""Networks beside scikit-learn, and the experiments of Allerbo's Papers I and II."""

import io
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.polynomial.legendre import Legendre
from sklearn.decomposition import PCA, SparsePCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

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
    timed,
)

MODEL = SCRATCH / "network.smol"
SEEDS = range(10)
STEPS = [round(25 * 2 ** (rung / 2)) for rung in range(20)]
# The best shape that a search on kin8nm's training file found for MLPRegressor.
TUNED = {"hidden_layer_sizes": (58, 58), "activation": "tanh", "alpha": 0.02}
# Instructions for the 26×26 tanh network in emlearn 0.23.2, under gcc 12 -O2.
EMLEARN = {"cortex-m0": 392_564, "cortex-m4f": 11_889}


def train(file: Path, model: str, *flags: object, repeats: int = 1) -> Run:
    return smolfit("train", file, "-o", MODEL, "--model", model, "--json", *flags, repeats=repeats)


def printed(command: str, file: Path) -> Array:
    """What a command prints for the model, without the last column, `in_range`."""
    lines = [line.rpartition(",")[0] for line in smolfit(command, MODEL, file).stdout.splitlines()]
    return np.loadtxt(io.StringIO("\n".join(lines)), delimiter=",", skiprows=1, ndmin=2)


def peer_result(name: str, settings: dict[str, Any]) -> tuple[float, float]:
    """An error 1% above MLPRegressor's last, and the time in which it first gets there."""
    (inputs, target), (queries, measured) = (
        load(DATA / f"{name}.{part}.csv") for part in ["train", "test"]
    )
    queries, inputs = ((rows - inputs.mean(0)) / inputs.std(0) for rows in [queries, inputs])
    scaled = (target - target.mean()) / target.std()

    def error(peer: Any) -> float:
        return rmse(peer.predict(queries) * target.std() + target.mean(), measured)

    whole = MLPRegressor(random_state=0, **settings)
    seconds = timed(lambda: whole.fit(inputs, scaled))
    goal = 1.01 * error(whole)
    # The same run again, an epoch at a time, and not timed.
    replay = MLPRegressor(random_state=np.random.RandomState(0), **settings)
    epochs = range(1, whole.n_iter_ + 1)
    reached = (epoch for epoch in epochs if error(replay.partial_fit(inputs, scaled)) <= goal)
    return goal, seconds * next(reached, whole.n_iter_) / whole.n_iter_


def race(name: str, label: str, settings: dict[str, Any]) -> list[object]:
    goal, peer_seconds = peer_result(name, settings)
    file, test = DATA / f"{name}.train.csv", DATA / f"{name}.test.csv"
    matched = ["not reached", "", ""]
    for steps in STEPS:
        flags = ["--folds", 0, "--steps", steps]
        train(file, "network", *flags)
        if score(MODEL, test)["rmse"] <= goal:
            seconds = train(file, "network", *flags, repeats=3).seconds
            matched = [str(steps), duration(seconds), f"{peer_seconds / seconds:.1f}×"]
            break
    default = train(file, "network")
    ours = [duration(default.seconds), f"{score(MODEL, test)['rmse']:.4g}"]
    return [name, label, f"{goal:.4g}", duration(peer_seconds), *matched, *ours]


def speed(page: Page) -> None:
    page.text("## Time to the same error")
    page.text(
        "The goal is 1% above the test RMSE at which `MLPRegressor` ends, on standardised columns."
        " Both sides stop with hindsight: the peer at the first epoch that meets the goal, and"
        " smolfit at the first `--folds 0 --steps N` that does, with N growing by √2. smolfit's"
        " times are of the whole command, and the peer's of `fit` alone. The last two columns are"
        " `--model network` with no other flag, which also measures its own error."
    )
    header = ["Data", "Peer", "Goal", "Peer's time", "`--steps`", "smolfit's time", "Speed-up"]
    rows = [race(name, "default", {}) for name in SETS] + [race("kin8nm", "58×58 tanh", TUNED)]
    page.table([*header, "Default's time", "Default's RMSE"], rows)


def legendre(rows: int, seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    inputs = rng.uniform(-1, 1, (rows, 5))
    terms = [Legendre.basis(at + 1)(inputs[:, at]) for at in range(4)]
    return inputs, np.sum(terms, axis=0) + 0.1 * rng.normal(size=rows)


def clusters(seed: int) -> Array:
    corners = np.arange(1600)[:, None] // 100 >> np.arange(4) & 1
    rows: Array = corners + 0.1 * np.random.default_rng(seed).normal(size=(1600, 4))
    return rows


def ten_fits(data: Callable[[int], tuple[Array, Array]]) -> float:
    """The time of ten default MLPRegressor fits, one for each seed."""
    samples = [data(seed) for seed in SEEDS]
    return timed(lambda: [MLPRegressor(random_state=0).fit(*sample) for sample in samples])


def legendre_row(penalty: str, test: Path) -> list[object]:
    right, widest, errors, times, sizes = 0, [], [], [], []
    for seed in SEEDS:
        run = train(save("legendre.csv", *legendre(1000, seed)), "additive", "--penalty", penalty)
        found = [component["inputs"] for component in run.json["components"]]
        right += found == [["x1"], ["x2"], ["x3"], ["x4"]]
        widest.append(max(map(len, found)))
        errors.append(score(MODEL, test)["rmse"])
        times.append(run.seconds)
        sizes.append(run.json["model_bytes"])
    spread = f"{median(errors):.3f} / {max(errors):.3f}"
    figures = [f"{median(widest):g}", spread, f"{median(sizes):.0f}", duration(max(times))]
    return [f"`{penalty}`", f"{right} of {len(SEEDS)}", *figures]


def component_figure() -> Figure:
    """The latest model along each input, with the others at zero."""
    figure = Figure(figsize=(10, 2.4), layout="constrained")
    sweep = np.linspace(-1, 1, 101)
    for at, axes in enumerate(figure.subplots(1, 5, sharey=True)):
        inputs = np.outer(sweep, np.eye(5)[at])
        found = printed("predict", save("sweep.csv", inputs, sweep))[:, 0]
        truth = Legendre.basis(at + 1)(sweep) * (at < 4)
        axes.plot(sweep, truth, color="0.8", linewidth=5, label="true")
        axes.plot(sweep, found - found.mean() + truth.mean(), label="found")
        axes.set_xlabel(f"x{at + 1}")
    figure.axes[0].set_ylabel("share of y")
    figure.axes[-1].legend()
    return figure


def additive(page: Page) -> None:
    page.text("## Adaptive lasso and plain lasso")
    page.text(
        "The target is P₁(x₁) + P₂(x₂) + P₃(x₃) + P₄(x₄), in Legendre polynomials, plus noise of"
        " standard deviation 0.1. There are 1,000 rows, and x₅ plays no part. The right answer is"
        " four components of one input each. Both penalties choose their strength on held-out"
        " rows. Sizes are medians over the data seeds."
    )
    test = save("legendre.test.csv", *legendre(5000, 100))
    header = ["`--penalty`", "Right answer", "Inputs in the widest component"]
    header += ["Test RMSE, median / worst", "Bytes", "Slowest run"]
    page.table(header, [legendre_row(penalty, test) for penalty in ["lasso", "adaptive-lasso"]])
    seconds = ten_fits(partial(legendre, 1000))
    page.text(f"Ten default `MLPRegressor` fits of such data take {duration(seconds)}.")
    page.figure(component_figure(), "components", "The components found, over the true ones")


def autoencoder(page: Page) -> None:
    page.text("## Path lasso")
    page.text(
        "Sixteen clusters of 100 points lie at the corners of the 4-D unit cube, with standard"
        " deviation 0.1, and are reduced to two dimensions. The error is that of reconstructing"
        " new points, over all four inputs."
    )
    unseen = clusters(100)
    test = save("clusters.test.csv", unseen[:, :3], unseen[:, 3])
    results: dict[str, list[tuple[bool, float, float]]] = {}
    for seed in SEEDS:
        rows = clusters(seed)
        run = train(save("clusters.csv", rows[:, :3], rows[:, 3]), "autoencoder", "--latent", 2)
        used = sorted(name for latent in run.json["latents"] for name in latent["inputs"])
        error = rmse(printed("predict", test)[:, :4], unseen)
        is_tied = used == ["x1", "x2", "x3", "y"]
        results.setdefault("smolfit", []).append((is_tied, error, run.seconds))
        for peer in [PCA(2), SparsePCA(2, random_state=0)]:
            seconds = timed(partial(peer.fit, rows))
            is_tied = bool(np.all(np.count_nonzero(peer.components_, axis=0) == 1))
            error = rmse(peer.inverse_transform(peer.transform(unseen)), unseen)
            results.setdefault(type(peer).__name__, []).append((is_tied, error, seconds))

    def row(name: str) -> list[object]:
        tied, errors, times = zip(*results[name], strict=True)
        spread = f"{median(errors):.3f} / {max(errors):.3f}"
        return [name, f"{sum(tied)} of {len(SEEDS)}", spread, duration(max(times))]

    header = ["Method", "Each input on one latent", "RMSE, median / worst", "Slowest run"]
    page.table(header, map(row, results))
    seconds = ten_fits(lambda seed: (clusters(seed), clusters(seed)))
    page.text(f"Ten default `MLPRegressor` fits of such data to itself take {duration(seconds)}.")

    figure = Figure(figsize=(8, 3.6), layout="constrained")
    views = {"path lasso": printed("encode", test), "PCA": PCA(2).fit_transform(unseen)}
    for axes, (name, points) in zip(figure.subplots(1, 2), views.items(), strict=True):
        axes.scatter(*points[::4, :2].T, c=np.arange(400) // 25, cmap="tab20", s=9)
        axes.set(title=name, xlabel="z1", ylabel="z2")
    page.figure(figure, "clusters", "The clusters in the latent plane, under path lasso and PCA")


def device(page: Page) -> None:
    page.text("## On the device")
    page.text(
        "`--hidden 26,26 --activation tanh` on kin8nm, under `smolfit simulate`. Flash is the"
        " model and its code. emlearn's counts are for the same shape in `f32`, recorded with"
        " emlearn 0.23.2 and gcc 12 `-O2`."
    )
    file, test = DATA / "kin8nm.train.csv", DATA / "kin8nm.test.csv"
    queries, measured = load(test)
    few = SCRATCH / "kin8nm.few.csv"
    header = test.read_text().partition("\n")[0]
    np.savetxt(few, np.c_[queries, measured][:100], delimiter=",", header=header, comments="")
    rows = []
    for precision in ["i16", "f32"]:
        train(
            file, "network", "--hidden", "26,26", "--activation", "tanh", "--precision", precision
        )
        error = f"{score(MODEL, test)['rmse']:.4f}"
        for board, peer in EMLEARN.items():
            figures = smolfit("simulate", MODEL, few, "--board", board, "--json").json
            ours = figures["instructions_per_prediction"]
            counts = [f"{ours:,}", f"{peer:,}", f"{peer / ours:.1f}×"]
            rows.append([f"`{precision}`", error, board, *counts, f"{figures['flash_bytes']:,}"])
    columns = ["`--precision`", "Test RMSE", "Board", "Instructions", "emlearn's", "Ratio"]
    page.table([*columns, "Flash, bytes"], rows)


def run() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    page = Page("network", "Networks, additive models and autoencoders")
    for part in [speed, additive, autoencoder, device]:
        part(page)
    page.save()
