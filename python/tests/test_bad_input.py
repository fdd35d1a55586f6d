import pytest

import segue
from segue import ConfigError, InputError, Segmenter, SnapshotError, Splitter, SymbolError, TooLongError


@pytest.mark.parametrize(
    ("options", "exception", "cause"),
    [
        ({"modle": "bigram"}, ConfigError, "modle"),
        ({"model": "trigram"}, ConfigError, "trigram"),
        ({"model": "unigram", "alpha": float("nan")}, ConfigError, "alpha"),
        ({"model": "unigram", "alpha": -1}, ConfigError, "alpha"),
        ({"particles": 1 << 70}, ConfigError, "particles"),
        ({"model": "unigram\0"}, InputError, "NUL"),
        ({"grammar": "Word --> a Word b\nWord --> c"}, segue.GrammarError, "Word"),
        ({"memory_limit": 100}, segue.MemoryLimitError, "memory"),
    ],
)
def test_bad_options(options, exception, cause):
    with pytest.raises(exception, match=cause):
        Segmenter(**options)


@pytest.mark.parametrize(
    ("action", "exception", "cause"),
    [
        (lambda s: s.push("abz"), SymbolError, '"z" is outside'),
        (lambda s: s.push(["a", ""]), SymbolError, "empty"),
        (lambda s: s.push("ab" * 11), TooLongError, "22 symbols"),
        (lambda s: s.push("ab", boundaries=[3]), InputError, "boundar"),
        (lambda s: s.push("ab", boundaries=[-1]), InputError, "boundary"),
        (lambda s: s.push(None), TypeError, "NoneType"),
        (lambda s: s.push(b"ab"), TypeError, "not int"),
        (lambda s: s.push_all("abab"), TypeError, "not one str"),
        (lambda s: s.push_all(["ab"] * 300 + ["z"]), SymbolError, 'utterance 300 .*"z"'),
        (lambda s: s.push_all(["ab"] * 300 + ["ab" * 11]), TooLongError, "utterance 300 "),
        (lambda s: s.push_all([[]] * 300 + ["ab", ["a"] * 21]), TooLongError, "^utterance 301 of the batch: [^:]*21"),
        (lambda s: s.push_all(["ab", ["a", 1]]), TypeError, "utterance 1 .*not int"),
        (lambda s: s.push_all(["ab"], boundaries=[]), InputError, "1 utterances, and 0"),
        (lambda s: s.push_all(["ab"], boundaries=[[5]]), InputError, "utterance 0 "),
        (lambda s: s.segment_all(["ab", "ab" * 11]), TooLongError, "utterance 1 "),
        (lambda s: s.revise(1, "ab"), InputError, "no utterance 1"),
        (lambda s: s.teach("ab"), TypeError, "not one str"),
        (lambda s: s.seed_word("ab", -1), InputError, "count"),
        (lambda s: s.feed("ab" * 11), TooLongError, "22 symbols"),
        (lambda s: s.posterior("ab", gamma=0.1), InputError, "gamma"),
        (lambda s: s.posterior("ab", 10**6), InputError, "1000"),
    ],
)
def test_a_bad_call_changes_nothing(action, exception, cause):
    segmenter = Segmenter(model="bigram", symbols="a b", max_utterance=20)
    segmenter.push("ab")
    before = segmenter.to_bytes()
    with pytest.raises(exception, match=cause):
        action(segmenter)
    assert segmenter.to_bytes() == before


@pytest.mark.parametrize(
    ("utterance", "cause"),
    [("dh ax", "split"), ("dog\r\n", "strip"), (["\ufeffdh"], "utf-8-sig"), ("a\0", "NUL")],
)
def test_a_misread_file_names_no_symbols(utterance, cause):
    segmenter = Segmenter(model="unigram")
    with pytest.raises(SymbolError, match=cause):
        segmenter.push(utterance)
    with pytest.raises(SymbolError, match=f"utterance 300 .*{cause}"):
        segmenter.push_all([["x"]] * 300 + [utterance])
    assert segmenter.symbols == []


def test_bad_snapshots(tmp_path):
    snapshot = Segmenter().to_bytes()
    for damaged in b"", snapshot[:-1], snapshot[:-1] + bytes([snapshot[-1] ^ 1]):
        (tmp_path / "damaged").write_bytes(damaged)
        for model_type in Segmenter, Splitter:
            with pytest.raises(SnapshotError, match=r"damaged: \w"):
                model_type.load(tmp_path / "damaged")


def test_a_failed_save_leaves_no_file(tmp_path):
    (tmp_path / "directory").mkdir()
    for path in "directory", "missing/model":
        with pytest.raises(OSError, match=path):
            Segmenter().save(tmp_path / path)
    assert [path.name for path in tmp_path.iterdir()] == ["directory"]


def test_bad_texts():
    with pytest.raises(InputError, match="line 2"):
        segue.score(["a b", "c d"], ["ab", "ce"])
    with pytest.raises(InputError, match="item 0 of gold"):
        segue.score(["a\nb"], ["a", "b"])


def test_bad_morph_input():
    with pytest.raises(ConfigError, match="best"):
        Splitter(["walked"], method="best")
    splitter = Splitter(["walked", "walking"], method="promodes-1")
    with pytest.raises(InputError, match="white space"):
        splitter.split("two words")
    with pytest.raises(TypeError, match="not one str"):
        splitter.split_all("walked")
    with pytest.raises(ConfigError, match="threshold"):
        splitter.threshold = 2
