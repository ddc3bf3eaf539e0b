// Zip files, in memory. Nothing is unpacked past a stated limit, whatever the archive claims.
#pragma once

#include "base/buffer.h"

typedef struct zip Archive;

bool archive_is_zip(const uint8_t *bytes, size_t size);

// The bytes must outlive the archive.
Archive *archive_open(const uint8_t *bytes, size_t size, Error *error);
void archive_close(Archive *archive);

size_t archive_count(Archive *archive);
const char *archive_name(Archive *archive, size_t index);
// Fills `contents`, which must be empty.
bool archive_read(Archive *archive, size_t index, size_t limit, Buffer *contents, Error *error);

typedef struct {
    const char *name;
    const Buffer *contents;
} ArchiveMember;

// The same members always give the same bytes.
bool archive_build(const ArchiveMember *members, size_t count, Buffer *zip, Error *error);

// A kind of file that users often keep zipped.
typedef struct {
    const char *noun;
    bool (*has_name)(const char *name);
    bool may_be_zip; // then a zip with such a name is the file itself
    size_t limit;
} FileKind;

// Reads the file, or from a zip the one member of that kind, or the member that the path names, as in
// "set.zip#game.nes". Returns the name of what was read, for the caller to free.
char *archive_load(const char *path, const FileKind *kind, Buffer *contents, Error *error);
// As file_check_distinct, for an input that may name a member.
bool archive_check_distinct(const char *output, const char *input, Error *error);
