"""Calibration curves, beside the best textbook method."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.interpolate import CubicSpline

import sensors
from harness import (
    BINARIES,
    DATA,
    ROOT,
    SCRATCH,
    Array,
    Page,
    duration,
    execute,
    load,
    save,
    smolfit,
    timed,
)

BENCH = DATA.parent / "bench"
FLAGS = {"No flags": [], "`--budget 1KiB`": ["--budget", "1KiB"]}
THERMISTOR = ROOT / "docs" / "thermistor.csv"


@dataclass(frozen=True)
class Case:
    """A run, the true curve, and the worst error of the best textbook method."""

    name: str
    rows: Path
    truth: Path
    is_relative: bool
    textbook: float


@dataclass(frozen=True)
class Result:
    """How smolfit did on a case. Where it gives no error figure, the last two are None."""

    name: str
    ratio: float
    is_wavy: bool
    size: int
    table_size: int | None
    seconds: float
    is_covered: bool | None
    caution: float | None


def shared_cases() -> Iterator[Case]:
    with (BENCH / "textbook.csv").open() as file:
        for row in csv.DictReader(file):
            files = BENCH / f"{row['case']}.csv", BENCH / f"{row['sensor']}.truth.csv"
            is_relative = row["error_kind"] == "relative"
            yield Case(row["case"], *files, is_relative, float(row["worst_error"]))


def own_cases(seed: int) -> Iterator[Case]:
    for case in sensors.cases(seed):
        rows = save("rows.csv", case.rows[:, :-1], case.rows[:, -1])
        truth = save("truth.csv", case.truth[:, :-1], case.truth[:, -1])
        yield Case(case.name, rows, truth, case.sensor.over_decades, case.textbook())


def predictions(model: Path, data: Path) -> Array:
    printed = io.StringIO(smolfit("predict", model, data).stdout)
    return np.asarray(np.loadtxt(printed, delimiter=",", skiprows=1, usecols=0))


def table_size(readings: Array, true: Array, scale: Array, worst: float) -> int:
    """The bytes of the shortest table of f32 pairs that is as close to the true curve.

    The table is given the truth, and its entries are placed greedily, each as far on as will do.
    """
    entries, start = 1, 0
    for end in range(2, len(true)):
        share = (readings[start:end] - readings[start]) / (readings[end] - readings[start])
        chord = true[start] + share * (true[end] - true[start])
        if np.max(np.abs(chord - true[start:end]) / scale[start:end]) > worst:
            entries, start = entries + 1, end - 1
    return 8 * (entries + 1)


def measure(case: Case, flags: Sequence[str]) -> Result:
    model = SCRATCH / "curve.smol"
    run = smolfit("train", case.rows, "-o", model, "--json", *flags)
    (inputs, true), predicted = load(case.truth), predictions(model, case.truth)
    scale = true if case.is_relative else np.ones_like(true)
    floor = 2e-3 if case.is_relative else 1e-4 * float(np.ptp(true))
    worst = float(np.max(np.abs(predicted - true) / scale))
    is_line = inputs.shape[1] == 1
    steps = np.diff(predicted[inputs[:, 0].argsort()])
    is_covered, caution = None, None
    if printed := run.json["held_out"]:
        score = smolfit("eval", model, case.truth, "--json").json["targets"][0]
        is_covered, caution = score["interval_coverage"] >= 0.8, printed[0]["rmse"] / score["rmse"]
    return Result(
        case.name,
        (worst + floor) / (case.textbook + floor),
        bool(is_line and steps.min() < 0 < steps.max()),
        run.json["model_bytes"],
        table_size(inputs[:, 0], true, scale, worst) if is_line else None,
        run.seconds,
        is_covered,
        caution,
    )


def geometric_mean(values: Sequence[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))


def summary(results: Sequence[Result]) -> list[object]:
    worst = max(results, key=lambda result: result.ratio)
    covered = [result.is_covered for result in results if result.is_covered is not None]
    cautions = [result.caution for result in results if result.caution is not None]
    sizes = [result.size / result.table_size for result in results if result.table_size]
    seconds = [result.seconds for result in results]
    return [
        f"{geometric_mean([result.ratio for result in results]):.2f}",
        f"{worst.ratio:.1f} ({worst.name})",
        sum(result.ratio > 4 for result in results),
        sum(result.is_wavy for result in results),
        f"{sum(covered)} of {len(covered)}",
        f"{np.median(cautions):.1f}",
        f"{np.median([result.size for result in results]):.0f}",
        f"{geometric_mean(sizes):.2f}",
        f"{duration(float(np.median(seconds)))}, {duration(max(seconds))}",
    ]


def scores(page: Page) -> None:
    page.text(
        "Each case is a simulated bench run with a known true curve: 5 to 18 set points with one "
        "reading or many, or a grid of set points and temperatures. The peer is the best of "
        "straight interpolation, PCHIP, a cubic spline and a polynomial of any degree, picked for "
        "each case with hindsight, and on logarithms for a target over decades."
    )
    page.table(
        ["Figure", "Meaning"],
        [
            [
                "Ratio",
                "smolfit's worst error over the sweep, divided by the peer's. Both get a floor of "
                "0.01% of the range, or 0.2% of the reading. The mean is geometric",
            ],
            ["Wavy", "One-input cases whose sweep is not monotone"],
            ["Covered", "Cases whose 90% interval holds 80% of the sweep. Five points get none"],
            [
                "Caution",
                "The median of printed RMSE over true RMSE. The printed one includes the noise of "
                "a single reading, and the sweep has none",
            ],
            [
                "Of a table",
                "The model file's bytes over those of the shortest table of `f32` pairs that is as "
                "accurate, though the table is made from the true curve. For one input",
            ],
            ["Time", "The median and the longest `smolfit train`, as a whole process"],
        ],
    )
    shared = {name: [measure(c, flags) for c in shared_cases()] for name, flags in FLAGS.items()}
    rows = [["46 of 10 sensors", name, *summary(results)] for name, results in shared.items()]
    for name, flags in FLAGS.items():
        results = [measure(case, flags) for case in own_cases(seed=1)]
        rows.append([f"{len(results)} of {len(sensors.SENSORS)} others", name, *summary(results)])
    figures = ["Ratio", "Worst ratio", "Over 4", "Wavy", "Covered", "Caution", "Median bytes"]
    page.table(["Cases", "Flags", *figures, "Of a table", "Time"], rows)
    page.text(
        "The 46 cases are in `bench/` of the shared data, and CI holds their figures to limits. "
        "The others are made by `tests/bench/sensors.py`. The prior was chosen on those sensors, "
        "with other noise. The 46 were looked at during development too. These are the 46, with no "
        "flags:"
    )
    by_sensor: dict[str, list[str]] = {}
    for result in shared["No flags"]:
        sensor, design = result.name.split("-", 1)
        by_sensor.setdefault(sensor, []).append(f"{design}: {result.ratio:.2f}")
    page.table(["Sensor", "Ratio for each run"], [[k, ", ".join(v)] for k, v in by_sensor.items()])


def thermistor(page: Page) -> None:
    """The picture in the README, of `docs/thermistor.csv` against the law that made it."""
    (counts, celsius), true = load(THERMISTOR), np.linspace(-20, 90, 441)
    sweep = 4095 / (1 + 1e4 / sensors.thermistor(true))
    model = SCRATCH / "thermistor.smol"
    smolfit("train", THERMISTOR, "-o", model)
    (file := SCRATCH / "sweep.csv").write_text("adc\n" + "".join(f"{adc}\n" for adc in sweep))
    curves = {
        "straight interpolation": np.interp(sweep, counts[::-1, 0], celsius[::-1]),
        "smolfit": predictions(model, file),
    }
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3), layout="constrained")
    for (name, curve), colour in zip(curves.items(), ["#d55e00", "#0072b2"], strict=True):
        left.plot(sweep, curve, color=colour, linewidth=1.2)
        label = f"{name}: {np.abs(curve - true).max():.2g} °C at worst"
        right.plot(true, curve - true, color=colour, label=label)
    left.plot(counts, celsius, "ko", markersize=4, label="the 12 set points")
    left.set(xlabel="ADC counts", ylabel="°C")
    right.set(xlabel="true temperature (°C)", ylabel="error (°C)")
    left.legend(frameon=False)
    right.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1))
    page.text("## A thermistor")
    page.figure(figure, "thermistor", "A thermistor's curve, and its error beside a table's")


def speed(page: Page) -> None:
    """A million readings through the thermistor's curve, beside a table and a spline."""
    (counts, celsius), model = load(THERMISTOR), SCRATCH / "thermistor.smol"
    knots, values = counts[::-1, 0], celsius[::-1]
    shuffled = np.random.default_rng(0).uniform(knots[0], knots[-1], 1_000_000)
    rows = []
    for order, readings in [("Shuffled", shuffled), ("Sorted", np.sort(shuffled))]:
        np.savetxt(file := SCRATCH / "readings.csv", readings, "%.7g", header="adc", comments="")
        ours = float(execute(BINARIES / "time-predict", model, file).stdout)
        peers = [partial(np.interp, xp=knots, fp=values), CubicSpline(knots, values)]
        times = [timed(partial(peer, readings), repeats=10) for peer in peers]
        rows.append([order, duration(ours), *map(duration, times), f"{min(times) / ours:.1f}x"])
    page.text("On the host, a million of its readings take this long to predict from memory:")
    page.table(["Readings", "smolfit", "`numpy.interp`", "SciPy's `CubicSpline`", "Speed"], rows)

    run = smolfit("simulate", model, THERMISTOR, "--board", "cortex-m0", "--json").json
    scaled = smolfit("simulate", model, THERMISTOR, "--board", "cortex-m0", "--scaled", "--json")
    page.text(
        f"The model has {model.stat().st_size} bytes. On a Cortex-M0, `predict` takes "
        f"{run['instructions_per_prediction']} instructions and {run['flash_bytes']:,} bytes of "
        f"flash with the model. `predict_scaled` takes {scaled.json['instructions_per_prediction']}"
        f" and {scaled.json['flash_bytes']:,}."
    )


def run() -> None:
    page = Page("calibration", "Calibration curves")
    scores(page)
    thermistor(page)
    speed(page)
    page.save()
