/* Segue finds the words in unsegmented symbol streams, and learns as it goes.
 *
 * Create a segmenter, name the symbols, and push one utterance at a time. Each push answers at once.
 *
 *     segue_config *config = NULL;
 *     segue_segmenter *segmenter = NULL;
 *     segue_symbol symbols[2];
 *     segue_word words[2];
 *     segue_utterance utterance = {.symbols = symbols, .length = 2};
 *     segue_answer answer = {.words = words, .capacity = 2};
 *     segue_error error;
 *
 *     if (segue_config_new(&config, &error) ||
 *         segue_config_set(config, "memory-limit", "16M", &error) ||
 *         segue_new(config, &segmenter, &error) ||
 *         segue_symbol_add(segmenter, "HH", &symbols[0], &error) ||
 *         segue_symbol_add(segmenter, "AY", &symbols[1], &error) ||
 *         segue_push(segmenter, &utterance, &answer, &error))
 *         fprintf(stderr, "%s\n", error.message);
 *     for (size_t i = 0; i < answer.count; i++)
 *         printf("a word from %u to %u\n", (unsigned)words[i].start, (unsigned)words[i].end);
 *     segue_free(segmenter);
 *     segue_config_free(config);
 *
 * From another language, segue_push_flat does the same with arrays alone, so that no struct need be declared.
 *
 * Errors
 *   A call returns SEGUE_OK, which is 0, or another status with a message in its last argument. Outputs are written only
 *   on success, and a call that fails leaves the segmenter as it was, unless its comment says otherwise.
 *
 * Ownership
 *   Each handle has its own free function, and depends on no other handle. Every other buffer is the caller's, and the
 *   library keeps no pointer to it. Outputs must not overlap each other or the inputs.
 *   An output of variable size takes an array, its `capacity` in items, and a `size` that gets the number written. With
 *   SEGUE_BUFFER_TOO_SMALL, `size` gets the capacity that is needed; pass NULL and 0 to ask for it.
 *   Text is UTF-8 with a NUL terminator, which sizes include. An empty array may be NULL, and so may `error`.
 *   Any other NULL pointer gets SEGUE_BAD_ARGUMENT.
 *
 * Threads
 *   There is no global state and no I/O, so separate handles run in parallel. Any number of threads may share a handle
 *   through calls that take it as const. A call that takes it without const needs exclusive access.
 *   One exception: in a build with the `parallel` feature, batch chains share a pool of threads, which does not
 *   survive fork().
 *
 * This file is generated from capi/src by cbindgen. MIT OR Apache-2.0.
 */

#ifndef SEGUE_H
#define SEGUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SEGUE_VERSION "0.2.0"

// The size of a segue_error, for a host that passes a byte buffer in its place. The buffer needs no alignment.
#define SEGUE_ERROR_SIZE 256

// For segue_statistic: utterances pushed, empty ones too. It is also the number of the next one.
#define SEGUE_STAT_UTTERANCES 1

// Utterances that the grammar had no parse for. They were cut only at their known boundaries, and not learned.
#define SEGUE_STAT_UNPARSED 2

// Utterances that were answered but not learned, because each alone exceeded the memory limit.
#define SEGUE_STAT_SKIPPED 3

// The maximum number of symbols between two pauses.
#define SEGUE_STAT_MAX_UTTERANCE 4

// The number of symbols in the inventory.
#define SEGUE_STAT_SYMBOLS 5

// The inventory's capacity.
#define SEGUE_STAT_MAX_SYMBOLS 6

// Symbols of the live utterance that were fed and not yet taken by segue_take_committed.
#define SEGUE_STAT_FED 7

// Sweeps that a batch learner has still to run. Each push starts the count again. 0 for other learners.
#define SEGUE_STAT_SWEEPS_LEFT 8

// How many of the SEGUE_STAT_FED symbols are committed.
#define SEGUE_STAT_COMMITTED_SYMBOLS 9

// The number of words in those symbols. That many words at the start of segue_partial's answer are final.
#define SEGUE_STAT_COMMITTED_WORDS 10

// Symbols of the live utterance that were taken. Add it to a live answer's spans for positions in the utterance.
#define SEGUE_STAT_TAKEN 11

// For segue_symbol_flags: it is a pause or a noise, so a known boundary and never part of a word.
#define SEGUE_SYMBOL_PAUSE 1

// It is currently classified as a vowel, because it was listed, recognized or inferred.
#define SEGUE_SYMBOL_VOWEL 2

// It is the config's "delete": the symbol that a word with SEGUE_WORD_DELETED has lost.
#define SEGUE_SYMBOL_DELETABLE 4

