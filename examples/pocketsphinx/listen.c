/* Speech to words with no dictionary: PocketSphinx 5 recognizes phones, and Segue finds the words in them.
 * Each output line is a word's start and end in seconds, its confidence, and its phones.
 *
 *     cc examples/pocketsphinx/listen.c $(pkg-config --cflags --libs segue pocketsphinx sndfile) -o listen
 *     ./listen "$(pkg-config --variable=modeldir pocketsphinx)/en-us" speech.wav
 */
#include <pocketsphinx.h>
#include <segue.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLE_RATE = 16000, FRAMES_PER_SECOND = 100, MAX_PHONES = 16384 };
static segue_error error;

static void exit_with_error(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void check_status(segue_status status) {
    if (status != SEGUE_OK) exit_with_error(error.message);
}

/* Pushes the phones of the utterance that began at `start_time`, and prints its words. SIL and +NSN+ are pushed too:
 * Segue treats them as pauses, so a word's span indexes the arrays of frame numbers. */
static void push_utterance(ps_decoder_t *decoder, segue_segmenter *segmenter, double start_time) {
    static segue_symbol symbols[MAX_PHONES];
    static int first_frame[MAX_PHONES], last_frame[MAX_PHONES];
    static segue_word words[MAX_PHONES];
    segue_utterance utterance = {.symbols = symbols};
    segue_answer answer = {.words = words, .capacity = MAX_PHONES};

    for (ps_seg_t *phone = ps_seg_iter(decoder); phone; phone = ps_seg_next(phone)) {
        size_t index = utterance.length++;
        if (index == MAX_PHONES) exit_with_error("an utterance has more than MAX_PHONES phones");
        check_status(segue_symbol_add(segmenter, ps_seg_word(phone), &symbols[index], &error));
        ps_seg_frames(phone, &first_frame[index], &last_frame[index]);
    }
    check_status(segue_push(segmenter, &utterance, &answer, &error));
    for (const segue_word *word = words; word < words + answer.count; word++) {
        printf("%.2f\t%.2f\t%.2f", start_time + (double)first_frame[word->start] / FRAMES_PER_SECOND,
               start_time + (double)(last_frame[word->end - 1] + 1) / FRAMES_PER_SECOND, word->confidence);
        for (uint32_t index = word->start; index < word->end; index++) {
            char name[16];
            size_t size;
            check_status(segue_symbol_name(segmenter, symbols[index], name, sizeof name, &size, &error));
            printf("%c%s", index == word->start ? '\t' : ' ', name);
        }
        putchar('\n');
    }
}

static ps_decoder_t *create_phone_decoder(const char *model_directory) {
    char path[4096];
    ps_config_t *config = ps_config_init(NULL);
    snprintf(path, sizeof path, "%s/en-us", model_directory);
    ps_config_set_str(config, "hmm", path);
    snprintf(path, sizeof path, "%s/en-us-phone.lm.bin", model_directory);
    ps_config_set_str(config, "allphone", path);
    ps_config_set_bool(config, "allphone_ci", true);
    ps_config_set_float(config, "lw", 2);
    ps_decoder_t *decoder = ps_init(config);
    if (!decoder) exit_with_error("cannot load PocketSphinx's model from MODEL_DIRECTORY");
    ps_config_free(config);
    return decoder;
}

int main(int argc, char **argv) {
    if (argc != 3) exit_with_error("usage: listen MODEL_DIRECTORY SPEECH.wav");
    SF_INFO format = {0};
    SNDFILE *audio = sf_open(argv[2], SFM_READ, &format);
    if (!audio) exit_with_error(sf_strerror(NULL));
    if (format.samplerate != SAMPLE_RATE || format.channels != 1) exit_with_error("the audio must be mono, at 16 kHz");
    sf_command(audio, SFC_SET_SCALE_FLOAT_INT_READ, NULL, SF_TRUE);

    segue_config *config;
    segue_segmenter *segmenter;
    check_status(segue_config_new(&config, &error));
    check_status(segue_new(config, &segmenter, &error));
    segue_config_free(config);

    ps_decoder_t *decoder = create_phone_decoder(argv[1]);
    ps_endpointer_t *endpointer = ps_endpointer_init(0, 0, PS_VAD_LOOSE, SAMPLE_RATE, 0);
    if (!endpointer) exit_with_error("cannot create the endpointer");
    const size_t frame_size = ps_endpointer_frame_size(endpointer);
    int16 *frame = malloc(frame_size * sizeof *frame);
    if (!frame) exit_with_error("out of memory");

    for (bool is_last = false; !is_last;) {
        const bool was_in_speech = ps_endpointer_in_speech(endpointer);
        size_t sample_count = (size_t)sf_read_short(audio, frame, (sf_count_t)frame_size);
        is_last = sample_count < frame_size;
        const int16 *speech = is_last ? ps_endpointer_end_stream(endpointer, frame, sample_count, &sample_count)
                                      : ps_endpointer_process(endpointer, frame);
        if (!speech) continue;
        if (!was_in_speech) ps_start_utt(decoder);
        if (ps_process_raw(decoder, speech, sample_count, false, false) < 0) exit_with_error("decoding failed");
        if (!ps_endpointer_in_speech(endpointer)) {
            ps_end_utt(decoder);
            push_utterance(decoder, segmenter, ps_endpointer_speech_start(endpointer));
        }
    }
    free(frame);
    ps_endpointer_free(endpointer);
    ps_free(decoder);
    segue_free(segmenter);
    return sf_close(audio);
}
