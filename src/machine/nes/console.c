#include "machine/nes/console.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/page_hints.h"
#include "base/system.h"
#include "machine/nes/compiler/compiler.h"
#include "machine/nes/engines.h"
#include "machine/nes/mapper.h"
#include "machine/nes/power.h"
#include "machine/nes/wait_loop.h"

// As far as a page table reaches.
enum {
    MOST_PRG = 256 * PRG_PAGE,
    MOST_CHR = 1024 * CHR_PAGE,
    MOST_CART_RAM = 8 * PRG_PAGE,
    USUAL_MOST_CART_RAM = 4 * PRG_PAGE,
    USUAL_CHR_RAM = 0x2000
};

static uint32_t pages_for(uint32_t size, uint32_t page) {
    return (size + page - 1) / page;
}

static bool check_cartridge(const Nes *nes, Error *error) {
    const Rom *rom = nes->setup.rom;
    if (!nes->mapper && mapper_find(nes->cartridge.mapper)) {
        return FAIL(error,
                    "quickerNES lacks mapper %u, or has it only in part; use --emulator neshawk or fceux",
                    nes->cartridge.mapper);
    }
    if (!nes->mapper) {
        return FAIL(error, "mapper %u is not emulated; a libretro core can run it (--core)",
                    nes->cartridge.mapper);
    }
    if (nes->setup.region != REGION_NTSC && nes->setup.region != REGION_PAL) {
        return FAIL(error, "Dendy timing is not emulated, only NTSC and PAL");
    }
    if (rom->prg_size == 0 || rom->prg_size > (nes->mapper->free_prg ? PAGE_RAM * PRG_PAGE : MOST_PRG) ||
        rom->chr_size > MOST_CHR || rom->chr_ram_size > MOST_CHR || rom->chr_size % CHR_PAGE != 0) {
        return FAIL(error, "%u bytes of PRG and %u of CHR do not fit mapper %u; check the header",
                    rom->prg_size, MAX(rom->chr_size, rom->chr_ram_size), rom->mapper);
    }
    return nes->setup.save_ram_size == 0 || !nes->mapper->has_flash ||
           FAIL(error, "the movie starts from a saved game in flash memory, which cannot be loaded");
}

static uint32_t cart_ram_size(const Nes *nes) {
    const Mapper *mapper = nes->mapper;
    const bool nes2 = nes->setup.rom->nes2;
    const uint32_t declared = nes->cartridge.ram_size;
    const BoardRam ram = nes->timing.fceux      ? mapper->fceux_ram
                         : nes->timing.quicknes ? mapper->quicknes_ram
                                                : mapper->ram;
    switch (ram != BOARD_RAM_USUAL ? ram : nes->timing.cycle_exact ? BOARD_RAM_BY_HEADER : BOARD_RAM_NEVER) {
    case BOARD_RAM_ALWAYS:
        return nes->cartridge.ram_known ? MIN(declared, PRG_PAGE) : PRG_PAGE;
    case BOARD_RAM_IF_DECLARED:
        return nes2 ? MIN(declared, PRG_PAGE) : 0;
    case BOARD_RAM_BY_HEADER:
        return MIN(declared, USUAL_MOST_CART_RAM);
    case BOARD_RAM_MOST:
        return nes2 || nes->cartridge.ram_known ? MIN(declared, MOST_CART_RAM) : MOST_CART_RAM;
    default:
        return 0;
    }
}

// Places the memories whose sizes depend on the cartridge, and returns the size of a state.
static uint32_t lay_out(Nes *nes) {
    const Rom *rom = nes->setup.rom;
    const Mapper *mapper = nes->mapper;
    uint32_t row = ROW_NAMETABLES + (nes->cartridge.mirroring == MIRROR_FOUR_SCREEN ? 0x1000 : 0x800);
    nes->prg_pages = pages_for(rom->prg_size, PRG_PAGE);
    nes->chr_pages = rom->chr_size / CHR_PAGE;
    uint32_t chr_ram_size = mapper->chr_ram_beside_rom ? USUAL_CHR_RAM : 0;
    if (rom->chr_size == 0) {
        const uint32_t least = rom->nes2 ? USUAL_CHR_RAM : MAX(mapper->least_chr_ram, USUAL_CHR_RAM);
        nes->chr_pages =
            pages_for(nes->timing.quicknes ? USUAL_CHR_RAM : MAX(rom->chr_ram_size, least), CHR_PAGE);
        nes->first_chr_page = video_page_at(row);
        chr_ram_size = nes->chr_pages * CHR_PAGE;
    }
    nes->chr_ram_row = chr_ram_size > 0 ? row : 0;
    nes->cart_ram_row = row + chr_ram_size;
    nes->cart_ram_pages = pages_for(cart_ram_size(nes), PRG_PAGE);
    nes->own_ram_row = nes->cart_ram_row + nes->cart_ram_pages * PRG_PAGE;
    nes->free_prg = mapper->free_prg;
    nes->free_video = mapper->free_video || mapper->chr_ram_beside_rom ||
                      (nes->first_chr_page & VIDEO_PAGE) + nes->chr_pages > UINT8_MAX + 1;
    const uint32_t conflicts =
        mapper->conflicts | (nes->cartridge.submapper == 2 ? mapper->conflicts_if_declared : 0U);
    nes->bus_conflicts = conflicts >> nes->setup.emulator & 1;
    return nes->own_ram_row + pages_for(mapper->own_ram.size, BATCH_STRETCH) * BATCH_STRETCH;
}

