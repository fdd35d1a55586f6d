/* Training, splitting, saving and scoring morphs. */
#include "check.h"

#include <math.h>

static const char LABELLED[] = "walk ed\nwalk ing\njump s\njump ed\ntalk ing\ntalk s\n";

static bool is_split_equal(const segue_morph *morph, const char *words, const char *expected) {
    char morphs[128];
    size_t size;
    OK(segue_morph_split(morph, words, morphs, 2 * strlen(words) + 1, &size, &error));
    return size == strlen(expected) + 1 && !strcmp(morphs, expected);
}

static void test_train_and_reload(const char *method) {
    segue_morph_options *options;
    segue_morph *morph, *loaded;
    char name[32];
    size_t size;
    float threshold;
    OK(segue_morph_options_new(&options, &error));
    OK(segue_morph_options_set(options, "method", method, &error));
    OK(segue_morph_train(options, "talked\r\nwalks\r\n", LABELLED, &morph, &error));
    segue_morph_options_free(options);

    CHECK(segue_morph_save(morph, NULL, 0, &size, &error) == SEGUE_BUFFER_TOO_SMALL);
    uint8_t *bytes = malloc(size);
    OK(segue_morph_save(morph, bytes, size, &size, &error));
    segue_morph_free(morph);
    CHECK_ERROR(segue_morph_load(bytes, size - 1, &loaded, &error), SEGUE_BAD_SNAPSHOT, "truncated");
    OK(segue_morph_load(bytes, size, &loaded, &error));
    free(bytes);

    OK(segue_morph_method(loaded, name, sizeof name, &size, &error));
    CHECK(!strcmp(name, method));
    CHECK(is_split_equal(loaded, "jumping", "jump ing") && is_split_equal(loaded, "", ""));
    CHECK(is_split_equal(loaded, "\ntalked\n\na-b\n", "\ntalk ed\n\na - b"));
    OK(segue_morph_set_threshold(loaded, 1, &error));
    OK(segue_morph_threshold(loaded, &threshold, &error));
    CHECK(threshold == 1 && is_split_equal(loaded, "jumping", "jumping"));
    segue_morph_free(loaded);
}

static void test_scores(void) {
    segue_scores found;
    segue_pair_scores pairs;
    OK(segue_morph_score("un break able", "walk ed\nun breakable", &found, &error));
    CHECK(found.boundary_noedge.precision == 1 && found.boundary_noedge.recall == 0.5);
    OK(segue_morph_score_pairs("feet\tfoot +PL\nfoot\tfoot", "feet\nfoot", &pairs, &error));
    CHECK(isnan(pairs.precision) && pairs.recall == 0);
    CHECK_BAD_ARGUMENT(segue_morph_score("a b", "c", &found, &error), "lacks");
}

static void test_invalid_text(void) {
    segue_morph_options *options;
    segue_morph *morph = NULL;
    char text[7];
    size_t size;
    OK(segue_morph_options_new(&options, &error));
    CHECK_BAD_ARGUMENT(segue_morph_train(options, "caf\xE9", "", &morph, &error), "UTF-8");
    CHECK_BAD_ARGUMENT(segue_morph_train(options, "two words", "", &morph, &error), "two words");
    CHECK(morph == NULL);
    OK(segue_morph_train(options, "", LABELLED, &morph, &error));
    CHECK(segue_morph_split(morph, "walked", text, sizeof text, &size, &error) == SEGUE_BUFFER_TOO_SMALL && size == 8);
    segue_morph_free(morph);
    segue_morph_options_free(options);
}

int main(void) {
    const char *methods[] = {"auto", "promodes-1", "promodes-2", "promodes-committee"};
    for (size_t i = 0; i < COUNT(methods); i++) test_train_and_reload(methods[i]);
    test_scores();
    test_invalid_text();
    return 0;
}
