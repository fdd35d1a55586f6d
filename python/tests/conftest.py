import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def read_sample(name):
    return (ROOT / "examples/sample" / name).read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def corpus():
    """More utterances than one C call takes, with a blank one and a pause."""
    return [[], ["SIL", "n", "ow", "SIL", "n", "ow"], *(line.split() for line in read_sample("phones.txt")[:600])]


@pytest.fixture(scope="session")
def gold():
    """Each utterance as its words, and each word as its symbols."""
    return [[word.split() for word in line.split(";eword")[:-1]] for line in read_sample("tagged.txt")[:300]]


@pytest.fixture(scope="session")
def words():
    return sorted({word for line in read_sample("sentences.txt") for word in line.split()})


@pytest.fixture(scope="session")
def command():
    """Runs the `segue` command on lines, each a str or a list of fields, and returns the lines that it prints."""
    program = os.environ.get("SEGUE_COMMAND", ROOT / "target/debug/segue")

    def run_command(*arguments, lines=(), **options):
        flags = [f"--{name.replace('_', '-')}={'true' if text is True else text}" for name, text in options.items()]
        text = "".join(f"{line if isinstance(line, str) else ' '.join(line)}\n" for line in lines)
        return subprocess.check_output([program, *arguments, *flags], input=text, encoding="utf-8").splitlines()

    return run_command
