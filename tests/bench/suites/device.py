"""What prediction, training and learning in the field cost on the emulated boards."""

import contextlib
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from harness import DATA, ROOT, SCRATCH, SETS, Array, Page, execute, load, save, score, smolfit

TARGETS = {
    "cortex-m0": "thumbv6m-none-eabi",
    "cortex-m3": "thumbv7m-none-eabi",
    "cortex-m4f": "thumbv7em-none-eabihf",
    "riscv32": "riscv32imac-unknown-none-elf",
}
EXAMPLES = ROOT / "firmware-example"
ENDS = ["cortex-m4f", "cortex-m0"]

Log = dict[str, dict[str, int]]


def rust_check(name: str, board: str, family: str = "none") -> Path:
    """Builds a program of firmware-example/checks."""
    with contextlib.chdir(EXAMPLES):
        arguments = ["--release", "--target", TARGETS[board], "--bin", f"check-{name}"]
        execute("cargo", "build", "--target-dir", "target", *arguments, env={"FAMILY": family})
    return EXAMPLES / "target" / TARGETS[board] / "release" / f"check-{name}"


def c_check(board: str, family: str) -> Path:
    out = SCRATCH / f"c-{board}-{family}"
    flags = "" if family == "none" else f"-DLOAD=smolfit_load_{family}_plain"
    settings = [f"BOARD={board}", "MAIN=../checks/runtime.c", f"OUT={out}", f"CPPFLAGS={flags}"]
    shared_builds = {"CARGO_TARGET_DIR": str(EXAMPLES / "target")}
    execute("make", "-C", EXAMPLES / "c", *settings, env=shared_builds)
    return out / "firmware.elf"


def on_board(firmware: Path, board: str, rows: Array, model: Path | None = None) -> Log:
    """Runs a check on the rows, and parses its lines of `label key=number …`."""
    rows.astype("<f4").tofile(SCRATCH / "rows")
    if model:
        (SCRATCH / "model").write_bytes(model.read_bytes())
    with contextlib.chdir(SCRATCH):
        log = smolfit("run", firmware, "--board", board, "--time-limit", 600).stdout
    lines = re.findall(r"(\w+)((?: \w+=\d+)+)", log)
    return {
        label: {k: int(v) for k, v in re.findall(r"(\w+)=(\d+)", rest)} for label, rest in lines
    }


def table_of(name: str) -> Array:
    return np.column_stack(load(DATA / name))


def budgeted(name: str) -> Path:
    model = SCRATCH / f"device-{name}.smol"
    if not model.exists():
        smolfit("train", DATA / f"{name}.train.csv", "--budget", "1KiB", "-o", model)
    return model


def prediction(page: Page) -> Path:
    inputs, target = load(DATA / "kin8nm.train.csv")
    data, model = save("sixty-four.csv", inputs[:64], target[:64]), SCRATCH / "gaussian.smol"
    plain = ["--kernel", "gaussian", "--bandwidth", "jacobian", "--lambda", 0.001, "--folds", 0]
    smolfit("train", data, "-o", model, *plain)
    page.text("## Prediction")
    page.text(
        "`smolfit simulate` on a Gaussian model of 64 centres and 8 inputs, scaling and range"
        f" checks included. The model is {model.stat().st_size:,} bytes of the flash."
    )
    keys = ["instructions_per_prediction", "instructions_to_load", "flash_bytes", "stack_bytes"]
    runs = {b: smolfit("simulate", model, data, "--board", b, "--json").json for b in TARGETS}
    page.table(
        ["Board", "Instructions", "To load", "Flash, bytes", "Stack, bytes", "Mismatches"],
        [[b, *(f"{run[key]:,}" for key in keys), run["mismatches"]] for b, run in runs.items()],
    )
    return model


def training(page: Page) -> None:
    page.text("## Training")
    page.text(
        "From the first rows of power, with 4 inputs, to a model file: standardising, the Jacobian"
        " bandwidth, Gaussian ridge, and writing the model with its checksum."
    )
    rows = table_of("power.train.csv")[:128]
    fits = {b: on_board(rust_check("ridge", b), b, rows)["ridge"] for b in TARGETS}
    page.table(
        ["Board", "Rows", "Instructions", "RAM, bytes", "Stack, bytes"],
        [[board, *(f"{value:,}" for value in fit.values())] for board, fit in fits.items()],
    )


