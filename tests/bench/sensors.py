"""Simulated calibration runs of sensors with known laws, and the textbook methods to beat.

As on a real bench, the target is set and the input is read, so the noise is in the input.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline, PchipInterpolator

Array = NDArray[np.float64]
KELVIN = 273.15
# Set points, readings of each, and whether the reference wanders.
LINES = [
    (5, 1, False),
    (7, 1, False),
    (10, 1, False),
    (18, 1, False),
    (11, 25, False),
    (8, 8, True),
]
# Set points, temperatures, and readings of each.
GRIDS = [(5, 4, 1), (7, 3, 1), (6, 5, 15)]


@dataclass(frozen=True)
class Sensor:
    """A law from the quantity, and perhaps a temperature, to the reading."""

    name: str
    low: float
    high: float
    law: Callable[[Array, Array], Array]
    over_decades: bool = False
    feels_temperature: bool = False

    def levels(self, shares: Array) -> Array:
        """The quantity at these shares of the way through its range."""
        if self.over_decades:
            return np.asarray(self.low * (self.high / self.low) ** shares)
        return self.low + (self.high - self.low) * shares


def thermistor(celsius: Array) -> Array:
    """Ohms, with a B value that drifts as a real one does."""
    inverse = 1 / (celsius + KELVIN) - 1 / 298.15
    return np.asarray(1e4 * np.exp(3435 * inverse - 1.6e5 * inverse**2))


def sphere_depth(share: Array) -> Array:
    """The depth of a spherical tank of radius 1 that is filled to this share."""
    return np.asarray(1 + 2 * np.sin(np.arcsin(2 * share - 1) / 3))


def softplus(x: Array, width: float) -> Array:
    """max(x, 0), with a rounded corner."""
    return np.asarray(width * np.logaddexp(0, x / width))


SENSORS = [
    Sensor("ntc-volts", -20, 105, lambda y, _: 3.3 * 4700 / (4700 + thermistor(y))),
    Sensor("ntc-ohms", -30, 110, lambda y, _: thermistor(y)),
    Sensor("ntc-offset", 0, 100, lambda y, _: 12 + 985 / (1 + 6800 / thermistor(y))),
    Sensor(
        "thermocouple",
        -100,
        900,
        lambda y, _: (
            0.039 * y + 4e-6 * y**2 - 2e-9 * y**3 + 0.3 * np.exp(-(((y - 110) / 130) ** 2))
        ),
    ),
    Sensor("rtd-divider", -50, 400, lambda y, _: 1 / (1 + 2.2 / (1 + 3.9e-3 * y - 5.8e-7 * y**2))),
    Sensor(
        "diode", -40, 150, lambda y, _: 0.7 - 2e-3 * y - 3e-4 * (y + KELVIN) * np.log1p(y / KELVIN)
    ),
    Sensor("load-cell", 0, 5000, lambda y, _: 84000 + 420 * y - 4e-4 * y**2),
    Sensor("shunt", -20, 20, lambda y, _: 2.5 + 0.1 * y),
    Sensor("hall-angle", -65, 70, lambda y, _: 1.6 + np.sin(np.radians(y))),
    Sensor("lvdt", -10, 10, lambda y, _: np.tanh(y / 11)),
    Sensor("pitot", 3, 50, lambda y, _: 40 + 0.6 * y**2),
    Sensor("hot-wire", 0.5, 25, lambda y, _: np.sqrt(1.4 + 0.8 * y**0.45)),
    Sensor("thermopile", 0, 350, lambda y, _: 1e-10 * ((y + KELVIN) ** 4 - 296.0**4)),
    Sensor("ndir", 0, 5000, lambda y, _: 1 - 0.4 * (1 - np.exp(-1.5e-3 * np.abs(y) ** 0.8))),
    Sensor("barometer", 0, 9000, lambda y, _: 1013 * (1 - y / 44330) ** 5.255),
    Sensor("magnet", 2, 20, lambda y, _: (y + 4) / np.hypot(y + 4, 5) - y / np.hypot(y, 5)),
    Sensor("plate-gap", 0.2, 3, lambda y, _: 3 + 8 / y + 0.4 * np.log(y)),
    Sensor("force-resistor", 1, 100, lambda y, _: 1023 / (1 + 12 / y**0.85)),
    Sensor("loaded-pot", 0, 100, lambda y, _: y / (1 + 8e-5 * y * (100 - y))),
    Sensor("sphere-tank", 30, 970, lambda y, _: 600 * sphere_depth(y / 1000)),
    Sensor(
        "soil", 2, 45, lambda y, _: 900 / np.sqrt(3 + 0.093 * y + 0.0146 * y**2 - 7.7e-5 * y**3)
    ),
    Sensor(
        "iron-cell",
        2,
        99,
        lambda y, _: 3.2 + 1.3e-3 * y - 0.5 * np.exp(-y / 6) + 0.15 * np.exp((y - 100) / 4),
    ),
    Sensor(
        "cobalt-cell",
        0,
        100,
        lambda y, _: 3.55 + 6e-3 * y - 0.3 * np.exp(-y / 8) - 0.04 * np.sin(y / 17),
    ),
    Sensor("adc-bow", 0.05, 3.2, lambda y, _: 1240 * y + 4 * np.sin(2.1 * y) + 1.5 * np.sin(5 * y)),
    Sensor("amplifier-knee", 0, 10, lambda y, _: y - 0.6 * softplus(y - 7.3, 0.4)),
    Sensor("valve", 0, 60, lambda y, _: 5 + y + 0.02 * np.maximum(y - 22, 0) ** 2),
    Sensor("ldr", 1, 1e4, lambda y, _: 4095 / (1 + 18 * y**-0.7), over_decades=True),
    Sensor("nernst", 1e-4, 1, lambda y, _: 200 + 57 * np.log10(y + 4e-5), over_decades=True),
    Sensor("pirani", 1e-2, 10, lambda y, _: np.sqrt(0.1 + 9 * y / (1 + y / 6)), over_decades=True),
    Sensor("metal-oxide", 10, 1e4, lambda y, _: 0.1 + 25 * y**-0.45, over_decades=True),
    Sensor("conductivity", 1, 20, lambda y, t: y**0.95 * (1 + 0.02 * t + 8e-5 * t**2), False, True),
    Sensor("ph-probe", 2, 12, lambda y, t: 5 + (7 - y) * 0.197 * (t + KELVIN), False, True),
    Sensor(
        "pressure",
        0,
        1000,
        lambda y, t: 0.02 * t + 0.1 * y * (1 - 2e-3 * t + 6e-6 * t**2) * (1 - 3e-5 * y),
        False,
        True,
    ),
    Sensor(
        "optode", 0, 20, lambda y, t: (60 - 0.1 * t) / (1 + 0.08 * y * np.exp(t / 90)), False, True
    ),
    Sensor(
        "sonar", 0.2, 4, lambda y, t: 0.1 + 2000 * y / (20.05 * np.sqrt(t + KELVIN)), False, True
    ),
    Sensor(
        "moisture",
        10,
        90,
        lambda y, t: 150 + 0.3 * y * (1 + 1e-3 * t) + 4 * np.exp((y - 90) / 25) + 0.03 * t,
        False,
        True,
    ),
]


@dataclass(frozen=True)
class Case:
    """One run. Every table has the inputs first, and the target last."""

    name: str
    sensor: Sensor
    rows: Array
    means: Array
    truth: Array

    def errors(self, predicted: Array) -> Array:
        """The errors over the sweep: shares of the reading for a sensor over decades."""
        true = self.truth[:, -1]
        return (predicted - true) / (true if self.sensor.over_decades else 1)

    def floor(self) -> float:
        """An error that is too small to matter."""
        return 2e-3 if self.sensor.over_decades else 1e-4 * (self.sensor.high - self.sensor.low)

    def textbook(self) -> float:
        """The worst error of the best textbook method, picked with hindsight."""
        return min(float(np.abs(self.errors(curve)).max()) for curve in self._textbook_curves())

    def _textbook_curves(self) -> Iterator[Array]:
        if self.sensor.feels_temperature:
            low, high = self.means.min(axis=0), self.means.max(axis=0)
            known, sweep = (
                2 * (table - low) / (high - low) - 1 for table in (self.means, self.truth)
            )
            for degrees in np.ndindex(7, 5):
                terms, at = (
                    chebyshev.chebvander2d(t[:, 0], t[:, 1], degrees) for t in (known, sweep)
                )
                yield at @ np.linalg.lstsq(terms, self.means[:, -1])[0]
            return
        for into, back in [(np.asarray, np.asarray)] + [
            (np.log, np.exp)
        ] * self.sensor.over_decades:
            if into is np.log and self.means[:, 0].min() <= 0:
                continue
            (x, y), at = into(self.means[self.means[:, 0].argsort()].T), into(self.truth[:, 0])
            yield back(np.interp(at, x, y))
            yield back(PchipInterpolator(x, y)(at))
            yield back(CubicSpline(x, y)(at))
            for degree in range(1, min(len(x), 11)):
                yield back(
                    np.minimum(Chebyshev.fit(x, y, degree)(at), 700 if into is np.log else 1e30)
                )


def run(sensor: Sensor, design: tuple[int, int, int], wanders: bool, seed: int) -> Case:
    """Sets each point of a design, and reads the sensor there."""
    points, temperatures, readings = design
    rng = np.random.default_rng(seed)

    def table(shares: Array, celsius: Array) -> Array:
        quantity = sensor.levels(shares)
        extra = [celsius] * sensor.feels_temperature
        return np.stack([sensor.law(quantity, celsius), *extra, quantity], axis=-1)

    def grid(shares: Array, celsius: Array, repeats: int) -> list[Array]:
        return [np.tile(axis.reshape(-1, 1), repeats) for axis in np.meshgrid(shares, celsius)]

    shares, celsius = grid(np.linspace(0, 1, points), np.linspace(-10, 70, temperatures), readings)
    rows = table(shares + wanders * rng.normal(0, 4e-4, shares.shape), celsius)
    # A lone reading is an average, and so is quieter.
    noise = np.ptp(rows[..., 0]) * 10 ** rng.uniform(-4.3, -2.9) / (4 if readings == 1 else 1)
    rows[..., 0] += rng.normal(0, noise, shares.shape)
    if sensor.feels_temperature:
        rows[..., 1] += rng.normal(0, 0.02, shares.shape)
    sweep = (np.linspace(0.002, 0.998, 400), np.zeros(1))
    if sensor.feels_temperature:
        sweep = (np.linspace(0.01, 0.99, 31), np.linspace(-9, 69, 13))
    width = rows.shape[-1]
    flat = rows.reshape(-1, width)
    return Case(
        f"{sensor.name}-{'x'.join(str(count) for count in design if count > 1)}",
        sensor,
        rng.permutation(flat) if wanders else flat,
        rows.mean(axis=1),
        table(*grid(*sweep, 1)).reshape(-1, width),
    )


def cases(seed: int = 0) -> Iterator[Case]:
    """Every sensor in every design."""
    for number, sensor in enumerate(SENSORS):
        designs = [((points, 1, readings), wanders) for points, readings, wanders in LINES]
        if sensor.feels_temperature:
            designs = [(design, False) for design in GRIDS]
        for place, (design, wanders) in enumerate(designs):
            yield run(sensor, design, wanders, 10_000 * seed + 10 * number + place)
