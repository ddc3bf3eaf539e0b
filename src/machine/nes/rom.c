// The iNES and NES 2.0 headers, as FCEUX and Mesen read them.
#include "machine/nes/rom.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/archive.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/warnings.h"

enum { KIB = 1024, MAPPER_UNROM_512 = 30 };
enum { FLAG_VERTICAL = 1, FLAG_BATTERY = 2, FLAG_TRAINER = 4, FLAG_FOUR_SCREEN = 8 };

const char *const region_names[] = {"ntsc", "pal", "dendy"};
const char *const mirroring_names[] = {"horizontal", "vertical", "first", "second", "four-screen"};

double region_frames_per_second(Region region) {
    // The PPU's clock over the dots of a frame. Every other NTSC frame is one dot short.
    return region == REGION_NTSC ? 236250000.0 / 44 / (341 * 262 - 0.5) : 26601712.5 / 5 / (341 * 312);
}

static bool check_magic(const Buffer *file, Error *error) {
    static const char *const others[][2] = {{"FDS\x1A", "a Famicom Disk System image"},
                                            {"\1*NI", "a Famicom Disk System image"},
                                            {"UNIF", "a UNIF image"},
                                            {"NESM", "an NSF music file"},
                                            {"7z\xBC\xAF", "a 7-Zip archive"},
                                            {"Rar!", "a RAR archive"},
                                            {"\x1F\x8B\x08", "a gzip archive"}};
    const char *start = buffer_text(file);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (strncmp(start, others[i][0], strlen(others[i][0])) == 0) {
            return FAIL(error, "this is %s; give a .nes file, or a zip that holds one", others[i][1]);
        }
    }
    if (strncmp(start, "version 3", strlen("version 3")) == 0) {
        return FAIL(error, "this is a movie; the ROM comes first");
    }
    if (strncmp(start, "NES\x1A", 4) != 0) {
        return FAIL(error, "this is not a NES ROM: it does not begin with an iNES header. Another system "
                           "needs a libretro core (--core)");
    }
    return file->size >= ROM_HEADER_SIZE || FAIL(error, "the ROM is cut short inside its header");
}

typedef struct {
    uint64_t prg;
    uint64_t chr;
} Sizes;

static uint64_t nes2_rom_size(uint32_t low, uint32_t high, uint32_t unit) {
    if (high != 0xF) {
        return (uint64_t)(high << 8 | low) * unit;
    }
    // Any exponent past 40 is as impossible as 40, and this way nothing overflows.
    return ((uint64_t)1 << MIN(low >> 2, 40)) * ((low & 3) * 2 + 1);
}

// Each nibble is a shift count: one for plain RAM, one for battery-backed.
static uint32_t nes2_ram_size(uint32_t nibbles) {
    return (nibbles & 0xF ? 64U << (nibbles & 0xF) : 0) + (nibbles >> 4 ? 64U << (nibbles >> 4) : 0);
}

static Sizes read_nes2_fields(Rom *rom, const uint8_t *header) {
    static const Region regions[] = {REGION_NTSC, REGION_PAL, REGION_NTSC, REGION_DENDY};
    rom->mapper |= (uint16_t)((header[7] & 0xF0) | (header[8] & 0x0F) << 8);
    rom->submapper = header[8] >> 4;
    rom->prg_ram_size = nes2_ram_size(header[10]);
    rom->chr_ram_size = nes2_ram_size(header[11]);
    rom->region = regions[header[12] & 3];
    rom->arcade = header[7] & 1;
    return (Sizes){nes2_rom_size(header[4], header[9] & 0xFU, 16 * KIB),
                   nes2_rom_size(header[5], header[9] >> 4, 8 * KIB)};
}

static Sizes read_ines_fields(Rom *rom, const uint8_t *header) {
    if ((header[7] & 0x0C) || memcmp(header + 12, "\0\0\0\0", 4) != 0) {
        warnings_add(&rom->warnings, rom->path,
                     "bytes 7-15 of the header hold junk and are ignored, which gives mapper %u; "
                     "--mapper corrects that",
                     rom->mapper);
    } else {
        rom->mapper |= header[7] & 0xF0;
        rom->region = header[9] & 1 ? REGION_PAL : REGION_NTSC;
        rom->arcade = header[7] & 1;
    }
    rom->region_guessed =
        rom->region == REGION_NTSC &&
        (strstr(rom->name, "(E)") || strstr(rom->name, "(Europe)") || strstr(rom->name, "(PAL)"));
    rom->region = rom->region_guessed ? REGION_PAL : rom->region;
    rom->prg_ram_size = 8 * KIB;
    return (Sizes){(uint64_t)(header[4] ? header[4] : 256) * 16 * KIB, (uint64_t)header[5] * 8 * KIB};
}

