/* Linked into examples/segment.c for the Cortex-M4, with --wrap=segue_new,--wrap=segue_push. It gives the library a
 * heap, and reports the instructions that a push takes and the deepest stack. */
#include <malloc.h>
#include <segue.h>
#include <stdio.h>
#include <stdlib.h>

/* SysTick counts down from 2^24 at 25 MHz, and under -icount shift=0 an instruction takes 1 ns. */
#define SYSTICK ((volatile uint32_t *)0xE000E010)
enum { CONTROL, RELOAD, VALUE };
enum { MASK = 0xFFFFFF, INSTRUCTIONS_PER_TICK = 40, FILLED_WORDS = 16384, FILL_PATTERN = 0x5A5A5A5A };

static uint64_t tick_count, push_count;
static volatile uint32_t *stack_top;

/* The heap is the board's 16 MB of PSRAM, less the stack at its top. newlib's own would run past the 4 MB that hold
 * the code, and wrap round onto it. */
void *_sbrk(ptrdiff_t increment) {
    static char *end = (char *)0x21000000;
    if (increment > (char *)0x21F00000 - end) return (void *)-1;
    end += increment;
    return end - increment;
}

void *segue_host_allocate(size_t size, size_t alignment) { return memalign(alignment, size); }
void segue_host_free(void *memory, size_t size, size_t alignment) { (void)size, (void)alignment, free(memory); }

static void print_report(void) {
    volatile uint32_t *deepest = stack_top - FILLED_WORDS;
    while (*deepest == FILL_PATTERN) deepest++;
    fprintf(stderr, "%lu instructions per utterance, %lu bytes of stack\n",
            (unsigned long)(tick_count * INSTRUCTIONS_PER_TICK / push_count), (unsigned long)(stack_top - deepest) * 4);
}

segue_status __real_segue_new(const segue_config *, segue_segmenter **, segue_error *);
segue_status __real_segue_push(segue_segmenter *, const segue_utterance *, segue_answer *, segue_error *);

segue_status __wrap_segue_new(const segue_config *config, segue_segmenter **segmenter, segue_error *error) {
    __asm__ volatile("mov %0, sp" : "=r"(stack_top));
    for (int i = 1; i <= FILLED_WORDS; i++) stack_top[-i] = FILL_PATTERN;
    SYSTICK[RELOAD] = MASK, SYSTICK[VALUE] = 0, SYSTICK[CONTROL] = 5;
    return __real_segue_new(config, segmenter, error);
}

segue_status __wrap_segue_push(segue_segmenter *segmenter, const segue_utterance *utterance, segue_answer *answer,
                               segue_error *error) {
    uint32_t before = SYSTICK[VALUE];
    segue_status status = __real_segue_push(segmenter, utterance, answer, error);
    tick_count += (before - SYSTICK[VALUE]) & MASK;
    if (push_count++ == 0) atexit(print_report);
    return status;
}