def recalibration(page: Page, gaussian: Path) -> None:
    page.text("## Recalibration")
    page.text(
        "`smolfit adapt --every 25` with each set's `--budget 1KiB` model. Only drift's sensors"
        " drift; the other sets show what the corrector costs when it is not needed."
    )
    lines = []
    for name in ["drift", *SETS]:
        data = DATA / ("drift.stream.csv" if name == "drift" else f"{name}.test.csv")
        drift = smolfit("adapt", budgeted(name), data, "--every", 25, "--json").json["targets"][0]
        frozen, adapted = drift["frozen_rmse"], drift["adapted_rmse"]
        change, covered = f"{adapted / frozen - 1:+.1%}", f"{drift['interval_coverage']:.0%}"
        lines.append([name, f"{frozen:.4g}", f"{adapted:.4g}", change, covered])
    page.table(["Set", "Frozen RMSE", "Adapted RMSE", "Change", "In the 90% interval"], lines)

    page.text("The slowest calls for the Gaussian model of 8 inputs, apart from its prediction:")
    rows, lines = table_of("kin8nm.test.csv")[:300], []
    for board in TARGETS:
        log = on_board(rust_check("recalibrate", board), board, rows, gaussian)
        costs = [log["update"]["worst"], log["correct"]["worst"], log["corrector"]["ram"]]
        lines.append([board, *(f"{cost:,}" for cost in costs)])
    page.table(["Board", "`update`", "`correct`", "State, bytes"], lines)


def stream(page: Page) -> None:
    page.text("## Learning from a stream")
    page.text(
        "The board takes power's training rows in a shuffled order, with one slice of refitting"
        " after each. The host then scores the board's last model on the test file. Instructions"
        " are the mean, and then the most."
    )
    rows = np.random.default_rng(0).permutation(table_of("power.train.csv"))
    test, lines = save("power-unnamed.csv", *load(DATA / "power.test.csv")), []
    # The Cortex-M0 is slow to emulate, so it gets fewer.
    for board, count in zip(ENDS, [len(rows), 1500], strict=True):
        log = on_board(rust_check("stream", board), board, rows[:count])
        sizes = [f"{value:,}" for value in [count, *log["trainer"].values()]]
        costs = [f"{log[part]['mean']:,} / {log[part]['worst']:,}" for part in ["sample", "slice"]]
        stack = max(log["sample"]["stack"], log["slice"]["stack"])
        lines.append(
            [board, *sizes, stack, *costs, f"{score(SCRATCH / 'result', test)['rmse']:.3f}"]
        )
    header = ["Board", "Samples", "Capacity", "RAM, bytes", "Stack", "A sample", "A slice", "RMSE"]
    page.table(header, lines)


def flash(firmware: Path) -> int:
    text, data = execute("arm-none-eabi-size", firmware).stdout.splitlines()[1].split()[:2]
    return int(text) + int(data)


def c_interface(page: Page, gaussian: Path) -> None:
    page.text("## C beside Rust")
    page.text(
        "Both load the model at run time, so neither compiler sees it, and with the plain loader."
        " Flash is the code alone, over an empty firmware."
        " The compact model is kin8nm's at `--budget 1KiB`."
    )
    builds: list[Callable[[str, str], Path]] = [partial(rust_check, "runtime"), c_check]
    rows, lines = table_of("kin8nm.test.csv")[:100, :-1], []
    for family, model in [("kernel_sum", gaussian), ("compact", budgeted("kin8nm"))]:
        for board in ENDS:
            cells, outputs = [], []
            for build in builds:
                empty, firmware = flash(build(board, "none")), build(board, family)
                on_board(firmware, board, rows, model)
                bits, instructions = np.fromfile(SCRATCH / "result", "<u4").reshape(-1, 2).T
                cells += [f"{instructions.max():,}", f"{flash(firmware) - empty:,}"]
                outputs.append(bits)
            lines.append([family, board, *cells, "yes" if np.array_equal(*outputs) else "no"])
    costs = ["Rust, instructions", "Rust, flash", "C, instructions", "C, flash"]
    page.table(["Family", "Board", *costs, "Same bits"], lines)


def run() -> None:
    execute(EXAMPLES / "setup", "--with-c")
    page = Page("device", "On the device")
    page.text(
        "Every count is of instructions in QEMU, at `opt-level = 3` with LTO, and is the same on"
        " any host. Instructions are not cycles. Nothing here was measured on hardware."
    )
    gaussian = prediction(page)
    training(page)
    recalibration(page, gaussian)
    stream(page)
    c_interface(page, gaussian)
    page.save()
