#include "base/output.h"

#include <stdlib.h>
#include <string.h>

#include "base/disk.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/warnings.h"

static bool holds(const char *path, const Buffer *contents) {
    Error unused;
    Buffer present = {0};
    const bool same = disk_kind(path) == DISK_FILE && file_read(path, contents->size, &present, &unused) &&
                      present.size == contents->size &&
                      (present.size == 0 || memcmp(present.data, contents->data, present.size) == 0);
    buffer_free(&present);
    return same;
}

// The first of NAME.WORD.EXT, NAME.WORD-2.EXT, ... that is free, or that holds `contents` already.
static char *name_beside(const char *path, const char *word, const Buffer *contents, Error *error) {
    const char *dot = strrchr(path_name(path), '.');
    const char *extension = dot && dot > path_name(path) ? dot : "";
    const int stem = (int)(strlen(path) - strlen(extension));
    char *name = memory_format(error, "%.*s.%s%s", stem, path, word, extension);
    for (unsigned n = 2; name && file_exists(name) && !(contents && holds(name, contents)); n++) {
        free(name);
        name = memory_format(error, "%.*s.%s-%u%s", stem, path, word, n, extension);
    }
    return name;
}

char *output_path(const char *path, bool finished, Error *error) {
    return finished || disk_kind(path) != DISK_FILE ? memory_format(error, "%s", path)
                                                    : name_beside(path, "unfinished", NULL, error);
}

bool output_keep(const char *path, Buffer *warnings, Error *error) {
    Buffer old = {0};
    if (disk_kind(path) == DISK_FILE && !file_read(path, SIZE_MAX - 1, &old, error)) {
        return false;
    }
    char *name = old.size > 0 ? name_beside(path, "old", &old, error) : NULL;
    const bool kept = old.size == 0 || (name && (file_exists(name) || file_write_buffer(name, &old, error)));
    if (name && kept && warnings) {
        warnings_add(warnings, path, "the file that was there is kept as %s", name);
    }
    free(name);
    buffer_free(&old);
    return kept;
}

bool output_write(const char *path, const Buffer *contents, Buffer *warnings, Error *error) {
    FileWriter writer = {0};
    bool good = buffer_ok(contents, error) && file_begin(&writer, path, error);
    if (good && contents->size > 0) {
        fwrite(contents->data, 1, contents->size, writer.stream);
    }
    good =
        good && (holds(path, contents) || output_keep(path, warnings, error)) && file_commit(&writer, error);
    file_abandon(&writer);
    return good;
}

bool output_check_writable(const char *path, Error *error) {
    FileWriter writer = {0};
    // A pipe is not tried: closing it would end its reader's input.
    const bool writable = !path || disk_kind(path) == DISK_DEVICE || file_begin(&writer, path, error);
    file_abandon(&writer);
    return writable;
}