// It is a CTC blank or the like. Unlike other pauses it is no boundary, so a word's span may cover it.
#define SEGUE_SYMBOL_BLANK 8

// For an utterance's flags: it has its known boundaries and no others. Pushing it teaches its words.
#define SEGUE_UTTERANCE_SEGMENTED 1

// For a word's flags: its underlying form has one more symbol, the config's "delete", that was not pronounced.
#define SEGUE_WORD_DELETED 1

// With the "word-ids" option: the word was listed or taught. A word without this flag is a new word.
#define SEGUE_WORD_KNOWN 2

// The id of a word that has none: a call that does not learn met an unseen word.
#define SEGUE_NO_WORD_ID 4294967295

// The number of alternatives in each slot that segue_ctc_to_network writes.
#define SEGUE_CTC_ALTERNATIVES 5

// The settings of a segmenter.
typedef struct segue_config segue_config;

// A copy of each distinct particle's or chain's analyses of the utterances in the window.
typedef struct segue_hypotheses segue_hypotheses;

// A copy of the words that have ids, most frequent first.
typedef struct segue_identities segue_identities;

// A copy of the learned words, most frequent first.
typedef struct segue_lexicon segue_lexicon;

// A trained model that splits words into morphs. It has no memory limit.
typedef struct segue_morph segue_morph;

// How a splitter is trained.
typedef struct segue_morph_options segue_morph_options;

// A copy of the concentrations, discounts, deletion rates and rule probabilities.
typedef struct segue_parameters segue_parameters;

// The posterior over one utterance's segmentations. Its words have no confidences.
typedef struct segue_posterior segue_posterior;

// Finds the words in utterances, and learns from each one.
typedef struct segue_segmenter segue_segmenter;

// One thread's scratch space. It is outside the memory limit, and grows as needed.
typedef struct segue_workspace segue_workspace;

// What a call returns. The numbers never change, and later releases may add others.
typedef int32_t segue_status;

// Why a call failed. It is the last argument of each call, may be NULL, and is written only on failure.
typedef struct segue_error {
    // What the call returned.
    segue_status status;
    // The cause, as NUL-terminated UTF-8.
    char message[252];
} segue_error;

// A symbol's index in the inventory, in order of insertion from 0.
typedef uint16_t segue_symbol;

// An utterance, with whatever the host knows about its word boundaries.
typedef struct segue_utterance {
    // Its symbols, pauses included.
    const segue_symbol *symbols;
    // The number of symbols.
    size_t length;
    // Positions that a word is known to start at, in order. 0 and the length are allowed, and have no effect.
    const uint32_t *boundaries;
    // The number of boundaries.
    size_t boundary_count;
    // 0 or SEGUE_UTTERANCE_SEGMENTED.
    uint32_t flags;
} segue_utterance;

// A word. Its span indexes the host's own input, pauses included.
typedef struct segue_word {
    // The position of its first symbol.
    uint32_t start;
    // One past the position of its last symbol.
    uint32_t end;
    // The probability that exactly this span is a word, or -1 if none is given: see the "confidence" option.
    float confidence;
    // SEGUE_WORD_ flags.
    uint32_t flags;
} segue_word;

// The host's buffers for an answer.
//
// The capacity must be at least the number of symbols given, which is the maximum word count. It is
// checked first, so a call that gets SEGUE_BUFFER_TOO_SMALL has learned nothing, and can be repeated.
typedef struct segue_answer {
    // Gets the words, in order. They cover every symbol but the pauses, and may cover blanks.
    struct segue_word *words;
    // May be NULL. Gets, for each symbol, the probability that a word starts at it, or -1 if none is given.
    float *probabilities;
    // The length of each of those arrays.
    size_t capacity;
    // Gets the number of words, or with SEGUE_BUFFER_TOO_SMALL the capacity that is needed.
    size_t count;
} segue_answer;

// Concatenated utterances.
typedef struct segue_batch {
    // The symbols of all utterances.
    const segue_symbol *symbols;
    // The number of symbols.
    size_t length;
    // Where each utterance ends in `symbols`, in order. The last is `length`.
    const size_t *ends;
    // The number of utterances.
    size_t count;
} segue_batch;

// A view of the host's arrays. The alternatives of a slot may be in any order, and a posterior of 0 is padding.
// A NaN, infinite or negative posterior, or a slot with no positive one, gets SEGUE_BAD_ARGUMENT.
typedef struct segue_network {
    // The alternatives of all slots, concatenated. Each is a symbol or SEGUE_EPSILON.
    const segue_symbol *symbols;
    // The posterior of each alternative.
    const float *posteriors;
    // The number of alternatives.
    size_t length;
    // Where each slot ends in those arrays, in order. The last is `length`.
    const uint32_t *slot_ends;
    // The number of slots.
    size_t slot_count;
} segue_network;

