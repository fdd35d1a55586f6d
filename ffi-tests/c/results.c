/* The calls that read out a config, a lexicon, a sampler's state, a posterior and scores give the right values. */
#include "check.h"

#include <math.h>

static char text[512];
static segue_word words[MAX_LENGTH];
static size_t count, size;

static void test_options(void) {
    CHECK(!strcmp(segue_version(), SEGUE_VERSION));
    segue_segmenter *segmenter = create_segmenter("model=bigram;alpha1=7");
    segue_config *config;
    size_t set_count = 0;
    OK(segue_config_of(segmenter, &config, &error));
    OK(segue_option_count(&count, &error));
    for (size_t i = 0; i < count; i++) {
        char name[32];
        OK(segue_option_name(i, name, sizeof name, &size, &error));
        OK(segue_config_get(config, name, text, sizeof text, &size, &error));
        if (size > 0) CHECK(!strcmp(text, set_count++ == 0 ? "bigram" : "7") && size == strlen(text) + 1);
    }
    CHECK(set_count == 2);
    segue_config_free(config);

    segue_parameters *parameters;
    double value;
    OK(segue_parameters_new(segmenter, &parameters, &count, &error));
    segue_free(segmenter);
    OK(segue_parameters_entry(parameters, 1, text, sizeof text, &size, &value, &error));
    CHECK(count == 2 && !strcmp(text, "alpha1") && value == 7);
    segue_parameters_free(parameters);
}

static void test_lexicon_and_posterior(void) {
    segue_segmenter *segmenter = create_segmenter("model=unigram");
    OK(segue_seed_word(segmenter, encode_letters("ab")->symbols, 2, 50, &error));
    OK(segue_seed_word(segmenter, encode_letters("dog")->symbols, 3, 2, &error));
    segue_lexicon *lexicon;
    segue_symbol symbols[3];
    uint64_t tokens;
    OK(segue_lexicon_new(segmenter, &lexicon, &count, &error));
    OK(segue_lexicon_entry(lexicon, 1, symbols, 3, &size, &tokens, &error));
    CHECK(count == 2 && size == 3 && tokens == 2 && !memcmp(symbols, encode_letters("dog")->symbols, sizeof symbols));
    segue_lexicon_free(lexicon);

    segue_posterior *posterior;
    double total = 0, middle = 0, entropy = 0, probability, marginals[4], bits;
    OK(segue_posterior_new(segmenter, encode_letters("abab"), 100, &posterior, &count, &error));
    CHECK(count == 8);
    for (size_t i = 0; i < count; i++) {
        OK(segue_posterior_best(posterior, i, words, MAX_LENGTH, &size, &probability, &error));
        total += probability, entropy -= probability * log2(probability);
        for (size_t j = 0; j < size; j++) middle += words[j].start == 2 ? probability : 0;
    }
    OK(segue_posterior_marginals(posterior, marginals, 4, &size, &error));
    OK(segue_posterior_entropy(posterior, &bits, &error));
    CHECK(fabs(total - 1) < 1e-9 && fabs(marginals[2] - middle) < 1e-9 && fabs(bits - entropy) < 1e-9);
    OK(segue_posterior_certain_words(posterior, 0.5, words, MAX_LENGTH, &size, &error));
    CHECK(size == 2 && words[1].start == 2 && words[1].end == 4);
    OK(segue_posterior_certain_words(posterior, 1, words, MAX_LENGTH, &size, &error));
    CHECK(size == 0);
    segue_posterior_free(posterior);
    segue_free(segmenter);
}

static void test_sweeps(void) {
    segue_segmenter *segmenter = create_segmenter("learner=blocked;sweeps=30;chains=2");
    double before = 0, after, weight;
    unsigned completed_count = 0;
    train_segmenter(segmenter, 100);
    CHECK(get_statistic(segmenter, SEGUE_STAT_SWEEPS_LEFT) == 30);
    for (uint32_t remaining = 1; remaining > 0; completed_count++) {
        OK(segue_sweep(segmenter, &remaining, &error));
        if (completed_count == 0) OK(segue_log_probability(segmenter, &before, &error));
    }
    OK(segue_log_probability(segmenter, &after, &error));
    CHECK(completed_count == 30 && before < after && after < 0);
    AnswerBuffer buffer;
    OK(segue_revise(segmenter, 99, generate_utterance(99), reset_answer(&buffer), &error));
    CHECK(buffer.answer.count > 1 && buffer.words[0].confidence > 0);

    segue_hypotheses *hypotheses;
    OK(segue_hypotheses_new(segmenter, &hypotheses, &count, &error));
    OK(segue_hypotheses_entry(hypotheses, 1, &weight, &size, &error));
    CHECK(count == 2 && weight == 0.5 && size == 100);
    OK(segue_hypotheses_words(hypotheses, 1, 99, words, MAX_LENGTH, &size, &error));
    CHECK(size > 1 && words[1].start == words[0].end && words[size - 1].end == generate_utterance(99)->length);
    segue_hypotheses_free(hypotheses);
    segue_free(segmenter);
}

static void test_deletion(void) {
    segue_segmenter *segmenter =
        create_segmenter("model=unigram;symbols=a b c d e f g h i j k l m n o p q r s t u v w x y z;delete=t");
    uint32_t flags;
    AnswerBuffer buffer;
    OK(segue_symbol_flags(segmenter, 't' - 'a', &flags, &error));
    CHECK(flags == SEGUE_SYMBOL_DELETABLE);
    OK(segue_seed_word(segmenter, encode_letters("want")->symbols, 4, 20, &error));
    OK(segue_segment(segmenter, encode_letters("wan"), reset_answer(&buffer), &error));
    CHECK(buffer.answer.count == 1 && buffer.words[0].flags == SEGUE_WORD_DELETED);
    segue_free(segmenter);
}

static void test_scores(void) {
    segue_scores found;
    double index;
    OK(segue_score("the dog\nlook here\n", "the dog\nlookhere\n", &found, &error));
    CHECK(found.token.recall == 0.5 && found.token.found == 3 && found.boundary_noedge.precision == 1);
    OK(segue_score("a", "a", &found, &error));
    CHECK(found.types.fscore == 1 && isnan(found.boundary_noedge.fscore));
    OK(segue_adjusted_rand_index("ab cd", "ab cd", "a b c d", &index, &error));
    CHECK(index == 1);
}

int main(void) {
    test_options(), test_lexicon_and_posterior(), test_sweeps(), test_deletion(), test_scores();
    return 0;
}
