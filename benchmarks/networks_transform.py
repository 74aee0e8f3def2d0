"""The planned Helgason transform beside direct summation, on a 64 x 64 grid."""

import argparse
import time
import timeit

import numpy as np

from erlangen.hyperbolic import HelgasonTransform, distance, heat_kernel, point_transform
from erlangen.hyperbolic.special import gauss_rule

SIDE, RADIUS, T_MAX, TAU = 64, 7, 11, 0.25


def main(argv: list[str] | None = None) -> None:
    argparse.ArgumentParser(description=__doc__).parse_args(argv)
    plan = HelgasonTransform(RADIUS, T_MAX, n_r=SIDE, n_theta=SIDE, n_t=SIDE)
    r, theta = plan.grid
    bump = heat_kernel(TAU, distance(r, theta, 1, 0))
    truth = np.exp(-TAU * (plan.t[:, None] ** 2 + 0.25)) * plan.forward_points(1, 0)
    masses = bump * np.sinh(r) * gauss_rule(RADIUS, SIDE)[1][:, None] * 2 * np.pi / SIDE
    calls = {
        "planned, with its check": (lambda: plan.forward(bump), 200),
        "direct summation": (lambda: point_transform(plan.t[:, None], plan.b, r, theta, masses), 1),
    }
    start = time.process_time()
    plan.forward(bump)
    print(f"planning: {time.process_time() - start:.2f} s")
    seconds = []
    for name, (call, number) in calls.items():
        seconds.append(min(timeit.repeat(call, timer=time.process_time, number=number)) / number)
        print(f"{name}: {1000 * seconds[-1]:.2f} ms, error {np.abs(call() - truth).max():.0e}")
    print(f"ratio: {seconds[1] / seconds[0]:.0f}")


if __name__ == "__main__":
    main()
