"""Has a trained network learnt that an energy does not change when its bodies are moved rigidly?"""

import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

import erlangen as er

rng = np.random.default_rng(0)
warnings.simplefilter("ignore", ConvergenceWarning)


def energy(X):
    """Three bodies in the plane, with softened gravity."""
    bodies = X.reshape(-1, 3, 2)
    return -((1 + ((bodies - bodies[:, [1, 2, 0]]) ** 2).sum(axis=2)) ** -0.5).sum(axis=1)


def train(X, y, epochs):
    options = {"learning_rate_init": 0.005, "max_iter": epochs, "tol": 0, "random_state": 0}
    return MLPRegressor(hidden_layer_sizes=(64, 64), activation="tanh", **options).fit(X, y)


X, new = rng.normal(size=(500, 6)), rng.normal(size=(1000, 6))
y = energy(X) + 0.01 * rng.normal(size=len(X))
names = ["x", "y", "x2", "y2", "x3", "y3"]

# The samples themselves show the symmetry. Its flow then makes more of them, with the same values.
in_data = er.symmetries(pd.DataFrame(X, columns=names), y, blocks=2)
print(in_data.summary())
copies = np.tile(X, (20, 1))
steps = rng.normal(size=(len(copies), in_data.dim)) * [0.3, 0.3, 0]
turns = rng.uniform(-np.pi, np.pi, (len(copies), 1)) * [0, 0, 1]
augmented = in_data.act(steps, in_data.act(turns, copies))
models = {"as given": train(X, y, 600), "augmented": train(augmented, np.tile(y, 20), 60)}

figure, axes = plt.subplots(figsize=(5.5, 3.2), layout="constrained")
audits, errors = {}, {}
for label, model in models.items():
    audits[label] = found = er.symmetries(new, model.predict, blocks=2)
    errors[label] = (model.predict(new) - energy(new)).std() / energy(new).std()
    print(f"\nTrained on the data {label}, with a test error of {errors[label]:.0%}: {found}")
    print("Least defects:", found.spectrum[:4].round(2))
    axes.plot(1 + np.arange(6), found.spectrum, "o-", label=f"network, data {label}")
axes.plot(1 + np.arange(6), in_data.spectrum, "o-", color="0.4", label="the samples")
axes.set(xlabel="affine field of the plane, best first", ylabel="defect", ylim=0)
axes.legend()
figure.savefig("model_audit.png", dpi=80)
