// One latch picks the 16 KiB at $8000, 8 KiB of CHR RAM and, on some boards, one nametable.
//
// Boards with the battery bit save by writing to their own flash. A state cannot hold all of that, so a page
// is copied to the mapper's own RAM when it is first changed. A game that changes more pages than fit there
// crashes.
#include "machine/nes/mapper.h"

enum { BANK = ROW_MAPPER, COMMAND_STEP };
enum { COPIES = 4, SECTOR = 0x1000 };
// After the copies comes a byte for each: the number of its page plus 1, or 0 while it is free.
enum { OWNERS = COPIES * PRG_PAGE };
// The first steps are the writes that lead up to a command.
enum { COMMAND_READY = 2, ERASE_READY = 5, PROGRAMMING, IDENTIFYING };

// The header says "one screen, switchable" with the four-screen bit and horizontal mirroring.
static bool switches_nametables(const Lane *lane) {
    return (lane->nes->setup.rom->file.data[6] & 0x09) == 0x08;
}

static void write_latch(Lane *lane) {
    const uint8_t latch = mapper_latched_value(lane);
    mapper_map_prg(lane, 0x8000, 0x4000, latch & 0x1F);
    mapper_map_chr(lane, 0, 0x2000, latch >> 5 & 3U);
    if (switches_nametables(lane)) {
        mapper_mirror(lane, latch & 0x80 ? MIRROR_SECOND : MIRROR_FIRST);
    }
}

static uint32_t page_at(Lane *lane, uint32_t address) {
    const uint32_t pages = lane->nes->prg_pages;
    return ((address < 0xC000 ? lane_get(lane, BANK) * 2U : 2 * pages - 2) + address / PRG_PAGE % 2) % pages;
}

static uint32_t owner_row(const Lane *lane, uint32_t copy) {
    return lane->nes->own_ram_row + OWNERS + copy;
}

// The page's copy, or else the first free one, or else COPIES.
static uint32_t find_copy(Lane *lane, uint32_t page) {
    uint32_t copy = 0;
    while (copy < COPIES && lane_get(lane, owner_row(lane, copy)) != 0 &&
           lane_get(lane, owner_row(lane, copy)) != page + 1) {
        copy++;
    }
    return copy;
}

static void map_flash(Lane *lane) {
    for (uint32_t address = 0x8000; address <= 0xFFFF; address += PRG_PAGE) {
        const uint32_t page = page_at(lane, address);
        const uint32_t copy = find_copy(lane, page);
        const bool copied = copy < COPIES && lane_get(lane, owner_row(lane, copy)) != 0;
        lane_put(lane, page_row(address / PRG_PAGE),
                 lane_get(lane, COMMAND_STEP) == IDENTIFYING ? PAGE_RAM | CART_RAM_OFF
                 : copied                                    ? PAGE_RAM | CART_RAM_READ_ONLY | copy
                                                             : page);
    }
    lane->remapped = true;
}

static void crash(Lane *lane) {
    lane_put(lane, ROW_JAMMED, 0xFF);
    lane_put_word(lane, ROW_DUE_IF_OPEN, 0);
    lane_put_word(lane, ROW_DUE_IF_MASKED, 0);
    lane->rescheduled = true;
}

// The row of the byte that is being written, or 0 if there is no room for its page.
static uint32_t writable_row(Lane *lane) {
    const Nes *nes = lane->nes;
    const uint32_t page = page_at(lane, lane->address);
    const uint32_t copy = find_copy(lane, page);
    if (copy == COPIES) {
        return 0;
    }
    const uint32_t first = nes->own_ram_row + copy * PRG_PAGE;
    if (lane_change(lane, owner_row(lane, copy), page + 1)) {
        for (uint32_t offset = 0; offset < PRG_PAGE; offset++) {
            lane_put(lane, first + offset, nes->prg[page * PRG_PAGE + offset]);
        }
    }
    return first + lane->address % PRG_PAGE;
}

// Programming can only clear bits. Erasing sets those of a whole sector.
static void change_flash(Lane *lane, bool erases) {
    const uint32_t row = writable_row(lane);
    if (row == 0) {
        crash(lane);
    } else if (!erases) {
        lane_put(lane, row, lane_value(lane, lane_get(lane, row)));
    }
    for (uint32_t offset = 0; offset < SECTOR && erases && row != 0; offset++) {
        lane_put(lane, row - lane->address % SECTOR + offset, 0xFF);
    }
}

// The commands of an SST39SF040. Returns the next step.
static uint32_t take_command(Lane *lane, uint32_t step) {
    static const uint32_t lead_up[] = {0x5555AA, 0x2AAA55, 0x555580, 0x5555AA, 0x2AAA55};
    const uint32_t value = lane_value(lane, 0xFF);
    const uint32_t write = (lane_get(lane, BANK) % 2U * 0x4000 + lane->address % 0x4000U) << 8 | value;
    if (step == IDENTIFYING) {
        return value == 0xF0 ? 0 : IDENTIFYING;
    }
    if (step == PROGRAMMING || (step == ERASE_READY && value == 0x30)) {
        change_flash(lane, step == ERASE_READY);
    } else if (step == ERASE_READY && write == 0x555510) {
        crash(lane); // all of the game is erased
    } else if (step == COMMAND_READY && (write == 0x5555A0 || write == 0x555590)) {
        return value == 0xA0 ? PROGRAMMING : IDENTIFYING;
    }
    return step < ERASE_READY && write == lead_up[step] ? step + 1 : 0;
}

static void write_flash(Lane *lane) {
    if (lane->address >= 0xC000) {
        lane_put(lane, BANK, lane_value(lane, 0x1F));
        write_latch(lane);
        if (lane_get(lane, owner_row(lane, 0)) == 0 && lane_get(lane, COMMAND_STEP) != IDENTIFYING) {
            return;
        }
    } else {
        lane_put(lane, COMMAND_STEP, take_command(lane, lane_get(lane, COMMAND_STEP)));
    }
    map_flash(lane);
}

// The maker's number, and one for the chip's size.
static uint8_t read_identity(Lane *lane) {
    const uint32_t pages = lane->nes->prg_pages;
    const uint32_t offset = lane->address % 0x200;
    return offset == 0 ? 0xBF : offset > 1 ? 0xFF : pages > 32 ? 0xB7 : pages > 16 ? 0xB6 : 0xB5;
}

#define BOARD .bank_size = 0x4000, .fixed_banks = 1, .ram = BOARD_RAM_NEVER, .least_chr_ram = 0x8000

const Mapper mappers_unrom512[] = {
    {"UNROM 512 with flash", 30, .only_in = IN_CYCLE_EXACT | IN_FCEUX, .has_flash = true, BOARD,
     .free_prg = true, .own_ram = {OWNERS + COPIES, .lasts = true}, .power_on = map_flash,
     .write = write_flash, .read = read_identity},
    {"UNROM 512", 30, BOARD, .conflicts = IN_CYCLE_EXACT | IN_FCEUX, .write = write_latch},
    {0},
};
