// Whole files in, atomic files out, and paths. Errors name the file.
#pragma once

#include <stdio.h>

#include "base/buffer.h"

// Fills `contents`, which must be empty. A file of more than `limit` bytes is refused.
bool file_read(const char *path, size_t limit, Buffer *contents, Error *error);
// The same, but of a larger file it takes the first `limit` bytes.
bool file_read_start(const char *path, size_t limit, Buffer *contents, Error *error);

// A file being written. It takes the place of `path` only when committed, whole.
typedef struct {
    FILE *stream;
    char *path;
    char *temporary;
} FileWriter;

// Refuses a read-only file.
bool file_begin(FileWriter *writer, const char *path, Error *error);
// Reports any failed write to the stream. Ends the writer whether or not it succeeds.
bool file_commit(FileWriter *writer, Error *error);
// Harmless on a zeroed or ended writer.
void file_abandon(FileWriter *writer);

bool file_write(const char *path, const void *bytes, size_t size, Error *error);
bool file_write_buffer(const char *path, const Buffer *contents, Error *error);

bool file_exists(const char *path);
// Whether two paths spell one name in one folder. The file need not exist.
bool file_same_place(const char *one, const char *other);

// Refuses an output that is the same file as an input. Either may be NULL.
bool file_check_distinct(const char *output, const char *input, Error *error);

// The part after the last slash.
const char *path_name(const char *path);
// `extension` includes the dot. Letter case is ignored.
bool path_has_extension(const char *path, const char *extension);
// `relative` as seen from the folder of `file`; an absolute path stays as it is. The caller frees it.
char *path_beside(const char *file, const char *relative, Error *error);
