// UPS: records of a distance to skip and bytes to XOR, up to a zero that also takes one place. The records
// cover the longer of the two files, so the same patch runs both ways.
#include "base/memory.h"
#include "patch/bytes.h"
#include "patch/formats/envelope.h"
#include "patch/formats/formats.h"

typedef struct {
    uint64_t skip;
    const uint8_t *data;
    size_t length; // without the zero
} Record;

static inline bool read_record(const uint8_t **at, const uint8_t *end, Record *record) {
    if (!envelope_read_number(at, end, &record->skip)) {
        return false;
    }
    const uint8_t *zero = memchr(*at, 0, (size_t)(end - *at));
    if (!zero) {
        return false;
    }
    record->data = *at;
    record->length = (size_t)(zero - *at);
    *at = zero + 1;
    return true;
}

static bool parse(Patch *patch, Error *error) {
    if (!envelope_open(patch, error)) {
        return false;
    }
    uint64_t offset = 0;
    for (const uint8_t *at = patch->body; at < patch->body_end; patch->records++, offset++) {
        Record record;
        if (!read_record(&at, patch->body_end, &record)) {
            return FAIL(error, "the patch is damaged: a record has no end");
        }
        offset += record.skip + record.length;
        if (offset > MAX(patch->source.size, patch->target.size)) {
            return FAIL(error, "the patch is damaged: a record lies past the end of both files");
        }
    }
    return true;
}

static void flip(uint8_t *bytes, const uint8_t *bits, size_t length) {
    typedef uint8_t Chunk __attribute__((vector_size(16), aligned(1), may_alias));
    size_t at = 0;
    for (; at + sizeof(Chunk) <= length; at += sizeof(Chunk)) {
        *(Chunk *)(bytes + at) ^= *(const Chunk *)(bits + at);
    }
    for (; at < length; at++) {
        bytes[at] ^= bits[at];
    }
}

static bool apply(const Patch *patch, Buffer *file, Error *error) {
    if (!bytes_resize(file, (size_t)patch->target.size, error)) {
        return false;
    }
    size_t offset = 0;
    Record record;
    for (const uint8_t *at = patch->body; read_record(&at, patch->body_end, &record);
         offset += record.length + 1) {
        offset += (size_t)record.skip;
        if (offset < file->size) {
            flip(file->data + offset, record.data, MIN(record.length, file->size - offset));
        }
    }
    return true;
}

static PatchVerdict create(const Buffer *source, const Buffer *target, Buffer *patch, Error *error) {
    (void)error;
    envelope_begin(patch, source, target);
    const size_t size = MAX(source->size, target->size);
    for (size_t done = 0, start = 0; (start = bytes_next_change(source, target, done, size)) < size;) {
        envelope_write_number(patch, start - done);
        done = start;
        while (bytes_at(source, done) != bytes_at(target, done)) {
            done++;
        }
        done++; // equal bytes give the closing zero
        uint8_t *room = buffer_extend(patch, done - start);
        for (size_t at = start; room && at < done; at++) {
            room[at - start] = bytes_at(source, at) ^ bytes_at(target, at);
        }
    }
    envelope_end(patch, source, target);
    return PATCH_DONE;
}

const Format ups_format = {"UPS1", parse, apply, create};
