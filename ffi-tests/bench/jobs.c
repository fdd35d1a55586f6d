/* usage: jobs JOB FILE SNAPSHOT [OPTION=VALUE...]
 * Does one job of benches/interfaces.py, and prints a count that shows it was done. FILE has spaces between symbols.
 * For `ctc` it has frames of 40 floats, with the blank first, and an utterance is 100 frames. */
#include <segue.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static segue_error error = {0, "a file is missing, or memory has run out"};
static segue_segmenter *segmenter;
static segue_utterance *utterances;
static size_t line_count;

static void check_condition(bool condition) {
    if (!condition) fprintf(stderr, "%s\n", error.message), exit(1);
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    check_condition(memory != NULL);
    return memory;
}

static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    check_condition(file && !fseek(file, 0, SEEK_END));
    char *text = allocate(*size = (size_t)ftell(file), 1);
    rewind(file);
    check_condition(fread(text, 1, *size, file) == *size && !fclose(file));
    return text;
}

static void encode_symbols(char *text, size_t size) {
    segue_symbol *next = allocate(size / 2, sizeof *next);
    uint32_t *next_boundary = allocate(size / 2, sizeof *next_boundary);
    segue_utterance *line = utterances = allocate(size / 2, sizeof *utterances);
    *line = (segue_utterance){.symbols = next, .boundaries = next_boundary};
    for (char *end; (end = strpbrk(text, " \n")); text = end + 1) {
        bool ends_line = *end == '\n';
        *end = 0;
        if (!strcmp(text, ";eword")) {
            *next_boundary++ = (uint32_t)line->length;
            line->boundary_count++;
            line->flags = SEGUE_UTTERANCE_SEGMENTED;
        } else {
            check_condition(!segue_symbol_add(segmenter, text, next++, &error));
            line->length++;
        }
        if (ends_line)
            *(line = &utterances[++line_count]) = (segue_utterance){.symbols = next, .boundaries = next_boundary};
    }
}

static size_t count_words(const char *job, segue_answer *answer) {
    size_t word_count = 0;
    uint64_t is_batch;
    bool learns = strcmp(job, "segment");
    for (size_t i = 0; i < line_count; i++, word_count += answer->count)
        check_condition(!(learns ? segue_push : segue_segment)(segmenter, &utterances[i], answer, &error));
    check_condition(!segue_statistic(segmenter, SEGUE_STAT_SWEEPS_LEFT, &is_batch, &error));
    if (!is_batch && strcmp(job, "final")) return word_count;
    for (uint32_t remaining = is_batch > 0; remaining;) check_condition(!segue_sweep(segmenter, &remaining, &error));
    for (size_t i = word_count = 0; i < line_count; i++, word_count += answer->count)
        check_condition(!segue_revise(segmenter, i, &utterances[i], answer, &error));
    return word_count;
}

static size_t feed_symbols(segue_answer *answer) {
    size_t word_count = 0;
    uint64_t offset;
    for (size_t i = 0; i < utterances->length; i++, word_count += answer->count)
        check_condition(!segue_feed(segmenter, &utterances->symbols[i], 1, &error) &&
                        !segue_take_committed(segmenter, &offset, answer, &error));
    check_condition(!segue_end_utterance(segmenter, answer, &error));
    return word_count + answer->count;
}

static size_t push_networks(char *text, size_t size, segue_answer *answer) {
    segue_symbol *symbols = allocate(size, sizeof *symbols);
    float *posteriors = allocate(size, sizeof *posteriors);
    uint32_t *slot_ends = allocate(size, sizeof *slot_ends);
    size_t word_count = 0, length = 0, slot_count = 0;
    for (char *end; (end = strpbrk(text, " \n")); text = end + 1) {
        bool ends_line = *end == '\n';
        *end = 0;
        if (*text == ']') {
            slot_ends[slot_count++] = (uint32_t)length;
        } else if (*text != '[') {
            symbols[length] = SEGUE_EPSILON;
            check_condition(!strcmp(text, "<eps>") || !segue_symbol_add(segmenter, text, &symbols[length], &error));
            posteriors[length++] = strtof(end + 1, &end);
        }
        if (!ends_line) continue;
        segue_network network = {symbols, posteriors, length, slot_ends, slot_count};
        check_condition(!segue_push_network(segmenter, &network, answer, &error));
        word_count += answer->count;
        length = slot_count = 0;
    }
    return word_count;
}

