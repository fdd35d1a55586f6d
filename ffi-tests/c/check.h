/* Helpers for the test programs. */
#include <segue.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static segue_error error;

#define CHECK(condition)                                                                                               \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: failed: %s\nlast message: %s\n", __FILE__, __LINE__, #condition, error.message);   \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)
#define OK(call) CHECK((call) == SEGUE_OK)
#define CHECK_ERROR(call, status, cause) CHECK((call) == (status) && strstr(error.message, cause))
#define CHECK_BAD_ARGUMENT(call, cause) CHECK_ERROR(call, SEGUE_BAD_ARGUMENT, cause)

/* `options` is like "model=bigram;seed=2". */
static inline segue_config *create_config(const char *options) {
    segue_config *config;
    char name[32], value[256];
    OK(segue_config_new(&config, &error));
    for (int used; sscanf(options, "%31[^=]=%255[^;]%n", name, value, &used) == 2;) {
        OK(segue_config_set(config, name, value, &error));
        options += used + (options[used] == ';');
    }
    CHECK(*options == '\0');
    return config;
}

/* A segmenter whose symbols are the letters, numbered from 0. */
static inline segue_segmenter *create_segmenter(const char *options) {
    segue_config *config = create_config(options);
    segue_segmenter *segmenter;
    OK(segue_new(config, &segmenter, &error));
    segue_config_free(config);
    for (char letter = 'a'; letter <= 'z'; letter++) {
        segue_symbol symbol;
        OK(segue_symbol_add(segmenter, (char[]){letter, '\0'}, &symbol, &error));
        CHECK(symbol == letter - 'a');
    }
    return segmenter;
}

enum { MAX_LENGTH = 64 };

/* The letters of `text`, in a buffer that the next call reuses. */
static inline const segue_utterance *encode_letters(const char *text) {
    static segue_symbol symbols[MAX_LENGTH];
    static segue_utterance utterance = {.symbols = symbols};
    utterance.length = strlen(text);
    for (size_t i = 0; i < utterance.length; i++) symbols[i] = (segue_symbol)(text[i] - 'a');
    return &utterance;
}

/* Utterance `number` of an endless corpus of a few words, in a buffer that the next call reuses. */
static inline const segue_utterance *generate_utterance(unsigned number) {
    static const char *const words[] = {"look", "doggy", "the", "kitty", "at", "big", "see"};
    char text[MAX_LENGTH] = "";
    unsigned random = number * 2654435761u;
    for (unsigned i = 0; i <= number % 4; i++, random /= 7) strcat(text, words[random % 7]);
    return encode_letters(text);
}

typedef struct {
    segue_word words[MAX_LENGTH];
    float probabilities[MAX_LENGTH];
    segue_answer answer;
} AnswerBuffer;

static inline segue_answer *reset_answer(AnswerBuffer *buffer) {
    memset(buffer, 0, sizeof *buffer);
    buffer->answer = (segue_answer){buffer->words, buffer->probabilities, MAX_LENGTH, 0};
    return &buffer->answer;
}

static inline bool are_answers_equal(const AnswerBuffer *a, const AnswerBuffer *b) {
    return a->answer.count == b->answer.count && !memcmp(a->words, b->words, sizeof a->words) &&
           !memcmp(a->probabilities, b->probabilities, sizeof a->probabilities);
}

static inline void train_segmenter(segue_segmenter *segmenter, unsigned utterances) {
    AnswerBuffer buffer;
    for (unsigned i = 0; i < utterances; i++)
        OK(segue_push(segmenter, generate_utterance(i), reset_answer(&buffer), &error));
}

static inline uint64_t get_statistic(const segue_segmenter *segmenter, uint32_t statistic) {
    uint64_t value;
    OK(segue_statistic(segmenter, statistic, &value, &error));
    return value;
}

/* The caller frees the snapshot. Its block is no larger than it, so that Valgrind sees any overrun. */
static inline uint8_t *save_snapshot(const segue_segmenter *segmenter, size_t *size) {
    CHECK(segue_save(segmenter, NULL, 0, size, &error) == SEGUE_BUFFER_TOO_SMALL);
    uint8_t *bytes = malloc(*size);
    OK(segue_save(segmenter, bytes, *size, size, &error));
    return bytes;
}

static inline bool are_states_equal(const segue_segmenter *a, const segue_segmenter *b) {
    size_t size_a, size_b;
    uint8_t *bytes_a = save_snapshot(a, &size_a), *bytes_b = save_snapshot(b, &size_b);
    bool same = size_a == size_b && !memcmp(bytes_a, bytes_b, size_a);
    free(bytes_a);
    free(bytes_b);
    return same;
}