// One kind of score. A ratio is NaN where its denominator is zero.
typedef struct segue_measure {
    // `correct` over `found`.
    double precision;
    // `correct` over `gold`.
    double recall;
    // Their harmonic mean.
    double fscore;
    // Items in both the output and the gold.
    uint64_t correct;
    // Items in the output.
    uint64_t found;
    // Items in the gold.
    uint64_t gold;
} segue_measure;

// The standard scores, with counts pooled over all utterances.
typedef struct segue_scores {
    // Word tokens.
    struct segue_measure token;
    // Distinct words.
    struct segue_measure types;
    // Boundaries, with both edges of each utterance.
    struct segue_measure boundary_all;
    // Boundaries inside utterances.
    struct segue_measure boundary_noedge;
} segue_scores;

// Morpho Challenge's pair measure. A value is NaN where there are no pairs.
typedef struct segue_pair_scores {
    // How far the words that share a morph in the output share a morpheme in the gold.
    double precision;
    // The reverse.
    double recall;
    // Their harmonic mean.
    double fscore;
} segue_pair_scores;

// Success.
#define SEGUE_OK 0

// An argument is invalid: a NULL pointer, an index out of range, text that is not UTF-8.
#define SEGUE_BAD_ARGUMENT 1

// An option is unknown, out of range, or inconsistent with another.
#define SEGUE_BAD_CONFIG 2

// A symbol is outside the inventory, or the inventory is full.
#define SEGUE_BAD_SYMBOL 3

// An utterance is longer than the limit.
#define SEGUE_TOO_LONG 4

// A grammar is malformed, not regular, or too large.
#define SEGUE_BAD_GRAMMAR 5

// An allocation failed.
#define SEGUE_OUT_OF_MEMORY 6

// The memory limit is too low for the call.
#define SEGUE_MEMORY_LIMIT 7

// A snapshot is truncated, damaged, or from a newer release.
#define SEGUE_BAD_SNAPSHOT 8

// A buffer is too small. The call did nothing but report the size that it needs.
#define SEGUE_BUFFER_TOO_SMALL 9

// A bug in the library. Free the handles that the call was given.
#define SEGUE_INTERNAL 10

// In a confusion network, the alternative that is no symbol. It is in no inventory.
#define SEGUE_EPSILON 65535

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, as MAJOR.MINOR.PATCH. The text is static.
const char *segue_version(void);

// The address of the message in `error`, for a host that declares no structs. NULL gives an empty string.
const char *segue_error_message(const struct segue_error *error);

// Creates a config with every option at its default.
segue_status segue_config_new(struct segue_config **config, struct segue_error *error);

// Frees the handle. NULL is allowed.
void segue_config_free(struct segue_config *config);

// Sets an option by the name and value that the command line takes: "model" and "bigram", or "defer" and "true".
// "grammar" takes the text of the grammar. Ranges are checked by segue_config_check and segue_new.
segue_status segue_config_set(struct segue_config *config,
                              const char *name,
                              const char *value,
                              struct segue_error *error);

// Gives the default learner the contents of a weights file from the trainer, in place of its built-in weights.
// The bytes are copied, and segue_new checks them.
segue_status segue_config_set_weights(struct segue_config *config,
                                      const uint8_t *bytes,
                                      size_t size,
                                      struct segue_error *error);

// Copies an option's value, as segue_config_set reads it. One that was left at its default gives a size of 0.
segue_status segue_config_get(const struct segue_config *config,
                              const char *name,
                              char *value,
                              size_t capacity,
                              size_t *size,
                              struct segue_error *error);

// Checks that every option is in range and is consistent with the others.
segue_status segue_config_check(const struct segue_config *config, struct segue_error *error);

// Whether the model takes the size of its inventory from the symbols named so far, as the published models do.
// A host that has all of its input should then name every symbol before it pushes the first utterance.
segue_status segue_config_wants_all_symbols_first(const struct segue_config *config,
                                                  bool *result,
                                                  struct segue_error *error);

// The number of options in this release.
segue_status segue_option_count(size_t *count, struct segue_error *error);

// Copies the name of an option.
segue_status segue_option_name(size_t index, char *name, size_t capacity, size_t *size, struct segue_error *error);

// Copies the description of an option.
segue_status segue_option_help(size_t index, char *help, size_t capacity, size_t *size, struct segue_error *error);

// Creates a segmenter that knows no words. It keeps no reference to the config.
segue_status segue_new(const struct segue_config *config,
                       struct segue_segmenter **segmenter,
                       struct segue_error *error);

// Frees the segmenter. NULL is allowed.
void segue_free(struct segue_segmenter *segmenter);

