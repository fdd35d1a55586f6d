/* Calls Segue and another Rust static library from one program. */
#include <segue.h>

size_t neighbor_digits(uint32_t number);

int main(void) {
    segue_config *config;
    segue_segmenter *segmenter;
    if (segue_config_new(&config, NULL) || segue_new(config, &segmenter, NULL)) return 1;
    segue_config_free(config);
    segue_free(segmenter);
    return neighbor_digits(1234) != 4;
}
