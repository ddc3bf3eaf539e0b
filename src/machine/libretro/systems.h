// What the libretro API does not say about a system: its name, its buttons, and where its RAM lies.
#pragma once

#include "base/input.h"
#include "base/text.h"

// Where a stretch of RAM comes from if the core's memory map does not hold its address.
typedef enum { SOURCE_MAP_ONLY, SOURCE_SYSTEM_RAM, SOURCE_SAVE_RAM } RamSource;

typedef struct {
    const char *name;
    uint32_t address;
    uint32_t size; // at most
    RamSource source;
    uint32_t offset; // within the source
} SystemRam;

enum { SYSTEM_RAM_LIMIT = 5 };

typedef struct {
    const char *name;       // as BizHawk names it
    const char *extensions; // of its ROM files, between bars
    uint32_t pads;
    uint16_t buttons; // the bits of a pad that exist
    bool keyboard;
    SystemRam ram[SYSTEM_RAM_LIMIT]; // work RAM first; if empty, all that the core shows
} LibretroSystem;

// Falls back on "Libretro", which has two whole RetroPads and a keyboard.
const LibretroSystem *libretro_system_of_rom(const char *path);
const LibretroSystem *libretro_system_named(const char *name, Error *error);

// Whether the file's extension is in a list such as "gb|gbc".
bool libretro_extension_listed(const char *path, const char *extensions);

// For a bit of an Input, below INPUT_FIRST_KEY.
const char *libretro_button_name(uint32_t bit);
// Turns one pad of an Input into a RetroPad's bit mask.
uint16_t libretro_retropad(uint16_t pad);
