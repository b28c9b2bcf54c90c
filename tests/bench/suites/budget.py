"""`--budget` beside the best embedded peers: error, training time, and cost on the device."""

import csv
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import embedded_peer
from embedded_peer import BOARDS, Cost
from harness import (
    DATA,
    SCRATCH,
    SETS,
    Page,
    duration,
    load,
    rmse,
    save,
    score,
    smolfit,
    smolfit_with_memory,
    timed,
)

BUDGETS = [1024, 4096, 16384]
# The networks of peers.csv at 4 KiB: hidden units, activation and penalty.
NETWORKS = {"kin8nm": ((26, 26), "tanh", 0.3), "protein": ((25, 27), "relu", 1e-4)}
# The seconds after which a network that has not reached the mark is given up.
PATIENCE = 8.0


@dataclass
class Fitted:
    """A budgeted model, with its test error."""

    path: Path
    seconds: float
    size: int
    error: float


def fit(name: str, budget: int, folder: Path = DATA) -> Fitted:
    path = SCRATCH / f"{name}-{budget}.smol"
    run = smolfit("train", folder / f"{name}.train.csv", "--budget", budget, "-o", path, "--json")
    error = score(path, folder / f"{name}.test.csv")["rmse"]
    return Fitted(path, run.seconds, run.json["model_bytes"], error)


