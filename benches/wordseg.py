"""Times Segue's baselines beside wordseg's, compares their outputs, and prints a Markdown table.

It needs the `wordseg-*` commands on the PATH. Each time is the lowest CPU time of a whole process over several runs.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from peers import measure_cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="tagged gold")
    parser.add_argument("--segue", default="target/release/segue")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        prepared, taught, expected, actual = (Path(directory, name) for name in ("input", "taught", "peer", "segue"))
        subprocess.run([arguments.segue, "prep", arguments.gold, "-o", prepared], check=True)
        taught.write_text("".join(arguments.gold.read_text().splitlines(keepends=True)[:200]))
        print("| Model | wordseg, s | Segue, s | Ratio | Same output |\n|---|---|---|---|---|")
        for options, peer in [
            (["tp"], ["wordseg-tp"]),
            (["dibs", "--teach", str(taught)], ["wordseg-dibs", "-t", "gold", "-T", str(taught)]),
            (["puddle"], ["wordseg-puddle", "-f", "1"]),
            (["random"], ["wordseg-baseline"]),
        ]:
            command = [arguments.segue, "segment", "-o", str(actual), "--model", *options]
            peer_seconds = min(measure_cpu_seconds([*peer, "-o", str(expected)], prepared) for _ in range(2))
            seconds = min(measure_cpu_seconds(command, prepared) for _ in range(10))
            is_same = expected.read_text().splitlines() == actual.read_text().splitlines()
            print(f"| `{options[0]}` | {peer_seconds:.2f} | {seconds:.4f} | {peer_seconds / seconds:.0f} | {is_same} |")


if __name__ == "__main__":
    main()
