/* Runs scripts of calls, in any order and with any values, on two segmenters. Each byte picks a call or an argument.
 * Every array is a block of exactly its stated size, so that Valgrind or AddressSanitizer sees any overrun.
 * As a test it runs seeded scripts. With -DFUZZING, the fuzzer gives them. */
#include "check.h"

static const uint8_t *script;
static size_t script_size;
static unsigned long success_count, failure_count;

static unsigned read_choice(unsigned count) { return script_size ? (script_size--, *script++ % count) : 0; }
#define PICK(array) (array)[read_choice(COUNT(array))]

/* Blocks that last until the end of the step. */
static void *blocks[64];
static size_t block_count;

static void *allocate_block(size_t bytes) {
    CHECK(block_count < COUNT(blocks));
    return bytes ? blocks[block_count++] = malloc(bytes) : NULL;
}
#define ARRAY(type, count) ((type *)allocate_block(sizeof(type) * (count)))

static void free_blocks(void) {
    while (block_count) free(blocks[--block_count]);
}

/* Any call may fail with a message, but none with SEGUE_INTERNAL. */
static bool check_status(segue_status status) {
    CHECK(status != SEGUE_INTERNAL);
    CHECK(status == SEGUE_OK || (error.status == status && error.message[0]));
    ++*(status == SEGUE_OK ? &success_count : &failure_count);
    return status == SEGUE_OK;
}

static const char *const MODELS[] = {
    "model=unigram",
    "model=bigram",
    "model=unigram;particles=4",
    "model=bigram;particles=3;rejuvenate=1",
    "model=bigram;learner=dps;rejuvenate=2",
    "model=unigram;learner=dps;chains=2",
    "effort=2",
    "model=bigram;learner=dmcmc;samples=20",
    "model=unigram;learner=gibbs;sweeps=3",
    "model=bigram;learner=blocked;sweeps=3;chains=2",
    "model=colloc1;learner=blocked;sweeps=2",
    "model=colloc0;particles=3",
    "model=colloc1-syll;vowels=a e;rejuvenate=1",
    "model=colloc0-syll-stress-usc;vowels=a e;learner=dpm",
    "grammar=1 1 S --> Word\nS --> S Word\nWord --> W\n1 1 W --> a\nW --> b W\nW --> t e"};
static const char *const OPTIONS[][2] = {{"memory-limit", "24K"},
                                         {"memory-limit", "64K"},
                                         {"memory-limit", "400K"},
                                         {"preallocate", "true"},
                                         {"max-utterance", "1"},
                                         {"max-utterance", "9"},
                                         {"max-utterance", "300"},
                                         {"max-symbols", "7"},
                                         {"window", "1"},
                                         {"window", "3"},
                                         {"forget-after", "1"},
                                         {"forget-after", "4"},
                                         {"defer", "true"},
                                         {"confidence", "true"},
                                         {"rejuvenate", "3"},
                                         {"vowels", "a e"},
                                         {"pauses", "b"},
                                         {"symbols", "a b t e SIL *"},
                                         {"delete", "t"},
                                         {"delete-context", "left-right"},
                                         {"delete-rates", "0.999999"},
                                         {"infer", "sample"},
                                         {"infer", "map"},
                                         {"alpha", "0.000001"},
                                         {"alpha", "1e12"},
                                         {"alpha", "NaN"},
                                         {"alpha1", "0.000001"},
                                         {"discount", "-0"},
                                         {"discount", "0.999"},
                                         {"stop", "0.000001"},
                                         {"stop", "0.999999"},
                                         {"end", "0.999999"},
                                         {"end", "learned"},
                                         {"word-length", "10"},
                                         {"word-length", "0.1"},
                                         {"resample-below", "0"},
                                         {"decay", "16"},
                                         {"fixed-rules", "true"},
                                         {"constraint", "false"},
                                         {"seed", "7"},
                                         {"anneal", "1"},
                                         {"burn-in", "0"}};
static const char *const NAMES[] = {"a", "b", "t", "e", "SIL", "*", "AA1", "+NSN+", "\xC9\x99", "", "a b", "\xFF"};

