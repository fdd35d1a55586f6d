/* Each bad argument gets its status and a message that names it, writes no output, and does not change the segmenter.
 */
#include "check.h"

#include <math.h>

/* Every output that a call can have. None may change. */
static struct {
    segue_config *config;
    segue_segmenter *segmenter;
    segue_workspace *workspace;
    segue_lexicon *lexicon;
    segue_parameters *parameters;
    segue_posterior *posterior;
    segue_hypotheses *hypotheses;
    segue_symbol symbols[MAX_LENGTH];
    segue_word words[MAX_LENGTH];
    segue_morph_options *options;
    segue_morph *morph;
    segue_scores scores;
    segue_pair_scores pairs;
    float threshold;
    size_t size, sizes[2];
    uint64_t u64;
    uint32_t u32;
    double reals[MAX_LENGTH];
    bool flag;
    char text[MAX_LENGTH];
    uint8_t bytes[MAX_LENGTH];
} out, initial_out;

static segue_error *e; /* &error in the first round, and NULL in the second. */
static segue_segmenter *s;
static segue_workspace *workspace;
static segue_answer answer = {out.words, NULL, MAX_LENGTH, 99};
static const segue_symbol abab[] = {0, 1, 0, 1}, outside[] = {0, 26}, too_long[41];
static const segue_utterance valid = {abab, 4, NULL, 0, 0};

#define FAILS(expected, phrase, call)                                                                                  \
    do {                                                                                                               \
        memset(&error, 0, sizeof error);                                                                               \
        CHECK((call) == (expected));                                                                                   \
        CHECK(!e || (error.status == (expected) && strstr(error.message, phrase)));                                    \
        CHECK(!memcmp(&out, &initial_out, sizeof out) && answer.count == 99);                                          \
    } while (0)
#define FAILS_ARGUMENT(phrase, call) FAILS(SEGUE_BAD_ARGUMENT, phrase, call)
#define FAILS_NULL(name, call) FAILS_ARGUMENT(name " is NULL", call)
#define MISALIGNED(pointer) ((void *)((uintptr_t)(pointer) + 1))

/* `call` uses `buffer`, `capacity` and `size` for an output of over one item. */
#define SIZED(array, call)                                                                                             \
    do {                                                                                                               \
        void *buffer = NULL;                                                                                           \
        size_t capacity = MAX_LENGTH, needed = 0, *size = &needed;                                                     \
        FAILS_ARGUMENT("is NULL", call);                                                                               \
        buffer = array, capacity = SIZE_MAX;                                                                           \
        FAILS_ARGUMENT("impossible length", call);                                                                     \
        capacity = 1, size = NULL;                                                                                     \
        FAILS_NULL("size", call);                                                                                      \
        size = &needed;                                                                                                \
        FAILS(SEGUE_BUFFER_TOO_SMALL, "needs a capacity", call);                                                       \
        capacity = needed - 1, buffer = malloc(needed * sizeof *array);                                                \
        FAILS(SEGUE_BUFFER_TOO_SMALL, "needs a capacity", call);                                                       \
        capacity = needed;                                                                                             \
        OK(call);                                                                                                      \
        CHECK(needed == capacity);                                                                                     \
        free(buffer);                                                                                                  \
        memcpy(&out, &initial_out, sizeof out);                                                                        \
    } while (0)

static void check_config_error(const char *options, segue_status status, const char *phrase) {
    segue_config *config = create_config(options);
    if (status == SEGUE_BAD_CONFIG) FAILS(status, phrase, segue_config_check(config, e));
    FAILS(status, phrase, segue_new(config, &out.segmenter, e));
    segue_config_free(config);
}

