/* Learns words from a file that has one utterance a line, with white space between its symbols.
 *
 *     cc examples/segment.c -Iinclude target/release/libsegue.a -lm -o segment
 *     ./segment examples/sample/phones.txt model=bigram particles=100
 */
#include <segue.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LENGTH = 16384 };
static char line[2 * MAX_LENGTH];
static const char *names[MAX_LENGTH];
static segue_symbol symbols[MAX_LENGTH];
static segue_word words[MAX_LENGTH];
static segue_error error;
static unsigned long line_number;

static void exit_with_error(const char *message) {
    if (line_number) fprintf(stderr, "line %lu: ", line_number);
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void check_status(segue_status status) {
    if (status != SEGUE_OK) exit_with_error(error.message);
}

/* Reads a line into `names` and `symbols`. False at the end of the file. */
static bool read_utterance(FILE *file, segue_segmenter *segmenter, size_t *length) {
    if (!fgets(line, sizeof line, file)) return false;
    line_number++;
    if (!strchr(line, '\n') && !feof(file)) exit_with_error("the line is too long for this program");
    *length = 0;
    for (char *name = strtok(line, " \t\r\n"); name; name = strtok(NULL, " \t\r\n")) {
        names[*length] = name;
        check_status(segue_symbol_add(segmenter, name, &symbols[(*length)++], &error));
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc < 2) exit_with_error("usage: segment FILE [OPTION=VALUE...]");
    FILE *file = fopen(argv[1], "r");
    if (!file) exit_with_error("cannot open the file");

    segue_config *config;
    check_status(segue_config_new(&config, &error));
    for (int i = 2; i < argc; i++) {
        char *value = strchr(argv[i], '=');
        if (!value) exit_with_error("an option is NAME=VALUE");
        *value++ = '\0';
        check_status(segue_config_set(config, argv[i], value, &error));
    }
    segue_segmenter *segmenter;
    bool names_first;
    check_status(segue_new(config, &segmenter, &error));
    check_status(segue_config_wants_all_symbols_first(config, &names_first, &error));
    segue_config_free(config);

    segue_utterance utterance = {.symbols = symbols};
    segue_answer answer = {.words = words, .capacity = MAX_LENGTH};
    if (names_first) { /* The published models know the size of the inventory. The default has no need to. */
        while (read_utterance(file, segmenter, &utterance.length)) continue;
        line_number = 0;
        if (fseek(file, 0, SEEK_SET)) exit_with_error("this model reads the file twice, so it cannot be a pipe");
    }
    while (read_utterance(file, segmenter, &utterance.length)) {
        check_status(segue_push(segmenter, &utterance, &answer, &error));
        for (size_t i = 0; i < answer.count; i++) {
            if (i > 0) putchar(' ');
            for (uint32_t index = words[i].start; index < words[i].end; index++) fputs(names[index], stdout);
        }
        putchar('\n');
    }
    segue_free(segmenter);
    return fclose(file) != 0;
}
