// Patches as the user names them: the path of a patch, which may be zipped, or of a recipe, or a game with a
// shipped recipe. Messages name the patch.
#pragma once

#include "workbench/patch/merge.h"

typedef struct {
    Buffer text; // old and new code side by side
    Buffer warnings;
} PatchNotes;

void patch_notes_free(PatchNotes *notes);

// `patch` points into `contents`, which the caller frees whether or not this succeeds.
bool patch_file_load(const char *path, Buffer *contents, Patch *patch, Error *error);

typedef struct {
    bool backwards;
    bool lacks_nes_header; // see header_is_missing
    // With `header_given`, the patch applies to what follows the file's first `header` bytes. Otherwise
    // the header is fitted to the patch.
    bool header_given;
    size_t header;
} PatchOptions;

// After a failure `file` is only fit to free.
PatchVerdict patch_file_run(const char *path, PatchOptions options, Buffer *file, PatchNotes *notes,
                            Error *error);

// Applies each patch to merge->source, and adds the result to the merge. Clashes are not a failure here.
PatchVerdict patch_file_merge(const char *const *paths, size_t count, PatchOptions options, PatchMerge *merge,
                              PatchNotes *notes, Error *error);

// Turns `file` into the patched file. Several patches are merged, and a clash is refused. With no patch,
// or after a failure, nothing changes.
bool patch_file_apply(const char *const *paths, size_t count, Buffer *file, Buffer *warnings, Error *error);
