"""How nearly do steerable CNNs turn the rotations of an image into an orbit of SO(2)?

The networks are equivariant to the cyclic groups C4, C8 and C16. They are untrained: their
equivariance comes from the architecture. Needs ``pip install ".[steerable]"``.
"""

import warnings

import matplotlib.pyplot as plt
import numpy as np
import torch
from e2cnn import gspaces, nn
from skimage import data, transform

import erlangen as er

SIZE, FIELDS, BLOCKS = 29, 4, 4
torch.manual_seed(0)
warnings.filterwarnings("ignore", "indexing with dtype torch.uint8")  # from within e2cnn


def steerable_blocks(order):
    """Return blocks of convolution, ReLU and smoothing; every second one halves the image."""
    space = gspaces.Rot2dOnR2(order)
    hidden = nn.FieldType(space, [space.regular_repr] * FIELDS)
    inputs = [nn.FieldType(space, [space.trivial_repr])] + [hidden] * (BLOCKS - 1)
    return [
        nn.SequentialModule(
            nn.R2Conv(given, hidden, kernel_size=5, padding=2),
            nn.ReLU(hidden),
            nn.PointwiseAvgPoolAntialiased(hidden, sigma=0.66, stride=2 - number % 2),
        ).eval()
        for number, given in enumerate(inputs)
    ]


radii = np.hypot(*(np.indices((SIZE, SIZE)) - SIZE // 2))
image = transform.resize(data.camera(), (SIZE, SIZE)) * np.clip(SIZE // 2 - radii, 0, 1)
degrees = np.random.default_rng(0).uniform(0, 360, 500)
frames = np.array([transform.rotate(image, angle, order=3) for angle in degrees])

figure, axes = plt.subplots(figsize=(5.5, 3.2), layout="constrained")
tables = {}
for order in (4, 8, 16):
    blocks = steerable_blocks(order)
    signal = nn.GeometricTensor(torch.tensor(frames[:, None]).float(), blocks[0].in_type)
    activations = {"input": signal.tensor}
    with torch.no_grad():
        for number, block in enumerate(blocks, 1):
            signal = block(signal)
            activations[f"block {number}"] = signal.tensor
    table = tables[order] = er.layer_table(activations, "SO(2)")
    print(f"\nC{order}\n{table.to_string(max_colwidth=28, float_format='{:.4g}'.format)}")
    axes.semilogy(table.relative_residual, "o-", label=f"C{order}")
axes.set(ylabel="residual, relative to the cloud's size")
axes.legend()
figure.savefig("equivariant_networks.png", dpi=80)
