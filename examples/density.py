"""A density from 40 points: a symmetry fills the gaps that a kernel estimate leaves."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity

import erlangen as er

data = er.datasets.random_orbit("SO(2)", (1, 3), n_points=2040, noise=0.03, rng=0)
few, unseen = data.points[:40], data.points[40:]

search = GridSearchCV(KernelDensity(), {"bandwidth": np.geomspace(0.02, 0.5, 15)})
models = {
    "kernel estimate": search.fit(few).best_estimator_,
    "orbit-averaged cloud": er.OrbitDensity(source="cloud").fit(few),
    "one orbit": er.OrbitDensity().fit(few),
}
print(repr(models["one orbit"].fit_))

figure, panels = plt.subplots(
    1, 4, figsize=(9, 2.6), sharex=True, sharey=True, layout="constrained"
)
panels[0].plot(*unseen[:, :2].T, ".", color="0.6", markersize=1)
panels[0].set(title="the true law\n", xticks=[], yticks=[])
scores = {}
print(f"{'':22}log-likelihood of a new point   W2 to new points")
for axes, (name, model) in zip(panels[1:], models.items(), strict=True):
    drawn = model.sample(len(unseen), random_state=0)
    scores[name] = model.score_samples(unseen).mean()
    print(f"{name:22}{scores[name]:<32.2f}{er.wasserstein(drawn, unseen):.3f}")
    axes.plot(*drawn[:, :2].T, ".", markersize=1)
    axes.plot(*few[:, :2].T, ".", color="C1")
    axes.set_title(f"{name}\nlog-likelihood {scores[name]:.2f}")
figure.savefig("density.png", dpi=80)
