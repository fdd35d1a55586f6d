/* Fails each allocation of a whole run in turn. The call gets a status, and repeating it gives the state of a run
 * with no failure.
 * The linker's --wrap sends the library's allocations here. */
#include "check.h"

static long allocation_count, failing_index = -1;
static bool in_call;

static bool should_fail(void) { return in_call && allocation_count++ == failing_index; }

void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
int __real_posix_memalign(void **, size_t, size_t);
void *__wrap_malloc(size_t size) { return should_fail() ? NULL : __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) { return should_fail() ? NULL : __real_calloc(count, size); }
void *__wrap_realloc(void *old, size_t size) { return should_fail() ? NULL : __real_realloc(old, size); }
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    return should_fail() ? 1 : __real_posix_memalign(memory, alignment, size);
}

static long failure_count;

#define RETRY(call)                                                                                                    \
    do {                                                                                                               \
        in_call = true;                                                                                                \
        segue_status status = (call);                                                                                  \
        in_call = false;                                                                                               \
        CHECK(status == SEGUE_OK || (status == SEGUE_OUT_OF_MEMORY && strstr(error.message, "memory")));               \
        if (status == SEGUE_OK) break;                                                                                 \
        failure_count++;                                                                                               \
        OK(call);                                                                                                      \
    } while (0)

static void read_results(segue_segmenter *segmenter, bool is_sampler) {
    segue_workspace *workspace;
    segue_lexicon *lexicon;
    segue_parameters *parameters;
    segue_posterior *posterior;
    segue_hypotheses *hypotheses = NULL;
    segue_config *config;
    segue_segmenter *loaded;
    size_t count;
    double value;
    AnswerBuffer buffer;
    RETRY(segue_workspace_new(segmenter, &workspace, &error));
    RETRY(segue_segment_with(segmenter, workspace, generate_utterance(3), reset_answer(&buffer), &error));
    RETRY(segue_lexicon_new(segmenter, &lexicon, &count, &error));
    RETRY(segue_parameters_new(segmenter, &parameters, &count, &error));
    RETRY(segue_posterior_new(segmenter, encode_letters("at"), 2, &posterior, &count, &error));
    if (is_sampler) RETRY(segue_hypotheses_new(segmenter, &hypotheses, &count, &error));
    if (is_sampler) RETRY(segue_log_probability(segmenter, &value, &error));
    RETRY(segue_config_of(segmenter, &config, &error));
    segue_scores scores;
    RETRY(segue_score("a b", "ab", &scores, &error));
    RETRY(segue_adjusted_rand_index("a b", "ab", "a b", &value, &error));
    uint8_t *bytes = save_snapshot(segmenter, &count);
    RETRY(segue_load(bytes, count, &loaded, &error));
    CHECK(are_states_equal(segmenter, loaded));
    free(bytes), segue_free(loaded), segue_config_free(config), segue_workspace_free(workspace);
    segue_lexicon_free(lexicon), segue_parameters_free(parameters), segue_posterior_free(posterior);
    segue_hypotheses_free(hypotheses);
}

static segue_segmenter *run_scenario(const char *name, const char *value) {
    segue_config *config;
    segue_segmenter *segmenter;
    AnswerBuffer buffer;
    RETRY(segue_config_new(&config, &error));
    RETRY(segue_config_set(config, name, value, &error));
    RETRY(segue_config_set(config, "pauses", "pau", &error));
    RETRY(segue_new(config, &segmenter, &error));
    segue_config_free(config);
    for (char letter = 'a'; letter <= 'z'; letter++) {
        segue_symbol symbol;
        RETRY(segue_symbol_add(segmenter, (char[]){letter, '\0'}, &symbol, &error));
    }
    for (unsigned i = 0; i < 4; i++) RETRY(segue_push(segmenter, generate_utterance(i), reset_answer(&buffer), &error));
    RETRY(segue_feed(segmenter, encode_letters("see")->symbols, 3, &error));
    RETRY(segue_end_utterance(segmenter, reset_answer(&buffer), &error));
    read_results(segmenter, strcmp(name, "effort") != 0);
    CHECK(get_statistic(segmenter, SEGUE_STAT_UTTERANCES) == 5);
    return segmenter;
}

