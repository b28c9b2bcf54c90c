"""Turning a scikit-learn model into C with emlearn, and measuring it in QEMU."""

from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from harness import ROOT, SCRATCH, Array, execute, smolfit

# Importing it makes NumPy raise on every underflow, which would stop the other peers.
with np.errstate():
    import emlearn

EXAMPLE = ROOT / "firmware-example"
BOARDS = {
    "cortex-m4f": ("mps2", ["-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"]),
    "cortex-m0": ("microbit", ["-mcpu=cortex-m0"]),
}


@dataclass
class Cost:
    """What a model takes on one board: the slowest row, and flash over an empty firmware."""

    instructions: int
    flash_bytes: int


def literal(values: Array) -> str:
    return "{" + ", ".join(f"{value:.9e}f" for value in values) + "}"


def generated(model: Any, method: str, **options: str) -> str:
    """emlearn's C for `model`, under the name `peer`."""
    with chdir(SCRATCH):  # It builds a program for the host in the current folder.
        converted = emlearn.convert(model, method=method, return_type="regressor", **options)
    return str(converted.save(name="peer"))


def network_source(model: Any, mean: Array, deviation: Array) -> str:
    """A network that was fitted to standardised columns, of which the last is the target."""
    count = len(mean) - 1
    return f"""{generated(model, "loadable")}
static const float mean[] = {literal(mean)}, gain[] = {literal(1 / deviation)};
static inline float scaled_peer(const float *row) {{
    float scaled[{count}];
    for (int at = 0; at < {count}; at++) scaled[at] = (row[at] - mean[at]) * gain[at];
    return peer_regress1(scaled, {count}) * {deviation[-1]:.9e}f + mean[{count}];
}}
#define PREDICT scaled_peer
"""


def forest_source(model: Any) -> str:
    source = generated(model, "inline", dtype="float")
    return f"{source}\n#define PREDICT(row) peer_predict(row, {model.n_features_in_})\n"


def compile_firmware(source: str, board: str) -> tuple[Path, int]:
    """The firmware around `source`, and the flash that it fills."""
    memory, processor = BOARDS[board]
    (SCRATCH / "peer.h").write_text(source)
    firmware = SCRATCH / "peer.elf"
    execute(
        *["arm-none-eabi-gcc", *processor, "-mthumb", "-O2", "-o", firmware],
        *["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-nostartfiles"],
        *["--specs=nano.specs", "--specs=rdimon.specs", f"-I{SCRATCH}", f"-I{emlearn.includedir}"],
        *[f"-T{ROOT}/host/firmware/memory/{memory}.x", f"-T{EXAMPLE}/c/sections.x"],
        *[Path(__file__).with_name("peer") / "meter.c", EXAMPLE / "c" / "startup.c", "-lm"],
    )
    code, data = execute("arm-none-eabi-size", firmware).stdout.splitlines()[1].split()[:2]
    return firmware, int(code) + int(data)


def measure(source: str, board: str, rows: Array, expected: Array) -> Cost:
    """Runs `source` on `rows`, and checks that it predicts what scikit-learn does."""
    table = ",\n".join(literal(row) for row in rows)
    (SCRATCH / "rows.h").write_text(f"static const float rows[][{rows.shape[1]}] = {{{table}}};")
    _, empty = compile_firmware("#define PREDICT(row) (row)[0]", board)
    firmware, flash = compile_firmware(source, board)
    printed = smolfit("run", firmware, "--board", board).stdout
    records = np.array([line.split() for line in printed.splitlines()], dtype=np.uint32)
    np.testing.assert_allclose(records[:, 1].copy().view(np.float32), expected, atol=1e-3)
    return Cost(int(records[:, 0].max()), flash - empty)
