"""Live streams, word ids and confusion networks."""

import json
import math
import pickle

import numpy
import pytest

from segue import ConfigError, ConfusionNetwork, InputError, Segmenter


def test_committed_words_equal_one_push(corpus):
    stream = [symbol for utterance in corpus[:200] for symbol in utterance]
    segmenter, words, spans = Segmenter(), [], []
    for symbol in [*stream, None]:
        offset = segmenter.taken_count
        if symbol:
            segmenter.feed([symbol])
        answer = segmenter.take_committed() if symbol else segmenter.end_utterance()
        assert len(segmenter.fed) < 32
        words += answer.words
        spans += [(offset + start, offset + end) for start, end in answer.spans]
    expected = Segmenter().push(stream)
    assert (words, spans) == (expected.words, expected.spans)


def test_a_frozen_stream_has_the_words_of_segment(corpus):
    segmenter, stream = Segmenter(), [symbol for utterance in corpus[:50] for symbol in utterance]
    segmenter.push_all(corpus)
    expected, lexicon = segmenter.segment(stream), segmenter.lexicon()
    segmenter.set_live_learning(False)
    segmenter.feed(stream)
    assert (segmenter.end_utterance(), segmenter.lexicon()) == (expected, lexicon)


def test_word_ids_equal_the_command(command, corpus):
    expected = [json.loads(line)["word_ids"] for line in command("segment", lines=corpus, format="json")]
    batched, pushed = Segmenter(), Segmenter()
    assert [answer.ids for answer in batched.push_all(corpus)] == expected
    assert [pushed.push(utterance).ids for utterance in corpus] == expected
    assert [answer.ids for answer in batched.segment_all(corpus)] == [pushed.segment(u).ids for u in corpus]
    assert {word_id for ids in expected for word_id in ids} >= {identity.id for identity in batched.identities()}


def test_new_words_are_marked():
    segmenter = Segmenter()
    segmenter.seed_word("kitty", 9)
    answer = segmenter.push("kittyz", boundaries=[5])
    assert (answer.words, answer.known) == (["kitty", "z"], [True, False])
    assert pickle.loads(pickle.dumps(answer)).ids == answer.ids
    identity = segmenter.identities()[0]
    assert (identity.id, identity.known) == (answer.ids[0], True)
    assert [(variant.word, variant.probability) for variant in identity.variants] == [("kitty", 1)]
    assert Segmenter(model="unigram").push("a").ids == [None]
    with pytest.raises(ConfigError, match="word-ids"):
        Segmenter(model="unigram").identities()


def test_networks_equal_the_command(command, corpus):
    slots = [[[(symbol, 0.75), ("ah", 0.25)] for symbol in u] + [[("<eps>", 0.5), ("t", 0.25)]] for u in corpus[2:200]]
    lines = [" ".join(f"[ {' '.join(f'{name} {p}' for name, p in slot)} ]" for slot in rows) for rows in slots]
    segmenter = Segmenter()
    records = map(json.loads, command("segment", lines=lines, input_format="sausages", format="json"))
    for rows, record in zip(slots, records, strict=True):
        symbols, posteriors = ([[pair[index] for pair in slot] for slot in rows] for index in (0, 1))
        answer = segmenter.push_network(ConfusionNetwork(symbols, posteriors))
        assert (answer.words, answer.ids) == (record["words"], record["word_ids"])
        assert answer.spans == [tuple(span) for span in record["spans"]]


def test_networks_from_arrays_and_ctc():
    names, segmenter = ["<pad>", "a", "t"], Segmenter()
    segmenter.seed_word("at", 5)
    frames = numpy.array([[0.9, 0.1, 0], [0.1, 0.6, 0.3], [0, 0.8, 0.2], [1, 0, 0], [0.2, 0.1, 0.7]])
    from_indexes = ConfusionNetwork(numpy.array([[1, 2], [2, 0]]), numpy.array([[0.8, 0.2], [1, 0]]), names=names)
    assert segmenter.segment_network(from_indexes).words == ["at"]
    for matrix in frames, frames.tolist(), numpy.asfortranarray(frames, "float32"):
        network = ConfusionNetwork.from_ctc(matrix, names)
        assert (network.frames, segmenter.segment_network(network).words) == ([(1, 3), (4, 5)], ["at"])
    assert len(segmenter.push_network(ConfusionNetwork.from_ctc([], names))) == 0
    with pytest.raises(InputError, match="exponentiate"):
        ConfusionNetwork.from_ctc(numpy.log(frames + 0.01), names)
    with pytest.raises(InputError, match="frame 0 has 5"):
        ConfusionNetwork.from_ctc(frames.T, names)
    with pytest.raises(InputError, match="-1"):
        ConfusionNetwork([[-1]], [[1]], names=names)


@pytest.mark.parametrize("posteriors", [[math.nan], [-1], [0], []])
def test_a_malformed_network_teaches_nothing(posteriors):
    segmenter = Segmenter(symbols="a b")
    before = segmenter.to_bytes()
    with pytest.raises(InputError, match="slot 1"):
        segmenter.push_network(ConfusionNetwork([["a"], ["b"] * len(posteriors)], [[1], posteriors]))
    assert segmenter.to_bytes() == before


def test_blanks_and_integer_names_are_spelled_as_by_the_command(command):
    lines = [["1", "<blk>", "12", "3"], ["1", "1", "23"]] * 3
    segmenter = Segmenter(model="unigram")
    answers = segmenter.push_all(lines)
    assert [str(answer) for answer in answers] == command("segment", lines=lines, model="unigram")
    assert pickle.loads(pickle.dumps(answers[0])).words == ["1_12_3"]
    assert {entry.word for entry in Segmenter.from_bytes(segmenter.to_bytes()).lexicon()} == {"1_12_3", "1_1_23"}
    assert Segmenter(model="unigram").push("é\u030212").words == ["é\u030212"]
