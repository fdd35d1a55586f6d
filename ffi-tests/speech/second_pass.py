"""Decodes synthetic speech twice with PocketSphinx 5: as phones, then with the words that Segue finds in those.

usage: python ffi-tests/speech/second_pass.py SEGUE_COMMAND POCKETSPHINX_PREFIX SENTENCE_COUNT

It prints each pass's phone error rate against the sample's CMUdict phones. It fails if PocketSphinx rejects any part
of the dictionary or the language model, or if the second pass decodes too few utterances.
"""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

SAMPLE_DIRECTORY = Path(__file__).resolve().parents[2] / "examples/sample"


def read_fields(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text("utf-8").splitlines()]


def compute_edit_distance(expected: list[str], actual: list[str]) -> int:
    row = list(range(len(actual) + 1))
    for index, phone in enumerate(expected, 1):
        previous, row = row, [index]
        for other, diagonal, above in zip(actual, previous, previous[1:], strict=False):
            row.append(min(diagonal + (phone != other), above + 1, row[-1] + 1))
    return row[-1]


def synthesize_speech(sentences: list[list[str]]) -> None:
    for index, words in enumerate(sentences):
        audio = subprocess.check_output(["espeak-ng", "-v", "en-us", "-s", "130", "--stdout", " ".join(words)])
        subprocess.run(["sox", "-R", "-V1", "-", "-r", "16000", f"{index}.raw"], input=audio, check=True)
    Path("utterances").write_text("".join(f"{index}\n" for index in range(len(sentences))))


def decode_speech(prefix: Path, *options: str | Path) -> None:
    acoustic_model = prefix / "share/pocketsphinx/model/en-us/en-us"
    command: list[str | Path] = [prefix / "bin/pocketsphinx_batch", "-hmm", acoustic_model, "-loglevel", "WARN"]
    inputs = ["-ctl", "utterances", "-adcin", "yes", "-cepdir", ".", "-cepext", ".raw"]
    # If it finds its default language model, it rejects -allphone.
    environment = os.environ | {"POCKETSPHINX_PATH": "."}
    result = subprocess.run([*command, *inputs, *options], env=environment, capture_output=True, text=True)
    if result.returncode or re.search(r'(ERROR|WARN): "(dict|ngram_model|ngrams_raw|lm_trie)', result.stderr):
        sys.exit(result.stderr)


def compare_passes(segue: Path, prefix: Path, count: int) -> None:
    references = [[phone.upper() for phone in line] for line in read_fields(SAMPLE_DIRECTORY / "phones.txt")[:count]]
    synthesize_speech(read_fields(SAMPLE_DIRECTORY / "sentences.txt")[:count])
    phone_model = prefix / "share/pocketsphinx/model/en-us/en-us-phone.lm.bin"
    decode_speech(prefix, "-allphone", phone_model, "-allphone_ci", "yes", "-lw", "2", "-hyp", "first")
    # A line ends with "(ID SCORE)".
    recognized = [fields[:-2] for fields in read_fields(Path("first"))]
    text = "".join(f"{' '.join(phones)}\n" for phones in recognized)
    subprocess.run([segue, "segment", "--save", "model"], input=text, text=True, stdout=subprocess.DEVNULL, check=True)
    for name in "dict", "lexiconp", "arpa":
        Path(name).write_bytes(subprocess.check_output([segue, "lexicon", "model", "--format", name]))

    pronunciations = {word: phones for word, *phones in read_fields(Path("dict"))}
    # PocketSphinx has no column for probabilities, so it loads `dict`. Kaldi's `lexiconp` must have the same entries.
    entries = sorted((re.sub(r"\(\d+\)$", "", word), phones) for word, phones in pronunciations.items())
    if entries != sorted((word, phones) for word, _, *phones in read_fields(Path("lexiconp"))):
        sys.exit("dict and lexiconp have different entries")
    decode_speech(
        prefix, "-dict", "dict", "-lm", "arpa", "-lw", "2", "-fwdflat", "no", "-bestpath", "no", "-ctm", "second"
    )
    second_pass: list[list[str]] = [[] for _ in references]
    for index, _, _, _, word, *_ in read_fields(Path("second")):
        second_pass[int(index)] += pronunciations[word]
    if sum(map(bool, second_pass)) < 0.9 * count:
        sys.exit("the second pass found no words in over a tenth of the utterances")

    first_pass = [[phone for phone in phones if phone.isalpha() and phone != "SIL"] for phones in recognized]
    for name, output in ("first", first_pass), ("second", second_pass):
        error_count = sum(compute_edit_distance(*pair) for pair in zip(references, output, strict=True))
        print(f"{name} pass: {error_count / sum(map(len, references)):.1%} phone errors")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    segue_command, pocketsphinx_prefix = (Path(path).resolve() for path in sys.argv[1:3])
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        compare_passes(segue_command, pocketsphinx_prefix, int(sys.argv[3]))
