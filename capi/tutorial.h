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
