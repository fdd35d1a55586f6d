/* Text, transcription files, inventories, word lists, weights and the spelling of words. */
#include "check.h"

#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1

static char *json;

static bool take_json_containing(const char *expected) {
    bool result = strstr(json, expected) != NULL;
    if (!result) fprintf(stderr, "%s\n", json);
    segue_json_free(json);
    return result;
}

static void test_text_and_inventory(void) {
    segue_config *config = create_config("");
    OK(segue_split_text(config, "nga t\n(en)", &json, &error));
    CHECK(take_json_containing("{\"lines\":[[\"n g a t\",[3]],[\"\",[]]],\"warnings\":[\"removed 1 "));
    CHECK_ERROR(segue_config_add_inventory(config, BYTES("\n"), &error), SEGUE_BAD_CONFIG, "no symbols");
    OK(segue_config_add_inventory(config, BYTES("\xEF\xBB\xBFng t\r\na vowel\r\n"), &error));
    OK(segue_split_text(config, "ngat", &json, &error));
    CHECK(take_json_containing("[[\"ng a t\",[]]]"));
    CHECK_BAD_ARGUMENT(segue_split_text(config, "a", NULL, &error), "json is NULL");

    segue_segmenter *segmenter;
    OK(segue_config_set_weights(config, BYTES("not a weights file"), &error));
    CHECK(segue_new(config, &segmenter, &error) != SEGUE_OK && strstr(error.message, "weights"));
    segue_config_free(config), segue_json_free(NULL);
}

static void test_transcripts(void) {
    OK(segue_read_transcript("a.ctm", BYTES("rec 1 0.5 0.25 k\nrec 1 0.75 0.25 a\n"), "{}", &json, &error));
    CHECK(take_json_containing("\"times\":[[0.5,0.75],[0.75,1.0]]"));
    OK(segue_read_transcript("gold", BYTES("ab c\n"), "{\"chars\": \"true\", \"gold\": \"true\"}", &json, &error));
    CHECK(take_json_containing("\"boundaries\":[2]"));
    CHECK_BAD_ARGUMENT(segue_read_transcript("a", BYTES("a\n\xFF"), "{}", &json, &error), "line 2");
    CHECK_BAD_ARGUMENT(segue_read_transcript("a", BYTES("a"), "chars", &json, &error), "JSON");
    CHECK_ERROR(segue_read_transcript("a", BYTES("a"), "{\"color\": \"\"}", &json, &error), SEGUE_BAD_CONFIG, "color");
}

static void test_word_lists(void) {
    segue_segmenter *segmenter = create_segmenter("model=unigram");
    AnswerBuffer buffer;
    CHECK_BAD_ARGUMENT(segue_add_word_list(segmenter, BYTES("look\nkitty\n"), "{}", &error), "line 1");
    OK(segue_add_word_list(segmenter, BYTES("look\nkitty\n"), "{\"chars\": \"true\", \"count\": \"3\"}", &error));
    OK(segue_segment(segmenter, encode_letters("kittylook"), reset_answer(&buffer), &error));
    CHECK(buffer.answer.count == 2 && buffer.words[0].end == 5 && get_statistic(segmenter, SEGUE_STAT_UTTERANCES) == 6);
    segue_free(segmenter);
}

static void test_spelling(void) {
    segue_segmenter *segmenter = create_segmenter("");
    const char *const names[] = {"1", "<blk>", "12"};
    segue_symbol symbols[] = {0, 0, 0, SEGUE_EPSILON};
    char text[8];
    size_t size;
    for (size_t i = 0; i < COUNT(names); i++) OK(segue_symbol_add(segmenter, names[i], &symbols[i], &error));
    OK(segue_spell_word(segmenter, symbols, 4, true, text, sizeof text, &size, &error));
    CHECK(!strcmp(text, "1_12"));
    OK(segue_spell_word(segmenter, symbols, 4, false, text, sizeof text, &size, &error));
    CHECK(!strcmp(text, "112"));
    CHECK_ERROR(segue_spell_word(segmenter, (segue_symbol[]){99}, 1, true, text, 8, &size, &error), SEGUE_BAD_SYMBOL,
                "99");
    segue_free(segmenter);
}

int main(void) {
    test_text_and_inventory(), test_transcripts(), test_word_lists(), test_spelling();
    return 0;
}