/* Keeps each option that is consistent with those before it. */
static segue_segmenter *generate_segmenter(void) {
    segue_config *config = create_config(PICK(MODELS));
    segue_segmenter *segmenter = NULL, *candidate;
    segue_symbol symbol;
    OK(segue_new(config, &segmenter, &error));
    for (unsigned count = read_choice(5); count--;) {
        const char *const *option = PICK(OPTIONS);
        OK(segue_config_set(config, option[0], option[1], &error));
        if (check_status(segue_new(config, &candidate, &error))) segue_free(segmenter), segmenter = candidate;
        segue_config_free(config);
        OK(segue_config_of(segmenter, &config, &error));
    }
    segue_config_free(config);
    for (size_t i = 0; i < 5; i++) check_status(segue_symbol_add(segmenter, NAMES[i], &symbol, &error));
    return segmenter;
}

/* Mostly short and valid; sometimes a pattern repeated past the longest word that is stored. */
static segue_utterance generate_random_utterance(void) {
    size_t pattern = read_choice(12), length = pattern * (read_choice(16) == 15 ? read_choice(40) : 1);
    size_t known = read_choice(4) == 3 ? read_choice(4) : 0;
    segue_symbol *symbols = ARRAY(segue_symbol, length);
    uint32_t *boundaries = ARRAY(uint32_t, known), flags = read_choice(32);
    for (size_t i = 0; i < length; i++) {
        unsigned byte = i < pattern ? read_choice(256) : symbols[i - pattern];
        symbols[i] = (segue_symbol)(i >= pattern ? byte : byte < 240 ? byte % 4 : byte < 248 ? 4 : byte - 243);
    }
    for (size_t i = 0; i < known; i++)
        boundaries[i] = (i ? boundaries[i - 1] : 0) + read_choice(6) - (read_choice(32) == 31);
    return (segue_utterance){symbols, length, boundaries, known, flags < 26 ? 0 : flags < 31 ? 1 : 2};
}

static segue_answer generate_answer(size_t length) {
    size_t capacity = length - (length && read_choice(32) == 31);
    return (segue_answer){ARRAY(segue_word, capacity), read_choice(2) ? ARRAY(float, capacity) : NULL, capacity, 0};
}

/* The words are in order, and cover every symbol but the pauses. */
static void check_words(const segue_segmenter *segmenter, const segue_symbol *symbols, size_t length,
                        const segue_word *words, size_t count) {
    size_t word = 0;
    for (size_t index = 0; index < length; index++) {
        uint32_t flags;
        OK(segue_symbol_flags(segmenter, symbols[index], &flags, &error));
        CHECK((word < count && words[word].start <= index) == !(flags & SEGUE_SYMBOL_PAUSE));
        if (word < count && words[word].end == index + 1) {
            CHECK(words[word].confidence == -1 || (words[word].confidence >= 0 && words[word].confidence < 1.001));
            word++;
        }
    }
    CHECK(word == count);
}

static void call_with_utterance(segue_segmenter *segmenter, segue_workspace *workspace, unsigned call) {
    segue_utterance utterance = generate_random_utterance();
    segue_answer answer = generate_answer(utterance.length);
    uint64_t before = get_statistic(segmenter, SEGUE_STAT_UTTERANCES);
    bool succeeded =
        check_status(call == 0   ? segue_segment(segmenter, &utterance, &answer, &error)
                     : call == 1 ? segue_segment_with(segmenter, workspace, &utterance, &answer, &error)
                     : call == 2 ? segue_revise(segmenter, before - read_choice(4), &utterance, &answer, &error)
                                 : segue_push(segmenter, &utterance, &answer, &error));
    if (succeeded) check_words(segmenter, utterance.symbols, utterance.length, answer.words, answer.count);
    CHECK(get_statistic(segmenter, SEGUE_STAT_UTTERANCES) == before + (succeeded && call > 2));
}