static void test_configs(void) {
    segue_config *config = create_config("model=bigram");
    FAILS_NULL("config", segue_config_new(NULL, e));
    FAILS_ARGUMENT("not aligned", segue_config_new(MISALIGNED(&out.config), e));
    FAILS_NULL("config", segue_config_set(NULL, "seed", "1", e));
    FAILS_NULL("name", segue_config_set(config, NULL, "1", e));
    FAILS_NULL("value", segue_config_set(config, "seed", NULL, e));
    FAILS_ARGUMENT("name is not valid UTF-8", segue_config_set(config, "\xff", "1", e));
    FAILS_ARGUMENT("value is not valid UTF-8 at byte 1", segue_config_set(config, "vowels", "a\xe9", e));
    FAILS(SEGUE_BAD_CONFIG, "colour", segue_config_set(config, "colour", "red", e));
    FAILS(SEGUE_BAD_CONFIG, "particles", segue_config_set(config, "particles", "-1", e));
    FAILS(SEGUE_BAD_CONFIG, "model", segue_config_set(config, "model", "", e));
    FAILS_NULL("config", segue_config_get(NULL, "model", out.text, MAX_LENGTH, &out.size, e));
    FAILS_NULL("name", segue_config_get(config, NULL, out.text, MAX_LENGTH, &out.size, e));
    FAILS(SEGUE_BAD_CONFIG, "colour", segue_config_get(config, "colour", out.text, MAX_LENGTH, &out.size, e));
    SIZED(out.text, segue_config_get(config, "model", buffer, capacity, size, e));
    FAILS_NULL("config", segue_config_check(NULL, e));
    FAILS_NULL("config", segue_config_wants_all_symbols_first(NULL, &out.flag, e));
    FAILS_NULL("result", segue_config_wants_all_symbols_first(config, NULL, e));
    FAILS_NULL("count", segue_option_count(NULL, e));
    FAILS_ARGUMENT("out of range", segue_option_name(1000, out.text, MAX_LENGTH, &out.size, e));
    FAILS_ARGUMENT("out of range", segue_option_help(SIZE_MAX, out.text, MAX_LENGTH, &out.size, e));
    SIZED(out.text, segue_option_name(0, buffer, capacity, size, e));
    SIZED(out.text, segue_option_help(0, buffer, capacity, size, e));
    FAILS_NULL("config", segue_new(NULL, &out.segmenter, e));
    FAILS_NULL("segmenter", segue_new(config, NULL, e));
    segue_config_free(config);

    check_config_error("model=unigram;alpha=NaN", SEGUE_BAD_CONFIG, "alpha is not a number");
    check_config_error("model=unigram;alpha=-1", SEGUE_BAD_CONFIG, "alpha is out of range");
    check_config_error("model=unigram;alpha=inf", SEGUE_BAD_CONFIG, "alpha is out of range");
    check_config_error("particles=0", SEGUE_BAD_CONFIG, "particles");
    check_config_error("model=unigram;alpha1=5", SEGUE_BAD_CONFIG, "alpha1");
    check_config_error("memory-limit=100", SEGUE_MEMORY_LIMIT, "100 bytes");
    check_config_error("grammar=Word -> a", SEGUE_BAD_GRAMMAR, "line 1");
}

static void test_symbols(void) {
    FAILS_NULL("segmenter", segue_symbol_add(NULL, "new", out.symbols, e));
    FAILS_NULL("name", segue_symbol_add(s, NULL, out.symbols, e));
    FAILS_NULL("symbol", segue_symbol_add(s, "new", NULL, e));
    FAILS_ARGUMENT("UTF-8", segue_symbol_add(s, "\xc3", out.symbols, e));
    FAILS(SEGUE_BAD_SYMBOL, "", segue_symbol_add(s, "", out.symbols, e));
    FAILS_NULL("segmenter", segue_symbol_find(NULL, "a", out.symbols, e));
    FAILS_NULL("name", segue_symbol_find(s, NULL, out.symbols, e));
    FAILS_NULL("symbol", segue_symbol_find(s, "a", NULL, e));
    FAILS(SEGUE_BAD_SYMBOL, "new", segue_symbol_find(s, "new", out.symbols, e));
    FAILS_NULL("segmenter", segue_symbol_name(NULL, 0, out.text, MAX_LENGTH, &out.size, e));
    FAILS(SEGUE_BAD_SYMBOL, "26", segue_symbol_name(s, 26, out.text, MAX_LENGTH, &out.size, e));
    SIZED(out.text, segue_symbol_name(s, 0, buffer, capacity, size, e));
    FAILS_NULL("segmenter", segue_symbol_flags(NULL, 0, &out.u32, e));
    FAILS_NULL("flags", segue_symbol_flags(s, 0, NULL, e));
    FAILS(SEGUE_BAD_SYMBOL, "65535", segue_symbol_flags(s, UINT16_MAX, &out.u32, e));

    segue_segmenter *full = create_segmenter("max-symbols=26");
    FAILS(SEGUE_BAD_SYMBOL, "26", segue_symbol_add(full, "new", out.symbols, e));
    segue_free(full);
}

