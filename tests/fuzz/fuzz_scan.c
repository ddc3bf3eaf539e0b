// Any bytes as a pattern, and as a record of a saved scan.
#include <stdlib.h>

#include "base/memory.h"
#include "fuzz.h"
#include "workbench/live/saved.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    Buffer input = {0};
    buffer_append(&input, data, size);
    ScanChunk *chunk = memory_new(1, sizeof *chunk, &error);
    SavedCodec *codec = saved_scan_codec_new(&error);
    assert(chunk && codec);
    chunk->size = PROCESS_PAGE;
    BytePattern pattern;
    if (pattern_parse(&pattern, buffer_text(&input), &error)) {
        for (uint32_t i = 0; i < pattern.test_count; i++) {
            chunk->bytes[7 + pattern.tests[i].at] = pattern.tests[i].value;
        }
        pattern_mark(&pattern, chunk->bytes, 1, chunk->marks);
        assert(chunk->marks[0] >> 7 & 1);
    }
    saved_scan_unpack(codec, &input, chunk, chunk->bytes, &error);
    saved_scan_codec_free(codec);
    free(chunk);
    buffer_free(&input);
    return 0;
}
