/* usage: latency FILE [--feed] [OPTION=VALUE...]
 * Each byte of a line is a symbol, and spaces are dropped. It prints the number of words found, then the nanoseconds
 * that each push took. With --feed the file is one stream, and it times segue_feed and segue_take_committed for each
 * symbol. */
#define _POSIX_C_SOURCE 200112L
#include <segue.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_SYMBOLS = 1 << 22, MAX_LINES = 1 << 18, MAX_LENGTH = 1 << 12 };
static segue_symbol symbols[MAX_SYMBOLS];
static size_t starts[MAX_LINES + 1];
static long long times[MAX_SYMBOLS];
static segue_word words[MAX_LENGTH];
static segue_error error = {0, "the file is missing or too large"};

static void check_condition(bool condition) {
    if (!condition) fprintf(stderr, "%s\n", error.message), exit(1);
}

static long long get_time_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv) {
    segue_config *config;
    segue_segmenter *segmenter;
    bool feeds = false;
    check_condition(!segue_config_new(&config, &error));
    for (int i = 2; i < argc; i++) {
        const char *name = strtok(argv[i], "=");
        if (!strcmp(name, "--feed")) feeds = true;
        else check_condition(!segue_config_set(config, name, strtok(NULL, ""), &error));
    }
    check_condition(!segue_new(config, &segmenter, &error));

    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    size_t length = 0, line_count = 0, word_count = 0;
    check_condition(file != NULL);
    for (int byte; (byte = getc(file)) != EOF;) {
        check_condition(length < MAX_SYMBOLS && line_count < MAX_LINES);
        if (byte == '\n') starts[++line_count] = length;
        else if (byte != ' ')
            check_condition(!segue_symbol_add(segmenter, (char[]){(char)byte, 0}, &symbols[length++], &error));
    }
    segue_answer answer = {.words = words, .capacity = MAX_LENGTH};
    const size_t call_count = feeds ? length : line_count;
    for (size_t i = 0; i < call_count; i++) {
        uint64_t offset;
        long long start = get_time_ns();
        if (feeds) {
            check_condition(!segue_feed(segmenter, &symbols[i], 1, &error));
            check_condition(!segue_take_committed(segmenter, &offset, &answer, &error));
        } else {
            segue_utterance utterance = {.symbols = symbols + starts[i], .length = starts[i + 1] - starts[i]};
            check_condition(!segue_push(segmenter, &utterance, &answer, &error));
        }
        times[i] = get_time_ns() - start;
        word_count += answer.count;
    }
    printf("%zu\n", word_count);
    for (size_t i = 0; i < call_count; i++) printf("%lld\n", times[i]);
    return 0;
}
