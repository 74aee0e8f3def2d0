"""Grid cells fire on a hexagonal lattice, so their joint activity lies on a torus.

Simulate one module, find the torus from the spike counts alone, and read off the position.
"""

import matplotlib.pyplot as plt
import numpy as np
from angles import aligned, median_error

import erlangen as er

CELLS, STEPS, SPACING, PEAK = 120, 3000, 0.45, 12  # the spacing in metres, and spikes in a bin
rng = np.random.default_rng(0)

# A smooth random path, reflected at the walls of a square of one metre.
heading = np.cumsum(rng.normal(0, 0.5, STEPS))
free = np.cumsum(0.04 * np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
position = np.abs((free + 0.5) % 2 - 1)

# Each cell's rate is the sum of three plane waves, 60 degrees apart, sharpened.
waves = 2 * np.pi / SPACING * np.array([[1, -(3**-0.5)], [0, 2 * 3**-0.5]])
phases = position @ waves.T
offsets = phases[:, None] - rng.uniform(0, 2 * np.pi, (CELLS, 2))
tuning = np.cos(offsets).sum(axis=2) + np.cos(offsets.sum(axis=2))
spikes = rng.poisson(PEAK * np.exp(0.8 * (tuning - 3)))

fit = er.detect(spikes)
found = fit.transform(spikes)
error = median_error(found, phases)
print(fit.summary())
print(f"Median phase error {error:.1f} degrees, or {100 * SPACING * error / 360:.1f} cm.")

figure, panels = plt.subplots(1, 3, figsize=(8, 2.9), layout="constrained")
shades = [spikes[:, 0], *aligned(found, phases).T]
titles = ["spikes of one cell", "first angle found", "second angle found"]
for axes, shade, title, colors in zip(
    panels, shades, titles, ["viridis", "twilight", "twilight"], strict=True
):
    axes.scatter(*position.T, c=shade, cmap=colors, s=9, linewidths=0)
    axes.set(title=title, aspect="equal", xticks=[], yticks=[])
figure.savefig("grid_cells.png", dpi=80)
