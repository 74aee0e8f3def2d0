import os
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import erlangen as er


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(er, "read_point_cloud", lambda *_, **__: pytest.fail("The work began."))


@pytest.mark.parametrize("option", ["--coordinates", "--save", "--report"])
@pytest.mark.parametrize(
    "alias", ["loop.csv", "sub/../loop.csv", "absent/../loop.csv", "soft", "hard", "up/loop.csv"]
)
def test_an_output_never_replaces_the_input(erlangen, angles, no_work, option, alias):
    Path("sub").mkdir()
    Path("soft").symlink_to("loop.csv")
    Path("hard").hardlink_to("loop.csv")
    Path("up").symlink_to(".")
    before = Path("loop.csv").read_bytes()
    assert erlangen("detect", "loop.csv", option, alias).refused(option, "the input loop.csv")
    assert Path("loop.csv").read_bytes() == before


def test_every_input_of_every_command_is_guarded(erlangen):
    Path("a").touch()
    Path("b").touch()
    for name in "ab":
        assert erlangen("apply", "a", "b", "--coordinates", name).refused(f"the input {name}")
        assert erlangen("compare", "a", "b", "--report", name).refused(f"the input {name}")
    assert erlangen("embed", "a", "--coordinates", "a").refused("the input a")


def test_a_folder_of_images_is_guarded(erlangen, no_work):
    Path("photos").mkdir()
    Image.fromarray(np.zeros((4, 4), np.uint8)).save("photos/1.tif")
    assert erlangen("detect", "photos", "--save", "photos/1.tif").refused("the input photos")
    assert erlangen("detect", "photos", "--plot", "photos/fit.png").refused("input's images")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--save", "out", "--report", "./out"], "same file as --save"),
        (["--save", "out", "--report", "dangling"], "same file as --save"),
        (["--save", "out", "--report", "absent/r.html"], "Cannot write absent"),
        (["--report", "."], "Cannot write"),
        (["--report", "loop.csv/r.html"], "Cannot write"),
        (["--report", "r" * 300], "Cannot write"),
        (["--report", "circular"], "Cannot write"),
        (["--coordinates", "-"], "Standard output"),
        (["--plot", "fit.doc"], ".png, .svg, .pdf"),
    ],
)
def test_bad_outputs_are_refused_before_the_work(erlangen, angles, no_work, flags, words):
    Path("dangling").symlink_to("out")
    Path("circular").symlink_to("circular")
    before = set(Path().iterdir())
    assert erlangen("detect", "loop.csv", *flags).refused(words)
    assert set(Path().iterdir()) == before


def test_outputs_may_share_the_null_device(erlangen, angles):
    assert erlangen("detect", "loop.csv", "--save", os.devnull, "--coordinates", os.devnull).out


def test_an_interrupt_while_writing_keeps_the_old_file(erlangen, angles, monkeypatch):
    def interrupted(self, file, **_):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(Figure, "savefig", interrupted)
    Path("fit.png").write_text("old")
    outcome = erlangen("detect", "loop.csv", "--plot", "fit.png")
    assert (outcome.status, outcome.out) == (130, "")
    assert Path("fit.png").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"loop.csv", "fit.png"}
