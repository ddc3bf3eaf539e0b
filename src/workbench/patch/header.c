#include "workbench/patch/header.h"

#include <inttypes.h>
#include <zlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "machine/nes/rom.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/formats/formats.h"

enum { NES_MAGIC_SIZE = 4, NES_BANK_SIZE = 0x2000 };
enum { COPIER_HEADER_SIZE = 512, NES2_MARK = 0x08, HEADER_VARIANTS = 4 * 2 * 2 * 3 * 2 * 4 * 2 };

static bool has_nes_header(const Buffer *file) {
    return file->size >= ROM_HEADER_SIZE && memcmp(file->data, "NES\x1A", NES_MAGIC_SIZE) == 0;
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

static bool replace_start(Buffer *file, size_t old_size, const void *bytes, size_t size, Error *error) {
    const size_t rest = file->size - old_size;
    if (!bytes_resize(file, MAX(file->size, size + rest), error)) {
        return false;
    }
    if (file->size > 0) {
        memmove(file->data + size, file->data + old_size, rest);
        memcpy(file->data, bytes, size);
    }
    buffer_truncate(file, size + rest);
    return true;
}

static PatchFingerprint fingerprint_behind(const Buffer *file, size_t header) {
    return patch_fingerprint(file->data + header, file->size - header);
}

bool header_remove(HeaderChange *change, Buffer *file, size_t size, Error *error) {
    buffer_append(&change->removed, file->data, size);
    return buffer_ok(&change->removed, error) && replace_start(file, size, "", 0, error);
}

static void fit_nes_header(Buffer *file, uint32_t wanted_crc, Buffer *note) {
    const PatchFingerprint body = fingerprint_behind(file, ROM_HEADER_SIZE);
    const uint32_t own = patch_fingerprint(file->data, ROM_HEADER_SIZE).crc;
    for (uint32_t variant = 0; variant < HEADER_VARIANTS; variant++) {
        uint8_t header[ROM_HEADER_SIZE];
        vary_header(file->data, variant, header);
        const uint32_t crc = patch_fingerprint(header, sizeof header).crc;
        if (crc != own && crc32_combine(crc, body.crc, (z_off_t)body.size) == wanted_crc) {
            memcpy(file->data, header, sizeof header);
            buffer_append_text(note, "the patch is for this ROM with another header, so that one is used: ");
            bytes_write_hex(note, header, sizeof header);
            return;
        }
    }
}

bool header_fit_checksum(HeaderChange *change, Buffer *file, PatchFingerprint wanted, Buffer *note,
                         Error *error) {
    const uint64_t extra = file->size - wanted.size;
    if (extra == 0 && has_nes_header(file)) {
        fit_nes_header(file, wanted.crc, note);
    }
    if ((extra != ROM_HEADER_SIZE && extra != COPIER_HEADER_SIZE) || file->size < extra ||
        fingerprint_behind(file, (size_t)extra).crc != wanted.crc) {
        return true;
    }
    buffer_format(note, "the patch is for this ROM without its %" PRIu64 "-byte header; the header is kept",
                  extra);
    return header_remove(change, file, (size_t)extra, error);
}

bool header_is_missing(const char *name, const Buffer *file) {
    return name && (path_has_extension(name, ".nes") || path_has_extension(name, ".unh")) && file->size > 0 &&
           file->size % NES_BANK_SIZE == 0 && !has_nes_header(file);
}

void header_mark_missing(PatchFormat format, Buffer *source, const Buffer *target) {
    if ((format == PATCH_IPS || format == PATCH_IPS32) && target->size > 0) {
        source->data[0] = (uint8_t)~target->data[0];
    }
}

// No patch for a ROM with a header changes "NES". And a record begins and ends with a byte that it changes,
// so one that finds that byte already in place is at the wrong offset.
static bool counts_header(const Patch *patch, const Buffer *file) {
    return patch->records > 0 && patch->start >= NES_MAGIC_SIZE &&
           (patch->reach - file->size - 1 < ROM_HEADER_SIZE ||
            ips_unchanged_ends(patch, file, ROM_HEADER_SIZE) <= ips_unchanged_ends(patch, file, 0));
}

bool header_fit_ips(HeaderChange *change, Buffer *file, const Patch *patch, Buffer *note, Error *error) {
    if (!counts_header(patch, file)) {
        return true;
    }
    buffer_format(
        note,
        "the ROM has no NES header, so every change is made 16 bytes earlier%s; if the patch is for a "
        "ROM with no header, give --skip-header 0",
        patch->start < ROM_HEADER_SIZE ? ", and changes to the header are left out" : "");
    change->added = ROM_HEADER_SIZE;
    return replace_start(file, 0, (uint8_t[ROM_HEADER_SIZE]){0}, ROM_HEADER_SIZE, error);
}

bool header_restore(HeaderChange *change, Buffer *file, Error *error) {
    const bool restored = change->added + change->removed.size == 0 ||
                          replace_start(file, MIN(change->added, file->size), buffer_text(&change->removed),
                                        change->removed.size, error);
    buffer_free(&change->removed);
    return restored;
}

bool header_set_nes(Buffer *file, const char *hex, Error *error) {
    Buffer header = {0};
    const bool set =
        bytes_read_hex(hex, &header, NULL, error) &&
        ((header.size == ROM_HEADER_SIZE && has_nes_header(&header)) ||
         FAIL(error, "an NES header is 16 bytes that begin 4E 45 53 1A")) &&
        replace_start(file, has_nes_header(file) ? ROM_HEADER_SIZE : 0, header.data, header.size, error);
    buffer_free(&header);
    return set;
}

void header_explain_mismatch(const Buffer *file, PatchFingerprint found, PatchFingerprint wanted,
                             const char *known_cause, Error *error) {
    error_set(error,
              "the patch is for a file of %" PRIu64 " bytes with CRC32 %08X, and this one has %" PRIu64
              " bytes and CRC32 %08X",
              wanted.size, wanted.crc, found.size, found.crc);
    if (known_cause) {
        error_set(error, "%s: %s", error->text, known_cause);
    } else if (file->size == wanted.size && has_nes_header(file)) {
        error_set(error,
                  "%s: it may be another release of the game, or have an unusual header (the CRC32 without "
                  "the header is %08X)",
                  error->text, fingerprint_behind(file, ROM_HEADER_SIZE).crc);
    } else if (file->size + ROM_HEADER_SIZE == wanted.size) {
        error_set(error,
                  "%s: the patch may be for a dump with the 16-byte NES header; `patch apply --nes-header` "
                  "adds one",
                  error->text);
    } else if (file->size + COPIER_HEADER_SIZE == wanted.size) {
        error_set(error, "%s: the patch may be for a dump with the 512-byte SNES copier header", error->text);
    }
}
