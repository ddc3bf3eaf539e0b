// UPS: records of a distance to skip and bytes to XOR, up to a zero that also takes one place. The records
// cover the longer of the two files, so the same patch runs both ways.
#include "base/memory.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/formats/envelope.h"
#include "workbench/patch/formats/formats.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "flip() takes the first byte of a word as its lowest");

// XORs the bytes before the next zero into the file from `offset`, as far as the file goes. Returns where
// that zero is, or `end`.
static inline const uint8_t *flip(const uint8_t *at, const uint8_t *end, uint8_t *file, size_t size,
                                  uint64_t offset) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    // By words, with no branch on a record's length: there may be millions of short ones.
    for (; end - at >= 8 && offset + 8 <= size; at += 8, offset += 8) {
        uint64_t bits = 0;
        uint64_t word = 0;
        memcpy(&bits, at, 8);
        memcpy(&word, file + offset, 8);
        const uint64_t zeros = (bits - ones) & ~bits & ones << 7; // the lowest bit marks the first zero
        word ^= bits & (zeros ^ (zeros - 1));
        memcpy(file + offset, &word, 8);
        if (zeros != 0) {
            return at + __builtin_ctzll(zeros) / 8;
        }
    }
    for (; at < end && *at != 0; at++, offset++) {
        if (offset < size) {
            file[offset] ^= *at;
        }
    }
    return at;
}

static bool run_records(const Patch *patch, Buffer *file, uint64_t *records, Error *error) {
    const Buffer bytes = *file; // a copy, which writes to the file cannot alias
    const uint8_t *end = patch->body_end;
    const uint64_t longer = MAX(patch->source.size, patch->target.size);
    uint64_t offset = 0;
    uint64_t count = 0;
    for (const uint8_t *at = patch->body; at < end; at++, offset++, count++) {
        uint64_t skip = 0;
        const uint8_t *zero = envelope_read_number(&at, end, &skip)
                                  ? flip(at, end, bytes.data, bytes.size, offset + skip)
                                  : end;
        if (zero == end) {
            return FAIL(error, "the patch is damaged: a record has no end");
        }
        offset += skip + (uint64_t)(zero - at);
        if (offset > longer) {
            return FAIL(error, "the patch is damaged: a record lies past the end of both files");
        }
        at = zero;
    }
    *records = count;
    return true;
}

static bool check(const Patch *patch, uint64_t *records, Error *error) {
    return run_records(patch, &(Buffer){0}, records, error);
}

static bool apply(const Patch *patch, Buffer *file, Error *error) {
    return bytes_resize(file, (size_t)patch->target.size, error) &&
           run_records(patch, file, &(uint64_t){0}, error);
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

const PatchFormatOps ups_format = {"UPS1", envelope_open, check, apply, create};