// The tables of traps cost nothing until they are used.
static size_t code_memory(const Nes *nes) {
    return 4 * nes_code_size(nes) + UINT16_MAX + 1;
}

static bool take_watchpoints(Nes *nes, const Watchpoints *watchpoints, Error *error) {
    const uint32_t bank_size = nes->mapper->bank_size;
    const uint32_t banks = pages_for(nes->setup.rom->prg_size, bank_size);
    nes->watchpoints = watchpoints ? *watchpoints : (Watchpoints){0};
    for (uint32_t i = 0; i < nes->watchpoints.range_count; i++) {
        WatchedRange *range = &nes->watchpoints.ranges[i];
        // A label names its bank, unless the range runs on into another.
        if (range->rom_offset != WATCHPOINT_ANY && range->first / bank_size == range->last / bank_size) {
            range->bank = range->rom_offset / (int32_t)bank_size;
        }
        if (range->bank >= (int32_t)banks) {
            return FAIL(error, "ran(): there is no bank %d, as this game has %u", range->bank, banks);
        }
    }
    return true;
}

static bool allocate(Nes *nes, Error *error) {
    const Rom *rom = nes->setup.rom;
    const uint32_t prg_size = nes->prg_pages * PRG_PAGE;
    const size_t rows = nes->batch->size;
    nes->prg = pages_new(code_memory(nes), error);
    nes->row_marks = memory_new(rows * 3, sizeof *nes->row_marks, error);
    nes->hit_memos = pages_new(sizeof(HitMemo) << HIT_MEMO_BITS, error);
    if (!nes->prg || !nes->hit_memos || !nes->row_marks) {
        return false;
    }
    pages_expect(nes->batch->rows, batch_footprint(nes->batch));
    pages_expect(nes->hit_memos, nes->batch->lanes > 1 ? sizeof(HitMemo) << HIT_MEMO_BITS : 0);
    memset(nes->prg + nes_code_size(nes) + prg_size, LOOP_WORKS, PRG_PAGE);
    nes->row_reads = nes->row_marks + rows;
    nes->row_writes = nes->row_reads + rows;
    for (uint32_t at = 0; at < prg_size; at += rom->prg_size) {
        memcpy(nes->prg + at, rom->prg, MIN(rom->prg_size, prg_size - at));
    }
    return true;
}

static bool power_all(Nes *nes, Error *error) {
    uint8_t *state = memory_new(nes->batch->size, 1, error);
    if (!state) {
        return false;
    }
    Lane lane = lane_alone(nes, 0);
    power_on(&lane, true);
    batch_get(nes->batch, 0, state);
    batch_fill(nes->batch, state);
    free(state);
    return true;
}

bool nes_create(Nes *nes, const NesSetup *setup, const Watchpoints *watchpoints, uint32_t lanes, Batch *batch,
                Error *error) {
    *nes = (Nes){.setup = *setup,
                 .timing = emulator_timings[setup->emulator],
                 .cartridge = cartridge_identify(setup->rom, setup->emulator),
                 .batch = batch};
    nes->mapper = mapper_choose(&nes->cartridge, setup);
    if (!check_cartridge(nes, error)) {
        return FAIL_IN(error, "%s", setup->rom->path);
    }
    nes->region = &region_timings[setup->region];
    nes->prerender = (nes->region->lines - VISIBLE_LINES - 1) * LINE_DOTS;
    if (!take_watchpoints(nes, watchpoints, error)) {
        return false;
    }
    nes->engine = (nes->watchpoints.range_count > 0 ? engines_choose_observed : engines_choose)(&lanes);
    if (!nes->engine) {
        return FAIL(error, "there is no core with %u lanes; choose 1, 16, 32 or 64", lanes);
    }
    const uint32_t size = lay_out(nes);
    nes->watchpoint_row = watchpoints_any(watchpoints) ? size : 0;
    if (!batch_create(batch, lanes, size + (nes->watchpoint_row ? WATCHPOINT_ROWS : 0), error) ||
        !allocate(nes, error) || !power_all(nes, error)) {
        nes_destroy(nes);
        return false;
    }
    nes_observe(nes, NULL);
    return true;
}

void nes_destroy(Nes *nes) {
    batch_destroy(nes->batch);
    pages_free(nes->prg, code_memory(nes));
    pages_free(nes->hit_memos, sizeof(HitMemo) << HIT_MEMO_BITS);
    compiler_free(nes->compiler);
    free(nes->row_marks);
    free(nes->canvas);
}

