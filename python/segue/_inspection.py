"""The methods of `Segmenter` that report its learned state."""

from collections.abc import Iterable

from ._abi import (
    Function,
    call,
    check_uint32,
    create_list,
    decode,
    ffi,
    get_output,
    get_outputs,
    get_sized_output,
    lib,
)
from ._answers import (
    Alternative,
    Hypothesis,
    LexiconEntry,
    Posterior,
    Segmentation,
    Statistics,
    Variant,
    WordIdentity,
    make_single_answer,
)
from ._base import SegmenterBase
from ._buffers import Buffers

# The most symbols that segue_lexicon_entry gives.
_MAX_WORD_LENGTH = 128


class InspectionMethods(SegmenterBase):
    @property
    def options(self) -> dict[str, str]:
        """The options that were set, as `Segmenter` takes them."""
        return dict(self._options)

    @property
    def symbols(self) -> list[str]:
        """The symbols that have names."""
        return list(self._inventory.get_names())

    @property
    def vowels(self) -> list[str]:
        """The symbols currently classified as vowels, because they were listed, recognized or inferred."""
        with self._lock:
            return [
                name
                for number, name in enumerate(self._inventory.get_names())
                if get_output(lib.segue_symbol_flags, self._handle, number) & lib.SEGUE_SYMBOL_VOWEL
            ]

    @property
    def statistics(self) -> Statistics:
        """Its counts and limits."""
        with self._lock:
            return Statistics(
                *(self._get_statistic(getattr(lib, f"SEGUE_STAT_{name.upper()}")) for name in Statistics._fields)
            )

    def lexicon(self) -> list[LexiconEntry]:
        """The learned words, most frequent first."""
        with self._lock:
            lexicon, indexes = create_list(lib.segue_lexicon_new, lib.segue_lexicon_free, self._handle)
        # There may be millions, so one set of outputs serves for all.
        numbers, size, tokens = (
            ffi.new("segue_symbol[]", _MAX_WORD_LENGTH),
            ffi.new("uintptr_t *"),
            ffi.new("uint64_t *"),
        )
        entries = []
        for index in indexes:
            call(lib.segue_lexicon_entry, lexicon, index, numbers, _MAX_WORD_LENGTH, size, tokens)
            entries.append(LexiconEntry(*self._inventory.decode_word(numbers[0 : size[0]]), tokens[0]))
        return entries

    def identities(self) -> list[WordIdentity]:
        """The words that have ids, most frequent first, each with its pronunciation variants."""
        with self._lock:
            identities, indexes = create_list(lib.segue_identities_new, lib.segue_identities_free, self._handle)

        def get_variant(index: int, variant_index: int) -> Variant:
            numbers, tokens, probability = get_sized_output(
                lib.segue_identities_variant, identities, index, variant_index
            )
            return Variant(*self._inventory.decode_word(numbers), tokens, probability)

        entries = []
        for index in indexes:
            word_id, tokens, flags, variant_count = get_outputs(lib.segue_identities_entry, identities, index)
            variants = [get_variant(index, variant_index) for variant_index in range(variant_count)]
            entries.append(WordIdentity(word_id, tokens, bool(flags & lib.SEGUE_WORD_KNOWN), variants))
        return entries

    def parameters(self) -> dict[str, float]:
        """The concentrations, discounts, deletion rates and rule probabilities, by name."""
        with self._lock:
            parameters, indexes = create_list(lib.segue_parameters_new, lib.segue_parameters_free, self._handle)
        entries = (get_sized_output(lib.segue_parameters_entry, parameters, index) for index in indexes)
        return {decode(name): number for name, number in entries}

    def log_probability(self) -> float:
        """The natural logarithm of the state's joint probability, as the weighted mean over particles or chains."""
        with self._lock:
            return float(get_output(lib.segue_log_probability, self._handle))

    def posterior(
        self, utterance: Iterable[str], n: int = 5, *, gamma: float = 0.9, boundaries: Iterable[int] = ()
    ) -> Posterior:
        """Analyzes an utterance without learning, and keeps its `n` best segmentations.

        A word is certain if each edge is a boundary with probability above `gamma`, and each gap inside is one with
        probability below 1 - `gamma`.
        """
        symbols, numbers, known = self._encode_utterance(utterance, boundaries)
        buffers = Buffers()
        given = buffers.fill_utterance(numbers, known, False)
        with self._lock:
            posterior, indexes = create_list(
                lib.segue_posterior_new, lib.segue_posterior_free, self._handle, given, check_uint32(n, "n")
            )

        def get_words(function: Function, argument: float) -> tuple[Segmentation, list[float]]:
            result, *others = get_sized_output(function, posterior, argument)
            answers = make_single_answer(symbols, ffi.buffer(result)[:])
            with self._lock:
                return Segmentation(answers, 0, (b"", self._details.spell_words(answers))), others

        best = (get_words(lib.segue_posterior_best, index) for index in indexes)
        return Posterior(
            best=[Alternative(segmentation, *probability) for segmentation, probability in best],
            marginals=list(*get_sized_output(lib.segue_posterior_marginals, posterior)),
            entropy=get_output(lib.segue_posterior_entropy, posterior),
            certain=get_words(lib.segue_posterior_certain_words, gamma)[0],
        )

    def hypotheses(self) -> list[Hypothesis]:
        """Each distinct particle's or chain's analyses of the utterances in the window."""
        with self._lock:
            hypotheses, indexes = create_list(lib.segue_hypotheses_new, lib.segue_hypotheses_free, self._handle)
        result = []
        for index in indexes:
            weight, count = get_outputs(lib.segue_hypotheses_entry, hypotheses, index)
            analyses = (
                get_sized_output(lib.segue_hypotheses_words, hypotheses, index, number)[0] for number in range(count)
            )
            result.append(Hypothesis(weight, [[(word.start, word.end) for word in words] for words in analyses]))
        return result
