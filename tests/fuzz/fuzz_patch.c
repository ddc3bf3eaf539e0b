// The input as a patch, and its two halves as files that a patch is made between.
#include "fuzz.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/formats/envelope.h"

enum { LARGEST_RESULT = 1 << 20 };

// The source is whatever size the patch asks for, and its checksum is made to fit.
static void try_patch(const uint8_t *data, size_t size) {
    Error error;
    Patch patch;
    Buffer file = {0};
    if (patch_parse(&patch, data, size, &error) &&
        patch.source.size + patch.target.size + patch.reach < LARGEST_RESULT &&
        bytes_resize(&file, (size_t)patch.source.size, &error)) {
        patch.source = patch_fingerprint(file.data, file.size);
        const bool sound = patch_check(&patch, &(uint64_t){0}, &error);
        const PatchVerdict verdict = patch_apply(&patch, &file, &error);
        assert(sound ? !patch_has_checksums(&patch) || file.size == patch.target.size
                     : verdict == PATCH_BAD_INPUT);
    }
    buffer_free(&file);
}

static void go_there_and_back(PatchFormat format, const Buffer *source, const Buffer *target) {
    Error error;
    Patch patch;
    Buffer made = {0};
    Buffer file = {0};
    buffer_append(&file, source->data, source->size);
    if (patch_create(format, source, target, &made, &error) == PATCH_DONE) {
        const bool applied = patch_parse(&patch, made.data, made.size, &error) &&
                             patch_apply(&patch, &file, &error) == PATCH_DONE;
        assert(applied && file.size == target->size &&
               bytes_next_change(&file, target, 0, file.size) == file.size);
    }
    buffer_free(&made);
    buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_patch(data, size);

    // With a right checksum behind it, so that the records of BPS and UPS are reached.
    const Buffer empty = {0};
    Buffer sealed = {0};
    buffer_append(&sealed, data, size);
    envelope_end(&sealed, &empty, &empty);
    try_patch(sealed.data, sealed.size);

    const size_t split = size > 0 ? data[size - 1] * size / 256 : 0;
    const Buffer source = {.data = sealed.data, .size = split};
    const Buffer target = {.data = sealed.data + split, .size = size - split};
    go_there_and_back((PatchFormat)(size % PATCH_FORMAT_COUNT), &source, &target);
    buffer_free(&sealed);
    return 0;
}
