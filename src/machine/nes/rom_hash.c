#include "machine/nes/rom_hash.h"

#include <stdlib.h>
#include <string.h>

static size_t round_up(size_t size) {
    size_t power = size ? 1 : 0;
    while (power < size) {
        power *= 2;
    }
    return power;
}

// FCEUX rounds both sizes up, fills its buffers with $FF and reads as much of the file as fits (ines.cpp).
static Digest fceux_hash(const Rom *rom, DigestKind kind) {
    const size_t size = round_up(rom->prg_size) + round_up(rom->chr_size);
    const size_t present = rom->file.size - (size_t)(rom->prg - rom->file.data);
    if (size <= present) {
        return digest_of(kind, rom->prg, size);
    }
    Digest digest = {0};
    uint8_t *padded = malloc(size);
    if (padded) {
        memcpy(padded, rom->prg, present);
        memset(padded + present, 0xFF, size - present);
        digest = digest_of(kind, padded, size);
    }
    free(padded);
    return digest;
}

Digest rom_hash(const Rom *rom, RomPart part, DigestKind kind) {
    return part == ROM_PART_FILE   ? digest_of(kind, rom->file.data, rom->file.size)
           : part == ROM_PART_DATA ? digest_of(kind, rom->prg, (size_t)rom->prg_size + rom->chr_size)
                                   : fceux_hash(rom, kind);
}

bool rom_match(const Rom *rom, const Digest *digest, RomPart *part) {
    // The likeliest part goes first, so that the usual case costs one hash.
    const size_t first = digest->kind == DIGEST_SHA1 ? ROM_PART_FILE : ROM_PART_DATA;
    for (size_t i = 0; i < ROM_PART_COUNT; i++) {
        *part = (RomPart)((first + i) % ROM_PART_COUNT);
        const Digest ours = rom_hash(rom, *part, digest->kind);
        if (digest_equal(&ours, digest)) {
            return true;
        }
    }
    return false;
}

const char *rom_part_name(RomPart part) {
    static const char *const names[] = {"the whole file", "PRG and CHR", "PRG and CHR as FCEUX pads them"};
    return names[part];
}
