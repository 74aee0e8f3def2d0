"""How far apart inequivalent orbits stay, and how fast the fit closes in on the true one."""

from itertools import permutations

import matplotlib.pyplot as plt
import numpy as np
from scipy.linalg import block_diag
from scipy.stats import ortho_group

import erlangen as er
from erlangen.groups import SO2

rng = np.random.default_rng(0)
figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2), layout="constrained")

# Orbits of SO(2) through one point of R^4, in the same planes or in others drawn at random.
start = np.array([1, 0, 1, 0]) / np.sqrt(2)
axes = np.linalg.svd(start[None])[2]
frames = [np.eye(4)] + [
    axes.T @ block_diag(1, ortho_group.rvs(3, random_state=rng)) @ axes for _ in range(5)
]
angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)[:, None]
orbits = {each: each.act(angles, start) for each in SO2.representations(4, max_weight=6)}
pairs = []
for (first, a), (second, b) in permutations(orbits.items(), 2):
    both = np.array([(er.hausdorff(a, b @ f), er.hausdorff(b @ f, a)) for f in frames])
    pairs.append((max(first.weights.max(), second.weights.max()), both.min(), both.max(1).min()))
pairs = np.array(pairs)

caps = np.arange(3, 7)
least = np.array([pairs[pairs[:, 0] <= cap, 1:].min(axis=0) for cap in caps])
for cap, (one_sided, symmetric) in zip(caps, least, strict=True):
    print(f"weights up to {cap}: least distance {one_sided:.2f}, symmetric {symmetric:.2f}")
left.plot(caps, least, "o-", label=["one-sided", "symmetric"])
left.set(xlabel="largest weight", ylabel="least Hausdorff distance", xticks=caps, ylim=0)
left.legend()

# The theorem bounds the error by a constant times W2^(1 / (4 (l + 3))), and W2 ~ N^(-1/2) at best.
sizes = 100 * 2 ** np.arange(7)
errors = np.empty((len(sizes), 6))
for row, seed in np.ndindex(errors.shape):
    data = er.datasets.random_orbit("SO(2)", (1, 4), n_points=sizes[row], noise=0.03, rng=seed)
    truth = data.representation.act(angles, data.base) @ data.frame.T
    errors[row, seed] = er.hausdorff(truth, er.detect(data.points, "SO(2)"))
errors = errors.mean(axis=1)
slope = np.polyfit(np.log(sizes), np.log(errors), 1)[0]
print(f"The error falls as N^{slope:.2f}; the theorem's bound falls as N^{-1 / 32:.2f} at best.")
right.loglog(sizes, errors, "o-", label=f"measured, slope {slope:.2f}")
right.loglog(sizes, errors[0] * (sizes / sizes[0]) ** (-1 / 32), "--", label="the theorem's rate")
right.set(xlabel="points", ylabel="distance from the true orbit to the fit")
right.legend()
figure.savefig("rigidity.png", dpi=80)
