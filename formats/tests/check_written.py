"""Checks that pympi and praatio read the files that `segue segment` writes back, with all else unchanged.

Usage: check_written.py SEGUE [FILE TIER]...   Without files, it checks a fixture and TextGrids from praatio.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pympi  # type: ignore[import-untyped]
from praatio import textgrid
from praatio.utilities.constants import Interval

ELAN_FIXTURE = Path(__file__).parents[2] / "cli/tests/fixtures/talk.eaf"


def read_elan_words(source: Path, written: Path, name: str) -> list[str]:
    before, after = pympi.Eaf(str(source)), pympi.Eaf(str(written))
    assert {key: tier for key, tier in after.tiers.items() if key != name} == before.tiers
    assert before.timeslots.items() <= after.timeslots.items()
    aligned, referring, attributes, _ = after.tiers[name]
    assert attributes["LINGUISTIC_TYPE_REF"] in after.linguistic_types
    assert not (aligned.keys() | referring.keys()) & before.annotations.keys()
    assert all(after.annotations[parent] == attributes["PARENT_REF"] for parent, *_ in referring.values())
    return [annotation[2] for annotation in aligned.values()] + [annotation[1] for annotation in referring.values()]


def read_textgrid_words(source: Path, written: Path, name: str) -> list[str]:
    before, after = (textgrid.openTextgrid(str(path), includeEmptyIntervals=True) for path in (source, written))
    assert after.tierNames == (*before.tierNames, name)
    assert all(after.getTier(tier.name) == tier for tier in before.tiers)
    intervals = after.getTier(name).entries
    assert [interval[0] for interval in intervals[1:]] == [interval[1] for interval in intervals[:-1]]
    return [word for interval in intervals for word in interval.label.split()]


def check_file(segue: str, source: Path, tier: str) -> None:
    command = [segue, "segment", str(source), "--tier", tier, "--learner", "dps"]
    if subprocess.run(command, capture_output=True, check=False).returncode != 0:
        command.append("--chars")
    expected = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout.split()
    with tempfile.TemporaryDirectory() as output_directory:
        written = Path(output_directory, source.name)
        subprocess.run([*command, "--output", str(written)], check=True)
        read_words = read_elan_words if source.suffix == ".eaf" else read_textgrid_words
        actual = read_words(source, written, f"{tier}-words")
    assert expected and actual == expected, (source, tier, actual, expected)


def check_default_files(segue: str) -> None:
    for tier in ("tx", "pho"):
        check_file(segue, ELAN_FIXTURE, tier)
    grid = textgrid.Textgrid()
    phones = [Interval(index / 7, (index + 1) / 7, phone) for index, phone in enumerate("ðədɔɡðə", start=1)]
    grid.addTier(textgrid.IntervalTier("phones", phones, 0, 2))
    grid.addTier(textgrid.IntervalTier("text", [Interval(0.5, 1.5, 'the "dog"\nbarks')], 0, 2))
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory, "talk.TextGrid")
        for is_long in (True, False):
            grid.save(str(source), "long_textgrid" if is_long else "short_textgrid", includeBlankSpaces=True)
            for tier in grid.tierNames:
                check_file(segue, source, tier)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        check_default_files(sys.argv[1])
    for file, tier_name in zip(sys.argv[2::2], sys.argv[3::2], strict=True):
        check_file(sys.argv[1], Path(file), tier_name)