// Segments an utterance and learns from it.
//
// A batch learner only stores it, and cuts it at its known boundaries: call segue_sweep, then segue_revise.
segue_status segue_push(struct segue_segmenter *segmenter,
                        const struct segue_utterance *utterance,
                        struct segue_answer *answer,
                        struct segue_error *error);

// Segments an utterance without learning.
segue_status segue_segment(struct segue_segmenter *segmenter,
                           const struct segue_utterance *utterance,
                           struct segue_answer *answer,
                           struct segue_error *error);

// The final answer for an earlier utterance. `number` counts pushes from 0, and `utterance` is what was pushed.
//
// While the window has it, that is the vote among its analyses, by the particles or by a batch learner's samples.
// Otherwise it is a fresh segue_segment.
segue_status segue_revise(struct segue_segmenter *segmenter,
                          uint64_t number,
                          const struct segue_utterance *utterance,
                          struct segue_answer *answer,
                          struct segue_error *error);

// Teaches a known word, as if it had been heard alone `count` times. Each time counts as a push.
segue_status segue_seed_word(struct segue_segmenter *segmenter,
                             const segue_symbol *symbols,
                             size_t length,
                             uint32_t count,
                             struct segue_error *error);

// Reads the value that a SEGUE_STAT_ constant names.
segue_status segue_statistic(const struct segue_segmenter *segmenter,
                             uint32_t statistic,
                             uint64_t *value,
                             struct segue_error *error);

// The symbol with this name, which is added to the inventory if it is new.
//
// If segue_config_wants_all_symbols_first is true, add every symbol before the first push.
segue_status segue_symbol_add(struct segue_segmenter *segmenter,
                              const char *name,
                              segue_symbol *symbol,
                              struct segue_error *error);

// The symbol with this name, or SEGUE_BAD_SYMBOL if there is none.
segue_status segue_symbol_find(const struct segue_segmenter *segmenter,
                               const char *name,
                               segue_symbol *symbol,
                               struct segue_error *error);

// Copies the name of a symbol.
segue_status segue_symbol_name(const struct segue_segmenter *segmenter,
                               segue_symbol symbol,
                               char *name,
                               size_t capacity,
                               size_t *size,
                               struct segue_error *error);

// The SEGUE_SYMBOL_ flags of a symbol.
segue_status segue_symbol_flags(const struct segue_segmenter *segmenter,
                                segue_symbol symbol,
                                uint32_t *flags,
                                struct segue_error *error);

// Copies a word's text as the command prints it: the names of its symbols, without blanks and SEGUE_EPSILON. With
// `separate_integers`, "_" goes between all-digit names, so that "1 12" and "11 2" stay distinct.
segue_status segue_spell_word(const struct segue_segmenter *segmenter,
                              const segue_symbol *symbols,
                              size_t length,
                              bool separate_integers,
                              char *text,
                              size_t capacity,
                              size_t *size,
                              struct segue_error *error);

// Calls segue_push on each utterance of a batch.
//
// The answer needs a capacity of the batch's length, and gets all the words; each span counts from the start of its own
// utterance. `word_ends` has one entry for each utterance, and gets where its words end in the answer.
//
// The whole batch is checked first, so bad input learns nothing. Only SEGUE_OUT_OF_MEMORY and SEGUE_MEMORY_LIMIT can
// stop it part way. Then, as on success, `completed_count` gets how many utterances were learned, and their answers
// are written.
segue_status segue_push_batch(struct segue_segmenter *segmenter,
                              const struct segue_batch *batch,
                              struct segue_answer *answer,
                              size_t *word_ends,
                              size_t *completed_count,
                              struct segue_error *error);

// Like segue_push_batch, but it calls segue_segment_with, and so learns nothing.
segue_status segue_segment_batch(const struct segue_segmenter *segmenter,
                                 struct segue_workspace *workspace,
                                 const struct segue_batch *batch,
                                 struct segue_answer *answer,
                                 size_t *word_ends,
                                 size_t *completed_count,
                                 struct segue_error *error);

// Like segue_push_batch, but it calls segue_revise, and so learns nothing. `first` is the first utterance's number.
segue_status segue_revise_batch(struct segue_segmenter *segmenter,
                                uint64_t first,
                                const struct segue_batch *batch,
                                struct segue_answer *answer,
                                size_t *word_ends,
                                size_t *completed_count,
                                struct segue_error *error);

// segue_push without structs.
//
// `spans` must have `2 * length` elements, and gets each word's start and end. `confidences` is NULL or has `length`
// elements, and gets each word's confidence. `count` gets the number of words. `error` may be any buffer of
// SEGUE_ERROR_SIZE bytes: see segue_error_message.
segue_status segue_push_flat(struct segue_segmenter *segmenter,
                             const segue_symbol *symbols,
                             size_t length,
                             uint32_t *spans,
                             float *confidences,
                             size_t *count,
                             struct segue_error *error);

