"""What only a process of its own can show."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "erlangen"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs terminals, pipes and signals")


def test_version_and_help(erlangen):
    assert erlangen("--version").out == f"erlangen {version('erlangen')}\n"
    for command in ("detect", "apply", "embed", "compare"):
        assert command in erlangen("--help").out
        assert f"    erlangen {command} " in erlangen(command, "--help").out


def test_help_imports_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", "-m", "erlangen", "detect", "--help"]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "scipy", "matplotlib", "pandas", "numba", "jinja2"}


@posix
def test_progress_goes_to_a_terminal_and_json_stays_clean(angles):
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [*COMMAND, "detect", "loop.csv", "--json"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux's way to say that the terminal was closed
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        assert json.load(process.stdout)["weights"] == [[1, 3]]
    assert b"Searching" in shown


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_traceback_and_no_file(erlangen, number):
    os.mkfifo("pipe.csv")
    with subprocess.Popen(
        [*COMMAND, "detect", "pipe.csv", "--save", "f.npz"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        with Path("pipe.csv").open("w"):  # Opening returns once the command is reading.
            process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert [path.name for path in Path().iterdir()] == ["pipe.csv"]


def test_an_output_cannot_be_where_the_answer_is_redirected(angles):
    with Path("out.csv").open("w") as answer:
        arguments = [*COMMAND, "detect", "loop.csv", "--coordinates", "out.csv"]
        outcome = subprocess.run(arguments, stdout=answer, stderr=subprocess.PIPE, text=True)
    assert outcome.returncode == 2
    assert "same file as standard output" in outcome.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_is_one_message(angles):
    with Path("/dev/full").open("w") as full:
        arguments = [*COMMAND, "detect", "loop.csv"]
        outcome = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (outcome.returncode, outcome.stderr.count("\n")) == (2, 1)
    assert "Cannot write to standard output" in outcome.stderr