static void press_buttons(const Nes *nes, uint32_t index, Input input) {
    Lane lane = lane_alone(nes, index);
    uint32_t pressed = (input & INPUT_RESET ? PENDING_RESET : 0) | (input & INPUT_POWER ? PENDING_POWER : 0);
    uint32_t pending = 0;
    if (nes->timing.late_reset) {
        pending = pressed;
        pressed = lane_get(&lane, ROW_RESET_PENDING);
        pressed = pressed & PENDING_RESET ? PENDING_RESET : pressed; // NesHawk then drops the other
    }
    if (pressed & PENDING_POWER) {
        power_on(&lane, false);
    }
    if (pressed & PENDING_RESET) {
        power_reset(&lane);
    }
    lane_change(&lane, ROW_RESET_PENDING, pending);
}

void nes_step(Nes *nes, NesRun *run) {
    const uint8_t *pending = batch_row(nes->batch, ROW_RESET_PENDING);
    for (LaneSet rest = run->resumes ? 0 : run->active; rest != 0; rest &= rest - 1) {
        const uint32_t index = (uint32_t)__builtin_ctzll(rest);
        if (run->inputs[index] & (INPUT_RESET | INPUT_POWER) || pending[index]) {
            press_buttons(nes, index, run->inputs[index]);
        }
    }
    const bool watched = nes->watchpoint_row != 0;
    if (watched && !run->resumes) {
        watchpoints_begin_frame(&nes->watchpoints, nes->batch, nes->watchpoint_row, run->active);
    }
    nes->engine(nes, run);
    if (watched && !run->pauses) {
        watchpoints_end_frame(&nes->watchpoints, nes->batch, nes->watchpoint_row, run->active, run->inputs,
                              run->polled);
    }
}

void nes_call(Nes *nes, NesRun *run, uint16_t address, uint64_t cycle_limit) {
    int32_t began[LANES_LIMIT] = {0};
    for (LaneSet rest = run->active; rest != 0; rest &= rest - 1) {
        Lane lane = lane_alone(nes, (uint32_t)__builtin_ctzll(rest));
        began[__builtin_ctzll(rest)] = lane.start;
        const uint32_t stack = lane_get(&lane, ROW_S);
        lane_put(&lane, ROW_STACK + stack, (CALL_RETURN - 1) >> 8);
        lane_put(&lane, ROW_STACK + (stack - 1) % 0x100, CALL_RETURN - 1);
        lane_put(&lane, ROW_S, stack - 2);
        lane_put_word(&lane, ROW_PC, address);
    }
    const RegionTiming *region = nes->region;
    const uint64_t frame_cycles =
        (uint64_t)(region->lines * LINE_DOTS * region->dot_clocks / region->cycle_clocks);
    LaneSet in_time = 0;
    run->in_call = true;
    watchpoints_begin_frame(&nes->watchpoints, nes->batch, nes->watchpoint_row, run->active);
    for (uint64_t spent = 0; run->active != 0 && spent <= cycle_limit + frame_cycles; spent += frame_cycles) {
        nes->engine(nes, run);
        for (LaneSet rest = run->active & run->returned; rest != 0; rest &= rest - 1) {
            const uint32_t index = (uint32_t)__builtin_ctzll(rest);
            const uint64_t cycles = spent + (uint64_t)(lane_alone(nes, index).start - began[index]);
            in_time |= cycles <= cycle_limit ? (LaneSet)1 << index : 0;
        }
        run->active &= ~(run->returned | run->jammed);
    }
    run->returned = in_time;
}

int32_t nes_rom_offset(const Nes *nes, uint32_t lane, uint16_t address) {
    const uint32_t window = address / PRG_PAGE;
    if (window < FIRST_BANKED_WINDOW) {
        return NOT_IN_ROM;
    }
    const uint32_t page = batch_row(nes->batch, page_row(window))[lane];
    return page_is_rom(nes, window, page)
               ? (int32_t)((page * PRG_PAGE + address % PRG_PAGE) % nes->setup.rom->prg_size)
               : NOT_IN_ROM;
}

uint8_t nes_peek(const Nes *nes, uint32_t lane, uint16_t address) {
    const int32_t offset = nes_rom_offset(nes, lane, address);
    if (offset != NOT_IN_ROM) {
        return nes->prg[offset];
    }
    const OwnRam *own = &nes->mapper->own_ram;
    if ((uint16_t)(address - own->address) < own->shown) {
        return batch_row(nes->batch, nes->own_ram_row + address - own->address)[lane];
    }
    if (address >= 0x6000) {
        // RAM that is only switched off still shows.
        const uint32_t page = batch_row(nes->batch, page_row(address / PRG_PAGE))[lane];
        const uint32_t row = page_ram_row(nes, page, nes->cart_ram_pages > 0 ? 0 : CART_RAM_OFF);
        return row != 0 ? batch_row(nes->batch, row + address % PRG_PAGE)[lane] : 0;
    }
    return address < 0x2000 ? batch_row(nes->batch, address % RAM_SIZE)[lane] : 0;
}
