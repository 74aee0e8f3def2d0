"""One array may hold several things: here a ring, a torus and a sphere about one centre.

Shuffle them with some stray points, and find each with no count or group given.
"""

import numpy as np

import erlangen as er

KINDS = {"SO(2)": (1, 2), "T^2": [[1, 0], [0, 1]], "SO(3)": (3,)}
rng = np.random.default_rng(0)

clouds = {
    group: er.datasets.random_orbit(
        group, kind, n_points=900, n_features=10, noise=0.02, rng=rng
    ).points
    for group, kind in KINDS.items()
}
clouds["none"] = rng.normal(0, 0.4, (300, 10))
order = rng.permutation(sum(map(len, clouds.values())))
points = np.vstack(list(clouds.values()))[order]
truth = np.repeat(list(clouds), [len(cloud) for cloud in clouds.values()])[order]

fits = er.detect_all(points)
labels = np.full(len(points), "none", dtype=object)
for fit in fits:
    labels[fit.inliers] = str(fit.group)
    print(fit, f"holds {fit.inliers.sum()} rows.")
accuracy = np.mean(labels == truth)
print(f"{accuracy:.1%} of the rows are put on the right orbit, or rightly on none.")

er.plot_all(fits).savefig("several_orbits.png", dpi=80)
