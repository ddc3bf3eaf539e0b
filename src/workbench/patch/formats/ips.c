// IPS and IPS32: records of an offset and bytes, or a run of one byte, up to an end mark. The mark is also a
// possible offset, which the reader must tell apart and the writer must avoid.
#include <ctype.h>

#include "base/memory.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/formats/formats.h"

enum { LONGEST_RECORD = 0xFFFF, CUT_WIDTH = 3, IPS_REACH = 1 << 24 };

typedef struct {
    const char *mark;
    size_t width; // of the mark and of an offset
} Dialect;

static const Dialect dialects[] = {[PATCH_IPS] = {"EOF", 3}, [PATCH_IPS32] = {"EEOF", 4}};

typedef struct {
    uint64_t offset;
    size_t length;
    const uint8_t *data; // one byte, for a run
    bool run;
} Record;

// Returns where the next record starts; NULL if this one is cut short.
static inline const uint8_t *read_record(const uint8_t *at, const uint8_t *end, size_t width,
                                         Record *record) {
    const size_t left = (size_t)(end - at);
    if (left < width + 2) {
        return NULL;
    }
    const size_t length = (size_t)bytes_big(at + width, 2);
    const size_t size = width + 2 + (length > 0 ? length : 3);
    if (left < size) {
        return NULL;
    }
    const uint8_t *data = at + width + 2;
    const uint64_t offset = bytes_big(at, 4) >> (8 * (4 - width)); // a fixed width is one load
    *record = length > 0 ? (Record){offset, length, data, false}
                         : (Record){offset, (size_t)bytes_big(data, 2), data + 2, true};
    return at + size;
}

// Old transfer programs and text editors leave such bytes at the end of a file.
static const uint8_t *start_of_padding(const uint8_t *start, const uint8_t *end) {
    while (end > start && (end[-1] == 0 || end[-1] == 0x1A || isspace(end[-1]))) {
        end--;
    }
    return end;
}

// In any encoding of one byte for ASCII.
static bool is_text(const uint8_t *start, const uint8_t *end) {
    while (start < end && (*start >= ' ' || isspace(*start))) {
        start++;
    }
    return start == end;
}

typedef enum { ENDING_NONE, ENDING_POSSIBLE, ENDING_CLEAN } Ending;

// Judges what follows a mark. Only a clean ending rules out that the mark is an offset.
static Ending read_ending(Patch *patch, const uint8_t *rest, const uint8_t *padding, const uint8_t *end) {
    const size_t left = (size_t)(end - rest);
    if (left == CUT_WIDTH && patch->format == PATCH_IPS) {
        patch->cuts = true;
        patch->cut_size = (uint32_t)bytes_big(rest, CUT_WIDTH);
        return ENDING_CLEAN;
    }
    // EBP puts JSON there, and authors their names.
    if (rest < padding && ((rest[0] == '{' && padding[-1] == '}') || is_text(rest, padding))) {
        patch->metadata = (Span){(const char *)rest, (size_t)(padding - rest)};
        return ENDING_POSSIBLE;
    }
    patch->ignored = left;
    // Some tools write a size after EEOF, but Atmosphere, whose format it is, reads none.
    const bool size_field = patch->format == PATCH_IPS32 && (left == 3 || left == 4);
    return left == 0 || size_field ? ENDING_CLEAN : rest >= padding ? ENDING_POSSIBLE : ENDING_NONE;
}

static bool parse(Patch *patch, Error *error) {
    const Dialect dialect = dialects[patch->format];
    const uint8_t *end = patch->body_end;
    const uint8_t *padding = start_of_padding(patch->body, end);
    Patch so_far = *patch;
    Ending best = ENDING_NONE;
    const char *fault = "it is cut short: its records do not lead to the end mark";
    uint64_t written = 0;
    for (const uint8_t *at = patch->body; best != ENDING_CLEAN; so_far.records++) {
        if ((size_t)(end - at) >= dialect.width && at[0] == (uint8_t)dialect.mark[0] &&
            memcmp(at, dialect.mark, dialect.width) == 0) {
            Patch ended = so_far;
            ended.body_end = at;
            const Ending ending = read_ending(&ended, at + dialect.width, padding, end);
            if (ending != ENDING_NONE) {
                *patch = ended;
                best = ending;
            }
            fault = "the bytes after its end mark are not records, a size or text";
        }
        Record record;
        at = read_record(at, end, dialect.width, &record);
        if (!at || record.length == 0) {
            fault = at ? "it holds a run of no bytes" : fault;
            break;
        }
        so_far.start = so_far.records == 0 ? record.offset : MIN(so_far.start, record.offset);
        so_far.reach = MAX(so_far.reach, record.offset + record.length);
        written += record.length;
    }
    if (written > 2 * (uint64_t)PATCH_FILE_LIMIT) {
        return FAIL(error, "the patch writes more than the limit of %d MiB", 2 * (PATCH_FILE_LIMIT >> 20));
    }
    return best != ENDING_NONE || FAIL(error, "the patch is damaged: %s", fault);
}

// Only the records lead to the end mark, so parsing has been through them all.
static bool check(const Patch *patch, uint64_t *records, Error *error) {
    (void)error;
    *records = patch->records;
    return true;
}

