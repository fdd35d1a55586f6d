/* Segue on a microcontroller: all of its memory is one static array, and phones arrive one at a time.
 * docs/embedding.md says how to build and run it.
 */
#include <segue.h>
#include <string.h>
#include <unistd.h>

/* With "preallocate" the library allocates only while it is being set up, so an arena that never frees is enough.
 * It has the memory limit, and a little for the config and for what setting up leaves behind. */
static _Alignas(8) unsigned char arena[66 * 1024];
static size_t used;

void *segue_host_allocate(size_t size, size_t alignment) {
    size_t start = (used + alignment - 1) / alignment * alignment;
    if (alignment > 8 || start > sizeof arena || size > sizeof arena - start) return NULL;
    used = start + size;
    return arena + start;
}

void segue_host_free(void *memory, size_t size, size_t alignment) { (void)memory, (void)size, (void)alignment; }

/* In place of a recognizer: each letter is a phone. */
static const char *const utterances[] = {"luk", "dagi", "lukdagi", "kiti", "lukkiti", "dagilukkiti"};

static segue_error error;

static void check_status(segue_status status) {
    if (status == SEGUE_OK) return;
    write(STDERR_FILENO, error.message, strlen(error.message));
    _exit(1);
}

int main(void) {
    segue_config *config;
    segue_segmenter *segmenter;
    check_status(segue_config_new(&config, &error));
    check_status(segue_config_set(config, "model", "unigram", &error));
    check_status(segue_config_set(config, "symbols", "a d g i k l t u", &error));
    check_status(segue_config_set(config, "vowels", "a i u", &error));
    check_status(segue_config_set(config, "memory-limit", "64K", &error));
    check_status(segue_config_set(config, "preallocate", "true", &error));
    check_status(segue_new(config, &segmenter, &error));
    segue_config_free(config);

    segue_word words[32];
    segue_answer answer = {.words = words, .capacity = 32};
    for (size_t i = 0; i < sizeof utterances / sizeof *utterances; i++) {
        for (const char *phone = utterances[i]; *phone; phone++) {
            segue_symbol symbol;
            check_status(segue_symbol_find(segmenter, (char[]){*phone, '\0'}, &symbol, &error));
            check_status(segue_feed(segmenter, &symbol, 1, &error));
        }
        check_status(segue_end_utterance(segmenter, &answer, &error));
        for (size_t j = 0; j < answer.count; j++) {
            write(STDOUT_FILENO, utterances[i] + words[j].start, words[j].end - words[j].start);
            write(STDOUT_FILENO, j + 1 < answer.count ? " " : "\n", 1);
        }
    }
    segue_free(segmenter);
    return 0;
}
