"""Periodic motions as orbits: three bodies, and a harmonic oscillator in the plane.

The rows are shuffled, so time plays no part. The fitted orbit is drawn back in the plane.
"""

import matplotlib.pyplot as plt
import numpy as np

import erlangen as er

rng = np.random.default_rng(0)


def oscillator(frequencies):
    """Return the positions and velocities at random times."""
    phases = rng.uniform(0, 300, (600, 1)) * frequencies + [0, 0.4]
    amplitudes = np.array([1, 0.7])
    return np.hstack([amplitudes * np.cos(phases), -amplitudes * frequencies * np.sin(phases)])


motions = {f"Broucke {name}": er.datasets.broucke(name, 600) for name in ("A3", "A11", "R2", "R8")}
motions["oscillator 2 : 3"] = oscillator(np.array([2, 3]))
motions["oscillator 1 : \N{SQUARE ROOT}2"] = oscillator(np.sqrt([1, 2]))

figure, panels = plt.subplots(2, 3, figsize=(8, 5), layout="constrained")
fits = {}
for axes, (name, states) in zip(panels.flat, motions.items(), strict=True):
    fit = fits[name] = er.detect(rng.permutation(states))
    print(f"{name:20}{fit!r}")
    # One line of the group: all of a circle, and a winding that slowly fills a torus.
    times = np.linspace(0, 2 * np.pi * fit.group.dim**3, 3000)[:, None]
    orbit = fit.inverse_transform(times * np.sqrt([1, 2])[: fit.group.dim])
    for body in range(3 if name.startswith("Broucke") else 1):
        plane = slice(2 * body, 2 * body + 2)
        axes.plot(*states[::3, plane].T, ".", color="0.6", markersize=5)
        axes.plot(*orbit[:, plane].T, linewidth=1)
    axes.set(title=f"{name}\n{fit.group}, {fit.representation}", xticks=[], yticks=[])
    axes.set_aspect("equal", "datalim")
figure.savefig("mechanics.png", dpi=80)
