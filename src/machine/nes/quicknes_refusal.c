#include "machine/nes/quicknes_refusal.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "machine/nes/rom_hash.h"

enum { MOST_RAM = 0x2000 };

// mapper.cpp in the core.
static const uint8_t mappers[] = {0,   1,   2,   3,   4,   7,   9,   10,  11,  15,  19,  21,  22,  23,
                                  24,  25,  26,  30,  32,  33,  34,  60,  66,  69,  70,  71,  73,  75,
                                  78,  79,  85,  86,  87,  88,  89,  93,  94,  97,  113, 140, 152, 154,
                                  156, 180, 184, 190, 193, 206, 207, 232, 240, 241, 244, 246};

// load_ines in the core's cart.hpp.
static const char *nes2_refusal(const Rom *rom) {
    const uint8_t *header = rom->file.data;
    // It makes one exception, for Pac-Man Championship Edition.
    if (header[8] != 0 && !(header[6] == 0x32 && header[7] == 0x18 && header[8] == 0x30)) {
        return "its NES 2.0 header names a submapper, or a mapper over 255";
    }
    if (rom->prg_ram_size > MOST_RAM || (header[11] != 0 && rom->chr_ram_size > MOST_RAM)) {
        return "its NES 2.0 header asks for more than 8 KiB of PRG RAM or CHR RAM";
    }
    if (header[11] != 0 && rom->chr_size != 0) {
        return "its NES 2.0 header asks for both CHR ROM and CHR RAM";
    }
    if (header[12] & 1) {
        return "its NES 2.0 header says that it is a PAL or Dendy game";
    }
    if (header[14] != 0 || (header[9] & 0x0F) == 0x0F || header[9] >> 4 == 0x0F) {
        return "its NES 2.0 header has extra ROMs, or a size in the exponent form";
    }
    return NULL;
}

static bool is_known_to_fail(const Rom *rom) {
    static const char *const hashes[] = {
        "5E3C02A3A5F6CD4F2442311630F1C44A8E9DC7E2", // Paperboy
        "DF3B2EC1EE818DA7C57672A82E76D9591C9D9DC1", // Cybernoid
        "EECC4BCC7697BFFA04C6425D2399E7F451175AD6", // Burai Fighter (USA)
        "D3D6C21E5E11AD325D66C49A6325DFE0B62D5C3E", // Burai Fighter (Japan)
    };
    const Digest digest = rom_hash(rom, ROM_PART_DATA, DIGEST_SHA1);
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        if (strcasecmp(digest_text(&digest).text, hashes[i]) == 0) {
            return true;
        }
    }
    return false;
}

const char *quicknes_refusal(const Rom *rom) {
    if (rom->file.data[7] & 3) {
        return "its header says that it is for an arcade machine";
    }
    if (rom->mapper <= UINT8_MAX && !memchr(mappers, rom->mapper, sizeof mappers)) {
        return "that core does not have its mapper";
    }
    const char *reason = rom->nes2 ? nes2_refusal(rom) : NULL;
    return reason ? reason : is_known_to_fail(rom) ? "BizHawk lists it as a game that fails there" : NULL;
}
