"""Learns words from a file that has one utterance a line, with white space between its symbols.

usage: python examples/segment.py FILE [OPTION=VALUE...]
"""

import sys

import segue


def main(path: str, *options: str) -> None:
    segmenter = segue.Segmenter(**dict(option.partition("=")[::2] for option in options))
    with open(path, encoding="utf-8-sig") as file:
        for answer in segmenter.push_all(line.split() for line in file):
            print(answer)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (OSError, UnicodeError, segue.SegueError) as error:
        sys.exit(str(error))
