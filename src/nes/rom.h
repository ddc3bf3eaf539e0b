// A cartridge as its .nes file describes it.
#pragma once

#include "base/buffer.h"

enum { ROM_HEADER_SIZE = 16, ROM_TRAINER_SIZE = 512 };

typedef enum { REGION_NTSC, REGION_PAL, REGION_DENDY } Region;

typedef enum {
    MIRROR_HORIZONTAL,
    MIRROR_VERTICAL,
    MIRROR_FIRST,  // one screen
    MIRROR_SECOND, // one screen
    MIRROR_FOUR_SCREEN,
} Mirroring;

typedef struct {
    Buffer file; // header included; the member, if it came from a zip
    char *path;  // for messages
    const uint8_t *trainer;
    const uint8_t *prg;
    const uint8_t *chr;
    uint32_t prg_size;
    uint32_t chr_size;
    uint32_t prg_ram_size; // battery-backed or not; 8 KiB where an iNES 1 header does not say
    uint32_t chr_ram_size;
    uint16_t mapper;
    uint8_t submapper;
    Mirroring mirroring;
    Region region;
    bool battery;
    bool nes2;
} Rom;

// Reads a .nes file, or a zip that holds one.
bool rom_load(Rom *rom, const char *path, Error *error);
// Copies the bytes. `path` is only for messages.
bool rom_parse(Rom *rom, const char *path, const uint8_t *bytes, size_t size, Error *error);
void rom_free(Rom *rom);
