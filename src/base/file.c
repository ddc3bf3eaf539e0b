#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/disk.h"
#include "base/interrupt.h"
#include "base/memory.h"

enum { READ_CHUNK = 1 << 16 };

static bool read_stream(FILE *stream, size_t limit, bool whole, Buffer *contents, Error *error) {
    struct stat status;
    const size_t expected = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    if (expected > limit && !whole) {
        uint8_t *room = buffer_extend(contents, limit);
        return (room && fread(room, 1, limit, stream) == limit) ||
               FAIL(error, "cannot read it: %s", strerror(errno));
    }
    // Pipes have no size, so read until the end whatever was expected.
    for (size_t chunk = expected + 1; expected <= limit && contents->size <= limit; chunk = READ_CHUNK) {
        uint8_t *room = buffer_extend(contents, chunk);
        if (!room) {
            return FAIL(error, "out of memory");
        }
        const size_t got = fread(room, 1, chunk, stream);
        buffer_truncate(contents, contents->size - chunk + got);
        if (got < chunk && contents->size <= limit) {
            return !ferror(stream) || FAIL(error, "cannot read it: %s", strerror(errno));
        }
    }
    return FAIL(error, "the file is larger than the limit of %g MiB for its kind", (double)limit / (1 << 20));
}

static bool read_file(const char *path, size_t limit, bool whole, Buffer *contents, Error *error) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return FAIL(error, "%s: cannot read it: %s", path, strerror(errno));
    }
    const bool read = read_stream(stream, limit, whole, contents, error);
    fclose(stream);
    if (!read) {
        buffer_free(contents);
        return FAIL_IN(error, "%s", path);
    }
    return true;
}

bool file_read(const char *path, size_t limit, Buffer *contents, Error *error) {
    return read_file(path, limit, true, contents, error);
}

bool file_read_start(const char *path, size_t limit, Buffer *contents, Error *error) {
    return read_file(path, limit, false, contents, error);
}

static void remove_temporary(const void *path) {
    unlink(path);
}

bool file_begin(FileWriter *writer, const char *path, Error *error) {
    *writer = (FileWriter){0};
    const DiskKind kind = disk_kind(path);
    const bool exists = kind != DISK_NOTHING;
    struct stat status;
    const bool has_mode = kind == DISK_FILE && stat(path, &status) == 0;
    // Renaming over a file needs no right to write to it, so that is asked for here.
    if (has_mode && (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0)) {
        return FAIL(error, "%s: the file is read-only; choose another name", path);
    }
    if (exists && kind != DISK_FILE) {
        // A device or pipe cannot be replaced, only written to.
        writer->path = strdup(path);
        writer->stream = writer->path ? fopen(path, "wb") : NULL;
    } else {
        writer->path = exists ? disk_real_path(path) : strdup(path);
        writer->temporary = writer->path ? memory_format(error, "%s.%d.part", writer->path, getpid()) : NULL;
        interrupt_add_undo(remove_temporary, writer->temporary);
        writer->stream = writer->temporary ? disk_create(writer->temporary) : NULL;
    }
    if (!writer->stream) {
        error_set(error, "%s: cannot write it: %s", path, strerror(errno));
        file_abandon(writer);
        return false;
    }
    if (has_mode) {
        chmod(writer->temporary, status.st_mode);
    }
    return true;
}

bool file_commit(FileWriter *writer, Error *error) {
    bool whole = fflush(writer->stream) == 0 && !ferror(writer->stream) &&
                 (!writer->temporary || disk_sync(writer->stream));
    whole = fclose(writer->stream) == 0 && whole;
    writer->stream = NULL;
    whole = whole && (!writer->temporary || disk_replace(writer->temporary, writer->path));
    if (!whole) {
        error_set(error, "%s: cannot write it: %s", writer->path, strerror(errno));
    }
    file_abandon(writer);
    return whole;
}

void file_abandon(FileWriter *writer) {
    if (writer->stream) {
        fclose(writer->stream);
    }
    if (writer->temporary) {
        remove_temporary(writer->temporary);
    }
    interrupt_drop_undo(writer->temporary);
    free(writer->path);
    free(writer->temporary);
    *writer = (FileWriter){0};
}

bool file_write(const char *path, const void *bytes, size_t size, Error *error) {
    FileWriter writer;
    if (!file_begin(&writer, path, error)) {
        return false;
    }
    if (size > 0) {
        fwrite(bytes, 1, size, writer.stream);
    }
    return file_commit(&writer, error);
}

bool file_write_buffer(const char *path, const Buffer *contents, Error *error) {
    return buffer_ok(contents, error) && file_write(path, contents->data, contents->size, error);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

static char *real_folder(const char *path) {
    Error unused;
    char *folder = path_beside(path, ".", &unused);
    char *real = folder ? disk_real_path(folder) : NULL;
    free(folder);
    return real;
}

bool file_same_place(const char *one, const char *other) {
    if (strcmp(path_name(one), path_name(other)) != 0) {
        return false;
    }
    char *first = real_folder(one);
    char *second = real_folder(other);
    const bool same = first && second ? strcmp(first, second) == 0 : strcmp(one, other) == 0;
    free(first);
    free(second);
    return same;
}

bool file_check_distinct(const char *output, const char *input, Error *error) {
    if (output && input && disk_kind(output) == DISK_FILE && disk_same_file(output, input)) {
        return FAIL(error, "%s: the output would replace the input %s; choose another name", output, input);
    }
    return true;
}

const char *path_name(const char *path) {
    for (const char *slash; (slash = strpbrk(path, disk_separators));) {
        path = slash + 1;
    }
    return path;
}

bool path_has_extension(const char *path, const char *extension) {
    const size_t length = strlen(path);
    const size_t tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

char *path_beside(const char *file, const char *relative, Error *error) {
    const int folder = disk_is_absolute(relative) ? 0 : (int)(path_name(file) - file);
    return memory_format(error, "%.*s%s", folder, file, relative);
}