// segue_segment without structs. The parameters are those of segue_push_flat.
segue_status segue_segment_flat(struct segue_segmenter *segmenter,
                                const segue_symbol *symbols,
                                size_t length,
                                uint32_t *spans,
                                float *confidences,
                                size_t *count,
                                struct segue_error *error);

// Adds symbols to the live utterance, and learns and commits the words that they make final.
//
// Every learner commits at a pause. The default learner also commits in between, so that fewer than 32 symbols are
// ever pending. For an endless stream in fixed memory, call segue_take_committed after each feed.
segue_status segue_feed(struct segue_segmenter *segmenter,
                        const segue_symbol *symbols,
                        size_t length,
                        struct segue_error *error);

// Marks a known word boundary after the symbols fed so far.
segue_status segue_feed_boundary(struct segue_segmenter *segmenter, struct segue_error *error);

// Sets whether segue_feed and segue_end_utterance learn, as they do after segue_new and segue_load. If they do not,
// their words are those of segue_segment, and commit as early.
segue_status segue_set_live_learning(struct segue_segmenter *segmenter, bool learns, struct segue_error *error);

// Gives the committed words, which are final, and removes them and their symbols from the live utterance.
//
// The answer needs a capacity of SEGUE_STAT_COMMITTED_SYMBOLS. `offset` gets the number of symbols taken before this
// call: add it to the spans for positions in the whole utterance.
segue_status segue_take_committed(struct segue_segmenter *segmenter,
                                  uint64_t *offset,
                                  struct segue_answer *answer,
                                  struct segue_error *error);

// Copies the symbols of the live utterance that have not been taken. The spans of live answers index these.
segue_status segue_fed(const struct segue_segmenter *segmenter,
                       segue_symbol *symbols,
                       size_t capacity,
                       size_t *size,
                       struct segue_error *error);

// Gives the committed words that have not been taken, then tentative words for the rest. It learns nothing.
segue_status segue_partial(struct segue_segmenter *segmenter, struct segue_answer *answer, struct segue_error *error);

// Learns the rest of the live utterance, gives the words that have not been taken, and starts a new utterance.
segue_status segue_end_utterance(struct segue_segmenter *segmenter,
                                 struct segue_answer *answer,
                                 struct segue_error *error);

// Drops the live utterance. What its committed words taught stays learned.
segue_status segue_cancel_utterance(struct segue_segmenter *segmenter, struct segue_error *error);

// With the "defer" option, runs up to `steps` of the rejuvenation steps due for the last utterance. `remaining`
// gets how many remain; the next push drops those. Running them all gives the results of a run without "defer"; the
// particle filter must run them in one call for that.
segue_status segue_rejuvenate(struct segue_segmenter *segmenter,
                              uint32_t steps,
                              uint32_t *remaining,
                              struct segue_error *error);

// Creates a workspace for use with this segmenter. Either may be freed first.
segue_status segue_workspace_new(const struct segue_segmenter *segmenter,
                                 struct segue_workspace **workspace,
                                 struct segue_error *error);

// Frees the handle. NULL is allowed.
void segue_workspace_free(struct segue_workspace *workspace);

// Like segue_segment, but many threads may call it at once on one segmenter, each with its own workspace.
segue_status segue_segment_with(const struct segue_segmenter *segmenter,
                                struct segue_workspace *workspace,
                                const struct segue_utterance *utterance,
                                struct segue_answer *answer,
                                struct segue_error *error);

// Makes the segmenter, and workspaces created from it afterwards, keep the word ids of their last answer.
//
// It allocates for answers of up to `capacity` symbols, outside the memory limit; a longer answer allocates more.
// A snapshot does not hold this setting. Without "word-ids" it returns SEGUE_BAD_CONFIG.
segue_status segue_keep_word_ids(struct segue_segmenter *segmenter, size_t capacity, struct segue_error *error);

// Copies the id of each word in the segmenter's last answer. Variants of one word share an id, and no id is reused.
segue_status segue_word_ids(const struct segue_segmenter *segmenter,
                            uint32_t *ids,
                            size_t capacity,
                            size_t *size,
                            struct segue_error *error);

// Like segue_word_ids, for the last answer of a call that took this workspace.
segue_status segue_workspace_word_ids(const struct segue_workspace *workspace,
                                      uint32_t *ids,
                                      size_t capacity,
                                      size_t *size,
                                      struct segue_error *error);

