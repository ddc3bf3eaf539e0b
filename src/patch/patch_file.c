#include "patch/patch_file.h"

#include "base/file.h"

bool patch_file_load(const char *path, Buffer *contents, Patch *patch, Error *error) {
    return file_read(path, PATCH_FILE_LIMIT, contents, error) &&
           (patch_parse(patch, contents->data, contents->size, error) || FAIL_IN(error, "%s", path));
}

static PatchVerdict apply_one(const char *path, Buffer *file, Error *error) {
    Buffer contents = {0};
    Patch patch;
    PatchVerdict verdict = patch_verdict(patch_file_load(path, &contents, &patch, error));
    if (verdict == PATCH_DONE && (verdict = patch_apply(&patch, file, error)) != PATCH_DONE) {
        error_prefix(error, "%s", path);
    }
    buffer_free(&contents);
    return verdict;
}

PatchVerdict patch_file_merge(const char *const *paths, size_t count, Merge *merge, Error *error) {
    PatchVerdict verdict = PATCH_DONE;
    for (size_t i = 0; i < count && verdict == PATCH_DONE; i++) {
        Buffer patched = {0};
        buffer_append(&patched, merge->source->data, merge->source->size);
        verdict = buffer_ok(&patched, error) ? apply_one(paths[i], &patched, error) : PATCH_BAD_INPUT;
        if (verdict == PATCH_DONE) {
            verdict = patch_verdict(merge_add(merge, &patched, error));
        }
        buffer_free(&patched);
    }
    return verdict;
}

bool patch_file_apply(const char *const *paths, size_t count, Buffer *file, Error *error) {
    if (count == 0) {
        return true;
    }
    Merge merge = {.source = file};
    const Clash *clash = merge.clashes;
    const bool merged = patch_file_merge(paths, count, &merge, error) == PATCH_DONE &&
                        (merge.clash_count == 0 ||
                         FAIL(error, "%s and %s clash at offset 0x%zX; `patch merge` lists every clash",
                              paths[clash->first], paths[clash->second], clash->offset));
    if (merged) {
        buffer_free(file);
        *file = merge.merged;
        merge.merged = (Buffer){0};
    }
    merge_free(&merge);
    return merged;
}
