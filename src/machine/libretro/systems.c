#include "machine/libretro/systems.h"

#include <libretro-common/libretro.h>
#include <string.h>

#include "base/buffer.h"
#include "base/names.h"

#define BUTTON(name, id)                                                                                     \
    { {name, "P2 " name}, RETRO_DEVICE_ID_JOYPAD_##id }

static const struct {
    const char *names[2];
    uint8_t id;
} buttons[INPUT_PAD_BITS] = {
    BUTTON("A", A),   BUTTON("B", B),       BUTTON("Select", SELECT), BUTTON("Start", START),
    BUTTON("Up", UP), BUTTON("Down", DOWN), BUTTON("Left", LEFT),     BUTTON("Right", RIGHT),
    BUTTON("L", L),   BUTTON("R", R),       BUTTON("X", X),           BUTTON("Y", Y),
    BUTTON("L2", L2), BUTTON("R2", R2),     BUTTON("L3", L3),         BUTTON("R3", R3),
};

// Banks that the CPU cannot see all at once lie above $FFFF, where mGBA's memory map puts them.
#define GAME_BOY_RAM                                                                                         \
    {                                                                                                        \
        {"WRAM", 0xC000, 0x2000, SOURCE_SYSTEM_RAM, 0}, {"HRAM", 0xFF80, 0x7F, SOURCE_MAP_ONLY, 0},          \
            {"WRAM banks", 0x10000, 0x6000, SOURCE_SYSTEM_RAM, 0x2000},                                      \
            {"CartRAM", 0xA000, 0x2000, SOURCE_SAVE_RAM, 0},                                                 \
            {"CartRAM banks", 0x16000, 0x1E000, SOURCE_SAVE_RAM, 0x2000},                                    \
    }

static const LibretroSystem systems[] = {
    {"Libretro", "", 2, 0xFFFF, true, {{0}}},
    {"NES",
     "nes|fds|unf|unif",
     2,
     0xFF,
     false,
     {{"RAM", 0, 0x800, SOURCE_SYSTEM_RAM, 0}, {"WRAM", 0x6000, 0x2000, SOURCE_SAVE_RAM, 0}}},
    {"GB", "gb|dmg|sgb", 1, 0xFF, false, GAME_BOY_RAM},
    {"GBC", "gbc", 1, 0xFF, false, GAME_BOY_RAM},
    {"GBA",
     "gba",
     1,
     0x3FF,
     false,
     {{"IWRAM", 0x3000000, 0x8000, SOURCE_MAP_ONLY, 0},
      {"EWRAM", 0x2000000, 0x40000, SOURCE_SYSTEM_RAM, 0},
      {"SRAM", 0xE000000, 0x20000, SOURCE_SAVE_RAM, 0}}},
    {"SNES",
     "sfc|smc",
     2,
     0xFFF,
     false,
     {{"WRAM", 0x7E0000, 0x20000, SOURCE_SYSTEM_RAM, 0}, {"CartRAM", 0x700000, 0x20000, SOURCE_SAVE_RAM, 0}}},
    {"DOS", "exe|com|bat|dosz", 0, 0, true, {{0}}},
};

bool libretro_extension_listed(const char *path, const char *extensions) {
    const char *dot = strrchr(path, '.');
    for (Span rest = span_of(extensions); dot && rest.length > 0;) {
        if (span_is(span_cut(&rest, '|'), dot + 1)) {
            return true;
        }
    }
    return false;
}

const LibretroSystem *libretro_system_of_rom(const char *path) {
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        if (libretro_extension_listed(path, systems[i].extensions)) {
            return &systems[i];
        }
    }
    return &systems[0];
}

const LibretroSystem *libretro_system_named(const char *name, Error *error) {
    NameList known = {0};
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        if (span_is(span_of(name), systems[i].name)) {
            return &systems[i];
        }
        names_add(&known, systems[i].name);
    }
    error_set(error, "there is no system called \"%s\"; choose from %s", name, names_text(&known));
    return NULL;
}

const char *libretro_button_name(uint32_t bit) {
    return buttons[bit % INPUT_PAD_BITS].names[bit / INPUT_PAD_BITS];
}

uint16_t libretro_retropad(uint16_t pad) {
    uint32_t mask = 0;
    for (uint32_t bit = 0; bit < INPUT_PAD_BITS; bit++) {
        mask |= ((uint32_t)pad >> bit & 1) << buttons[bit].id;
    }
    return (uint16_t)mask;
}