/* The calls that take an utterance, then those that only answer, behind one signature. */
enum { PUSH, SEGMENT, REVISE, SEGMENT_WITH, POSTERIOR, PARTIAL, END, CALLS };

static segue_status dispatch_call(int call, segue_segmenter *segmenter, const segue_utterance *utterance,
                                  segue_answer *buffer) {
    switch (call) {
    case PUSH: return segue_push(segmenter, utterance, buffer, e);
    case SEGMENT: return segue_segment(segmenter, utterance, buffer, e);
    case REVISE: return segue_revise(segmenter, 0, utterance, buffer, e);
    case SEGMENT_WITH: return segue_segment_with(segmenter, workspace, utterance, buffer, e);
    case POSTERIOR: return segue_posterior_new(segmenter, utterance, 1, &out.posterior, &out.size, e);
    case PARTIAL: return segue_partial(segmenter, buffer, e);
    default: return segue_end_utterance(segmenter, buffer, e);
    }
}

static void test_utterances(void) {
#define DISPATCH(...) dispatch_call(call, s, &(segue_utterance){__VA_ARGS__}, &answer)
    for (int call = 0; call <= POSTERIOR; call++) {
        FAILS_NULL("utterance", dispatch_call(call, s, NULL, &answer));
        FAILS_ARGUMENT("not aligned", dispatch_call(call, s, MISALIGNED(&valid), &answer));
        FAILS_NULL("symbols", DISPATCH(NULL, 4, NULL, 0, 0));
        FAILS_ARGUMENT("not aligned", DISPATCH(MISALIGNED(abab), 2, NULL, 0, 0));
        FAILS_ARGUMENT("impossible length", DISPATCH(abab, SIZE_MAX, NULL, 0, 0));
        FAILS(SEGUE_TOO_LONG, "41 symbols", DISPATCH(too_long, 41, NULL, 0, 0));
        FAILS(SEGUE_BAD_SYMBOL, "symbol 26 at position 1", DISPATCH(outside, 2, NULL, 0, 0));
        FAILS_NULL("boundaries", DISPATCH(abab, 4, NULL, 1, 0));
        FAILS_ARGUMENT("impossible length", DISPATCH(abab, 4, (uint32_t[]){1}, SIZE_MAX, 0));
        FAILS_ARGUMENT("boundaries", DISPATCH(abab, 4, (uint32_t[]){5}, 1, 0));
        FAILS_ARGUMENT("boundaries", DISPATCH(abab, 4, (uint32_t[]){UINT32_MAX}, 1, SEGUE_UTTERANCE_SEGMENTED));
        FAILS_ARGUMENT("boundaries", DISPATCH(abab, 4, (uint32_t[]){3, 1}, 2, 0));
        FAILS_ARGUMENT("flags", DISPATCH(abab, 4, NULL, 0, 2));
    }
    for (int call = 0; call < CALLS; call++) {
        FAILS_NULL("segmenter", dispatch_call(call, NULL, &valid, &answer));
        if (call == POSTERIOR) continue;
        FAILS_NULL("answer", dispatch_call(call, s, &valid, NULL));
        FAILS_NULL("words", dispatch_call(call, s, &valid, &(segue_answer){NULL, NULL, 4, 0}));
        FAILS_ARGUMENT("not aligned",
                       dispatch_call(call, s, &valid, &(segue_answer){out.words, MISALIGNED(out.reals), 4, 0}));
        FAILS_ARGUMENT("impossible length",
                       dispatch_call(call, s, &valid, &(segue_answer){out.words, NULL, SIZE_MAX, 0}));
        segue_answer small = {out.words, NULL, 3, 0};
        FAILS(SEGUE_BUFFER_TOO_SMALL, "capacity of 4", dispatch_call(call, s, &valid, &small));
        CHECK(small.count == 4);
    }
    FAILS_NULL("workspace", segue_segment_with(s, NULL, &valid, &answer, e));
    FAILS_NULL("segmenter", segue_workspace_new(NULL, &out.workspace, e));
    FAILS_NULL("workspace", segue_workspace_new(s, NULL, e));
    segue_segmenter *other = create_segmenter("");
    FAILS_ARGUMENT("workspace", segue_segment_with(other, workspace, &valid, &answer, e));
    segue_free(other);

    FAILS_NULL("segmenter", segue_seed_word(NULL, abab, 2, 1, e));
    FAILS_NULL("symbols", segue_seed_word(s, NULL, 2, 1, e));
    FAILS(SEGUE_BAD_SYMBOL, "26", segue_seed_word(s, outside, 2, 1, e));
    FAILS(SEGUE_TOO_LONG, "41", segue_seed_word(s, too_long, 41, 1, e));
    FAILS_NULL("segmenter", segue_feed(NULL, abab, 2, e));
    FAILS_NULL("symbols", segue_feed(s, NULL, 2, e));
    FAILS_ARGUMENT("impossible length", segue_feed(s, abab, SIZE_MAX, e));
    FAILS(SEGUE_BAD_SYMBOL, "position 5", segue_feed(s, outside, 2, e));
    FAILS(SEGUE_TOO_LONG, "41", segue_feed(s, too_long, 37, e));
    FAILS_NULL("segmenter", segue_fed(NULL, out.symbols, MAX_LENGTH, &out.size, e));
    SIZED(out.symbols, segue_fed(s, buffer, capacity, size, e));
    FAILS_NULL("segmenter", segue_cancel_utterance(NULL, e));
    FAILS_NULL("segmenter", segue_set_live_learning(NULL, false, e));
    FAILS_NULL("segmenter", segue_rejuvenate(NULL, 1, &out.u32, e));
    FAILS_NULL("remaining", segue_rejuvenate(s, 1, NULL, e));
    FAILS_NULL("segmenter", segue_sweep(NULL, &out.u32, e));
    FAILS_NULL("remaining", segue_sweep(s, NULL, e));
}