// Lists the words that have ids, and gives their number. Without "word-ids" it returns SEGUE_BAD_CONFIG.
segue_status segue_identities_new(const struct segue_segmenter *segmenter,
                                  struct segue_identities **identities,
                                  size_t *count,
                                  struct segue_error *error);

// Frees the handle. NULL is allowed.
void segue_identities_free(struct segue_identities *identities);

// Gives a word's id, its token count, its flags (0 or SEGUE_WORD_KNOWN), and its number of variants.
segue_status segue_identities_entry(const struct segue_identities *identities,
                                    size_t index,
                                    uint32_t *id,
                                    uint64_t *tokens,
                                    uint32_t *flags,
                                    size_t *variant_count,
                                    struct segue_error *error);

// Copies the symbols of one of a word's variants, and gives its token count and its probability among them.
// Variant 0 is the canonical form.
segue_status segue_identities_variant(const struct segue_identities *identities,
                                      size_t index,
                                      size_t variant,
                                      segue_symbol *symbols,
                                      size_t capacity,
                                      size_t *size,
                                      uint64_t *tokens,
                                      double *probability,
                                      struct segue_error *error);

// Like segue_push, for a confusion network. The answer's spans and capacity count slots.
segue_status segue_push_network(struct segue_segmenter *segmenter,
                                const struct segue_network *network,
                                struct segue_answer *answer,
                                struct segue_error *error);

// Like segue_push_network, but it learns nothing.
segue_status segue_segment_network(struct segue_segmenter *segmenter,
                                   const struct segue_network *network,
                                   struct segue_answer *answer,
                                   struct segue_error *error);

// Copies each slot's best alternative, which may be SEGUE_EPSILON. A word's span of these is its spelling.
segue_status segue_network_one_best(const struct segue_network *network,
                                    segue_symbol *symbols,
                                    size_t capacity,
                                    size_t *size,
                                    struct segue_error *error);

// Converts a CTC model's frame posteriors to a confusion network, with one slot for each run of a non-blank symbol.
//
// `frame_posteriors` has `frame_count` rows of `column_count` probabilities, not logarithms. `columns` gives each
// column's symbol, with SEGUE_EPSILON for the blank. There is at most one slot a frame, so the outputs are sized by
// `frame_count`: `symbols` and `posteriors` need SEGUE_CTC_ALTERNATIVES elements a frame, `slot_ends` one, and `frames`
// two. `frames` gets each slot's first frame and one past its last. `slot_count` gets the number of slots.
segue_status segue_ctc_to_network(const float *frame_posteriors,
                                  size_t frame_count,
                                  const segue_symbol *columns,
                                  size_t column_count,
                                  segue_symbol *symbols,
                                  float *posteriors,
                                  uint32_t *slot_ends,
                                  uint32_t *frames,
                                  size_t *slot_count,
                                  struct segue_error *error);

// Lists the learned words, and gives their number. Chains are averaged, and a particle filter
// reports the particle of highest weight.
segue_status segue_lexicon_new(const struct segue_segmenter *segmenter,
                               struct segue_lexicon **lexicon,
                               size_t *count,
                               struct segue_error *error);

// Frees the handle. NULL is allowed.
void segue_lexicon_free(struct segue_lexicon *lexicon);

// Copies a word's spelling, which has at most 128 symbols, and gives how many of its tokens the model holds.
segue_status segue_lexicon_entry(const struct segue_lexicon *lexicon,
                                 size_t index,
                                 segue_symbol *symbols,
                                 size_t capacity,
                                 size_t *size,
                                 uint64_t *tokens,
                                 struct segue_error *error);

// Lists the parameters of the first chain or the particle of highest weight, and gives their number.
segue_status segue_parameters_new(const struct segue_segmenter *segmenter,
                                  struct segue_parameters **parameters,
                                  size_t *count,
                                  struct segue_error *error);

// Frees the handle. NULL is allowed.
void segue_parameters_free(struct segue_parameters *parameters);

// Copies a parameter's name, such as "alpha", "delete C_V" or "Word --> SSyll USyll", and gives its value.
segue_status segue_parameters_entry(const struct segue_parameters *parameters,
                                    size_t index,
                                    char *name,
                                    size_t capacity,
                                    size_t *size,
                                    double *value,
                                    struct segue_error *error);

// Writes a snapshot of everything: the config, the symbols, what has been learned, and the live utterance. It has the
// same bytes on every platform. The call allocates nothing.
segue_status segue_save(const struct segue_segmenter *segmenter,
                        uint8_t *bytes,
                        size_t capacity,
                        size_t *size,
                        struct segue_error *error);

// Creates a segmenter from a snapshot. It continues exactly as the saved one would have.
segue_status segue_load(const uint8_t *bytes,
                        size_t size,
                        struct segue_segmenter **segmenter,
                        struct segue_error *error);

