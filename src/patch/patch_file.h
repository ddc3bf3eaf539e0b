// Patches as the user names them: by path. Messages name the patch.
#pragma once

#include "patch/merge.h"

// `patch` points into `contents`, which the caller frees whether or not this succeeds.
bool patch_file_load(const char *path, Buffer *contents, Patch *patch, Error *error);

// Applies each patch to merge->source, and adds the result to the merge. Clashes are not a failure here.
PatchVerdict patch_file_merge(const char *const *paths, size_t count, Merge *merge, Error *error);

// Turns `file` into the patched file. Several patches are merged, and a clash is refused. With no patch,
// nothing changes. After a failure `file` is only fit to free.
bool patch_file_apply(const char *const *paths, size_t count, Buffer *file, Error *error);