static void test_flat_calls(void) {
    uint32_t *spans = (uint32_t *)out.words;
    for (int learns = 0; learns < 2; learns++) {
#define FLAT(...) (learns ? segue_push_flat : segue_segment_flat)(__VA_ARGS__, e)
        FAILS_NULL("segmenter", FLAT(NULL, abab, 4, spans, NULL, &out.size));
        FAILS_NULL("symbols", FLAT(s, NULL, 4, spans, NULL, &out.size));
        FAILS_NULL("spans", FLAT(s, abab, 4, NULL, NULL, &out.size));
        FAILS_NULL("count", FLAT(s, abab, 4, spans, NULL, NULL));
        FAILS_ARGUMENT("not aligned", FLAT(s, abab, 4, spans, MISALIGNED(out.reals), &out.size));
        FAILS(SEGUE_BAD_SYMBOL, "26", FLAT(s, outside, 2, spans, NULL, &out.size));
    }
    char *bytes = malloc(SEGUE_ERROR_SIZE + 1);
    CHECK(segue_config_new(NULL, MISALIGNED(bytes)) == SEGUE_BAD_ARGUMENT);
    CHECK(!strcmp(segue_error_message(MISALIGNED(bytes)), "config is NULL") && !*segue_error_message(NULL));
    free(bytes);
}

enum { PUSH_BATCH, SEGMENT_BATCH, REVISE_BATCH };

