/* A batch, a flat call, a live feed, a repeated call, deferred rejuvenation and a snapshot all equal plain pushes. */
#include "check.h"

#include <pthread.h>

enum { UTTERANCE_COUNT = 60 };
static AnswerBuffer expected[UTTERANCE_COUNT];

static void push_after_short_buffer(segue_segmenter *segmenter, unsigned number, AnswerBuffer *buffer) {
    segue_answer none = {0};
    CHECK(segue_push(segmenter, generate_utterance(number), &none, &error) == SEGUE_BUFFER_TOO_SMALL);
    reset_answer(buffer)->capacity = none.count;
    OK(segue_push(segmenter, generate_utterance(number), &buffer->answer, &error));
}

static void push_by_feed(segue_segmenter *segmenter, unsigned number, AnswerBuffer *buffer) {
    const segue_utterance *utterance = generate_utterance(number);
    OK(segue_feed(segmenter, utterance->symbols, 1, &error));
    OK(segue_cancel_utterance(segmenter, &error));
    for (size_t i = 0; i < utterance->length; i++) OK(segue_feed(segmenter, &utterance->symbols[i], 1, &error));
    OK(segue_partial(segmenter, reset_answer(buffer), &error));
    CHECK(buffer->words[buffer->answer.count - 1].end == get_statistic(segmenter, SEGUE_STAT_FED));
    OK(segue_end_utterance(segmenter, reset_answer(buffer), &error));
}

/* The flat calls give no boundary probabilities, so those are copied from the expected answer. */
static void copy_flat_answer(const uint32_t *spans, const float *confidences, size_t count, unsigned number,
                             AnswerBuffer *buffer) {
    reset_answer(buffer)->count = count;
    for (size_t i = 0; i < count; i++)
        buffer->words[i] = (segue_word){spans[2 * i], spans[2 * i + 1], confidences[i], 0};
    memcpy(buffer->probabilities, expected[number].probabilities, sizeof buffer->probabilities);
}

static void push_flat(segue_segmenter *segmenter, unsigned number, AnswerBuffer *buffer) {
    const segue_utterance *utterance = generate_utterance(number);
    uint32_t *spans = malloc(2 * utterance->length * sizeof *spans);
    float confidences[MAX_LENGTH];
    size_t count;
    OK(segue_segment_flat(segmenter, utterance->symbols, utterance->length, spans, NULL, &count, &error));
    OK(segue_segment(segmenter, utterance, reset_answer(buffer), &error));
    CHECK(count == buffer->answer.count && spans[1] == buffer->words[0].end);
    OK(segue_push_flat(segmenter, utterance->symbols, utterance->length, spans, confidences, &count, &error));
    copy_flat_answer(spans, confidences, count, number, buffer);
    free(spans);
}

static uint32_t step_budget;

static void push_deferred(segue_segmenter *segmenter, unsigned number, AnswerBuffer *buffer) {
    OK(segue_push(segmenter, generate_utterance(number), reset_answer(buffer), &error));
    for (uint32_t remaining = 1; remaining > 0;) OK(segue_rejuvenate(segmenter, step_budget, &remaining, &error));
}

/* Halfway through, the segmenter is replaced by its snapshot. */
static void check_push_variant(const char *options, void (*push)(segue_segmenter *, unsigned, AnswerBuffer *)) {
    segue_segmenter *segmenter = create_segmenter(options);
    for (unsigned i = 0; i < UTTERANCE_COUNT; i++) {
        AnswerBuffer buffer;
        push(segmenter, i, &buffer);
        CHECK(are_answers_equal(&buffer, &expected[i]));
        if (i == UTTERANCE_COUNT / 2) {
            size_t size;
            uint8_t *bytes = save_snapshot(segmenter, &size);
            segue_free(segmenter);
            OK(segue_load(bytes, size, &segmenter, &error));
            free(bytes);
        }
    }
    CHECK(get_statistic(segmenter, SEGUE_STAT_UTTERANCES) == UTTERANCE_COUNT);
    segue_free(segmenter);
}

static segue_symbol all_symbols[UTTERANCE_COUNT * MAX_LENGTH];
static size_t ends[UTTERANCE_COUNT];
static segue_batch batch = {all_symbols, 0, ends, UTTERANCE_COUNT};

/* With a workspace it segments. Without one it revises what it has learned, or learns if it has not. */
static void check_batch(segue_segmenter *segmenter, segue_workspace *workspace) {
    segue_answer all = {malloc(batch.length * sizeof(segue_word)), malloc(batch.length * sizeof(float)), batch.length,
                        0};
    size_t word_ends[UTTERANCE_COUNT], completed_count, word = 0, symbol = 0;
    if (workspace) OK(segue_segment_batch(segmenter, workspace, &batch, &all, word_ends, &completed_count, NULL));
    else if (get_statistic(segmenter, SEGUE_STAT_UTTERANCES))
        OK(segue_revise_batch(segmenter, 0, &batch, &all, word_ends, &completed_count, &error));
    else OK(segue_push_batch(segmenter, &batch, &all, word_ends, &completed_count, &error));
    for (size_t i = 0; i < UTTERANCE_COUNT; word = word_ends[i], symbol = ends[i], i++) {
        CHECK(word_ends[i] - word == expected[i].answer.count);
        CHECK(!memcmp(all.words + word, expected[i].words, expected[i].answer.count * sizeof(segue_word)));
        CHECK(!memcmp(all.probabilities + symbol, expected[i].probabilities, (ends[i] - symbol) * sizeof(float)));
    }
    CHECK(completed_count == UTTERANCE_COUNT && all.count == word);
    free(all.words), free(all.probabilities);
}

