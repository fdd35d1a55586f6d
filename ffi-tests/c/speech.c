/* Committed words, word ids, confusion networks and CTC frames. */
#include "check.h"

#include <math.h>

enum { STREAM_LENGTH = 2000 };
static AnswerBuffer buffer;
static uint32_t ids[MAX_LENGTH];
static size_t size;

/* The committed words of a stream are those of one push, and fewer than 32 symbols are ever pending. */
static void test_committed_words(void) {
    static segue_symbol stream[STREAM_LENGTH + MAX_LENGTH];
    static segue_word expected[STREAM_LENGTH];
    for (size_t length = 0, number = 0; length < STREAM_LENGTH; number++) {
        const segue_utterance *utterance = generate_utterance((unsigned)number);
        memcpy(stream + length, utterance->symbols, utterance->length * sizeof *stream);
        length += utterance->length;
    }
    segue_segmenter *pushed = create_segmenter(""), *fed = create_segmenter("");
    segue_answer whole = {expected, NULL, STREAM_LENGTH, 0};
    OK(segue_push(pushed, &(segue_utterance){stream, STREAM_LENGTH, NULL, 0, 0}, &whole, &error));

    size_t word_count = 0;
    for (size_t index = 0; index <= STREAM_LENGTH; index++) {
        uint64_t offset = get_statistic(fed, SEGUE_STAT_TAKEN), taken_offset;
        if (index == STREAM_LENGTH) OK(segue_end_utterance(fed, reset_answer(&buffer), &error));
        else {
            OK(segue_feed(fed, &stream[index], 1, &error));
            uint64_t committed_count = get_statistic(fed, SEGUE_STAT_COMMITTED_WORDS);
            if (committed_count > 0)
                CHECK(segue_take_committed(fed, &taken_offset, &(segue_answer){0}, &error) == SEGUE_BUFFER_TOO_SMALL);
            OK(segue_take_committed(fed, &taken_offset, reset_answer(&buffer), &error));
            CHECK(taken_offset == offset && buffer.answer.count == committed_count);
            CHECK(get_statistic(fed, SEGUE_STAT_FED) < 32 && get_statistic(fed, SEGUE_STAT_COMMITTED_SYMBOLS) == 0);
        }
        for (size_t i = 0; i < buffer.answer.count; i++)
            CHECK(offset + buffer.words[i].end == expected[word_count++].end);
    }
    CHECK(word_count == whole.count && word_count > STREAM_LENGTH / 10);

    OK(segue_feed(fed, encode_letters("doggy")->symbols, 1, &error));
    OK(segue_feed_boundary(fed, &error));
    OK(segue_feed(fed, encode_letters("oggy")->symbols, 4, &error));
    OK(segue_partial(fed, reset_answer(&buffer), &error));
    CHECK(buffer.words[0].end == 1);
    CHECK_BAD_ARGUMENT(segue_feed_boundary(NULL, &error), "segmenter is NULL");
    CHECK_BAD_ARGUMENT(segue_take_committed(fed, NULL, reset_answer(&buffer), &error), "offset is NULL");
    segue_free(pushed), segue_free(fed);
}

