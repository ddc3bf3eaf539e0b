// Runs a fuzz target on each file in a folder, and on every way of cutting the file short.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/file_tree.h"
#include "base/memory.h"
#include "fuzz.h"

enum { SAMPLE_LIMIT = 1 << 20, LONGEST_CUT = 512 };

static bool decode_hex(Buffer *sample, Error *error) {
    Buffer digits = {0};
    for (size_t i = 0; i < sample->size; i++) {
        buffer_append(&digits, sample->data + i, isspace(sample->data[i]) ? 0 : 1);
    }
    const bool decoded = hex_decode(span_of(buffer_text(&digits)), sample->data);
    buffer_truncate(sample, digits.size / 2);
    buffer_free(&digits);
    return decoded || FAIL(error, "it is not hex");
}

// A block of the exact size lets ASan see a read past the end.
static bool run_copy(const uint8_t *bytes, size_t size, Error *error) {
    uint8_t *copy = memory_new(size, 1, error);
    if (!copy) {
        return false;
    }
    memcpy(copy, bytes, size);
    LLVMFuzzerTestOneInput(copy, size);
    free(copy);
    return true;
}

static bool run_sample(void *context, const char *path, Error *error) {
    ++*(size_t *)context;
    puts(path);
    fflush(stdout);
    Buffer sample = {0};
    bool ran = file_read(path, SAMPLE_LIMIT, &sample, error) &&
               (!path_has_extension(path, ".hex") || decode_hex(&sample, error)) &&
               run_copy(sample.data, sample.size, error);
    for (size_t size = 0; ran && size < MIN(sample.size, LONGEST_CUT); size++) {
        ran = run_copy(sample.data, size, error);
    }
    buffer_free(&sample);
    return ran;
}

int main(int count, char **arguments) {
    Error error = {"give a folder that holds samples"};
    size_t samples = 0;
    if (count != 2 || !file_tree_visit(arguments[1], run_sample, &samples, &error) || samples == 0) {
        fprintf(stderr, "%s\n", error.text);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