static size_t convert_frames(const float *values, size_t value_count) {
    enum { COLUMNS = 40, FRAMES = 100 };
    segue_symbol columns[COLUMNS] = {SEGUE_EPSILON}, symbols[FRAMES * SEGUE_CTC_ALTERNATIVES];
    float posteriors[FRAMES * SEGUE_CTC_ALTERNATIVES];
    uint32_t slot_ends[FRAMES], frames[2 * FRAMES];
    size_t total = 0, slot_count;
    for (segue_symbol i = 1; i < COLUMNS; i++) columns[i] = i;
    for (size_t i = 0; i < value_count; i += COLUMNS * FRAMES, total += slot_count)
        check_condition(!segue_ctc_to_network(values + i, FRAMES, columns, COLUMNS, symbols, posteriors, slot_ends,
                                              frames, &slot_count, &error));
    return total;
}

static size_t count_variants(void) {
    segue_identities *identities;
    segue_symbol symbols[128];
    size_t word_count, total = 0, variant_count, length;
    uint32_t id, flags;
    uint64_t tokens;
    double probability;
    check_condition(!segue_identities_new(segmenter, &identities, &word_count, &error));
    for (size_t i = 0; i < word_count; i++, total += variant_count) {
        check_condition(!segue_identities_entry(identities, i, &id, &tokens, &flags, &variant_count, &error));
        for (size_t j = 0; j < variant_count; j++)
            check_condition(
                !segue_identities_variant(identities, i, j, symbols, 128, &length, &tokens, &probability, &error));
    }
    return total;
}

static size_t count_morphs(const char *words, size_t size) {
    segue_morph_options *options;
    segue_morph *morph;
    char *morphs = allocate(2 * size, 1);
    size_t count = 1;
    check_condition(!segue_morph_options_new(&options, &error) &&
                    !segue_morph_train(options, words, "", &morph, &error));
    check_condition(!segue_morph_split(morph, words, morphs, 2 * size + 1, &size, &error));
    for (; *morphs; morphs++) count += *morphs == ' ' || *morphs == '\n';
    return count;
}

static size_t run_job(const char *job, const char *path, const char *snapshot, char **options) {
    size_t size, saved, count = 0;
    char *text = read_file(path, &size);
    if (!strcmp(job, "morph")) return count_morphs(text, size);
    if (!strcmp(job, "eval")) {
        segue_scores scores;
        check_condition(!segue_score(text, text, &scores, &error));
        return scores.token.correct;
    }
    if (!strcmp(job, "ctc")) return convert_frames((const float *)text, size / sizeof(float));
    if (!strcmp(job, "read")) {
        char *json;
        check_condition(!segue_read_transcript(path, (const uint8_t *)text, size, "{}", &json, &error));
        for (; (json = strstr(json, "\"id\":")); json++) count++;
        return count;
    }
    if (!strstr("segment save lexicon variants explain", job)) {
        segue_config *config;
        check_condition(!segue_config_new(&config, &error));
        for (; *options; options++) {
            const char *name = strtok(*options, "=");
            check_condition(!segue_config_set(config, name, strtok(NULL, ""), &error));
        }
        check_condition(!segue_new(config, &segmenter, &error));
    } else {
        uint8_t *bytes = (uint8_t *)read_file(snapshot, &saved);
        check_condition(!segue_load(bytes, saved, &segmenter, &error));
        if (!strcmp(job, "save")) return check_condition(!segue_save(segmenter, bytes, saved, &count, &error)), count;
    }
    if (!strcmp(job, "lexicon")) {
        segue_lexicon *lexicon;
        segue_symbol word[128];
        uint64_t tokens;
        check_condition(!segue_lexicon_new(segmenter, &lexicon, &count, &error));
        for (size_t i = 0; i < count; i++)
            check_condition(!segue_lexicon_entry(lexicon, i, word, 128, &size, &tokens, &error));
        return count;
    }
    if (!strcmp(job, "variants")) return count_variants();
    if (!strcmp(job, "list")) {
        uint64_t word_count;
        check_condition(!segue_add_word_list(segmenter, (const uint8_t *)text, size, "{\"like\": \"ah\"}", &error) &&
                        !segue_statistic(segmenter, SEGUE_STAT_UTTERANCES, &word_count, &error));
        return (size_t)word_count;
    }
    segue_answer answer = {.words = allocate(size / 2, sizeof(segue_word)), .capacity = size / 2};
    if (!strcmp(job, "network")) return push_networks(text, size, &answer);
    encode_symbols(text, size);
    if (!strcmp(job, "feed")) return feed_symbols(&answer);
    if (strcmp(job, "explain")) return count_words(job, &answer);
    for (size_t i = 0, word_count; i < line_count; i++, count += word_count) {
        segue_posterior *posterior;
        check_condition(!segue_posterior_new(segmenter, &utterances[i], 5, &posterior, &word_count, &error));
        segue_posterior_free(posterior);
    }
    return count;
}

int main(int argc, char **argv) {
    if (argc < 4) return fputs("usage: jobs JOB FILE SNAPSHOT [OPTION=VALUE...]\n", stderr), 2;
    printf("%zu\n", run_job(argv[1], argv[2], argv[3], argv + 4));
    return 0;
}
