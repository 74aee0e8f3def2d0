"""Shifts and rotations of a photograph are orbits. Find them, then make frames never seen."""

import matplotlib.pyplot as plt
import numpy as np
from angles import median_error
from scipy import ndimage
from skimage import data, transform

import erlangen as er

SIZE = 48
photo = transform.resize(data.astronaut(), (SIZE, SIZE))  # NASA, public domain
disc = np.hypot(*(np.indices((SIZE, SIZE)) - (SIZE - 1) / 2))[..., None] < SIZE / 2 - 1


def shifted(angles):
    pixels = np.append(np.zeros(2 - len(angles)), angles) * SIZE / (2 * np.pi)
    channels = [ndimage.shift(photo[..., c], pixels, order=1, mode="grid-wrap") for c in range(3)]
    return np.dstack(channels)


def rotated(angles):
    return ndimage.rotate(photo * disc, np.degrees(angles[0]), reshape=False, order=1)


rng = np.random.default_rng(0)
figure, rows = plt.subplots(3, 7, figsize=(8, 3.9), layout="constrained")
motions = {
    "shifts": (shifted, 1, 300),
    "two shifts": (shifted, 2, 1200),
    "turns": (rotated, 1, 300),
}
fits, errors = {}, {}
for row, (name, (move, dim, count)) in zip(rows, motions.items(), strict=True):
    angles = rng.uniform(0, 2 * np.pi, (count, dim))
    frames = np.array([move(each) for each in angles])
    fit = fits[name] = er.detect(frames)
    errors[name] = median_error(fit.transform(frames), angles)
    print(f"{name}: {fit!r}; median angle error {errors[name]:.2f} degrees")

    # Act on one frame, by the elements that lead from it to three new ones. Detail beyond the
    # fitted harmonics would stay behind, so the frame is projected on the orbit first.
    new = np.array([move(np.full(dim, angle)) for angle in (1.0, 2.5, 4.0)])
    start = move(np.zeros(dim))
    made = fit.act(fit.transform(new) - fit.transform(start), fit.project(start))
    made = made.reshape(new.shape)
    print(
        f"  new frames are off by {np.std(made - new):.3f}, the first by {np.std(start - new):.3f}"
    )
    for axes, image in zip(row, [start, *made, *new], strict=True):
        axes.imshow(image.clip(0, 1))
        axes.set(xticks=[], yticks=[])
    row[0].set_ylabel(f"{name}: {fit.group}", fontsize=8)

for axes, title in zip(rows[0], ["given", *["made"] * 3, *["true"] * 3], strict=True):
    axes.set_title(title)
figure.savefig("pixel_permutations.png", dpi=80)
