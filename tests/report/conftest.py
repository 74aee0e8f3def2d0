import html
import json
import os
import re
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest

import erlangen as er

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1000,800",
]
WATCH = """<script>
const faults = [];
addEventListener("error", (event) => faults.push(event.message ?? "failed to load"), true);
addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
</script>"""
PROBE = """<script>
const fire = (target, type, clientX, clientY) =>
  target.dispatchEvent(new PointerEvent(type, { clientX, clientY, bubbles: true }));
addEventListener("load", () => {
  const pictures = [...document.images].every((image) => image.naturalWidth > 0);
  const result = (() => { STEPS })();
  document.body.textContent = JSON.stringify({ faults, pictures, result });
});
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Open a page in Chromium, run some JavaScript in it, and return what that returns."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on the PATH")
    root = hasattr(os, "geteuid") and os.geteuid() == 0  # It has no sandbox for root.

    def visit(page, steps):
        file = tmp_path / "page.html"
        watched = page.replace("</title>", "</title>" + WATCH, 1)
        file.write_text(watched + PROBE.replace("STEPS", steps), encoding="utf-8")
        flags = [*FLAGS, *["--no-sandbox"] * root, f"--user-data-dir={tmp_path / 'profile'}"]
        dom = subprocess.check_output(
            [chromium, *flags, "--dump-dom", file.as_uri()], encoding="utf-8", timeout=120
        )
        seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
        assert seen["faults"] == []
        assert seen["pictures"]
        return seen["result"]

    return visit


@cache
def _fit(kind):
    rng = np.random.default_rng(0)
    if kind == "none":
        return er.detect(rng.normal(size=(200, 3)), "SO(2)")
    if kind == "invariant":
        t, height = rng.uniform(0, 2 * np.pi, 1500), rng.uniform(-1, 1, 1500)
        radius = 1.5 + height / 2
        return er.detect(np.column_stack([radius * np.cos(t), radius * np.sin(t), height]), "SO(2)")
    group, representation = {
        "circle": ("SO(2)", [1]),
        "loop": ("SO(2)", [1, 3]),
        "torus": ("T^2", [[1, 0], [0, 1]]),
        "rotations": ("SO(3)", (3, 5)),
        "sphere": ("SO(5)", None),
    }[kind]
    orbit = er.datasets.random_orbit(group, representation, n_points=1500, noise=0.002, rng=rng)
    return er.detect(100 * orbit.points + 7, group)


@pytest.fixture
def fit_of():
    """Return the fit to a kind of cloud; the orbits have radius 100 and noise 0.2."""
    return _fit
