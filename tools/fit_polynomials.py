"""Prints backends/cpu/polynomials.hpp. Needs mpmath.

Each polynomial is a weighted least-squares fit at Chebyshev points. Its coefficients are rounded one at a
time, lowest first, and the rest are fitted again to make up for that.
"""

from collections.abc import Callable
from dataclasses import dataclass

from mpmath import mp, mpf

mp.dps = 80
POINTS = 200
BITS = {"float": 24, "double": 53}
Function = Callable[[mpf], mpf]


@dataclass(frozen=True)
class Fit:
    name: str
    meaning: str
    function: Function
    weight: Function  # How much an error in the polynomial changes the result, relative to that.
    ranges: dict[str, tuple[float, float]]
    terms: dict[str, int]


def both(low: float, high: float) -> dict[str, tuple[float, float]]:
    return dict.fromkeys(BITS, (low, high))


def of_root(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


FITS = [
    Fit(
        "exp",
        "exp(r) = 1 + r + r^2 P(r), for |r| <= log(2) / 2",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.exp(r),
        both(-0.3467, 0.3467),
        {"float": 5, "double": 10},
    ),
    Fit(
        "log",
        "log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2), for |s| <= 3 - sqrt(8)",
        of_root(lambda s: 2 * (mp.atanh(s) - s) / s**3),
        lambda z: z / 2,
        both(0, 0.02944),
        {"float": 3, "double": 7},
    ),
    Fit(
        "sin",
        "sin(r) = r + r^3 P(r^2), for |r| <= pi / 4 and a little more",
        of_root(lambda r: (mp.sin(r) - r) / r**3),
        lambda z: z,
        both(0, 0.625),
        {"float": 4, "double": 6},
    ),
    Fit(
        "cos",
        "cos(r) = 1 - r^2 / 2 + r^4 P(r^2), likewise",
        of_root(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4),
        lambda z: z**2,
        both(0, 0.625),
        {"float": 3, "double": 6},
    ),
    Fit(
        "tanh",
        "tanh(x) = x + x^3 P(x^2), for |x| <= 1",
        of_root(lambda x: (mp.tanh(x) - x) / x**3),
        lambda z: z,
        both(0, 1),
        {"float": 8, "double": 16},
    ),
    Fit(
        "erf",
        "erf(x) = x + x P(x^2), for |x| <= 7 / 8",
        of_root(lambda x: mp.erf(x) / x - 1),
        lambda _: mpf(1),
        both(0, 49 / 64),
        {"float": 7, "double": 12},
    ),
    Fit(
        "erf_tail",
        "erf(1 + t) = 1 - exp(P(t)) / 8, from t = -1 / 8 until that rounds to 1",
        lambda t: mp.log(8 * mp.erfc(1 + t)),
        lambda t: mp.erfc(1 + t),
        {"float": (-1 / 8, 3), "double": (-1 / 8, 5)},
        {"float": 8, "double": 18},
    ),
]


def coefficients(fit: Fit, kind: str) -> list[float]:
    low, high = fit.ranges[kind]
    points = [(low + high) / 2 + (high - low) / 2 * mp.cospi((k + mpf(0.5)) / POINTS) for k in range(POINTS)]
    weights = [fit.weight(x) for x in points]
    left = [fit.function(x) for x in points]
    found = []
    for power in range(fit.terms[kind]):
        powers = range(power, fit.terms[kind])
        design = mp.matrix([[w * x**p for p in powers] for x, w in zip(points, weights, strict=True)])
        wanted = mp.matrix([w * y for y, w in zip(left, weights, strict=True)])
        exact = mp.lu_solve(design.T * design, design.T * wanted)[0]
        with mp.workprec(BITS[kind]):
            rounded = +exact
        found.append(float(rounded))
        left = [y - rounded * x**power for x, y in zip(points, left, strict=True)]
    return found


def main() -> None:
    print("// Written by tools/fit_polynomials.py. Coefficients come lowest first.")
    print("#pragma once\n\n#include <array>\n\nnamespace ricci::core::cpu {\n")
    for fit in FITS:
        print(f"/// {fit.meaning}.")
        print(f"template <class T>\ninline constexpr auto {fit.name}_polynomial = nullptr;")
        for kind in BITS:
            suffix = "F" if kind == "float" else ""
            numbers = ", ".join(f"{number!r}{suffix}" for number in coefficients(fit, kind))
            array = f"std::array<{kind}, {fit.terms[kind]}>"
            print(f"template <>\ninline constexpr {array} {fit.name}_polynomial<{kind}>{{{numbers}}};")
        print()
    print("}  // namespace ricci::core::cpu")


if __name__ == "__main__":
    main()
