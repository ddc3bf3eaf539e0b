// The contents of files too many or too large to read at once.
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef bool FileVisitor(void *context, const char *path, Error *error);

// Visits the files in a folder and in those below it, in the order of their names' bytes. Hidden ones are
// left out.
bool file_tree_visit(const char *folder, FileVisitor *visit, void *context, Error *error);

// Mixes the file's bytes into `hash`.
bool file_hash(const char *path, uint64_t *hash, Error *error);
