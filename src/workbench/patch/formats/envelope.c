#include "workbench/patch/formats/envelope.h"

#include <inttypes.h>

#include "base/memory.h"
#include "workbench/patch/bytes.h"

enum { MAGIC_SIZE = 4, CRC_SIZE = 4, FOOTER_SIZE = 3 * CRC_SIZE };

void envelope_write_number(Buffer *patch, uint64_t number) {
    uint8_t bytes[ENVELOPE_NUMBER_LIMIT];
    buffer_append(patch, bytes, envelope_spell_number(number, bytes));
}

bool envelope_open(Patch *patch, Error *error) {
    const size_t size = (size_t)(patch->body_end - patch->body);
    if (size < FOOTER_SIZE) {
        return FAIL(error, "the patch is damaged: it is cut short");
    }
    const uint32_t stored = (uint32_t)bytes_little(patch->body_end - CRC_SIZE, CRC_SIZE);
    const uint32_t found = patch_fingerprint(patch->body - MAGIC_SIZE, MAGIC_SIZE + size - CRC_SIZE).crc;
    if (found != stored) {
        return FAIL(error, "the patch is damaged or cut short: its CRC32 is %08X, and should be %08X", found,
                    stored);
    }
    patch->body_end -= FOOTER_SIZE;
    patch->source.crc = (uint32_t)bytes_little(patch->body_end, CRC_SIZE);
    patch->target.crc = (uint32_t)bytes_little(patch->body_end + CRC_SIZE, CRC_SIZE);
    if (!envelope_read_number(&patch->body, patch->body_end, &patch->source.size) ||
        !envelope_read_number(&patch->body, patch->body_end, &patch->target.size)) {
        return FAIL(error, "the patch is damaged: a file size is missing or overflows");
    }
    const uint64_t larger = MAX(patch->source.size, patch->target.size);
    return larger <= PATCH_FILE_LIMIT ||
           FAIL(error, "the patch declares a file of %" PRIu64 " bytes; the limit is %d MiB", larger,
                PATCH_FILE_LIMIT >> 20);
}

void envelope_begin(Buffer *patch, const Buffer *source, const Buffer *target) {
    envelope_write_number(patch, source->size);
    envelope_write_number(patch, target->size);
}

static void write_crc(Buffer *patch, const Buffer *of) {
    const uint32_t crc = patch_fingerprint(of->data, of->size).crc;
    for (uint32_t i = 0; i < CRC_SIZE; i++) {
        buffer_append_byte(patch, (uint8_t)(crc >> (8 * i)));
    }
}

void envelope_end(Buffer *patch, const Buffer *source, const Buffer *target) {
    write_crc(patch, source);
    write_crc(patch, target);
    write_crc(patch, patch);
}
