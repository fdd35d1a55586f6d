/* Linked into examples/segment.c with --wrap=segue_free, this writes the segmenter's last state to ./snapshot. */
#include <segue.h>
#include <stdio.h>
#include <stdlib.h>

void __real_segue_free(segue_segmenter *);

void __wrap_segue_free(segue_segmenter *segmenter) {
    size_t size = 0;
    segue_save(segmenter, NULL, 0, &size, NULL);
    uint8_t *bytes = malloc(size);
    FILE *file = fopen("snapshot", "wb");
    if (!file || segue_save(segmenter, bytes, size, &size, NULL) || fwrite(bytes, 1, size, file) != size ||
        fclose(file))
        exit(1);
    free(bytes);
    __real_segue_free(segmenter);
}