/* Where an utterance is followed by maintenance, a failure there is ignored, so the state may differ. */
static void test_each_allocation_failure(const char *name, const char *value, bool has_maintenance) {
    allocation_count = failure_count = 0, failing_index = -1;
    segue_segmenter *expected = run_scenario(name, value);
    long total = allocation_count;
    for (failing_index = 0; failing_index < total; failing_index++) {
        allocation_count = 0;
        segue_segmenter *actual = run_scenario(name, value);
        CHECK(has_maintenance || are_states_equal(actual, expected));
        segue_free(actual);
    }
    CHECK(failure_count > total / 2);
    segue_free(expected);
}

static void split_words(const char *method) {
    segue_morph_options *options;
    segue_morph *morph, *loaded;
    segue_scores scores;
    segue_pair_scores pairs;
    static uint8_t bytes[1 << 20];
    char text[32];
    size_t size;
    RETRY(segue_morph_options_new(&options, &error));
    RETRY(segue_morph_options_set(options, "method", method, &error));
    RETRY(segue_morph_train(options, "walks\ncafé", "walk ed", &morph, &error));
    RETRY(segue_morph_save(morph, bytes, sizeof bytes, &size, &error));
    RETRY(segue_morph_load(bytes, size, &loaded, &error));
    RETRY(segue_morph_split(loaded, "walked", text, sizeof text, &size, &error));
    RETRY(segue_morph_score("walked\twalk ed, walked", text, &scores, &error));
    RETRY(segue_morph_score_pairs("walk ed", text, &pairs, &error));
    CHECK(scores.boundary_noedge.fscore == 1);
    segue_morph_free(morph), segue_morph_free(loaded), segue_morph_options_free(options);
}

/* The members of a committee repeat the same allocations, so a stride through them is enough. */
static void test_morph_allocation_failures(const char *method, long runs) {
    allocation_count = failure_count = 0, failing_index = -1;
    split_words(method);
    long total = allocation_count, stride = 1 + total / runs;
    for (failing_index = 0; failing_index < total; failing_index += stride) allocation_count = 0, split_words(method);
    CHECK(failure_count > total / stride / 2);
}

static void test_no_allocation(const char *options) {
    segue_segmenter *segmenter = create_segmenter(options);
    allocation_count = 0, failing_index = -1, in_call = true;
    train_segmenter(segmenter, 300);
    in_call = false;
    CHECK(allocation_count == 0);
    segue_free(segmenter);
}

static void test_no_allocation_for_speech(void) {
    segue_segmenter *segmenter = create_segmenter("preallocate=true;memory-limit=8M");
    AnswerBuffer buffer;
    uint64_t offset;
    OK(segue_keep_word_ids(segmenter, MAX_LENGTH, &error));
    allocation_count = 0, failing_index = -1, in_call = true;
    const segue_network network = {(segue_symbol[]){0, 1, 2}, (float[]){.6f, .4f, 1}, 3, (uint32_t[]){2, 3}, 2};
    for (unsigned i = 0; i < 300; i++) {
        const segue_utterance *utterance = generate_utterance(i);
        if (i < 50) OK(segue_push_network(segmenter, &network, reset_answer(&buffer), &error));
        else OK(segue_feed(segmenter, utterance->symbols, utterance->length, &error));
        OK(segue_take_committed(segmenter, &offset, reset_answer(&buffer), &error));
    }
    in_call = false;
    CHECK(allocation_count == 0 && offset > 0);
    segue_free(segmenter);
}

int main(void) {
    test_no_allocation_for_speech();
    test_each_allocation_failure("model", "bigram", false);
    test_each_allocation_failure("particles", "4", true);
    test_each_allocation_failure("effort", "1", true);
    test_morph_allocation_failures("promodes-1", 1000);
    test_morph_allocation_failures("auto", 40);
    test_no_allocation("preallocate=true;memory-limit=8M");
    test_no_allocation("preallocate=true;memory-limit=8M;model=bigram;particles=8;rejuvenate=2");
    return 0;
}
