// The files inside a .bk2 or a .tasproj (ZipStateLoader.cs and BinaryStateLump.cs in BizHawk).
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/archive.h"
#include "base/bytes.h"
#include "base/memory.h"
#include "movie/formats/bk2.h"

static const char branch_folder[] = "Branches";

static const struct {
    const char *stem;
    size_t limit;
    bool with_branches; // "BizState 1.0" says whether their savestates, and the saved game, are packed
} wanted[] = {
    {"Header", HEADER_LIMIT, false},        {"Input Log", MOVIE_FILE_LIMIT, false},
    {"Comments", HEADER_LIMIT, false},      {"Subtitles", HEADER_LIMIT, false},
    {"Markers", HEADER_LIMIT, false},       {"SyncSettings", SAVE_RAM_LIMIT, false},
    {"MovieSaveRam", SAVE_RAM_LIMIT, true}, {"BizState 1", HEADER_LIMIT, true},
};

static bool has_stem(const char *name, const char *stem) {
    Span rest = span_of(name);
    return span_is(span_cut(&rest, '.'), stem);
}

static size_t kind_of(const char *name) {
    size_t kind = 0;
    while (kind < COUNT_OF(wanted) && !has_stem(name, wanted[kind].stem)) {
        kind++;
    }
    return kind;
}

static bool is_branch(const char *name) {
    const size_t length = strlen(branch_folder);
    return strncmp(name, branch_folder, length) == 0 && (name[length] == '/' || name[length] == '\\');
}

// Leaves out the folder that someone zipped the members in.
static const char *own_name(const char *path) {
    const char *name = path;
    for (size_t length; !is_branch(name) && name[length = strcspn(name, "/\\")];) {
        name += length + 1;
    }
    return name;
}

const Buffer *bk2_member(const Bk2Members *members, const char *stem) {
    static const Buffer absent = {0};
    for (size_t i = 0; i < members->count; i++) {
        if (has_stem(members->items[i].name, stem)) {
            return &members->items[i].contents;
        }
    }
    return &absent;
}

bool bk2_members_add(Bk2Members *members, const char *name, Buffer *contents, Error *error) {
    char *copy = memory_format(error, "%s", name);
    if (!copy ||
        !memory_reserve(&members->items, &members->capacity, members->count + 1, sizeof(Bk2Member), error)) {
        free(copy);
        buffer_free(contents);
        return false;
    }
    members->branch_bytes += is_branch(name) ? contents->size : 0;
    members->items[members->count++] = (Bk2Member){copy, *contents};
    *contents = (Buffer){0};
    return true;
}

// How large the member may be; 0 if it is not wanted. Counts the branches as their headers go by.
static size_t note_member(Bk2Members *members, const char *name) {
    if (is_branch(name)) {
        const char *file = name + strlen(branch_folder) + 1;
        members->branch_count += strncmp(file, "Header", strlen("Header")) == 0;
        const bool is_file = file[0] && file[0] != '.';
        return is_file && !members->branches_lost ? MAX(MOVIE_FILE_LIMIT - members->branch_bytes, 1) : 0;
    }
    const size_t kind = kind_of(name);
    return kind < COUNT_OF(wanted) && !bk2_member(members, wanted[kind].stem)->data ? wanted[kind].limit : 0;
}

static bool read_archive(Bk2Members *members, Archive *archive, Error *error) {
    for (size_t i = 0; i < archive_count(archive); i++) {
        const char *name = own_name(archive_name(archive, i));
        const size_t limit = note_member(members, name);
        Buffer contents = {0};
        if (limit > 0 && !(archive_read(archive, i, limit, &contents, error) &&
                           bk2_members_add(members, name, &contents, error))) {
            if (!is_branch(name)) {
                return false;
            }
            members->branches_lost = true;
        }
    }
    return true;
}

// The header that stands before each member's data.
enum {
    AT_FLAGS = 6,
    AT_METHOD = 8,
    AT_CRC = 14,
    AT_SIZE = 18,
    AT_NAME_SIZE = 26,
    AT_EXTRA_SIZE = 28,
    AT_NAME = 30
};
enum { CRC_COMES_LATER = 8, METHOD_STORED = 0, INFLATE_CHUNK = 1 << 16 };

typedef enum { MEMBER_WHOLE, MEMBER_CUT, MEMBER_DAMAGED } MemberState;

