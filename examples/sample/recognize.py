"""Synthesize the first sentences with Flite, and write PocketSphinx's phones to recognized.txt, beside this script."""

import subprocess
import tempfile
import wave
from pathlib import Path

from pocketsphinx import Decoder, get_model_path

SAMPLE_DIRECTORY = Path(__file__).parent
SENTENCE_COUNT = 450


def synthesize_speech(sentence: str) -> bytes:
    """16-bit samples at 16 kHz."""
    with tempfile.TemporaryDirectory() as directory:
        path = f"{directory}/speech.wav"
        subprocess.run(["flite", "-voice", "rms", "-t", sentence, "-o", path], check=True)
        with wave.open(path) as audio:
            return bytes(audio.readframes(audio.getnframes()))


def main() -> None:
    decoder = Decoder(allphone=get_model_path("en-us/en-us-phone.lm.bin"), lm=None, allphone_ci=True, lw=2.0)
    with open(SAMPLE_DIRECTORY / "recognized.txt", "w", encoding="utf-8", newline="\n") as output:
        for sentence in (
            (SAMPLE_DIRECTORY / "sentences.txt").read_text(encoding="utf-8-sig").splitlines()[:SENTENCE_COUNT]
        ):
            decoder.start_utt()
            decoder.process_raw(synthesize_speech(sentence), full_utt=True)
            decoder.end_utt()
            print(*(segment.word for segment in decoder.seg()), file=output)


if __name__ == "__main__":
    main()