// Creates a copy of the config that a segmenter was created with.
segue_status segue_config_of(const struct segue_segmenter *segmenter,
                             struct segue_config **config,
                             struct segue_error *error);

// Analyzes an utterance without learning, and keeps its `max_count` best segmentations. `count` gets how many there are.
// `max_count` may be up to 1,000. An utterance that might need over about 1 GiB, outside the memory limit, is refused.
segue_status segue_posterior_new(struct segue_segmenter *segmenter,
                                 const struct segue_utterance *utterance,
                                 size_t max_count,
                                 struct segue_posterior **posterior,
                                 size_t *count,
                                 struct segue_error *error);

// Frees the handle. NULL is allowed.
void segue_posterior_free(struct segue_posterior *posterior);

// Copies one of the best segmentations, best first, and gives its exact probability.
segue_status segue_posterior_best(const struct segue_posterior *posterior,
                                  size_t index,
                                  struct segue_word *words,
                                  size_t capacity,
                                  size_t *size,
                                  double *probability,
                                  struct segue_error *error);

// Copies, for each symbol, the exact probability that a word starts at it; 0 for a pause.
segue_status segue_posterior_marginals(const struct segue_posterior *posterior,
                                       double *probabilities,
                                       size_t capacity,
                                       size_t *size,
                                       struct segue_error *error);

// The entropy: exact over the segmentations that the search found, and estimated by sampling over the rest.
segue_status segue_posterior_entropy(const struct segue_posterior *posterior, double *bits, struct segue_error *error);

// Copies the gamma-certain words: each edge is a boundary with probability above `gamma`, and each gap inside is one
// with probability below 1 - `gamma`. `gamma` is from 0.5 to 1.
segue_status segue_posterior_certain_words(const struct segue_posterior *posterior,
                                           double gamma,
                                           struct segue_word *words,
                                           size_t capacity,
                                           size_t *size,
                                           struct segue_error *error);

// Runs one sweep of a batch learner, if any is left. `remaining` gets how many remain. A sweep that runs out of
// memory keeps the moves that it made.
segue_status segue_sweep(struct segue_segmenter *segmenter, uint32_t *remaining, struct segue_error *error);

// The natural logarithm of the joint probability of the state, as the weighted mean over particles or chains.
segue_status segue_log_probability(struct segue_segmenter *segmenter, double *value, struct segue_error *error);

// Lists the hypotheses, and gives their number.
segue_status segue_hypotheses_new(struct segue_segmenter *segmenter,
                                  struct segue_hypotheses **hypotheses,
                                  size_t *count,
                                  struct segue_error *error);

// Frees the handle. NULL is allowed.
void segue_hypotheses_free(struct segue_hypotheses *hypotheses);

// Gives a hypothesis's share of the weight, and the number of its utterances.
segue_status segue_hypotheses_entry(const struct segue_hypotheses *hypotheses,
                                    size_t index,
                                    double *weight,
                                    size_t *utterances,
                                    struct segue_error *error);

// Copies a hypothesis's words for one utterance of the window, oldest first. Their spans do not count pauses.
segue_status segue_hypotheses_words(const struct segue_hypotheses *hypotheses,
                                    size_t index,
                                    size_t utterance,
                                    struct segue_word *words,
                                    size_t capacity,
                                    size_t *size,
                                    struct segue_error *error);

// Scores `output` against `gold`. Each has one utterance a line, with words separated by white space. Texts that differ
// in more than their spaces get SEGUE_BAD_ARGUMENT, and a message that names the line.
segue_status segue_score(const char *gold, const char *output, struct segue_scores *scores, struct segue_error *error);

// The adjusted Rand index of `output` against `gold`. `units` is the same text, with white space between its symbols.
segue_status segue_adjusted_rand_index(const char *gold,
                                       const char *output,
                                       const char *units,
                                       double *value,
                                       struct segue_error *error);

// Frees the `json` output of a call. NULL is allowed.
//
// The calls from here to segue_add_word_list allocate outside any memory limit, and abort if that fails.
void segue_json_free(char *json);

// Splits unspaced text into symbols, as `segue segment --chars` does with this config.
//
// `json` gets {"lines": [[symbols, boundaries], ...], "warnings": [...]}, with an item for each part of `lines`
// between line feeds. An item's `symbols` is one string, with a space between symbols.
segue_status segue_split_text(const struct segue_config *config,
                              const char *lines,
                              char **json,
                              struct segue_error *error);

