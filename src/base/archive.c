#include "base/archive.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zip.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/names.h"

// Members are dated 1 January 2000, so that a build is repeatable.
enum { MEMBER_DOS_DATE = (20 << 9) | (1 << 5) | 1, MEMBER_LIMIT = 1 << 16 };

bool archive_is_zip(const uint8_t *bytes, size_t size) {
    return size >= 4 && (memcmp(bytes, "PK\3\4", 4) == 0 || memcmp(bytes, "PK\5\6", 4) == 0);
}

// libzip takes memory for each member as it opens, so their directory entries are counted first.
static size_t count_entries(const uint8_t *bytes, size_t size) {
    size_t count = 0;
    for (size_t at = 0; at + 4 <= size; at++) {
        count += memcmp(bytes + at, "PK\1\2", 4) == 0;
    }
    return count;
}

Archive *archive_open(const uint8_t *bytes, size_t size, Error *error) {
    if (count_entries(bytes, size) > MEMBER_LIMIT) {
        error_set(error, "the zip holds more than the limit of %d files", MEMBER_LIMIT);
        return NULL;
    }
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = zip_source_buffer_create(bytes, size, 0, &cause);
    Archive *archive = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    if (!archive) {
        error_set(error, "the zip is damaged or cut short (%s)", zip_error_strerror(&cause));
        zip_source_free(source);
    }
    zip_error_fini(&cause);
    return archive;
}

void archive_close(Archive *archive) {
    zip_discard(archive);
}

size_t archive_count(Archive *archive) {
    return (size_t)zip_get_num_entries(archive, 0);
}

const char *archive_name(Archive *archive, size_t index) {
    const char *name = zip_get_name(archive, index, 0);
    return name ? name : "";
}

static bool unpack(zip_file_t *member, size_t size, Buffer *contents, Error *error) {
    // Asking for one byte more reaches the end of the member, where its CRC is checked.
    uint8_t *room = buffer_extend(contents, size + 1);
    if (!room) {
        return FAIL(error, "out of memory");
    }
    const zip_int64_t got = zip_fread(member, room, size + 1);
    const bool whole = got == (zip_int64_t)size && zip_fread(member, room + size, 1) == 0;
    buffer_truncate(contents, size);
    return whole || FAIL(error, "it is damaged: its size or CRC is not what the zip says");
}

bool archive_read(Archive *archive, size_t index, size_t limit, Buffer *contents, Error *error) {
    const char *name = archive_name(archive, index);
    zip_stat_t status;
    zip_file_t *member =
        zip_stat_index(archive, index, 0, &status) ? NULL : zip_fopen_index(archive, index, 0);
    if (!member) {
        return FAIL(error, "%s: cannot unpack it: %s", name, zip_strerror(archive));
    }
    const bool read = status.size <= limit ? unpack(member, (size_t)status.size, contents, error)
                                           : FAIL(error, "it unpacks to more than the limit of %g MiB",
                                                  (double)limit / (1 << 20));
    zip_fclose(member);
    if (!read) {
        buffer_free(contents);
    }
    return read || FAIL_IN(error, "%s", name);
}

static bool add_member(Archive *archive, const ArchiveMember *member) {
    zip_source_t *source = zip_source_buffer(archive, member->contents->data, member->contents->size, 0);
    const zip_int64_t index = source ? zip_file_add(archive, member->name, source, 0) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    // The default level, 9, takes many times as long on an input log.
    return !member->contents->failed &&
           zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_DEFLATE, 5) == 0 &&
           zip_file_set_dostime(archive, (zip_uint64_t)index, 0, MEMBER_DOS_DATE, 0) == 0;
}

static bool copy_source(zip_source_t *source, Buffer *bytes) {
    zip_stat_t status;
    if (zip_source_stat(source, &status) != 0 || zip_source_open(source) != 0) {
        return false;
    }
    uint8_t *room = buffer_extend(bytes, (size_t)status.size);
    const bool copied = room && zip_source_read(source, room, status.size) == (zip_int64_t)status.size;
    zip_source_close(source);
    return copied;
}