static void test_batches(int call) {
#define RUN(segmenter, ...)                                                                                            \
    (call == PUSH_BATCH      ? segue_push_batch(segmenter, __VA_ARGS__, e)                                             \
     : call == SEGMENT_BATCH ? segue_segment_batch(segmenter, workspace, __VA_ARGS__, e)                               \
                             : segue_revise_batch(segmenter, 0, __VA_ARGS__, e))
#define BATCH(...) RUN(s, &(segue_batch){__VA_ARGS__}, &answer, out.sizes, &out.size)
    const segue_batch batch = {abab, 4, (size_t[]){2, 4}, 2};
    FAILS_NULL("segmenter", RUN(NULL, &batch, &answer, out.sizes, &out.size));
    FAILS_NULL("batch", RUN(s, NULL, &answer, out.sizes, &out.size));
    FAILS_NULL("answer", RUN(s, &batch, NULL, out.sizes, &out.size));
    FAILS_NULL("word_ends", RUN(s, &batch, &answer, NULL, &out.size));
    FAILS_NULL("completed_count", RUN(s, &batch, &answer, out.sizes, NULL));
    FAILS_NULL("workspace", segue_segment_batch(s, NULL, &batch, &answer, out.sizes, &out.size, e));
    FAILS_ARGUMENT("first is out of range",
                   segue_revise_batch(s, UINT64_MAX, &batch, &answer, out.sizes, &out.size, e));
    FAILS_NULL("symbols", BATCH(NULL, 4, batch.ends, 2));
    FAILS_NULL("ends", BATCH(abab, 4, NULL, 2));
    FAILS_ARGUMENT("impossible length", BATCH(abab, 4, batch.ends, SIZE_MAX));
    FAILS_ARGUMENT("utterance 1", BATCH(abab, 4, (size_t[]){3, 2}, 2));
    FAILS_ARGUMENT("utterance 1", BATCH(abab, 4, (size_t[]){2, 5}, 2));
    FAILS_ARGUMENT("ends at 3", BATCH(abab, 4, (size_t[]){2, 3}, 2));
    FAILS(SEGUE_BAD_SYMBOL, "utterance 1", BATCH(outside, 2, (size_t[]){1, 2}, 2));
    FAILS(SEGUE_TOO_LONG, "utterance 1", BATCH(too_long, 41, (size_t[]){0, 41}, 2));
    segue_answer small = {out.words, NULL, 3, 0};
    FAILS(SEGUE_BUFFER_TOO_SMALL, "capacity of 4", RUN(s, &batch, &small, out.sizes, &out.size));
}

