"""Kernel ridge, prediction and descent with given settings, beside scikit-learn and NumPy."""

from pathlib import Path

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from harness import BINARIES, DATA, SCRATCH, Page, duration, execute, load, save, smolfit, timed

BANDWIDTH, LAMBDA = 2.0, 1e-3
GAMMA = 0.5 / BANDWIDTH**2
MODEL = SCRATCH / "kernel.smol"


def train(data: Path, *flags: object) -> float:
    given = ["--bandwidth", BANDWIDTH, "--folds", 0, *flags]
    return smolfit("train", data, "-o", MODEL, *given, repeats=3).seconds


def step_time(data: Path, method: str, steps: int) -> float:
    """The difference between a long and a short descent leaves out the files and building K."""
    short, long = (train(data, "--method", method, "--steps", n) for n in (10, 10 + steps))
    return (long - short) / steps


def compare(data: Path) -> list[list[str]]:
    inputs, target = load(data)
    inputs = (inputs - inputs.mean(0)) / inputs.std(0)
    target = (target - target.mean()) / target.std()
    peer = KernelRidge(alpha=LAMBDA, kernel="rbf", gamma=GAMMA)
    peer_fit = timed(lambda: peer.fit(inputs, target), 3)
    peer_predict = timed(lambda: peer.predict(inputs), 5)
    matrix = rbf_kernel(inputs, gamma=GAMMA)

    def numpy_steps() -> None:
        weights = np.zeros(len(target))
        for _ in range(100):
            weights -= (matrix @ weights - target) / len(target)

    peer_steps = timed(numpy_steps, 3)
    steps = 100 * step_time(data, "gradient", 300 * (6554 // len(target)) ** 2)
    fit = train(data, "--lambda", LAMBDA)
    predict = smolfit("predict", MODEL, data, repeats=10).seconds
    widest, avx2 = (
        float(execute(BINARIES / "time-predict", MODEL, data, env=env).stdout)
        for env in ({}, {"SMOLFIT_NO_AVX512": "1"})
    )
    results = [
        ("Ridge fit, whole process", "KernelRidge.fit", fit, peer_fit),
        ("Predict every row, whole process", "KernelRidge.predict", predict, peer_predict),
        ("The same in the library", "KernelRidge.predict", widest, peer_predict),
        ("The same, held to AVX2", "KernelRidge.predict", avx2, peer_predict),
        ("100 gradient steps", "NumPy, K already built", steps, peer_steps),
    ]
    return [
        [work, duration(ours), name, duration(theirs), f"{theirs / ours:.1f}x"]
        for work, name, ours, theirs in results
    ]


def run() -> None:
    page = Page("kernel", "Kernel ridge and descent with given settings")
    page.text(
        f"A Gaussian kernel of bandwidth {BANDWIDTH} with λ = {LAMBDA}, on standardised data and"
        " with `--folds 0`. Each time is the best of three or more. A whole process includes"
        " starting it and reading and writing its files; the peer's time is one call, on arrays"
        " that are already in memory. smolfit works in f32 where that is enough, the peers in f64."
    )
    for name in ["kin8nm", "airfoil"]:
        data = DATA / f"{name}.train.csv"
        rows, inputs = load(data)[0].shape
        page.text(f"## {name}: {rows:,} rows of {inputs} inputs")
        page.table(["Work", "smolfit", "Peer", "Its time", "Ratio"], compare(data))

    page.text("## The cost of a coordinate step\n\nIt grows as the rows do, not as their square.")
    generator, lines = np.random.default_rng(0), []
    for rows in (3_000, 30_000):
        values = generator.normal(size=(rows, 8))
        data = save("coordinate.csv", values, np.sin(values).sum(1))
        lines.append([f"{rows:,}", f"{step_time(data, 'coordinate', 10_000) * 1e6:.1f} µs"])
    page.table(["Rows", "Time of a step"], lines)
    page.save()
