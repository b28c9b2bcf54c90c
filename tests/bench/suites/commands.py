"""Every command, model family and method, at a small size, the usual one, and ten times that."""

from pathlib import Path

import numpy as np

from harness import SCRATCH, Page, duration, save, smolfit

SIZES = [100, 1_000, 10_000]
PENALTIES = ["ridge", "lasso", "elastic-net", "adaptive-lasso", "linf"]
GROUPS = "--group x1,x2,x3,x4 --group x5,x6,x7,x8"
DESCENTS = ["gradient", "sign", "coordinate", "elastic", "flow"]

# Each with the power of the rows that its algorithm costs, at most.
TRAINING = [
    ("", 3),
    ("--budget 1KiB", 1),
    ("--max-error 2", 1),
    ("--centres 64", 1),
    *((f"--bandwidth {rule}", 3) for rule in ["jacobian", "loo", "gcv", "likelihood", "cv"]),
    ("--bandwidth 3 --lambda convex", 3),
    *((f"--method {method}", 2) for method in [*DESCENTS, "shrinking", "l1", "linf"]),
    ("--model linear", 1),
    *((f"--model linear --penalty {penalty}", 1) for penalty in PENALTIES),
    *((f"--model linear --penalty {name}-lasso {GROUPS}", 1) for name in ["group", "exclusive"]),
    *((f"--model linear --method {method}", 1) for method in [*DESCENTS, "elastic-flow"]),
    ("--model linear --lambda convex", 1),
    *((f"--model {family}", 1) for family in ["network", "additive", "autoencoder"]),
]
OTHERS = [
    ("predict {model} {data}", 1),
    ("eval {model} {data}", 1),
    ("adapt {model} {data} --every 25", 1),
    ("report {model} {data} -o {output}", 1),
    ("simulate {model} {data} --board cortex-m4f", 1),
    ("encode {autoencoder} {data}", 1),
    ("bandwidth {data}", 3),
    ("inspect {model}", 0),
    ("export {model} --format c -o {output}", 0),
]


def generated(rows: int) -> Path:
    generator = np.random.default_rng(rows)
    x = generator.uniform(-1, 1, (rows, 8))
    signal = np.sin(3 * x[:, 0] * x[:, 1]) + x[:, 2] ** 2 + np.abs(x[:, 3]) + 0.3 * x[:, 4:].sum(1)
    return save(f"commands-{rows}.csv", x, signal + generator.normal(0, 0.1, rows))


def line(name: str, power: int, times: list[float]) -> list[str]:
    growth = f"{times[-1] / times[-2]:.1f}x"
    return [name, *map(duration, times), growth, f"{10**power:,}x"]


def run() -> None:
    page = Page("commands", "Every command, at three sizes")
    page.text(
        "Each time is one whole process on a generated file of 8 inputs, with every setting that"
        " is not shown left to smolfit, and the held-out error measured. The growth is from 1,000"
        " rows to 10,000; the bound is what the algorithm's cost allows."
    )
    files = [generated(rows) for rows in SIZES]
    header = [*(f"{rows:,} rows" for rows in SIZES), "Growth", "Bound"]
    paths = {name: SCRATCH / f"commands.{name}" for name in ["model", "autoencoder", "output"]}

    lines = []
    for flags, power in TRAINING:
        runs = [smolfit("train", data, "-o", paths["output"], *flags.split()) for data in files]
        name = f"`{flags.replace(GROUPS, '--group …')}`" if flags else "No flags"
        lines.append(line(name, power, [run.seconds for run in runs]))
    page.text("## Training")
    page.table(["`smolfit train`", *header], lines)

    smolfit("train", files[1], "-o", paths["model"], "--budget", "1KiB")
    smolfit("train", files[1], "-o", paths["autoencoder"], "--model", "autoencoder")
    # The first run builds the firmware.
    smolfit("simulate", paths["model"], files[0], "--board", "cortex-m4f")
    lines = []
    for command, power in OTHERS:
        words = [[word.format(data=data, **paths) for word in command.split()] for data in files]
        times = [smolfit(*arguments).seconds for arguments in words]
        lines.append(line(f"`{command.split()[0]}`", power, times))
    page.text("## The other commands\n\nThe model is one of 1 KiB, or for `encode` an autoencoder.")
    page.table(["Command", *header], lines)
    page.save()