static bool apply(const Patch *patch, Buffer *file, Error *error) {
    if (!bytes_resize(file, MAX(file->size, (size_t)patch->reach), error)) {
        return false;
    }
    Record record;
    for (const uint8_t *at = patch->body;
         (at = read_record(at, patch->body_end, dialects[patch->format].width, &record));) {
        if (record.run) {
            memset(file->data + record.offset, record.data[0], record.length);
        } else {
            memcpy(file->data + record.offset, record.data, record.length);
        }
    }
    if (patch->cuts) {
        buffer_truncate(file, patch->cut_size);
    }
    return true;
}

static bool holds(const Buffer *file, uint64_t offset, uint8_t byte) {
    return offset < file->size && file->data[offset] == byte;
}

size_t ips_unchanged_ends(const Patch *patch, const Buffer *file, size_t header) {
    size_t count = 0;
    Record record;
    for (const uint8_t *at = patch->body;
         (at = read_record(at, patch->body_end, dialects[patch->format].width, &record));) {
        const size_t last = record.length - 1;
        count += holds(file, record.offset - header, record.data[0]);
        count += holds(file, record.offset + last - header, record.data[record.run ? 0 : last]);
    }
    return count;
}

typedef struct {
    Dialect dialect;
    const Buffer *source;
    const Buffer *target;
    Buffer *patch;
} Writer;

static void write_big(Buffer *patch, size_t value, size_t width) {
    uint8_t *room = buffer_extend(patch, width);
    for (size_t i = 0; room && i < width; i++) {
        room[i] = (uint8_t)(value >> (8 * (width - 1 - i)));
    }
}

// Writes the target's bytes from `start` to `end` as one kind of record.
static void write_records(const Writer *writer, size_t start, size_t end, bool run) {
    const size_t width = writer->dialect.width;
    while (start < end) {
        // One byte earlier, the offset no longer spells the mark. That byte need not belong to the run.
        const bool unlucky = start == bytes_big((const uint8_t *)writer->dialect.mark, width);
        start -= unlucky ? 1 : 0;
        const size_t length = unlucky && run ? 2 : MIN(end - start, LONGEST_RECORD);
        const bool as_run = run && !unlucky;
        write_big(writer->patch, start, width);
        write_big(writer->patch, length, as_run ? 4 : 2);
        buffer_append(writer->patch, writer->target->data + start, as_run ? 1 : length);
        start += length;
    }
}

// A run gets its own record where that saves more than the extra record heads cost.
static void write_stretch(const Writer *writer, size_t start, size_t end) {
    const uint8_t *bytes = writer->target->data;
    const size_t head = writer->dialect.width + 2;
    for (size_t at = start; at < end;) {
        size_t after = at + 1;
        while (after < end && bytes[after] == bytes[at]) {
            after++;
        }
        if (after - at > 3 && after - at > 3 + (at > start ? head : 0) + (after < end ? head : 0)) {
            write_records(writer, start, at, false);
            write_records(writer, at, after, true);
            start = after;
        }
        at = after;
    }
    write_records(writer, start, end, false);
}

// Unchanged bytes stay inside a stretch while they cost less than a new record head.
static size_t end_of_stretch(const Writer *writer, size_t start) {
    size_t end = start + 1;
    for (size_t at = end; at < writer->target->size && at < end + writer->dialect.width + 2; at++) {
        end = writer->target->data[at] != bytes_at(writer->source, at) ? at + 1 : end;
    }
    return end;
}

static void write_changes(const Writer *writer) {
    const size_t size = writer->target->size;
    size_t end = 0;
    for (size_t start = 0; (start = bytes_next_change(writer->source, writer->target, end, size)) < size;) {
        end = end_of_stretch(writer, start);
        write_stretch(writer, start, end);
    }
    if (size > writer->source->size && end < size) { // only a record can make the file grow
        write_records(writer, size - 1, size, false);
    }
    buffer_append_text(writer->patch, writer->dialect.mark);
}

static PatchVerdict create_ips(const Buffer *source, const Buffer *target, Buffer *patch, Error *error) {
    const bool cuts = target->size < source->size;
    if (target->size > IPS_REACH || (cuts && target->size == IPS_REACH)) {
        return REFUSE(error, "IPS cannot describe %s 16 MiB; use BPS",
                      target->size > IPS_REACH ? "a file of more than" : "a cut to exactly");
    }
    write_changes(&(Writer){dialects[PATCH_IPS], source, target, patch});
    if (cuts) {
        write_big(patch, target->size, CUT_WIDTH);
    }
    return PATCH_DONE;
}

static PatchVerdict create_ips32(const Buffer *source, const Buffer *target, Buffer *patch, Error *error) {
    if (target->size < source->size) {
        return REFUSE(error, "IPS32 cannot make a file shorter; use BPS");
    }
    write_changes(&(Writer){dialects[PATCH_IPS32], source, target, patch});
    return PATCH_DONE;
}

const PatchFormatOps ips_format = {"PATCH", parse, check, apply, create_ips};
const PatchFormatOps ips32_format = {"IPS32", parse, check, apply, create_ips32};