static void *check_frozen_decoding(void *segmenter) {
    segue_workspace *workspace;
    AnswerBuffer buffer;
    OK(segue_workspace_new(segmenter, &workspace, NULL));
    check_batch(segmenter, workspace);
    OK(segue_segment_with(segmenter, workspace, &(segue_utterance){all_symbols, ends[0], NULL, 0, 0},
                          reset_answer(&buffer), NULL));
    CHECK(are_answers_equal(&buffer, &expected[0]));
    segue_workspace_free(workspace);
    return NULL;
}

static void test_all_variants(const char *options) {
    segue_segmenter *plain = create_segmenter(options), *batched = create_segmenter(options);
    for (unsigned i = 0; i < UTTERANCE_COUNT; i++)
        OK(segue_push(plain, generate_utterance(i), reset_answer(&expected[i]), &error));
    char with_defer[128];
    snprintf(with_defer, sizeof with_defer, "defer=true;%s", options);
    check_push_variant(options, push_after_short_buffer);
    check_push_variant(options, push_by_feed);
    check_push_variant(options, push_flat);
    step_budget = strstr(options, "particles") ? UINT32_MAX : 1; /* Particles share one random stream. */
    check_push_variant(with_defer, push_deferred);
    check_batch(batched, NULL);
    for (unsigned i = 0; i < UTTERANCE_COUNT; i++)
        OK(segue_revise(plain, i, generate_utterance(i), reset_answer(&expected[i]), &error));
    check_batch(batched, NULL);

    for (unsigned i = 0; i < UTTERANCE_COUNT; i++)
        OK(segue_segment(plain, generate_utterance(i), reset_answer(&expected[i]), &error));
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT(threads); i++) CHECK(!pthread_create(&threads[i], NULL, check_frozen_decoding, plain));
    for (size_t i = 0; i < COUNT(threads); i++) CHECK(!pthread_join(threads[i], NULL));
    CHECK(are_states_equal(plain, batched));
    segue_free(plain), segue_free(batched);
}

static void test_known_boundaries_and_pauses(void) {
    segue_segmenter *segmenter = create_segmenter("model=unigram");
    AnswerBuffer buffer;
    segue_utterance taught = *encode_letters("lookdoggy");
    taught.boundaries = (uint32_t[]){4}, taught.boundary_count = 1, taught.flags = SEGUE_UTTERANCE_SEGMENTED;
    OK(segue_push(segmenter, &taught, reset_answer(&buffer), &error));
    OK(segue_seed_word(segmenter, encode_letters("kitty")->symbols, 5, 3, &error));
    OK(segue_segment(segmenter, encode_letters("doggykittylook"), reset_answer(&buffer), &error));
    CHECK(buffer.answer.count == 3 && buffer.words[1].start == 5 && buffer.words[1].end == 10);
    CHECK(buffer.words[0].confidence == -1 && buffer.probabilities[13] == -1);

    segue_utterance hinted = *encode_letters("kitty");
    hinted.boundaries = (uint32_t[]){2}, hinted.boundary_count = 1;
    OK(segue_segment(segmenter, &hinted, reset_answer(&buffer), &error));
    CHECK(buffer.answer.count == 2 && buffer.words[0].end == 2);

    segue_symbol pause;
    uint32_t flags;
    OK(segue_symbol_add(segmenter, "SIL", &pause, &error));
    OK(segue_symbol_flags(segmenter, pause, &flags, &error));
    CHECK(flags == SEGUE_SYMBOL_PAUSE);
    OK(segue_push(segmenter, &(segue_utterance){(segue_symbol[]){pause, 0, pause, 1}, 4, NULL, 0, 0},
                  reset_answer(&buffer), &error));
    CHECK(buffer.answer.count == 2 && buffer.words[0].start == 1 && buffer.words[0].end == 2 &&
          buffer.words[1].start == 3);

    segue_answer none = {.count = 9};
    OK(segue_push(segmenter, &(segue_utterance){0}, &none, &error));
    CHECK(none.count == 0 && get_statistic(segmenter, SEGUE_STAT_UTTERANCES) == 6);
    segue_free(segmenter);
}

int main(void) {
    for (unsigned i = 0; i < UTTERANCE_COUNT; i++) {
        const segue_utterance *utterance = generate_utterance(i);
        memcpy(all_symbols + batch.length, utterance->symbols, utterance->length * sizeof(segue_symbol));
        ends[i] = batch.length += utterance->length;
    }
    test_all_variants("");
    test_all_variants("model=unigram");
    test_all_variants("model=bigram;particles=8;rejuvenate=3");
    test_all_variants("model=colloc1-syll;vowels=a e i o u y");
    test_known_boundaries_and_pauses();
    return 0;
}
