"""Reading data files, beside pandas."""

from functools import partial

import numpy as np
import pandas as pd

from harness import BINARIES, DATA, SCRATCH, Page, duration, execute, save, smolfit, timed


def speed(page: Page) -> None:
    rng = np.random.default_rng(0)
    protein = DATA / "protein.train.csv"
    european = SCRATCH / "european.csv"
    european.write_text(protein.read_text().replace(",", ";").replace(".", ","))
    wide = save("wide.csv", rng.normal(size=(200, 5000)), rng.normal(size=200))
    rows = []
    for name, file, delimiter, mark in [
        ("kin8nm", DATA / "kin8nm.train.csv", ",", "."),
        ("protein", protein, ",", "."),
        ("protein, with semicolons and decimal commas", european, ";", ","),
        ("200 rows × 5,000 columns", wide, ",", "."),
    ]:
        ours = float(execute(BINARIES / "time-read", file).stdout)
        peer = timed(partial(pd.read_csv, file, sep=delimiter, decimal=mark), repeats=10)
        size = f"{file.stat().st_size / 1e6:.2f} MB"
        rows.append([name, size, duration(ours), duration(peer), f"{peer / ours:.1f}x"])
    page.text(
        f"`table::read` against `pandas.read_csv` {pd.__version__}, each the best of ten in one "
        "process. pandas is told the delimiter and the decimal mark; smolfit finds them, and also "
        "checks every column and builds its matrices."
    )
    page.table(["File", "Size", "smolfit", "pandas", "Speed"], rows)


def streaming(page: Page) -> None:
    header, body = (DATA / "protein.train.csv").read_text().split("\n", 1)
    model, file, rows = SCRATCH / "line.smol", SCRATCH / "long.csv", []
    smolfit("train", DATA / "protein.train.csv", "-o", model, "--model", "linear")
    for copies in [5, 50]:
        file.write_text(header + "\n" + body * copies)
        run = smolfit("eval", model, file, "--json")
        rows.append([f"{run.json['rows']:,}", duration(run.seconds)])
    page.text("`smolfit eval` of a linear model on copies of protein, as a whole process:")
    page.table(["Rows", "Time"], rows)


def run() -> None:
    page = Page("reading", "Reading files")
    speed(page)
    streaming(page)
    page.save()