static void test_lists(void) {
    size_t count;
    segue_lexicon *lexicon;
    FAILS_NULL("segmenter", segue_lexicon_new(NULL, &out.lexicon, &out.size, e));
    FAILS_NULL("lexicon", segue_lexicon_new(s, NULL, &out.size, e));
    FAILS_NULL("count", segue_lexicon_new(s, &out.lexicon, NULL, e));
    OK(segue_lexicon_new(s, &lexicon, &count, e));
    FAILS_NULL("lexicon", segue_lexicon_entry(NULL, 0, out.symbols, MAX_LENGTH, &out.size, &out.u64, e));
    FAILS_NULL("tokens", segue_lexicon_entry(lexicon, 0, out.symbols, MAX_LENGTH, &out.size, NULL, e));
    FAILS_ARGUMENT("out of range",
                   segue_lexicon_entry(lexicon, count, out.symbols, MAX_LENGTH, &out.size, &out.u64, e));
    SIZED(out.symbols, segue_lexicon_entry(lexicon, 0, buffer, capacity, size, &out.u64, e));
    segue_lexicon_free(lexicon);

    segue_parameters *parameters;
    FAILS_NULL("segmenter", segue_parameters_new(NULL, &out.parameters, &out.size, e));
    FAILS_NULL("parameters", segue_parameters_new(s, NULL, &out.size, e));
    FAILS_NULL("count", segue_parameters_new(s, &out.parameters, NULL, e));
    OK(segue_parameters_new(s, &parameters, &count, e));
    FAILS_NULL("parameters", segue_parameters_entry(NULL, 0, out.text, MAX_LENGTH, &out.size, out.reals, e));
    FAILS_NULL("value", segue_parameters_entry(parameters, 0, out.text, MAX_LENGTH, &out.size, NULL, e));
    FAILS_ARGUMENT("out of range",
                   segue_parameters_entry(parameters, count, out.text, MAX_LENGTH, &out.size, out.reals, e));
    SIZED(out.text, segue_parameters_entry(parameters, 0, buffer, capacity, size, out.reals, e));
    segue_parameters_free(parameters);

    segue_hypotheses *hypotheses;
    FAILS_NULL("segmenter", segue_hypotheses_new(NULL, &out.hypotheses, &out.size, e));
    FAILS_NULL("hypotheses", segue_hypotheses_new(s, NULL, &out.size, e));
    FAILS_NULL("count", segue_hypotheses_new(s, &out.hypotheses, NULL, e));
    OK(segue_hypotheses_new(s, &hypotheses, &count, e));
    FAILS_NULL("hypotheses", segue_hypotheses_entry(NULL, 0, out.reals, &out.size, e));
    FAILS_NULL("weight", segue_hypotheses_entry(hypotheses, 0, NULL, &out.size, e));
    FAILS_NULL("utterances", segue_hypotheses_entry(hypotheses, 0, out.reals, NULL, e));
    FAILS_ARGUMENT("out of range", segue_hypotheses_entry(hypotheses, count, out.reals, &out.size, e));
    FAILS_NULL("hypotheses", segue_hypotheses_words(NULL, 0, 0, out.words, MAX_LENGTH, &out.size, e));
    FAILS_ARGUMENT("out of range", segue_hypotheses_words(hypotheses, count, 0, out.words, MAX_LENGTH, &out.size, e));
    FAILS_ARGUMENT("out of range", segue_hypotheses_words(hypotheses, 0, 100, out.words, MAX_LENGTH, &out.size, e));
    SIZED(out.words, segue_hypotheses_words(hypotheses, 0, 99, buffer, capacity, size, e));
    segue_hypotheses_free(hypotheses);
}

static void test_posteriors(void) {
    size_t count;
    segue_posterior *posterior;
    FAILS_NULL("posterior", segue_posterior_new(s, &valid, 1, NULL, &out.size, e));
    FAILS_NULL("count", segue_posterior_new(s, &valid, 1, &out.posterior, NULL, e));
    FAILS_ARGUMENT("limit", segue_posterior_new(s, &valid, SIZE_MAX, &out.posterior, &out.size, e));
    OK(segue_posterior_new(s, encode_letters("lookdoggykitty"), 2, &posterior, &count, e));
    FAILS_NULL("posterior", segue_posterior_best(NULL, 0, out.words, MAX_LENGTH, &out.size, out.reals, e));
    FAILS_NULL("probability", segue_posterior_best(posterior, 0, out.words, MAX_LENGTH, &out.size, NULL, e));
    FAILS_ARGUMENT("out of range",
                   segue_posterior_best(posterior, count, out.words, MAX_LENGTH, &out.size, out.reals, e));
    SIZED(out.words, segue_posterior_best(posterior, 0, buffer, capacity, size, out.reals, e));
    FAILS_NULL("posterior", segue_posterior_marginals(NULL, out.reals, MAX_LENGTH, &out.size, e));
    SIZED(out.reals, segue_posterior_marginals(posterior, buffer, capacity, size, e));
    FAILS_NULL("posterior", segue_posterior_entropy(NULL, out.reals, e));
    FAILS_NULL("bits", segue_posterior_entropy(posterior, NULL, e));
    FAILS_NULL("posterior", segue_posterior_certain_words(NULL, 0.9, out.words, MAX_LENGTH, &out.size, e));
    const double gammas[] = {NAN, -1, 0.4, 1.1, INFINITY};
    for (size_t i = 0; i < COUNT(gammas); i++)
        FAILS_ARGUMENT("gamma",
                       segue_posterior_certain_words(posterior, gammas[i], out.words, MAX_LENGTH, &out.size, e));
    SIZED(out.words, segue_posterior_certain_words(posterior, 0.5, buffer, capacity, size, e));
    segue_posterior_free(posterior);
}

