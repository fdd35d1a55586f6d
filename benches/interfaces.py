"""Times each job through Rust, C, Python, Node.js and the command, and prints a Markdown table for each input.

Each time is the CPU time of a whole process, user and system, in milliseconds, so it includes an interpreter's start.
The hosts must agree on a count, such as that of the words found. Run this with a Python that has the package installed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from interface_inputs import INPUTS, write_input_files

ROOT = Path(__file__).resolve().parents[1]
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release")
HOSTS = {
    "Rust": [str(RELEASE / "examples/jobs")],
    "C": [str(RELEASE / "examples/jobs-c")],
    "Python": [sys.executable, str(ROOT / "ffi-tests/bench/jobs.py")],
    "Node.js": ["node", str(ROOT / "node/bench/jobs.ts")],
}
BUILDS = [
    ["cargo", "build", "-q", "--release", "--workspace", "--lib", "--bins", "--example", "jobs"],
    ["cc", "-O2", "-Iinclude", "ffi-tests/bench/jobs.c", str(RELEASE / "libsegue.a"), "-lm", "-o", *HOSTS["C"]],
    ["node", "node/build.ts"],
]
# A run is repeated, up to three times, until this many seconds are spent. The minimum time is reported.
MIN_SECONDS = 0.05


def count_words(output: bytes) -> int:
    return len(output.split())


def count_lines(output: bytes) -> int:
    return output.count(b"\n")


class Job(NamedTuple):
    host_job: str
    """The JOB and FILE of ffi-tests/bench/jobs.c, or "" if only the command has it."""
    command: str
    """The command's arguments, or "" if it lacks the job."""
    options: str = ""
    """OPTION=VALUE pairs for the hosts and the command."""
    get_count: Callable[[bytes], int] | None = count_words
    """Computes the hosts' count from the command's output."""
    hosts: Sequence[str] = tuple(HOSTS)


WITHOUT_NODE = ("Rust", "C", "Python")
LEARNERS = {
    "Push": "word-ids=false",
    "Push, with word ids": "word-ids=true",
    "PUDDLE": "model=puddle",
    "Unigram DPM": "model=unigram",
    "Bigram DPS": "model=bigram learner=dps",
    "10 particles": "particles=10",
    "Decayed MCMC, 20 samples": "learner=dmcmc samples=20",
    "Bigram Gibbs, 4 sweeps": "model=bigram learner=gibbs sweeps=4",
    "Unigram blocked, 4 sweeps": "learner=blocked sweeps=4",
    "`colloc2`, 2 steps": "model=colloc2 rejuvenate=2",
    "`colloc1` blocked, 2 sweeps": "model=colloc1 learner=blocked sweeps=2",
}
TIERS = {"CHAT": "cha", "ELAN": "eaf", "TextGrid": "TextGrid", "CSV": "csv"}
JOBS = {
    **{name: Job("learn lines", "segment lines", options) for name, options in LEARNERS.items()},
    "Push, then revise": Job("final lines", "segment lines --final", "word-ids=false"),
    "TP": Job("final lines", "segment lines", "model=tp"),
    "DiBS": Job("", "segment lines --teach tagged", "model=dibs"),
    "Feed one stream": Job("feed stream", "segment stream", "word-ids=true"),
    "Confusion networks": Job("network sausages", "segment sausages --input-format sausages", "word-ids=true"),
    "CTC frames to networks": Job("ctc frames", ""),
    "Teach": Job("teach tagged", "segment tagged --boundary ;eword --segmented", "word-ids=true"),
    "Word list": Job("list dictionary", "segment vowel --known-words dictionary", "word-ids=true", None),
    "Load, and segment": Job("segment lines", "segment lines --load model --frozen"),
    "Load, and follow one stream": Job("", "segment stream --load model --frozen"),
    "Load, and save": Job("save empty", "segment empty --load model --save -", get_count=len),
    "Load, and list the lexicon": Job("lexicon empty", "lexicon model", get_count=count_lines),
    "Load, and list the variants": Job("variants empty", "lexicon model --format lexiconp", get_count=count_lines),
    "Load, and write ARPA": Job("bigrams empty", "lexicon model --format arpa", get_count=None, hosts=["Rust"]),
    "Load, and explain a tenth": Job(
        "explain tenth",
        "explain --format json --load model",
        "",
        lambda text: text.count(b'"probability"'),
        WITHOUT_NODE,
    ),
    **{
        f"Read {name}": Job(f"read text.{extension}", f"segment text.{extension} --model random", get_count=count_lines)
        for name, extension in TIERS.items()
    },
    "Score": Job("eval lines", "eval --errors lines lines", "", lambda text: int(text.split()[-1]), WITHOUT_NODE),
    "Morphs": Job("morph words", "morph words", hosts=WITHOUT_NODE),
    "`suggest`": Job("", "suggest lines"),
    "`prep`": Job("", "prep tagged"),
    "`stats`": Job("", "stats tagged"),
    "`syllabify`": Job("", "syllabify tagged onsets vowels --tolerant --filling-vowel"),
    "`experiment`, unigram DPM": Job("", "experiment tagged --seeds 1 --model unigram"),
}