bool archive_build(const ArchiveMember *members, size_t count, Buffer *zip, Error *error) {
    zip_source_t *source = zip_source_buffer_create(NULL, 0, 0, NULL);
    Archive *archive = source ? zip_open_from_source(source, ZIP_TRUNCATE, NULL) : NULL;
    bool built = archive != NULL;
    if (archive) {
        zip_source_keep(source);
    }
    for (size_t i = 0; built && i < count; i++) {
        built = add_member(archive, &members[i]);
    }
    built = built && zip_close(archive) == 0;
    if (!built) {
        zip_discard(archive);
    }
    built = built && copy_source(source, zip);
    zip_source_free(source);
    return built || FAIL(error, "out of memory");
}

typedef struct {
    const FileKind *kind;
    const char *chosen; // NULL if the user named no member
} Choice;

static bool is_candidate(const char *name, const Choice *choice) {
    if (choice->chosen) {
        return strcasecmp(name, choice->chosen) == 0 || strcasecmp(path_name(name), choice->chosen) == 0;
    }
    // macOS adds a "._NAME" of metadata beside each file that it zips.
    return choice->kind->has_name(name) && strncmp(path_name(name), "._", 2) != 0;
}

static bool choose_member(Archive *archive, const Choice *choice, size_t *index, Error *error) {
    size_t found = 0;
    NameList names = {0};
    for (size_t i = 0; i < archive_count(archive); i++) {
        const char *name = archive_name(archive, i);
        if (is_candidate(name, choice)) {
            names_add(&names, name);
            found++;
            *index = i;
        }
    }
    if (found > 1) {
        return FAIL(error, "the zip holds %zu %ss; choose one by adding #NAME to its path: %s", found,
                    choice->kind->noun, names_text(&names));
    }
    return found == 1 ||
           FAIL(error, "the zip holds no %s", choice->chosen ? choice->chosen : choice->kind->noun);
}

static char *take_member(const Buffer *zip, const Choice *choice, Buffer *contents, Error *error) {
    Archive *archive = archive_open(zip->data, zip->size, error);
    size_t index = 0;
    char *name = NULL;
    if (archive && choose_member(archive, choice, &index, error) &&
        archive_read(archive, index, choice->kind->limit, contents, error)) {
        name = memory_format(error, "%s", path_name(archive_name(archive, index)));
    }
    archive_close(archive);
    return name;
}

// Where the member's name begins in "set.zip#game.nes"; NULL if the path names none.
static const char *member_mark(const char *path) {
    return file_exists(path) ? NULL : strrchr(path, '#');
}

static char *file_of(const char *path, Error *error) {
    const char *mark = member_mark(path);
    return memory_format(error, "%.*s", (int)(mark ? (size_t)(mark - path) : strlen(path)), path);
}

bool archive_check_distinct(const char *output, const char *input, Error *error) {
    if (!input) {
        return true;
    }
    char *file = file_of(input, error);
    const bool distinct = file && file_check_distinct(output, file, error);
    free(file);
    return distinct;
}

char *archive_load(const char *path, const FileKind *kind, Buffer *contents, Error *error) {
    const char *mark = member_mark(path);
    char *file = file_of(path, error);
    Buffer bytes = {0};
    char *name = NULL;
    if (file && file_read(mark && !file_exists(file) ? path : file, kind->limit, &bytes, error)) {
        if (mark || (archive_is_zip(bytes.data, bytes.size) && !(kind->may_be_zip && kind->has_name(file)))) {
            name = take_member(&bytes, &(Choice){kind, mark ? mark + 1 : NULL}, contents, error);
            if (!name) {
                error_prefix(error, "%s", file);
            }
            buffer_free(&bytes);
        } else {
            name = memory_format(error, "%s", path_name(file));
            *contents = bytes;
        }
    }
    if (!name) {
        buffer_free(contents);
    }
    free(file);
    return name;
}
