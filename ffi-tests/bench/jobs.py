"""The Python counterpart of `jobs.c`, which describes the arguments and the output."""

import sys
from typing import TextIO

import segue


def parse_network(line: str) -> segue.ConfusionNetwork:
    slots = [slot.split()[1:] for slot in line.split("]")[:-1]]
    return segue.ConfusionNetwork([slot[::2] for slot in slots], [map(float, slot[1::2]) for slot in slots])


def convert_frames(path: str) -> int:
    import numpy

    frames, names = numpy.fromfile(path, "float32").reshape(-1, 40), list(map(str, range(40)))
    return sum(len(segue.ConfusionNetwork.from_ctc(frames[i : i + 100], names)) for i in range(0, len(frames), 100))


def feed_symbols(segmenter: segue.Segmenter, symbols: list[str]) -> int:
    word_count = 0
    for symbol in symbols:
        segmenter.feed([symbol])
        word_count += len(segmenter.take_committed())
    return word_count + len(segmenter.end_utterance())


def run_job(job: str, file: TextIO, snapshot: str, *options: str) -> int:
    if job in ("segment", "save", "lexicon", "variants", "explain"):
        segmenter = segue.Segmenter.load(snapshot)
    else:
        segmenter = segue.Segmenter(**dict(option.partition("=")[::2] for option in options))
    utterances = map(str.split, file)
    match job:
        case "morph":
            words = file.read().splitlines()
            return sum(map(len, segue.Splitter(words).split_all(words)))
        case "eval":
            lines = file.read().splitlines()
            return segue.score(lines, lines).token.correct
        case "read":
            return len(segue.read_transcript(file.name))
        case "ctc":
            return convert_frames(file.name)
        case "learn" | "final":
            return sum(map(len, segmenter.push_all(utterances, final=job == "final")))
        case "feed":
            return feed_symbols(segmenter, next(utterances))
        case "network":
            return sum(len(segmenter.push_network(parse_network(line))) for line in file)
        case "teach":
            return sum(len(segmenter.teach(map(str.split, line.split(";eword")[:-1]))) for line in file)
        case "list":
            segmenter.add_word_list(file.name, like=["ah"])
            return segmenter.statistics.utterances
        case "save":
            return len(segmenter.to_bytes())
        case "lexicon":
            return len(segmenter.lexicon())
        case "variants":
            return sum(len(word.variants) for word in segmenter.identities())
        case "explain":
            return sum(len(segmenter.posterior(utterance).best) for utterance in utterances)
        case _:
            return sum(map(len, segmenter.segment_all(utterances)))


if __name__ == "__main__":
    with open(sys.argv[2], encoding="utf-8") as source:
        print(run_job(sys.argv[1], source, *sys.argv[3:]))
