import copy
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from segue import Segmenter, Splitter, SymbolError


@pytest.mark.parametrize("options", [{}, {"particles": 10, "rejuvenate": 2}], ids=str)
def test_a_pickle_continues_exactly(corpus, options):
    segmenter = Segmenter(**options)
    segmenter.push_all(corpus[:200])
    segmenter.feed(["n", "ow"])
    copies = [pickle.loads(pickle.dumps(segmenter)), copy.copy(segmenter), copy.deepcopy(segmenter)]
    expected = segmenter.end_utterance(), segmenter.push_all(corpus[200:])
    for other in copies:
        assert (other.end_utterance(), other.push_all(corpus[200:])) == expected


def test_results_pickle():
    segmenter = Segmenter(particles=5)
    results = [segmenter.push("abab"), segmenter.posterior("ab"), segmenter.lexicon(), segmenter.statistics]
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert pickle.loads(pickle.dumps(results, protocol)) == results


def test_an_answer_pickles_without_its_batch(corpus):
    answer = Segmenter().push_all(corpus)[300]
    assert pickle.loads(pickle.dumps(answer)) == answer
    assert len(pickle.dumps(answer)) < 1000


@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
def test_multiprocessing(corpus, words, start):
    segmenter, splitter = Segmenter(), Splitter(words[:200])
    segmenter.push_all(corpus)
    # Chains and committees run here first: a pool of threads that they left behind would hang a forked child.
    chains = {"learner": "gibbs", "sweeps": 4, "chains": 2}
    swept = Segmenter(**chains).push_all(corpus)
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert pool.map_async(segmenter.segment, corpus).get(60) == segmenter.segment_all(corpus)
        assert pool.apply_async(Segmenter(**chains).push_all, [corpus]).get(60) == swept
        assert pool.apply_async(splitter.split_all, [words]).get(60) == splitter.split_all(words)
        with pytest.raises(SymbolError, match="outside"):
            pool.apply_async(Segmenter(symbols="a").push, ["b"]).get(60)


def test_threads_share_a_frozen_model(corpus):
    segmenter = Segmenter()
    segmenter.push_all(corpus)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(segmenter.segment_all, [corpus] * 4)) == [segmenter.segment_all(corpus)] * 4


def test_threads_learn_and_read_at_once(corpus):
    segmenter = Segmenter(model="bigram")

    def run_worker(number):
        for index, utterance in enumerate(corpus):
            utterance = [*utterance, f"new{number}-{index % 50}"]
            action = segmenter.push if number % 2 else segmenter.segment
            assert "".join(action(utterance)) == "".join(utterance).replace("SIL", "")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run_worker, range(4)))
    # Loading recounts the whole state.
    assert Segmenter.from_bytes(segmenter.to_bytes()).statistics.utterances == 2 * len(corpus)
