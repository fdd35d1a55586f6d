import math

import pytest

import segue
from segue import Segmenter, Splitter


def test_posterior_agrees_with_itself():
    segmenter = Segmenter(model="unigram")
    segmenter.push_all(["ab", "cd", "abcd"])
    posterior = segmenter.posterior("abcd", 8, gamma=0.6)
    assert len(posterior.best) == 8
    assert posterior.best[0].segmentation.words == posterior.certain.words == ["ab", "cd"]
    assert sum(p for _, p in posterior.best) == pytest.approx(1)
    assert posterior.entropy == pytest.approx(-sum(p * math.log2(p) for _, p in posterior.best))
    starts = [sum(p for segmentation, p in posterior.best if index in dict(segmentation.spans)) for index in range(4)]
    assert posterior.marginals == pytest.approx(starts)
    assert segmenter.posterior("abcd", boundaries=[1]).marginals[1] == pytest.approx(1)
    assert len(segmenter.posterior("abcd" * 50).marginals) == 200


def test_hypotheses():
    segmenter = Segmenter(particles=20)
    segmenter.push_all(["ab", "cd", "abcd"])
    hypotheses = segmenter.hypotheses()
    assert sum(hypothesis.weight for hypothesis in hypotheses) == pytest.approx(1)
    assert all([spans[-1][1] for spans in hypothesis.spans] == [2, 2, 4] for hypothesis in hypotheses)


def test_spans_count_pauses_and_obey_boundaries():
    segmenter = Segmenter(model="unigram", vowels={"a", "i"})
    answer = segmenter.push(["SIL", "h", "i", "h", "a", "+NSN+"], boundaries=[3])
    assert (answer.words, answer.spans, len(answer)) == (["hi", "ha"], [(1, 3), (3, 5)], 2)
    assert segmenter.vowels == ["i", "a"]


def test_options():
    assert "concentration" in segue.options()["alpha"]
    segmenter = Segmenter(model="bigram", alpha=2.5, confidence=True, vowels=["a", "e"], seed=None)
    assert segmenter.options == {"model": "bigram", "alpha": "2.5", "confidence": "true", "vowels": "a e"}
    assert Segmenter(**segmenter.options).to_bytes() == segmenter.to_bytes()


def test_grammar_from_a_path(tmp_path):
    rules = ["1 1 Words --> Word", "1 1 Words --> Word Words", "Word --> a b", "Word --> c"]
    (tmp_path / "grammar").write_text("\r\n".join(rules), encoding="utf-8-sig")
    assert Segmenter(grammar=tmp_path / "grammar").push("abcab").words == ["ab", "c", "ab"]


def test_empty_input():
    segmenter = Segmenter()
    assert segmenter.push_all([]) == segmenter.segment_all([]) == segmenter.lexicon() == []
    assert [answer.words for answer in segmenter.push_all(["", []])] == [[], []]
    assert segmenter.partial().words == []
    assert math.isnan(segue.score([], []).token.fscore)


def test_splitter(words):
    labelled = [["walk", "ed"], "jump ed", "play ing", "look ing"]
    splitter = Splitter(words, labelled=labelled, method="promodes-1")
    assert splitter.split_all([]) == []
    assert splitter.split_all(["", "a", ""]) == [[], ["a"], []]
    splitter.threshold = 1
    assert (splitter.threshold, splitter.split("walked")) == (1, ["walked"])
    output = [["walk", "ed"], ["ju", "mp", "ed"], ["other"]]
    boundaries = segue.score_morphs(labelled[:2], output).boundary_noedge
    assert (boundaries.correct, boundaries.found, boundaries.gold) == (2, 3, 2)
    assert segue.score_pairs(labelled, labelled).fscore == 1


def test_a_batch_returns_each_utterance_as_it_came():
    utterances = ["ab"] * 300 + [["a", "e\u0301"], ("b",), "", [], "b"] + [[]] * 600 + [["\u00e9", "b"]]
    options = {"model": "unigram", "confidence": True, "symbols": "a b \u00e9"}
    answers, reference = Segmenter(**options).push_all(iter(utterances)), Segmenter(**options)
    assert [answer.symbols for answer in answers] == [u if isinstance(u, str) else tuple(u) for u in utterances]
    for answer, expected in zip(answers, map(reference.push, utterances), strict=True):
        assert (answer, answer.words, len(answer), hash(answer)) == (
            expected,
            list(expected),
            len(expected.spans),
            hash(expected),
        )


def test_a_batch_copies_a_list_that_is_reused():
    def refill_list(line):
        for symbols in "ab", "c", "":
            line[:] = symbols
            yield line

    assert [answer.symbols for answer in Segmenter().push_all(refill_list([]))] == [("a", "b"), ("c",), ()]


def test_boundaries_last_for_one_call():
    segmenter = Segmenter(model="unigram")
    assert segmenter.push("abcd", boundaries=[1, 2], segmented=True).words == ["a", "b", "cd"]
    expected = Segmenter.from_bytes(segmenter.to_bytes()).push("cdcd")
    assert segmenter.push("cdcd") == expected
    assert expected.words == ["cd", "cd"]