static MemberState inflate_member(z_stream *stream, size_t limit, Buffer *contents) {
    int status = inflateInit2(stream, -MAX_WBITS);
    while (status == Z_OK && contents->size <= limit &&
           (stream->next_out = buffer_extend(contents, INFLATE_CHUNK))) {
        stream->avail_out = INFLATE_CHUNK;
        status = inflate(stream, Z_NO_FLUSH);
        buffer_truncate(contents, contents->size - stream->avail_out);
    }
    inflateEnd(stream);
    return status == Z_STREAM_END ? MEMBER_WHOLE : status == Z_BUF_ERROR ? MEMBER_CUT : MEMBER_DAMAGED;
}

// Moves `*data` past the member.
static MemberState unpack(const uint8_t *header, const uint8_t **data, const uint8_t *end, size_t limit,
                          Buffer *contents) {
    z_stream stream = {.next_in = *data, .avail_in = (uInt)(end - *data)};
    MemberState state;
    if (bytes_little(header + AT_METHOD, 2) == METHOD_STORED) {
        const size_t size = bytes_little(header + AT_SIZE, 4);
        buffer_append(contents, *data, MIN(size, stream.avail_in));
        state = size <= stream.avail_in ? MEMBER_WHOLE : MEMBER_CUT;
        *data += contents->size;
    } else {
        state = inflate_member(&stream, limit, contents);
        *data = stream.next_in;
    }
    const bool spoilt = state == MEMBER_WHOLE && !(header[AT_FLAGS] & CRC_COMES_LATER) &&
                        crc32_z(0, contents->data, contents->size) != bytes_little(header + AT_CRC, 4);
    return spoilt || contents->size > limit || contents->failed ? MEMBER_DAMAGED : state;
}

// BizHawk writes the greenzone last, and that is where a save that fails usually ends.
static bool salvage(Bk2Members *members, const uint8_t *at, const uint8_t *end, Error *error) {
    bool reached_greenzone = false;
    while (end - at >= AT_NAME) {
        const uint8_t *header = at++;
        const size_t name_size =
            memcmp(header, "PK\3\4", 4) == 0 ? bytes_little(header + AT_NAME_SIZE, 2) : 0;
        const size_t skip = name_size ? AT_NAME + name_size + bytes_little(header + AT_EXTRA_SIZE, 2) : 0;
        char path[256] = "";
        if (name_size == 0 || name_size >= sizeof path || skip > (size_t)(end - header)) {
            continue;
        }
        const char *name = own_name(memcpy(path, header + AT_NAME, name_size));
        const size_t limit = note_member(members, name);
        reached_greenzone |= has_stem(name, "GreenZone");
        at = header + skip;
        Buffer contents = {0};
        const MemberState state = limit > 0 ? unpack(header, &at, end, limit, &contents) : MEMBER_WHOLE;
        const bool log_cut = state == MEMBER_CUT && has_stem(name, "Input Log");
        while (log_cut && contents.size > 0 && contents.data[contents.size - 1] != '\n') {
            buffer_truncate(&contents, contents.size - 1);
        }
        members->log_cut |= log_cut;
        if (state != MEMBER_WHOLE && !log_cut) {
            buffer_free(&contents);
            break;
        }
        if (limit > 0 && !bk2_members_add(members, name, &contents, error)) {
            return false;
        }
    }
    members->branches_lost = !reached_greenzone;
    return true;
}

bool bk2_members_read(Bk2Members *members, const uint8_t *bytes, size_t size, Error *error) {
    if (!archive_is_zip(bytes, size)) {
        return FAIL(error, "this is not a BizHawk movie, which is a zip");
    }
    Archive *archive = archive_open(bytes, size, error);
    members->cut = !archive;
    const bool read = archive
                          ? read_archive(members, archive, error)
                          : salvage(members, bytes, bytes + size, error) &&
                                bk2_member(members, "Header")->data && bk2_member(members, "Input Log")->data;
    archive_close(archive);
    return read;
}

bool bk2_members_zip(const Bk2Members *members, bool only_branches, Buffer *zip, Error *error) {
    ArchiveMember *chosen = memory_new(members->count, sizeof *chosen, error);
    size_t count = 0;
    for (size_t i = 0; chosen && i < members->count; i++) {
        const Bk2Member *member = &members->items[i];
        const size_t kind = kind_of(member->name);
        if (!only_branches || kind == COUNT_OF(wanted) || wanted[kind].with_branches) {
            chosen[count++] = (ArchiveMember){member->name, &member->contents};
        }
    }
    const bool built = chosen && archive_build(chosen, count, zip, error);
    free(chosen);
    return built;
}

void bk2_members_free(Bk2Members *members) {
    for (size_t i = 0; i < members->count; i++) {
        free(members->items[i].name);
        buffer_free(&members->items[i].contents);
    }
    free(members->items);
    *members = (Bk2Members){0};
}