static void call_with_batch(segue_segmenter *segmenter, segue_workspace *workspace) {
    segue_utterance all = generate_random_utterance();
    size_t count = read_choice(4), *ends = ARRAY(size_t, count), *word_ends = ARRAY(size_t, count), completed_count;
    for (size_t i = 0; i < count; i++)
        ends[i] = i + 1 < count ? 3 * i + read_choice(4) : all.length + (read_choice(16) == 15);
    segue_batch batch = {all.symbols, all.length, ends, count};
    segue_answer answer = generate_answer(all.length);
    if (check_status(read_choice(2) ? segue_push_batch(segmenter, &batch, &answer, word_ends, &completed_count, &error)
                                    : segue_segment_batch(segmenter, workspace, &batch, &answer, word_ends,
                                                          &completed_count, &error))) {
        CHECK(completed_count == count);
        for (size_t i = 0, start = 0, word = 0; i < count; start = ends[i], word = word_ends[i++])
            check_words(segmenter, all.symbols + start, ends[i] - start, answer.words + word, word_ends[i] - word);
    }
}

static void call_live(segue_segmenter *segmenter) {
    size_t length = (size_t)get_statistic(segmenter, SEGUE_STAT_FED);
    segue_symbol *symbols = ARRAY(segue_symbol, length);
    segue_answer answer = generate_answer(length);
    OK(segue_fed(segmenter, symbols, length, &length, &error));
    if (check_status((read_choice(2) ? segue_partial : segue_end_utterance)(segmenter, &answer, &error)))
        check_words(segmenter, symbols, length, answer.words, answer.count);
}

static void read_results(segue_segmenter *segmenter) {
    size_t count, size, index = read_choice(6), capacity = read_choice(24);
    segue_lexicon *lexicon = NULL;
    segue_parameters *parameters = NULL;
    segue_hypotheses *hypotheses = NULL;
    uint64_t tokens;
    double value;
    check_status(segue_symbol_name(segmenter, (segue_symbol)index, ARRAY(char, capacity), capacity, &size, &error));
    check_status(segue_lexicon_new(segmenter, &lexicon, &count, &error));
    check_status(segue_lexicon_entry(lexicon, index, ARRAY(segue_symbol, capacity), capacity, &size, &tokens, &error));
    check_status(segue_parameters_new(segmenter, &parameters, &count, &error));
    if (check_status(segue_parameters_entry(parameters, index, ARRAY(char, capacity), capacity, &size, &value, &error)))
        CHECK(value >= 0);
    check_status(segue_hypotheses_new(segmenter, &hypotheses, &count, &error));
    check_status(segue_hypotheses_words(hypotheses, index / 3, read_choice(4), ARRAY(segue_word, capacity), capacity,
                                        &size, &error));
    if (check_status(segue_log_probability(segmenter, &value, &error))) CHECK(value == value);
    segue_lexicon_free(lexicon);
    segue_parameters_free(parameters);
    segue_hypotheses_free(hypotheses);
}

static void compute_posterior(segue_segmenter *segmenter) {
    segue_utterance utterance = generate_random_utterance();
    segue_posterior *posterior;
    size_t count, size, capacity = read_choice(16);
    double value;
    if (utterance.length > 40 ||
        !check_status(segue_posterior_new(segmenter, &utterance, read_choice(4), &posterior, &count, &error)))
        return;
    segue_word *words = ARRAY(segue_word, capacity);
    if (check_status(segue_posterior_best(posterior, read_choice(3), words, capacity, &size, &value, &error))) {
        check_words(segmenter, utterance.symbols, utterance.length, words, size);
        CHECK(value >= 0 && value < 1.001);
    }
    check_status(segue_posterior_marginals(posterior, ARRAY(double, capacity), capacity, &size, &error));
    check_status(segue_posterior_certain_words(posterior, read_choice(12) / 10.0, words, capacity, &size, &error));
    OK(segue_posterior_entropy(posterior, &value, &error));
    CHECK(value > -0.001);
    segue_posterior_free(posterior);
}

/* A load recounts everything, so this checks the whole state. */
static segue_segmenter *copy_segmenter(const segue_segmenter *segmenter) {
    size_t size;
    uint8_t *bytes = save_snapshot(segmenter, &size);
    segue_segmenter *copy;
    OK(segue_load(bytes, size, &copy, &error));
    free(bytes);
    return copy;
}