static void test_statistics_and_scores(void) {
    FAILS_NULL("segmenter", segue_statistic(NULL, SEGUE_STAT_FED, &out.u64, e));
    FAILS_NULL("value", segue_statistic(s, SEGUE_STAT_FED, NULL, e));
    FAILS_ARGUMENT("no statistic", segue_statistic(s, 0, &out.u64, e));
    FAILS_ARGUMENT("no statistic", segue_statistic(s, UINT32_MAX, &out.u64, e));
    FAILS_NULL("segmenter", segue_log_probability(NULL, out.reals, e));
    FAILS_NULL("value", segue_log_probability(s, NULL, e));
    FAILS_NULL("gold", segue_score(NULL, "a", &out.scores, e));
    FAILS_NULL("output", segue_score("a", NULL, &out.scores, e));
    FAILS_NULL("scores", segue_score("a", "a", NULL, e));
    FAILS_ARGUMENT("UTF-8", segue_score("a", "\x80", &out.scores, e));
    FAILS_ARGUMENT("line 2", segue_score("a\nb", "a\nc", &out.scores, e));
    FAILS_NULL("gold", segue_adjusted_rand_index(NULL, "a", "a", out.reals, e));
    FAILS_NULL("output", segue_adjusted_rand_index("a", NULL, "a", out.reals, e));
    FAILS_NULL("units", segue_adjusted_rand_index("a", "a", NULL, out.reals, e));
    FAILS_NULL("value", segue_adjusted_rand_index("a", "a", "a", NULL, e));
    FAILS_ARGUMENT("line 1", segue_adjusted_rand_index("a", "a", "b", out.reals, e));
}

static void test_snapshots(void) {
    FAILS_NULL("segmenter", segue_save(NULL, out.bytes, MAX_LENGTH, &out.size, e));
    SIZED(out.bytes, segue_save(s, buffer, capacity, size, e));
    FAILS_NULL("segmenter", segue_config_of(NULL, &out.config, e));
    FAILS_NULL("config", segue_config_of(s, NULL, e));
    size_t size;
    uint8_t *bytes = save_snapshot(s, &size);
    FAILS_NULL("bytes", segue_load(NULL, size, &out.segmenter, e));
    FAILS_NULL("segmenter", segue_load(bytes, size, NULL, e));
    FAILS_ARGUMENT("impossible length", segue_load(bytes, SIZE_MAX, &out.segmenter, e));
    FAILS(SEGUE_BAD_SNAPSHOT, "snapshot", segue_load(NULL, 0, &out.segmenter, e));
    FAILS(SEGUE_BAD_SNAPSHOT, "truncated", segue_load(bytes, size - 1, &out.segmenter, e));
    bytes[size / 2] ^= 1;
    FAILS(SEGUE_BAD_SNAPSHOT, "damaged", segue_load(bytes, size, &out.segmenter, e));
    free(bytes);
}

