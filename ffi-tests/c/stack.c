/* Runs each learner on a stack filled with a pattern, and compares the maximum depth for short and for long utterances.
 */
#define _POSIX_C_SOURCE 200112L
#include "check.h"

#include <pthread.h>

enum { STACK_SIZE = 1 << 20, FILL_PATTERN = 0xA5, SHORT = 200, LONG = 20000 };
static segue_symbol symbols[LONG];
static segue_word words[LONG];
static const char *options;
static size_t length;

static void *run_learner(void *unused) {
    segue_segmenter *segmenter = create_segmenter(options);
    segue_answer answer = {words, NULL, LONG, 0};
    train_segmenter(segmenter, 50);
    for (unsigned symbol_count_limit = 1; symbol_count_limit <= 26; symbol_count_limit += 25) {
        uint32_t random = 1;
        for (size_t i = 0; i < length; i++)
            symbols[i] = (segue_symbol)(((random *= 747796405u) >> 16) % symbol_count_limit);
        for (int pass = 0; pass < 2; pass++)
            OK(segue_push(segmenter, &(segue_utterance){symbols, length, NULL, 0, 0}, &answer, &error));
    }
    size_t size;
    uint8_t *bytes = save_snapshot(segmenter, &size);
    segue_free(segmenter);
    OK(segue_load(bytes, size, &segmenter, &error));
    free(bytes), segue_free(segmenter);
    return unused;
}

static size_t measure_stack_depth(size_t symbol_count) {
    void *stack;
    pthread_attr_t attributes;
    pthread_t thread;
    length = symbol_count;
    CHECK(!posix_memalign(&stack, 1 << 16, STACK_SIZE));
    memset(stack, FILL_PATTERN, STACK_SIZE);
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstack(&attributes, stack, STACK_SIZE));
    CHECK(!pthread_create(&thread, &attributes, run_learner, NULL) && !pthread_join(thread, NULL));
    size_t unused = 0;
    while (((unsigned char *)stack)[unused] == FILL_PATTERN) unused++;
    free(stack);
    return STACK_SIZE - unused;
}

int main(void) {
    const char *const learners[] = {"", "model=unigram", "model=bigram;particles=4;rejuvenate=1",
                                    "model=colloc3-syll;vowels=a e i o u y;rejuvenate=1"};
    for (size_t i = 0; i < COUNT(learners); i++) {
        options = learners[i];
        size_t short_depth = measure_stack_depth(SHORT), long_depth = measure_stack_depth(LONG);
        printf("stack for \"%s\": %zu bytes at %d symbols, %zu at %d\n", options, short_depth, SHORT, long_depth, LONG);
        CHECK(long_depth <= short_depth + 1024 && long_depth < 64 * 1024);
    }
    return 0;
}