def measure_command(command: Sequence[str]) -> tuple[float, bytes]:
    """The CPU seconds and the output. Standard input is the file `tenth`, which only `explain` reads."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < MIN_SECONDS:
        with open("tenth") as stdin, open("output", "w") as stdout, open("errors", "w") as stderr:
            child = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            raise SystemExit(f"{' '.join(command)} failed: {Path('errors').read_text()}")
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times), Path("output").read_bytes()


def format_row(name: str, job: Job, hosts: Sequence[str]) -> str:
    seconds: dict[str, float] = {}
    counts: dict[str, int] = {}
    for host in (host for host in job.hosts if job.host_job and host in hosts):
        seconds[host], output = measure_command([*HOSTS[host], *job.host_job.split(), "model", *job.options.split()])
        counts[host] = int(output)
    if job.command and "Command" in hosts:
        options = (f"--{option}" for option in job.options.split())
        seconds["Command"], output = measure_command([str(RELEASE / "segue"), *job.command.split(), *options])
        if job.get_count:
            counts["Command"] = job.get_count(output)
    if len(set(counts.values())) > 1:
        raise SystemExit(f"{name}: the counts differ: {counts}")
    return f"| {name} | {' | '.join(f'{1000 * seconds[host]:,.0f}' if host in seconds else '' for host in hosts)} |"


def main() -> None:
    parser, columns = argparse.ArgumentParser(description=__doc__), [*HOSTS, "Command"]
    parser.add_argument(
        "--inputs", nargs="+", choices=INPUTS, default=list(INPUTS)[:-1], help="default: all but the last"
    )
    parser.add_argument("--only", nargs="+", default=[""], help="only the rows whose names contain one of these")
    parser.add_argument("--hosts", nargs="+", choices=columns, default=columns, help="only these columns")
    parser.add_argument("--no-build", action="store_true", help="use the existing builds")
    args = parser.parse_args()
    for build in [] if args.no_build else BUILDS:
        subprocess.run(build, cwd=ROOT, check=True)
    jobs = {name: job for name, job in JOBS.items() if any(text in name for text in args.only)}
    for title in args.inputs:
        with tempfile.TemporaryDirectory() as directory, chdir(directory):
            file_names = {word for job in jobs.values() for word in f"{job.host_job} {job.command}".split()}
            write_input_files(INPUTS[title](), file_names | {"lines", "tenth"})
            if "model" in file_names:
                subprocess.run([RELEASE / "segue", "segment", "lines", "-o", os.devnull, "--save", "model"], check=True)
            print(f"\n| {title}, ms | {' | '.join(args.hosts)} |\n|---|{'--:|' * len(args.hosts)}")
            for name, job in jobs.items():
                print(format_row(name, job, args.hosts), flush=True)


if __name__ == "__main__":
    main()
