"""Head-direction cells fire a few spikes a second, too few for one short bin to give an angle.

Simulate a recording, and decode the heading from the raw counts, with error bars and no labels.
"""

import numpy as np
from angles import aligned, median_error

import erlangen as er

CELLS, STEPS, BIN, PEAK = 20, 12_000, 0.025, 25  # the bin in seconds, and the peak rate in hertz
rng = np.random.default_rng(0)

heading = np.cumsum(rng.normal(0, 0.08, (STEPS, 1)), axis=0)
preferred = (np.arange(CELLS) + rng.normal(0, 0.7, CELLS)) * 2 * np.pi / CELLS
rates = 0.5 + PEAK * rng.uniform(0.5, 1.5, CELLS) * np.exp(3 * (np.cos(heading - preferred) - 1))
spikes, seconds = rng.poisson(rates * BIN), BIN * np.arange(STEPS)

fit = er.detect(spikes, time=seconds)
found = fit.transform(spikes, time=seconds)
error, alone = median_error(found, heading), median_error(fit.transform(spikes), heading)
misses = np.angle(np.exp(1j * (aligned(found, heading) - heading)))[:, 0]
covered = np.mean(np.abs(misses) < fit.uncertainty(spikes, time=seconds))
print(fit.summary())
print(f"Median error {error:.1f} degrees, against {alone:.1f} from each bin alone.")
print(f"The 90% band holds the true heading {covered:.0%} of the time.")

figure = er.plot_time(fit, spikes, seconds, rows=slice(1200))
# The fit's origin and direction are arbitrary, so the truth is turned to match them.
truth = aligned(heading, found)[:1200:6]
figure.axes[0].plot(seconds[:1200:6], truth, ".", color="tab:orange", ms=3, label="true heading")
figure.axes[0].legend(loc="upper right")
figure.savefig("head_direction.png", dpi=80)