def peer_errors() -> dict[tuple[str, int], float]:
    with (DATA / "peers.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["budget_bytes"] != "any"]
    return {(row["dataset"], int(row["budget_bytes"])): float(row["test_rmse"]) for row in rows}


def accuracy(page: Page, ours: dict[tuple[str, int], Fitted]) -> None:
    peers = peer_errors()
    page.text("## Error for size")
    page.text(
        "Test RMSE, with the model's bytes in brackets. The peer at each size is the best, picked "
        "with hindsight, of emlearn's networks and forests, LightGBM and polynomial ridge "
        "(`peers.csv`). Its size counts only its numbers; smolfit's counts the whole file."
    )
    header = [f"{who}, {size // 1024} KiB" for size in BUDGETS for who in ("smolfit", "Peer")]
    rows = []
    for name in SETS:
        pairs = [(ours[name, size], peers[name, size]) for size in BUDGETS]
        cells = [[f"{own.error:.4g} ({own.size})", f"{peer:.4g}"] for own, peer in pairs]
        rows.append([name, *sum(cells, [])])
    page.table(["Data", *header], rows)

    def ratios(own: int, peer: int) -> list[object]:
        each = [ours[name, own].error / peers[name, peer] for name in SETS]
        sizes = [f"{size // 1024} KiB" for size in (own, peer)]
        return [*sizes, f"{geometric_mean(each):.3f}", f"{max(each):.3f}"]

    comparisons = [(1024, 4096), (4096, 16384), *((size, size) for size in BUDGETS)]
    page.table(
        ["Budget", "Peers at", "Error ratio, geometric mean", "Worst set"],
        [ratios(*pair) for pair in comparisons],
    )

    figure = Figure(figsize=(11, 5), layout="constrained")
    panels = figure.subplots(2, 4).flatten()
    for panel, name in zip(panels, SETS, strict=False):
        errors = [ours[name, size].error for size in BUDGETS]
        panel.plot(BUDGETS, errors, "o-", label="smolfit")
        panel.plot(BUDGETS, [peers[name, size] for size in BUDGETS], "s--", label="Best peer")
        panel.set(title=name, xscale="log", xlabel="Budget, KiB", ylabel="Test RMSE")
        panel.set_xticks(BUDGETS, [str(size // 1024) for size in BUDGETS])
        panel.minorticks_off()
    panels[-1].axis("off")
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center")
    page.figure(figure, "bytes", "Test error against the budget, for each data set")


def precision(page: Page) -> None:
    page.text("## Precise data")
    thermocouple = fit("thermocouple", 1024)
    worst = score(thermocouple.path, DATA / "thermocouple.test.csv")["max_error"]
    page.text(
        f"On a type K thermocouple's table, `--budget 1KiB` takes {thermocouple.size} bytes and "
        f"has a worst test error of {worst:.3f} °C. That of NIST's inverse polynomials is 0.048 °C."
    )
    page.text(
        "Below, 15 inputs follow 3 hidden quantities, and the target is a smooth function of "
        "those, with no noise. The peer is a quadratic ridge in f64: 1 KiB holds no cubic."
    )
    rng = np.random.default_rng(0)
    hidden = rng.uniform(-1, 1, (3000, 3))
    mixed = hidden @ rng.normal(size=(3, 15))
    target = np.sin(1.5 * hidden[:, 0]) + hidden[:, 1] * hidden[:, 2] + np.exp(hidden[:, 1] / 2)
    cases = {
        "Linear mixtures": mixed + 1e-3 * rng.normal(size=mixed.shape),
        "Saturating mixtures": np.tanh(0.4 * mixed + 0.3 * rng.normal(size=15)),
    }
    rows = []
    for name, inputs in cases.items():
        save("collinear.train.csv", inputs[:2000], target[:2000])
        save("collinear.test.csv", inputs[2000:], target[2000:])
        ridge = RidgeCV(np.logspace(-10, 2, 13), gcv_mode="svd")
        peer = make_pipeline(StandardScaler(), PolynomialFeatures(2), ridge)
        error = rmse(peer.fit(inputs[:2000], target[:2000]).predict(inputs[2000:]), target[2000:])
        rows.append([name, f"{fit('collinear', 1024, SCRATCH).error:.2g}", f"{error:.2g}"])
    page.table(["Inputs", "smolfit, 1 KiB", "Polynomial ridge"], rows)


class Standardised:
    """A data set as a network needs it."""

    def __init__(self, name: str) -> None:
        train = np.column_stack(load(DATA / f"{name}.train.csv"))
        self.mean, self.deviation = train.mean(axis=0), train.std(axis=0)
        self.train = (train - self.mean) / self.deviation
        self.test_inputs, self.test_target = load(DATA / f"{name}.test.csv")

    def fit(self, network: Any) -> Any:
        return network.fit(self.train[:, :-1], self.train[:, -1])

    def predict(self, network: Any) -> Any:
        scaled = (self.test_inputs - self.mean[:-1]) / self.deviation[:-1]
        return network.predict(scaled) * self.deviation[-1] + self.mean[-1]

    def error(self, network: Any) -> float:
        return rmse(self.predict(network), self.test_target)


def adam_time(data: Standardised, mark: float, settings: dict[str, Any]) -> float:
    """The time of the epochs after which the test error first reaches `mark`."""
    network, epochs, start = MLPRegressor(**settings), 0, time.perf_counter()
    while epochs == 0 or data.error(network) > mark:
        if time.perf_counter() - start > PATIENCE:
            return np.inf
        network.partial_fit(data.train[:, :-1], data.train[:, -1])
        epochs += 1
    # One `fit` is quicker than as many calls of `partial_fit`.
    return timed(lambda: data.fit(MLPRegressor(**settings, max_iter=10))) * epochs / 10


def lbfgs_time(data: Standardised, mark: float, settings: dict[str, Any]) -> float:
    """The time of the shortest run, of lengths that grow by half, that reaches `mark`."""
    iterations, seconds = 100, 0.0
    while seconds < PATIENCE / 3 and iterations < 5000:
        network = MLPRegressor(**settings, solver="lbfgs", max_iter=iterations, tol=0)
        start = time.perf_counter()
        data.fit(network)
        seconds = time.perf_counter() - start
        if data.error(network) <= mark:
            return seconds
        iterations += iterations // 2
    return np.inf


def speed(page: Page, ours: dict[tuple[str, int], Fitted]) -> None:
    page.text("## Training time")
    page.text(
        "smolfit's time is the whole command, with its search and its validation. MLPRegressor has "
        "the shape of the 4 KiB peer, and is stopped, with hindsight, once its test error is "
        "within 3% of that peer's. Its time is the best of Adam at two rates and of L-BFGS."
    )
    rows = []
    for name, (hidden, activation, alpha) in NETWORKS.items():
        data, mark = Standardised(name), 1.03 * peer_errors()[name, 4096]
        shape = {"hidden_layer_sizes": hidden, "activation": activation, "random_state": 0}
        # Adam applies the penalty to each batch of 200 rows, and L-BFGS to all rows at once.
        adam = {**shape, "alpha": alpha * 200 / len(data.train)}
        peer = min(
            lbfgs_time(data, mark, {**shape, "alpha": alpha}),
            *(adam_time(data, mark, {**adam, "learning_rate_init": rate}) for rate in (2e-3, 4e-3)),
        )
        cells = [name, duration(peer) if peer < np.inf else "did not reach it"]
        for seconds in (ours[name, budget].seconds for budget in BUDGETS[:2]):
            cells.append(duration(seconds) + (f" ({peer / seconds:.1f}x)" if peer < np.inf else ""))
        rows.append(cells)
    page.table(["Data", "MLPRegressor", "`--budget 1KiB`", "`--budget 4KiB`"], rows)

    rng = np.random.default_rng(1)
    inputs = rng.uniform(size=(1_000_000, 10))
    target = np.sin(np.pi * inputs[:, 0] * inputs[:, 1]) + inputs[:, 2] ** 2
    path = save("million.csv", inputs, target + rng.normal(0, 0.1, len(target)))
    run, peak = smolfit_with_memory(
        "train", path, "--budget", "1KiB", "-o", SCRATCH / "million.smol"
    )
    page.text(
        f"A million generated rows of 10 inputs take {duration(run.seconds)} and "
        f"{peak} MiB with `--budget 1KiB`, reading the file included."
    )


@dataclass
class Deployed:
    """A model of kin8nm, as firmware."""

    family: str
    shape: str
    error: float
    costs: dict[str, Cost]


def deploy_ours(model: Fitted) -> Deployed:
    costs = {}
    for board in BOARDS:
        test = DATA / "kin8nm.test.csv"
        figures = smolfit("simulate", model.path, test, "--board", board, "--json").json
        costs[board] = Cost(figures["instructions_per_prediction"], figures["flash_bytes"])
    return Deployed("smolfit", f"{model.size} bytes", model.error, costs)


def deploy_peers() -> list[Deployed]:
    data, deployed = Standardised("kin8nm"), []

    def deploy(family: str, shape: str, source: str, predicted: Any) -> None:
        rows, expected = data.test_inputs[:100], predicted[:100]
        costs = {board: embedded_peer.measure(source, board, rows, expected) for board in BOARDS}
        deployed.append(Deployed(family, shape, rmse(predicted, data.test_target), costs))

    for units in (10, 26):
        network = MLPRegressor(
            hidden_layer_sizes=(units, units), activation="tanh", solver="lbfgs", alpha=0.3
        )
        data.fit(network.set_params(max_iter=1000, random_state=0))
        source = embedded_peer.network_source(network, data.mean, data.deviation)
        deploy("emlearn network", f"{units}×{units} tanh", source, data.predict(network))
    for trees, leaves in ((1, 48), (4, 48), (8, 96)):
        forest = RandomForestRegressor(trees, max_leaf_nodes=leaves, random_state=0)
        forest.fit(*load(DATA / "kin8nm.train.csv"))
        shape, source = f"{trees} × {leaves} leaves", embedded_peer.forest_source(forest)
        deploy("emlearn forest", shape, source, forest.predict(data.test_inputs))
    return deployed


def device(page: Page, ours: dict[tuple[str, int], Fitted]) -> None:
    page.text("## On the device")
    page.text(
        "Models of kin8nm, trained, compiled and run in QEMU by this command; emlearn's with gcc "
        "`-O2` and newlib-nano. Instructions are the slowest row's. Flash is model and code, "
        "over an empty firmware. Small trees need fewer instructions, at far higher error."
    )
    models = [fit("kin8nm", 512), ours["kin8nm", 1024], ours["kin8nm", 4096]]
    deployed = [*map(deploy_ours, models), *deploy_peers()]
    measures = {"instructions": "Instructions", "flash_bytes": "Flash bytes"}
    columns = [(board, measure) for board in BOARDS for measure in measures]
    page.table(
        ["Model", "Test RMSE", *(f"{measures[measure]}, {board}" for board, measure in columns)],
        [
            [f"{model.family}, {model.shape}", f"{model.error:.4f}"]
            + [f"{getattr(model.costs[board], measure):,}" for board, measure in columns]
            for model in deployed
        ],
    )
    figure = Figure(figsize=(9, 6), layout="constrained")
    for panel, (board, measure) in zip(figure.subplots(2, 2).flatten(), columns, strict=True):
        for family in dict.fromkeys(model.family for model in deployed):
            members = [model for model in deployed if model.family == family]
            costs = [getattr(model.costs[board], measure) for model in members]
            panel.plot(costs, [model.error for model in members], "o-", label=family)
        panel.set(xscale="log", xlabel=f"{measures[measure]}, {board}", ylabel="Test RMSE")
        panel.tick_params(axis="x", which="minor", labelbottom=False)
    figure.axes[0].legend()
    page.figure(figure, "device", "Test error against instructions and against flash")


def estimates(page: Page, ours: dict[tuple[str, int], Fitted]) -> None:
    page.text("## Estimated costs")
    page.text(
        "Each 1 KiB model runs its test file on all four boards. A cell is how far the estimate of "
        "`inspect` is from what `simulate` measures, on the board where it is farthest."
    )
    keys = ["instructions_per_prediction", "flash_bytes", "stack_bytes"]
    rows = []
    for name in SETS:
        model, test = ours[name, 1024].path, DATA / f"{name}.test.csv"
        pairs = [
            (estimated, smolfit("simulate", model, test, "--board", board, "--json").json)
            for board, estimated in smolfit("inspect", model, "--json").json["boards"].items()
        ]
        misses = [max((own[key] / real[key] - 1 for own, real in pairs), key=abs) for key in keys]
        mismatches = sum(real["mismatches"] for _, real in pairs)
        rows.append([name, mismatches, *(f"{miss:+.1%}" for miss in misses)])
    page.table(["Data", "Rows unlike the host's", "Instructions", "Flash", "RAM"], rows)


def run() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    page = Page("budget", "The best model within a budget")
    ours = {(name, budget): fit(name, budget) for name in SETS for budget in BUDGETS}
    accuracy(page, ours)
    precision(page)
    speed(page, ours)
    device(page, ours)
    estimates(page, ours)
    page.save()