static void test_word_ids(void) {
    segue_segmenter *segmenter = create_segmenter("");
    segue_workspace *workspace;
    CHECK_BAD_ARGUMENT(segue_word_ids(segmenter, ids, MAX_LENGTH, &size, &error), "segue_keep_word_ids");
    OK(segue_keep_word_ids(segmenter, 0, &error));
    OK(segue_seed_word(segmenter, encode_letters("kitty")->symbols, 5, 9, &error));
    segue_utterance utterance = *encode_letters("kittyjumpkitty");
    utterance.boundaries = (uint32_t[]){5, 9}, utterance.boundary_count = 2;
    OK(segue_push(segmenter, &utterance, reset_answer(&buffer), &error));
    OK(segue_word_ids(segmenter, ids, MAX_LENGTH, &size, &error));
    const uint32_t kitty_id = ids[0];
    CHECK(size == buffer.answer.count && kitty_id == ids[size - 1] && kitty_id != ids[1] && ids[1] != SEGUE_NO_WORD_ID);
    CHECK(buffer.words[0].flags == SEGUE_WORD_KNOWN && buffer.words[1].flags == 0);

    OK(segue_workspace_new(segmenter, &workspace, &error));
    OK(segue_segment_with(segmenter, workspace, encode_letters("kitty"), reset_answer(&buffer), &error));
    OK(segue_workspace_word_ids(workspace, ids, MAX_LENGTH, &size, &error));
    CHECK(size == 1 && ids[0] == kitty_id);

    segue_identities *identities;
    segue_symbol symbols[5];
    uint32_t id, flags;
    uint64_t tokens;
    size_t count;
    double probability;
    OK(segue_identities_new(segmenter, &identities, &count, &error));
    OK(segue_identities_entry(identities, 0, &id, &tokens, &flags, &size, &error));
    CHECK(count >= 2 && id == kitty_id && tokens >= 2 && flags == SEGUE_WORD_KNOWN && size == 1);
    OK(segue_identities_variant(identities, 0, 0, symbols, 5, &size, &tokens, &probability, &error));
    CHECK(size == 5 && probability == 1 && !memcmp(symbols, encode_letters("kitty")->symbols, sizeof symbols));
    CHECK_BAD_ARGUMENT(segue_identities_variant(identities, 0, 1, symbols, 5, &size, &tokens, &probability, &error),
                       "range");
    segue_identities_free(identities), segue_workspace_free(workspace), segue_free(segmenter);

    segmenter = create_segmenter("model=unigram");
    CHECK_ERROR(segue_keep_word_ids(segmenter, 0, &error), SEGUE_BAD_CONFIG, "word-ids");
    segue_free(segmenter);
}

static void test_networks(void) {
    enum { A = 0, T = 't' - 'a', FRAME_COUNT = 6, WIDTH = SEGUE_CTC_ALTERNATIVES };
    const segue_symbol columns[] = {SEGUE_EPSILON, A, T};
    float frames[FRAME_COUNT][3] = {{.9f, .1f, 0}, {.1f, .6f, .3f}, {0, .8f, .2f},
                                    {1, 0, 0},     {.2f, .1f, .7f}, {1, 0, 0}};
    segue_symbol symbols[FRAME_COUNT * WIDTH], best[2];
    float posteriors[FRAME_COUNT * WIDTH];
    uint32_t slot_ends[FRAME_COUNT], spans[2 * FRAME_COUNT];
    OK(segue_ctc_to_network(frames[0], FRAME_COUNT, columns, 3, symbols, posteriors, slot_ends, spans, &size, &error));
    CHECK(size == 2 && spans[0] == 1 && spans[1] == 3 && spans[2] == 4 && spans[3] == 5 && posteriors[1] == .2f);
    const segue_network network = {symbols, posteriors, slot_ends[1], slot_ends, 2};
    OK(segue_network_one_best(&network, best, 2, &size, &error));
    CHECK(size == 2 && best[0] == A && best[1] == T);

    segue_segmenter *segmenter = create_segmenter(""), *reference = create_segmenter("");
    segue_segmenter *both[] = {segmenter, reference};
    for (size_t i = 0; i < COUNT(both); i++) {
        OK(segue_seed_word(both[i], best, 2, 5, &error));
        OK(segue_push_network(both[i], &network, reset_answer(&buffer), &error));
        CHECK(buffer.answer.count == 1 && buffer.words[0].end == 2 && buffer.words[0].flags == SEGUE_WORD_KNOWN);
    }
    OK(segue_segment_network(segmenter, &network, reset_answer(&buffer), &error));
    CHECK(buffer.answer.count == 1 && buffer.words[0].end == 2);
    CHECK_BAD_ARGUMENT(segue_push_network(segmenter, NULL, reset_answer(&buffer), &error), "network is NULL");
    symbols[WIDTH] = 26;
    CHECK_ERROR(segue_push_network(segmenter, &network, reset_answer(&buffer), &error), SEGUE_BAD_SYMBOL, "26");
    symbols[WIDTH] = T, posteriors[WIDTH] = NAN, frames[3][0] = -1;
    CHECK_BAD_ARGUMENT(segue_push_network(segmenter, &network, reset_answer(&buffer), &error), "slot 1");
    CHECK_BAD_ARGUMENT(
        segue_ctc_to_network(frames[0], FRAME_COUNT, columns, 3, symbols, posteriors, slot_ends, spans, &size, &error),
        "frame 3");
    CHECK(are_states_equal(segmenter, reference));
    segue_free(segmenter), segue_free(reference);
}

int main(void) {
    test_committed_words(), test_word_ids(), test_networks();
    return 0;
}