static char *generate_text(void) {
    static const char *const pieces[] = {"a", "b",  "ab", "ing",      " ",    "\n", "\n",
                                         "-", "\t", ", ", "\xCC\x81", "\xC3", "1 "};
    char *text = allocate_block(64);
    *text = '\0';
    for (unsigned count = read_choice(16); count--;) strcat(text, PICK(pieces));
    return strcpy(allocate_block(strlen(text) + 1), text);
}

static void split_and_score(void) {
    static const char *const methods[] = {"promodes-1", "promodes-2", "promodes-committee"};
    const char *words = generate_text(), *labelled = generate_text();
    size_t capacity = 2 * strlen(words) + 1, size;
    segue_morph_options *options;
    segue_morph *morph;
    segue_scores scores;
    segue_pair_scores pairs;
    OK(segue_morph_options_new(&options, &error));
    if (read_choice(16) < 15) OK(segue_morph_options_set(options, "method", PICK(methods), &error));
    if (check_status(segue_morph_train(options, words, labelled, &morph, &error))) {
        OK(segue_morph_split(morph, words, ARRAY(char, capacity), capacity, &size, &error));
        check_status(segue_morph_split(morph, labelled, ARRAY(char, capacity), capacity, &size, &error));
        segue_morph_free(morph);
    }
    segue_morph_options_free(options);
    check_status(segue_score(words, labelled, &scores, &error));
    check_status(segue_morph_score(words, labelled, &scores, &error));
    check_status(segue_morph_score_pairs(words, labelled, &pairs, &error));
}

void run_script(const uint8_t *bytes, size_t size) {
    script = bytes, script_size = size;
    segue_segmenter *segmenter = generate_segmenter(), *other = NULL, *swapped;
    /* It outlives its segmenter, and is given to others. */
    segue_workspace *workspace;
    OK(segue_workspace_new(segmenter, &workspace, &error));
    for (; script_size; free_blocks()) {
        unsigned call = read_choice(32);
        segue_utterance utterance;
        segue_symbol symbol;
        uint32_t remaining;
        switch (call) {
        case 16: call_with_batch(segmenter, workspace); break;
        case 17:
            utterance = generate_random_utterance(),
            check_status(segue_feed(segmenter, utterance.symbols, utterance.length, &error));
            break;
        case 18: call_live(segmenter); break;
        case 19: OK(segue_cancel_utterance(segmenter, &error)); break;
        case 20:
        case 21: check_status(segue_rejuvenate(segmenter, read_choice(4), &remaining, &error)); break;
        case 22:
        case 23: check_status(segue_sweep(segmenter, &remaining, &error)); break;
        case 24:
            utterance = generate_random_utterance();
            check_status(segue_seed_word(segmenter, utterance.symbols, utterance.length, read_choice(4), &error));
            break;
        case 25: check_status(segue_symbol_add(segmenter, PICK(NAMES), &symbol, &error)); break;
        case 26: read_results(segmenter); break;
        case 27: compute_posterior(segmenter); break;
        case 28: swapped = copy_segmenter(segmenter), segue_free(segmenter), segmenter = swapped; break;
        case 29: swapped = other ? other : generate_segmenter(), other = segmenter, segmenter = swapped; break;
        case 30: split_and_score(); break;
        case 31:
            segue_workspace_free(workspace);
            OK(segue_workspace_new(segmenter, &workspace, &error));
            break;
        default: call_with_utterance(segmenter, workspace, call);
        }
    }
    segue_free(copy_segmenter(segmenter));
    segue_free(segmenter);
    segue_free(other);
    segue_workspace_free(workspace);
}

#ifndef FUZZING
int main(void) {
    uint8_t bytes[400];
    uint64_t random = 1;
    for (int round = 0; round < (getenv("SEGUE_RUNNER") ? 40 : 600); round++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)((random = random * 6364136223846793005u + 1) >> 56);
        run_script(bytes, sizeof bytes);
    }
    CHECK(success_count > failure_count && failure_count > 100);
    return 0;
}
#endif