// What the header leaves to the board.
static void apply_board_defaults(Rom *rom) {
    const uint8_t flags = rom->file.data[6];
    const bool unrom_512 = rom->mapper == MAPPER_UNROM_512;
    rom->mirroring = flags & FLAG_VERTICAL ? MIRROR_VERTICAL : MIRROR_HORIZONTAL;
    if (flags & FLAG_FOUR_SCREEN) {
        // On UNROM 512 this bit alone means one screen, chosen by the mapper.
        rom->mirroring = unrom_512 && !(flags & FLAG_VERTICAL) ? MIRROR_FIRST : MIRROR_FOUR_SCREEN;
    }
    if (rom->chr_size == 0 && (!rom->nes2 || rom->chr_ram_size == 0)) {
        rom->chr_ram_size = (unrom_512 ? 32 : 8) * KIB;
    }
}

static bool place_sections(Rom *rom, Sizes sizes, Error *error) {
    const size_t prg_start = ROM_HEADER_SIZE + (rom->file.data[6] & FLAG_TRAINER ? ROM_TRAINER_SIZE : 0);
    const uint64_t needed = prg_start + sizes.prg + sizes.chr;
    if (rom->file.size < needed) {
        return FAIL(error, "the ROM is cut short: its header calls for %" PRIu64 " bytes, but it has %zu",
                    needed, rom->file.size);
    }
    if (sizes.prg == 0 || (sizes.prg | sizes.chr) % (8 * KIB) != 0) {
        return FAIL(error,
                    "the header gives %" PRIu64 " bytes of PRG and %" PRIu64
                    " of CHR; both must be whole banks of 8 KiB, and PRG at least one",
                    sizes.prg, sizes.chr);
    }
    if (rom->file.size > needed) {
        warnings_add(&rom->warnings, rom->path, "the last %zu bytes are not part of the ROM, and are ignored",
                     rom->file.size - (size_t)needed);
    }
    rom->prg_size = (uint32_t)sizes.prg;
    rom->chr_size = (uint32_t)sizes.chr;
    rom->trainer = prg_start > ROM_HEADER_SIZE ? rom->file.data + ROM_HEADER_SIZE : NULL;
    rom->prg = rom->file.data + prg_start;
    rom->crc = (uint32_t)crc32(0, rom->prg, rom->prg_size + rom->chr_size);
    rom->chr = rom->chr_size ? rom->prg + rom->prg_size : NULL;
    return true;
}

static bool read_header(Rom *rom, Error *error) {
    const uint8_t *header = rom->file.data;
    rom->nes2 = (header[7] & 0x0C) == 0x08;
    rom->mapper = header[6] >> 4;
    rom->battery = header[6] & FLAG_BATTERY;
    if (!place_sections(rom, rom->nes2 ? read_nes2_fields(rom, header) : read_ines_fields(rom, header),
                        error)) {
        return false;
    }
    apply_board_defaults(rom);
    return true;
}

bool rom_adopt(Rom *rom, const char *path, const char *name, Buffer *image, Error *error) {
    const char *dot = strrchr(name, '.');
    *rom =
        (Rom){.file = *image,
              .path = memory_format(error, "%s", path),
              .name = memory_format(error, "%.*s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name)};
    *image = (Buffer){0};
    if (rom->path && rom->name && buffer_ok(&rom->file, error) && check_magic(&rom->file, error) &&
        read_header(rom, error)) {
        return true;
    }
    rom_free(rom);
    return FAIL_IN(error, "%s", path);
}

bool rom_parse(Rom *rom, const char *path, const uint8_t *bytes, size_t size, Error *error) {
    Buffer image = {0};
    buffer_append(&image, bytes, size);
    return rom_adopt(rom, path, path_name(path), &image, error);
}

static bool is_rom_name(const char *name) {
    return path_has_extension(name, ".nes");
}

char *rom_read_image(const char *path, Buffer *image, Error *error) {
    static const FileKind kind = {.noun = ".nes file", .has_name = is_rom_name, .limit = ROM_FILE_LIMIT};
    return archive_load(path, &kind, image, error);
}

bool rom_load(Rom *rom, const char *path, Error *error) {
    *rom = (Rom){0};
    Buffer image = {0};
    char *name = rom_read_image(path, &image, error);
    const bool loaded = name && rom_adopt(rom, path, name, &image, error);
    free(name);
    return loaded;
}

void rom_override(Rom *rom, const RomOverrides *overrides) {
    if (overrides->has_mapper) {
        rom->mapper = overrides->mapper;
        rom->submapper = 0;
        rom->mapper_given = true;
        apply_board_defaults(rom);
    }
    if (overrides->has_mirroring) {
        rom->mirroring = overrides->mirroring;
        rom->mirroring_given = true;
    }
    if (overrides->has_region) {
        rom->region = overrides->region;
        rom->region_guessed = false;
    }
}

void rom_free(Rom *rom) {
    buffer_free(&rom->file);
    buffer_free(&rom->warnings);
    free(rom->path);
    free(rom->name);
    *rom = (Rom){0};
}
