import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from erlangen.cli import run


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def record(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    def refused(self, *words):
        """Whether the command gave one line that holds the words, and no answer."""
        return (
            (self.status, self.out) == (2, "")
            and len(self.err.splitlines()) == 1
            and all(word in self.err for word in words)
        )


@pytest.fixture
def erlangen(tmp_path, monkeypatch, capsys):
    """Run command lines in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as ending:
            run([str(argument) for argument in arguments])
        return Outcome(ending.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture
def angles(erlangen):
    """Write loop.csv, a labelled orbit with weights (1, 3), and return its true angles."""
    t = np.random.default_rng(0).uniform(0, 2 * np.pi, 200)
    points = np.column_stack([5 + np.cos(t), 2 * np.sin(t), np.cos(3 * t) / 2, np.sin(3 * t) / 2])
    rows = [f"cell {i}," + ",".join(map(str, row)) for i, row in enumerate(points)]
    Path("loop.csv").write_text("\n".join(["cell,a,b,c,d", *rows]))
    return t