// Reads the contents of a file as the command does: text, Kaldi, CTM, CHAT, ELAN, TextGrid, CSV or TSV.
//
// `file_name` selects the format by its extension. `options` is a JSON object of strings, with the command's names,
// such as {"chars": "true", "tier": "pho"}; "gold" reads the word boundaries too. `json` gets {"utterances": [{"id",
// "symbols", "boundaries", "times"}, ...], "warnings": [...]}. `symbols` is one string, with a space between symbols.
// `times` is empty, or has each symbol's start and end in seconds.
segue_status segue_read_transcript(const char *file_name,
                                   const uint8_t *bytes,
                                   size_t size,
                                   const char *options,
                                   char **json,
                                   struct segue_error *error);

// Adds the symbols, vowels and pauses of an `--inventory` file to a config.
segue_status segue_config_add_inventory(struct segue_config *config,
                                        const uint8_t *bytes,
                                        size_t size,
                                        struct segue_error *error);

// Calls segue_seed_word on each word of a `--known-words` file: a plain list, words with counts, or a dictionary.
//
// `options` is a JSON object of strings. "format" is "symbols", "tsv" or "dict", for an ambiguous file. "chars" is
// "true" for unspaced input. "count" multiplies the counts. "like" is a sample of the input's symbols, to which an
// ARPAbet list's letter case and stress digits are matched; by default it is the inventory.
// A malformed file adds nothing. If segue_seed_word fails, the words before the line that the message names stay.
segue_status segue_add_word_list(struct segue_segmenter *segmenter,
                                 const uint8_t *bytes,
                                 size_t size,
                                 const char *options,
                                 struct segue_error *error);

// Creates options that are all at their defaults.
segue_status segue_morph_options_new(struct segue_morph_options **options, struct segue_error *error);

// Frees the handle. NULL is allowed.
void segue_morph_options_free(struct segue_morph_options *options);

// Sets "method" (auto, promodes-1, promodes-2 or promodes-committee), "seed" or "threshold".
segue_status segue_morph_options_set(struct segue_morph_options *options,
                                     const char *name,
                                     const char *value,
                                     struct segue_error *error);

// Trains a splitter. `words` has one word a line, and `labelled` one word a line with spaces between its morphs.
// Either may be "".
segue_status segue_morph_train(const struct segue_morph_options *options,
                               const char *words,
                               const char *labelled,
                               struct segue_morph **morph,
                               struct segue_error *error);

// Frees the handle. NULL is allowed.
void segue_morph_free(struct segue_morph *morph);

// Splits `words`, which has one word a line. `morphs` gets a line for each, with a space between its morphs, and with
// a newline between the lines. A capacity of 2 * strlen(words) + 1 is always enough. Many words in one call are
// several times faster than one in each.
segue_status segue_morph_split(const struct segue_morph *morph,
                               const char *words,
                               char *morphs,
                               size_t capacity,
                               size_t *size,
                               struct segue_error *error);

// Copies the name of the method that it was trained by.
segue_status segue_morph_method(const struct segue_morph *morph,
                                char *name,
                                size_t capacity,
                                size_t *size,
                                struct segue_error *error);

// The score above which a gap is cut.
segue_status segue_morph_threshold(const struct segue_morph *morph, float *threshold, struct segue_error *error);

// Sets the threshold, from 0 to 1. A lower one gives more morphs.
segue_status segue_morph_set_threshold(struct segue_morph *morph, float threshold, struct segue_error *error);

// Writes the model, as `segue morph --save` does. It has the same bytes on every platform.
segue_status segue_morph_save(const struct segue_morph *morph,
                              uint8_t *bytes,
                              size_t capacity,
                              size_t *size,
                              struct segue_error *error);

// Creates a splitter from a saved model.
segue_status segue_morph_load(const uint8_t *bytes, size_t size, struct segue_morph **morph, struct segue_error *error);

// Scores the morphs of the gold's words; `boundary_noedge` is the usual measure. Each text has one word a line, as
// its morphs or in Morpho Challenge's format. `output` may have more words than `gold`, in any order.
segue_status segue_morph_score(const char *gold,
                               const char *output,
                               struct segue_scores *scores,
                               struct segue_error *error);

// Like segue_morph_score, but by the pair measure, so the gold may have labels in place of morphs.
segue_status segue_morph_score_pairs(const char *gold,
                                     const char *output,
                                     struct segue_pair_scores *scores,
                                     struct segue_error *error);

// Freestanding builds only: the host defines this. It returns `size` bytes at a multiple of `alignment`, or NULL.
extern void *segue_host_allocate(size_t size, size_t alignment);

// Freestanding builds only: the host defines this. It frees a block from segue_host_allocate.
extern void segue_host_free(void *memory, size_t size, size_t alignment);

// Freestanding builds only: the host defines this. It is called on a panic, and must not return.
extern void segue_host_fault(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SEGUE_H */
