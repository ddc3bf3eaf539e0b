#include "workbench/patch/merge.h"

#include "base/memory.h"
#include "workbench/patch/bytes.h"

// Clashing bytes next to each other make one clash.
static void note_clash(PatchMerge *merge, size_t offset, uint32_t owner) {
    PatchClash *clash = &merge->latest;
    if (merge->clash_count > 0 && clash->offset + clash->length == offset && clash->first == owner - 1 &&
        clash->second == merge->count) {
        clash->length++;
    } else {
        *clash = (PatchClash){offset, 1, owner - 1, merge->count};
        merge->clash_count++;
    }
    if (merge->clash_count <= MERGE_CLASHES_KEPT) {
        merge->clashes[merge->clash_count - 1] = *clash;
    }
}

static bool resize(PatchMerge *merge, size_t size, Error *error) {
    return bytes_resize(&merge->merged, size, error) && bytes_resize(&merge->owners, size, error);
}

// Every byte past the end of the source is a change, whatever its value.
static size_t next_change(const PatchMerge *merge, const Buffer *patched, size_t offset) {
    const size_t common = MIN(merge->source->size, patched->size);
    return offset < common ? bytes_next_change(merge->source, patched, offset, common) : offset;
}

// Brings back the source's bytes, for a patch that changes something behind an earlier cut.
static bool undo_cut(PatchMerge *merge, Error *error) {
    const size_t cut = merge->merged.size;
    buffer_append(&merge->merged, merge->source->data + cut, merge->source->size - cut);
    merge->cutter = 0;
    return buffer_ok(&merge->merged, error) && bytes_resize(&merge->owners, merge->source->size, error);
}

static bool take_changes(PatchMerge *merge, const Buffer *patched, Error *error) {
    const uint32_t cutter = merge->cutter;
    const size_t cut = cutter ? merge->merged.size : SIZE_MAX;
    if (cutter && next_change(merge, patched, cut) < patched->size && !undo_cut(merge, error)) {
        return false;
    }
    if (patched->size > MAX(merge->merged.size, merge->source->size) &&
        !resize(merge, patched->size, error)) {
        return false;
    }
    for (size_t at = 0; (at = next_change(merge, patched, at)) < patched->size; at++) {
        if (at >= cut) {
            note_clash(merge, at, cutter);
        } else if (merge->owners.data[at] && merge->merged.data[at] != patched->data[at]) {
            note_clash(merge, at, merge->owners.data[at]);
        }
        merge->merged.data[at] = patched->data[at];
        merge->owners.data[at] = (uint8_t)(merge->count + 1);
    }
    return true;
}

static bool take_cut(PatchMerge *merge, size_t size, Error *error) {
    if (size >= MIN(merge->source->size, merge->merged.size)) {
        return true;
    }
    for (size_t at = size; at < merge->merged.size; at++) {
        if (merge->owners.data[at]) {
            note_clash(merge, at, merge->owners.data[at]);
        }
    }
    merge->cutter = merge->count + 1;
    return resize(merge, size, error);
}

bool merge_add(PatchMerge *merge, const Buffer *patched, Error *error) {
    if (merge->count == MERGE_LIMIT) {
        return FAIL(error, "no more than %d patches can be merged at once", MERGE_LIMIT);
    }
    if (merge->count == 0) {
        buffer_append(&merge->merged, merge->source->data, merge->source->size);
    }
    const bool added = (merge->count > 0 || resize(merge, merge->merged.size, error)) &&
                       take_changes(merge, patched, error) && take_cut(merge, patched->size, error);
    merge->count++;
    return added;
}

void merge_free(PatchMerge *merge) {
    buffer_free(&merge->merged);
    buffer_free(&merge->owners);
}
