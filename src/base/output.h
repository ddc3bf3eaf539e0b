// Writes a result without losing the file that was in its place.
#pragma once

#include "base/buffer.h"

// Where a result goes: to `path`, unless it is unfinished and a file is there. Then it gets a free name
// beside that file, such as best.unfinished.fm2. The caller frees it.
char *output_path(const char *path, bool finished, Error *error);

// Call it just before the file at `path` is replaced. It copies that file, if there is one, to a free name
// such as best.old.fm2 or best.old-2.fm2, and says so in `warnings`, which may be NULL.
bool output_keep(const char *path, Buffer *warnings, Error *error);

// file_write_buffer, after output_keep if the old file holds anything else.
bool output_write(const char *path, const Buffer *contents, Buffer *warnings, Error *error);

// Finds out now, and not after hours of work, that a file cannot be written. `path` may be NULL.
bool output_check_writable(const char *path, Error *error);
