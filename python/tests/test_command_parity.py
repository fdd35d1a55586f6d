"""The package and the command give the same results."""

import json
from itertools import accumulate

import pytest

import segue
from segue import Segmenter, Splitter

LEARNERS = [
    {},
    {"seed": 7, "effort": 2},
    {"model": "unigram"},
    {"model": "bigram", "learner": "dps", "seed": 3},
    {"model": "bigram", "notation": "arpabet"},
    {"particles": 10, "rejuvenate": 2},
    {"particles": 10, "rejuvenate": 2, "defer": True},
    {"learner": "dmcmc", "samples": 50},
    {"learner": "gibbs", "sweeps": 20, "chains": 2},
    {"learner": "blocked", "model": "bigram", "sweeps": 6},
    {"model": "colloc1-syll"},
    {"model": "unigram", "memory_limit": "64K"},
]


def format_answers(answers):
    return [str(answer) for answer in answers]


@pytest.mark.parametrize("final", [False, True])
@pytest.mark.parametrize("options", LEARNERS, ids=str)
def test_batch(command, corpus, options, final):
    expected = command("segment", *["--final"] * final, lines=corpus, **options)
    assert format_answers(Segmenter(**options).push_all(corpus, final=final)) == expected


@pytest.mark.parametrize("options", [{}, {"model": "bigram"}], ids=str)
def test_pushes_and_live_feed_equal_the_batch(corpus, options):
    pushed, fed = Segmenter(**options), Segmenter(**options)
    for segmenter in pushed, fed:
        segmenter.add_symbols(symbol for utterance in corpus for symbol in utterance)
    for utterance, expected in zip(corpus, Segmenter(**options).push_all(corpus), strict=True):
        assert pushed.push(utterance) == expected
        fed.feed(["n"])
        fed.cancel_utterance()
        for symbol in utterance:
            fed.feed([symbol])
        # A pause commits and learns what precedes it.
        assert "SIL" in utterance or fed.partial() == fed.segment(utterance)
        assert fed.end_utterance() == expected


def test_characters(command, root):
    lines = (root / "examples/sample/sentences.txt").read_text().replace(" ", "").replace("e", "ə").splitlines()[:300]
    assert format_answers(Segmenter().push_all(lines)) == command("segment", "--chars", lines=lines)


def test_composed_and_decomposed_names_are_one_symbol():
    segmenter = Segmenter(model="unigram")
    segmenter.push_all([["b", "\u00e9"], ["b", "e\u0301"]])
    assert segmenter.lexicon() == [("b\u00e9", ("b", "\u00e9"), 2)]


def test_confidences(command, corpus):
    records = map(json.loads, command("segment", lines=corpus, format="json"))
    for answer, record in zip(Segmenter().push_all(corpus), records, strict=True):
        assert answer.words == record["words"]
        assert answer.spans == [tuple(span) for span in record["spans"]]
        assert answer.confidences == pytest.approx(record["confidences"], abs=1e-3)
        assert all(0 <= probability <= 1 for probability in answer.probabilities)
    plain = Segmenter(model="unigram").push("ab")
    assert (plain.confidences, plain.probabilities) == ([None], [None, None])


def test_known_boundaries_and_deletion(command, gold):
    options = {"model": "bigram", "learner": "gibbs", "sweeps": 10, "delete": "t"}
    # Every other utterance loses its final t's.
    spoken = [
        [word[:-1] if index % 2 and word[1:][-1:] == ["t"] else word for word in words]
        for index, words in enumerate(gold)
    ]
    lines = [" | ".join(map(" ".join, words)) for words in spoken]
    answers = Segmenter(**options).push_all(
        [[symbol for word in words for symbol in word] for words in spoken],
        boundaries=[accumulate(map(len, words)) for words in spoken],
        segmented=True,
    )
    assert any(any(answer.deleted) for answer in answers)
    underlying = [" ".join(word + "t" * lost for word, lost in zip(a, a.deleted, strict=True)) for a in answers]
    assert underlying == command("segment", "--segmented", "--underlying", lines=lines, boundary="|", **options)


def test_teaching_and_seeding(command, corpus, gold, tmp_path):
    (tmp_path / "gold").write_text("".join("".join(f"{' '.join(w)} ;eword " for w in words) + "\n" for words in gold))
    (tmp_path / "known").write_text("d ao g\nm aa m iy\n")
    segmenter = Segmenter()
    for word in "d ao g", "m aa m iy":
        segmenter.seed_word(word.split(), 3)
    for words in gold:
        assert segmenter.teach(words).words == ["".join(word) for word in words]
    supervision = {"teach": tmp_path / "gold", "known_words": tmp_path / "known", "known_count": 3}
    assert format_answers(segmenter.push_all(corpus)) == command("segment", lines=corpus, **supervision)


def test_snapshots_pass_both_ways(command, corpus, tmp_path):
    python_snapshot, command_snapshot, report = (
        tmp_path / "python_snapshot",
        tmp_path / "command_snapshot",
        tmp_path / "parameters",
    )
    command("segment", lines=corpus[:300], model="bigram", save=command_snapshot, parameters=report)
    segmenter = Segmenter.load(command_snapshot)
    assert segmenter.options == {"model": "bigram"}
    segmenter.save(python_snapshot)
    rest = [utterance for utterance in corpus[300:] if set(utterance) <= set(segmenter.symbols)]
    assert format_answers(segmenter.segment_all(rest)) == command(
        "segment", "--frozen", lines=rest, load=python_snapshot
    )
    rows = [line.split("\t") for line in command("lexicon", python_snapshot)]
    assert [[entry.word, str(entry.tokens)] for entry in segmenter.lexicon()] == [row[:2] for row in rows]
    expected = dict(line.split("\t") for line in report.read_text().splitlines())
    assert segmenter.parameters() == pytest.approx({name: float(text) for name, text in expected.items()}, rel=1e-3)


def test_log_probability(command, corpus, tmp_path):
    options = {"learner": "gibbs", "sweeps": 4}
    command("segment", lines=corpus, trace=tmp_path / "trace", **options)
    segmenter = Segmenter(**options)
    segmenter.add_symbols(symbol for utterance in corpus for symbol in utterance)
    for utterance in corpus:
        segmenter.push(utterance)
    for sweep, row in enumerate((tmp_path / "trace").read_text().splitlines()[-4:], start=1):
        assert segmenter.sweep(1) == 4 - sweep
        assert segmenter.log_probability() == pytest.approx(float(row.split("\t")[1]), abs=1e-3)


def test_scores(command, gold, tmp_path):
    gold_words = [["".join(word) for word in words] for words in gold]
    units = [[symbol for word in words for symbol in word] for words in gold]
    answers = Segmenter(model="bigram").push_all(units)
    for name, lines in ("gold", gold_words), ("units", units):
        (tmp_path / name).write_text("".join(f"{' '.join(line)}\n" for line in lines))
    output = command("eval", tmp_path / "gold", "-r", tmp_path / "units", lines=format_answers(answers))
    with open(tmp_path / "gold") as file:
        scores = segue.score(file, answers)
    actual = [value for m in scores for value in (m.precision, m.recall, m.fscore)]
    actual.append(segue.adjusted_rand_index(gold_words, answers, units))
    assert actual == pytest.approx([float(line.split("\t")[1]) for line in output], abs=1e-4)


@pytest.mark.parametrize("method", ["auto", "promodes-2"])
def test_morphs(command, words, method):
    splitter = Splitter(words, method=method, seed=2)
    assert splitter.method == method
    assert list(map(" ".join, splitter.split_all(words))) == command("morph", lines=words, method=method, seed=2)
