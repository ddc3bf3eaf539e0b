// A cartridge as its .nes file describes it.
#pragma once

#include "base/buffer.h"

enum { ROM_HEADER_SIZE = 16, ROM_TRAINER_SIZE = 512, ROM_FILE_LIMIT = 32 << 20 };

typedef enum { REGION_NTSC, REGION_PAL, REGION_DENDY } Region;

typedef enum {
    MIRROR_HORIZONTAL,
    MIRROR_VERTICAL,
    MIRROR_FIRST,  // one screen
    MIRROR_SECOND, // one screen
    MIRROR_FOUR_SCREEN,
} Mirroring;

extern const char *const region_names[REGION_DENDY + 1];
extern const char *const mirroring_names[MIRROR_FOUR_SCREEN + 1];

typedef struct {
    Buffer file;     // header included; the member, if it came from a zip
    char *path;      // for messages
    char *name;      // of the file or member, without folder or extension
    Buffer warnings; // see base/warnings.h
    const uint8_t *trainer;
    const uint8_t *prg;
    const uint8_t *chr;
    uint32_t prg_size;     // a multiple of 8 KiB, not always a power of two
    uint32_t chr_size;     // likewise; if it is 0, chr_ram_size is not
    uint32_t prg_ram_size; // battery-backed or not; 8 KiB where an iNES 1 header does not say
    uint32_t chr_ram_size;
    uint32_t crc; // CRC-32 of PRG and CHR
    uint16_t mapper;
    uint8_t submapper;
    Mirroring mirroring;
    Region region;
    bool region_guessed; // from the file's name
    bool arcade;         // a Vs. System or another relative of the NES
    bool battery;
    bool nes2;
    bool mapper_given; // by the user, like the next. No list of known dumps overrules that
    bool mirroring_given;
} Rom;

// Corrections to a wrong header. Zeroed, it changes nothing.
typedef struct {
    bool has_mapper;
    bool has_mirroring;
    bool has_region;
    uint16_t mapper;
    Mirroring mirroring;
    Region region;
} RomOverrides;

// Reads a .nes file, a zip that holds one, or "set.zip#game.nes". On failure nothing is left to free.
bool rom_load(Rom *rom, const char *path, Error *error);
// Copies the bytes. `path` is only for messages and the name.
bool rom_parse(Rom *rom, const char *path, const uint8_t *bytes, size_t size, Error *error);
// Harmless on a zeroed Rom.
void rom_free(Rom *rom);

// The two halves of rom_load, for those who patch in between. The first returns the name of the file or
// member, for the caller to free. The second takes over `image`, even when it fails.
char *rom_read_image(const char *path, Buffer *image, Error *error);
bool rom_adopt(Rom *rom, const char *path, const char *name, Buffer *image, Error *error);

void rom_override(Rom *rom, const RomOverrides *overrides);

// Exact for the real console: an NTSC frame is not 1/60 s.
double region_frames_per_second(Region region);
