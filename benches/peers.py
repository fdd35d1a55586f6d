"""Times the segue command beside dpseg and py-cfg on Brent, and prints the ratios as Markdown.

The peers are the `dpseg` and `ag` programs of wordseg. Each time is the CPU time of a whole process, user and system:
the least of several runs, with the two programs alternating.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

VOWELS = "# % & ( ) * 3 6 7 9 A E I L M O Q R U a e i o u ~"
MODELS = {"unigram": "--ngram 1 --b1 20", "bigram": "--ngram 2 --b1 3000 --b2 100"}

# Each level of collocation, from the top down.
LEVELS = ["Colloc3", "Colloc2", "Colloc", "Word"]
ANY_WORD = """Word --> Symbols
1 1 Symbols --> Symbol | Symbol Symbols"""
SYLLABIC_WORD = """Word --> SyllIF | SyllI SyllF | SyllI Syll SyllF | SyllI Syll Syll SyllF
1 1 SyllIF --> RhymeF | OnsetI RhymeF
1 1 SyllI --> Rhyme | OnsetI Rhyme
1 1 SyllF --> RhymeF | Onset RhymeF
1 1 Syll --> Rhyme | Onset Rhyme
1 1 RhymeF --> Vowel | Vowel CodaF
1 1 Rhyme --> Vowel | Vowel Coda
OnsetI --> Consonants
Onset --> Consonants
CodaF --> Consonants
Coda --> Consonants
1 1 Consonants --> Consonant | Consonant Consonants"""


class Benchmark(NamedTuple):
    name: str
    segue: list[str]
    peer: list[str]
    runs: int


def measure_cpu_seconds(command: list[str], stdin: Path) -> float:
    with stdin.open() as source:
        child = subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime


def format_py_cfg_grammar(model: str, symbols: set[str]) -> str:
    """One of Segue's built-in grammars, such as colloc1 or colloc3-syll."""
    levels, has_syllables = LEVELS[-1 - int(model[6]) :], model.endswith("-syll")
    lines = [f"1 1 {level}s --> {level} | {level} {level}s" for level in levels]
    lines += [f"{level} --> {below}s" for level, below in pairwise(levels)]
    lines += (SYLLABIC_WORD if has_syllables else ANY_WORD).splitlines()
    for symbol in sorted(symbols):
        kind = "Symbol" if not has_syllables else "Vowel" if symbol in VOWELS else "Consonant"
        lines.append(f"1 1 {kind} --> p{ord(symbol)}")
    rules = [line.split(" --> ") for line in lines]
    return "".join(f"{parent} --> {children}\n" for parent, choices in rules for children in choices.split(" | "))


def list_benchmarks(args: argparse.Namespace, directory: Path, symbols: set[str]) -> Iterator[Benchmark]:
    def compare_with_dpseg(name: str, segue: str, model: str, peer: str, runs: int) -> Benchmark:
        common = [args.dpseg, "--data-file", args.brent, "-o", str(directory / "out")]
        return Benchmark(
            name, segue.split(), common + f"--hypersamp-ratio 0 --a1 0 --a2 0 {MODELS[model]} {peer}".split(), runs
        )

    def format_online(estimator: str) -> str:
        return f"--mode online -i 1 --estimator {estimator}"

    yield compare_with_dpseg("The default, against bigram DPM", "", "bigram", format_online("V"), 5)
    yield compare_with_dpseg(
        "The default at effort 2, against bigram DPM", "--effort 2", "bigram", format_online("V"), 5
    )
    for model in MODELS:
        for name, segue, peer, runs in [
            ("DPM", "--learner dpm", format_online("V"), 25),
            ("DPS", "--learner dps", format_online("T"), 25),
            ("100 particles, against one DPS run", "--particles 100", format_online("T"), 3),
            ("Blocked, 20 sweeps", "--learner blocked --sweeps 20 --anneal 0", "--mode batch --estimator T -i 20", 3),
            ("Gibbs, 50 sweeps", "--learner gibbs --sweeps 50 --anneal 0", "--mode batch --estimator F -i 50", 3),
            (
                "Decayed MCMC, 200 samples an utterance",
                "--learner dmcmc --samples 200",
                format_online("D") + " --decay-rate 1.5 --samples-per-utt 200",
                1,
            ),
        ]:
            yield compare_with_dpseg(f"{name}; {model}", f"--model {model} {segue}", model, peer, runs)
    yield compare_with_dpseg(
        "Blocked, 200 sweeps; unigram",
        "--learner blocked --sweeps 200 --anneal 0",
        "unigram",
        "--mode batch --estimator T -i 200",
        2,
    )
    for model in ["colloc0", "colloc1", "colloc3-syll"] if args.ag else []:
        (directory / model).write_text(format_py_cfg_grammar(model, symbols))
        options = "-n 10 -D -E -P -R -1 -a 0.5 -b 500 -e 1 -f 1 -g 100 -h 0.01"
        yield Benchmark(
            f"`{model}`, 10 sweeps, against py-cfg",
            ["--model", model, "--vowels", VOWELS, "--learner", "blocked", "--sweeps", "10"],
            [args.ag, *options.split(), str(directory / model)],
            3,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("segue", help="a release build of the command")
    parser.add_argument("brent", help="the gold corpus, a character a phoneme")
    parser.add_argument("--dpseg", required=True)
    parser.add_argument("--ag", help="py-cfg; its rows take ten minutes, or four with --quick")
    parser.add_argument("--only", default="", help="only the rows whose names have this text")
    parser.add_argument("--quick", action="store_true", help="stop repeating a row after 3 s of the peer's time")
    args = parser.parse_args()
    if sys.platform == "linux":
        # Alternating programs would otherwise keep to different cores, and on a shared host one may be busier.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        prepared, spaced = directory / "prepared", directory / "spaced"
        text = subprocess.run(
            [args.segue, "prep", "--chars", args.brent], check=True, capture_output=True, text=True
        ).stdout
        prepared.write_text(text)
        spaced.write_text("".join(" ".join(f"p{ord(symbol)}" for symbol in line) + "\n" for line in text.split()))
        print("| Work | Segue, ms | Peer, ms | Times faster |\n|---|--:|--:|--:|")
        for benchmark in list_benchmarks(args, directory, set("".join(text.split()))):
            if args.only in benchmark.name:
                command = [args.segue, "segment", "--chars", str(prepared), *benchmark.segue]
                commands = (command, benchmark.peer)
                samples: list[list[float]] = []
                while len(samples) < benchmark.runs and not (args.quick and sum(peer for _, peer in samples) > 3):
                    samples.append([measure_cpu_seconds(each, spaced) for each in commands])
                segue, peer = (1000 * min(times) for times in zip(*samples, strict=True))
                print(f"| {benchmark.name} | {segue:,.1f} | {peer:,.0f} | {peer / segue:.3g} |", flush=True)


if __name__ == "__main__":
    main()
