#include "workbench/patch/mismatch.h"

#include <inttypes.h>
#include <zlib.h>

#include "machine/nes/rom.h"
#include "workbench/patch/bytes.h"

enum { COPIER_HEADER_SIZE = 512, NES2_MARK = 0x08, HEADER_VARIANTS = 4 * 2 * 2 * 3 * 2 * 4 * 2 };

static bool has_nes_header(const Buffer *file) {
    return file->size >= ROM_HEADER_SIZE && memcmp(file->data, "NES\x1A", 4) == 0;
}

static uint8_t take_digit(uint32_t *number, uint32_t base) {
    const uint32_t digit = *number % base;
    *number /= base;
    return (uint8_t)digit;
}

// The ways in which dumps commonly write the header of one cartridge: iNES 1 or NES 2.0, cleaned of a
// ripper's name, and with either mirroring and battery bit. They are few, so a CRC that fits is no accident.
static void vary_header(const uint8_t *own, uint32_t variant, uint8_t header[ROM_HEADER_SIZE]) {
    static const uint8_t work_ram[] = {0x00, 0x07, 0x70};
    memset(header, 0, ROM_HEADER_SIZE);
    memcpy(header, own, 6);
    header[6] = (uint8_t)((own[6] & 0xFC) | take_digit(&variant, 4));
    header[7] = take_digit(&variant, 2) ? own[7] & 0xF3 : 0;
    if (take_digit(&variant, 2)) {
        header[7] |= NES2_MARK;
        header[10] = work_ram[take_digit(&variant, 3)];
        header[11] = take_digit(&variant, 2) ? 0x07 : 0;
        header[12] = take_digit(&variant, 4);
        header[15] = take_digit(&variant, 2);
    }
}

static void explain_nes_header(const Buffer *file, uint32_t wanted_crc, Buffer *cause) {
    const Fingerprint body = patch_fingerprint(file->data + ROM_HEADER_SIZE, file->size - ROM_HEADER_SIZE);
    for (uint32_t variant = 0; variant < HEADER_VARIANTS; variant++) {
        uint8_t header[ROM_HEADER_SIZE];
        vary_header(file->data, variant, header);
        if (crc32_combine(patch_fingerprint(header, sizeof header).crc, body.crc, (z_off_t)body.size) ==
            wanted_crc) {
            buffer_append_text(cause, "only the 16-byte NES header differs; to use the one that the patch "
                                      "expects, give `patch apply` --nes-header '");
            bytes_write_hex(cause, header, sizeof header);
            buffer_append_text(cause, "'");
            return;
        }
    }
    buffer_format(cause,
                  "it may be another release of the game, or have an unusual header (the CRC32 without "
                  "the header is %08X)",
                  body.crc);
}

static void explain_size(const Buffer *file, Fingerprint wanted, size_t header, const char *kind,
                         Buffer *cause) {
    if (file->size == wanted.size + header &&
        patch_fingerprint(file->data + header, file->size - header).crc == wanted.crc) {
        buffer_format(cause,
                      "it matches without its %zu-byte %s header; to patch what lies behind the header, "
                      "give `patch apply` --skip-header %zu",
                      header, kind, header);
    } else if (file->size + header == wanted.size) {
        buffer_format(cause,
                      "it is %zu bytes short, so the patch may be for a dump with the %zu-byte %s header",
                      header, header, kind);
    }
}

void mismatch_explain(const Buffer *file, Fingerprint found, Fingerprint wanted, const char *known_cause,
                      Error *error) {
    Buffer cause = {0};
    if (known_cause) {
        buffer_append_text(&cause, known_cause);
    } else if (file->size == wanted.size && has_nes_header(file)) {
        explain_nes_header(file, wanted.crc, &cause);
    } else {
        explain_size(file, wanted, ROM_HEADER_SIZE, "NES", &cause);
        explain_size(file, wanted, COPIER_HEADER_SIZE, "SNES copier", &cause);
    }
    error_set(error,
              "the patch is for a file of %" PRIu64 " bytes with CRC32 %08X, and this one has %" PRIu64
              " bytes and CRC32 %08X%s%s",
              wanted.size, wanted.crc, found.size, found.crc, cause.size > 0 ? ": " : "",
              buffer_text(&cause));
    buffer_free(&cause);
}

bool mismatch_set_nes_header(Buffer *file, const char *hex, Error *error) {
    Buffer headed = {0};
    if (!bytes_read_hex(hex, &headed, NULL, error) ||
        !((headed.size == ROM_HEADER_SIZE && has_nes_header(&headed)) ||
          FAIL(error, "an NES header is 16 bytes that begin 4E 45 53 1A"))) {
        buffer_free(&headed);
        return false;
    }
    const size_t old = has_nes_header(file) ? ROM_HEADER_SIZE : 0;
    buffer_append(&headed, buffer_text(file) + old, file->size - old);
    buffer_free(file);
    *file = headed;
    return buffer_ok(file, error);
}