static void test_morphs(void) {
    segue_morph_options *options;
    segue_morph *morph;
    FAILS_NULL("options", segue_morph_options_new(NULL, e));
    OK(segue_morph_options_new(&options, e));
    FAILS_NULL("options", segue_morph_options_set(NULL, "seed", "1", e));
    FAILS_NULL("name", segue_morph_options_set(options, NULL, "1", e));
    FAILS_NULL("value", segue_morph_options_set(options, "seed", NULL, e));
    FAILS(SEGUE_BAD_CONFIG, "colour", segue_morph_options_set(options, "colour", "red", e));
    FAILS_NULL("options", segue_morph_train(NULL, "cats", "", &out.morph, e));
    FAILS_NULL("words", segue_morph_train(options, NULL, "", &out.morph, e));
    FAILS_NULL("labelled", segue_morph_train(options, "cats", NULL, &out.morph, e));
    FAILS_NULL("morph", segue_morph_train(options, "cats", "", NULL, e));
    FAILS_ARGUMENT("UTF-8", segue_morph_train(options, "caf\xe9", "", &out.morph, e));
    OK(segue_morph_train(options, "cat\ncats\ndog\ndogs", "", &morph, e));
    FAILS_NULL("morph", segue_morph_split(NULL, "cats", out.text, MAX_LENGTH, &out.size, e));
    FAILS_NULL("words", segue_morph_split(morph, NULL, out.text, MAX_LENGTH, &out.size, e));
    SIZED(out.text, segue_morph_split(morph, "cats", buffer, capacity, size, e));
    FAILS_NULL("morph", segue_morph_method(NULL, out.text, MAX_LENGTH, &out.size, e));
    SIZED(out.text, segue_morph_method(morph, buffer, capacity, size, e));
    FAILS_NULL("morph", segue_morph_threshold(NULL, &out.threshold, e));
    FAILS_NULL("threshold", segue_morph_threshold(morph, NULL, e));
    FAILS_NULL("morph", segue_morph_set_threshold(NULL, 0.5f, e));
    FAILS(SEGUE_BAD_CONFIG, "threshold", segue_morph_set_threshold(morph, NAN, e));
    FAILS_NULL("morph", segue_morph_save(NULL, out.bytes, MAX_LENGTH, &out.size, e));
    SIZED(out.bytes, segue_morph_save(morph, buffer, capacity, size, e));
    FAILS_NULL("bytes", segue_morph_load(NULL, 1, &out.morph, e));
    FAILS_NULL("morph", segue_morph_load(out.bytes, MAX_LENGTH, NULL, e));
    FAILS(SEGUE_BAD_SNAPSHOT, "", segue_morph_load(out.bytes, MAX_LENGTH, &out.morph, e));
    FAILS_NULL("gold", segue_morph_score(NULL, "a", &out.scores, e));
    FAILS_NULL("output", segue_morph_score("a", NULL, &out.scores, e));
    FAILS_NULL("scores", segue_morph_score("a", "a", NULL, e));
    FAILS_NULL("gold", segue_morph_score_pairs(NULL, "a", &out.pairs, e));
    FAILS_NULL("output", segue_morph_score_pairs("a", NULL, &out.pairs, e));
    FAILS_NULL("scores", segue_morph_score_pairs("a", "a", NULL, e));
    segue_morph_free(morph), segue_morph_free(NULL), segue_morph_options_free(options), segue_morph_options_free(NULL);
}

static segue_segmenter *create_trained_segmenter(void) {
    segue_segmenter *segmenter = create_segmenter("model=unigram;particles=4;max-utterance=40");
    train_segmenter(segmenter, 100);
    OK(segue_feed(segmenter, abab, 4, &error));
    return segmenter;
}

int main(void) {
    memset(&out, 1, sizeof out);
    memset(&initial_out, 1, sizeof initial_out);
    segue_segmenter *reference = create_trained_segmenter();
    s = create_trained_segmenter();
    OK(segue_workspace_new(s, &workspace, &error));
    for (int round = 0; round < 2; round++) {
        e = round == 0 ? &error : NULL;
        test_configs(), test_symbols(), test_utterances(), test_batches(PUSH_BATCH), test_batches(SEGMENT_BATCH),
            test_batches(REVISE_BATCH);
        test_flat_calls(), test_statistics_and_scores(), test_snapshots();
        CHECK(are_states_equal(s, reference));
    }
    for (int round = 0; round < 2; round++) {
        e = round == 0 ? &error : NULL;
        test_lists(), test_posteriors(), test_morphs();
    }
    train_segmenter(s, 20), train_segmenter(reference, 20);
    CHECK(are_states_equal(s, reference));

    segue_free(s), segue_free(reference), segue_workspace_free(workspace);
    segue_free(NULL), segue_config_free(NULL), segue_workspace_free(NULL), segue_lexicon_free(NULL);
    segue_parameters_free(NULL), segue_posterior_free(NULL), segue_hypotheses_free(NULL);
    return 0;
}
