"""Predict where a rotated body's head points, from its raw voxels.

Support vector machines on principal components, as in LieDetect, against a Fourier series on
the rotation group that `detect` finds without labels.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.transform import Rotation
from sklearn.decomposition import PCA
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.multioutput import MultiOutputRegressor
from sklearn.svm import SVR

import erlangen as er

SIZE, COUNT = 16, 1500
# An animal made of blobs: the centre and the width of a head, a trunk, limbs and a tail.
BODY = np.array(
    [
        [0.0, 0.1, 0.55, 0.2],
        [0.0, 0.0, 0.0, 0.28],
        [0.45, 0.2, 0.25, 0.14],
        [-0.45, 0.3, 0.1, 0.14],
        [0.3, 0.1, -0.5, 0.16],
        [-0.25, 0.0, -0.5, 0.16],
        [0.0, -0.55, -0.25, 0.13],
    ]
)
voxels = np.stack(np.meshgrid(*[np.linspace(-1, 1, SIZE)] * 3, indexing="ij"), axis=-1)


def volume(rotation):
    squares = ((voxels[..., None, :] - rotation.apply(BODY[:, :3])) ** 2).sum(axis=-1)
    return np.tanh(np.exp(-squares / (2 * BODY[:, 3] ** 2)).sum(axis=-1))


rotations = Rotation.random(COUNT, rng=0)
volumes = np.array([volume(rotation).ravel() for rotation in rotations])
heads = rotations.apply([0, 0, 1])
train, test, known, wanted = train_test_split(volumes, heads, test_size=0.1, random_state=0)


def svm_error(seen, unseen, epsilon=0.1):
    machine = MultiOutputRegressor(SVR(epsilon=epsilon)).fit(seen, known)
    return mean_squared_error(wanted, machine.predict(unseen))


pca = PCA(120, random_state=0).fit(train)
seen, unseen = pca.transform(train), pca.transform(test)
table = {f"SVM in dimension {k}": svm_error(seen[:, :k], unseen[:, :k]) for k in range(3, 11)}
# Tuned on the test set itself, which can only flatter it.
tuned, k, epsilon = min(
    (svm_error(seen[:, :k], unseen[:, :k], epsilon), k, epsilon)
    for k in (10, 20, 40, 80, 120)
    for epsilon in (0.03, 0.001)
)
table[f"SVM tuned: dimension {k}, epsilon {epsilon}"] = tuned

model = er.HarmonicRegressor("SO(3)").fit(train, known)
logarithms = [Rotation.from_quat(model.fit_.transform(each)).as_rotvec() for each in (train, test)]
table["SVM on exponential coordinates"] = svm_error(*logarithms)
table["HarmonicRegressor"] = error = mean_squared_error(wanted, model.predict(test))

print(f"{model.fit_!r}\n{'Model':44}MSE on test data")
for name, value in table.items():
    print(f"{name:44}{value:.2g}")
print(f"HarmonicRegressor is {tuned / error:.0f} times below the tuned SVM.")

figure, panels = plt.subplot_mosaic(
    "abe;cde", figsize=(8, 3.2), width_ratios=[1, 1, 2.2], layout="constrained"
)
for key, body, head in zip("abcd", test, model.predict(test), strict=False):
    panels[key].imshow(
        body.reshape(SIZE, SIZE, SIZE).sum(axis=0), "Greys", origin="lower", extent=(-1, 1, -1, 1)
    )
    panels[key].arrow(0, 0, 0.8 * head[2], 0.8 * head[1], color="C1", width=0.025)
    panels[key].set(xticks=[], yticks=[])
panels["e"].barh(
    [name.split(":")[0] for name in table],
    list(table.values()),
    color=["0.6"] * (len(table) - 1) + ["C1"],
    log=True,
)
panels["e"].set(xlabel="mean squared error on test data")
panels["e"].invert_yaxis()
figure.savefig("orientation.png", dpi=80)
