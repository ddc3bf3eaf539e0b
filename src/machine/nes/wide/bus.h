// Every access that the fast paths of operands.h cannot make: ports, and addresses that differ between lanes.
// The value travels in `cpu->data`.
#pragma once

#include "machine/nes/apu.h"
#include "machine/nes/dmc.h"
#include "machine/nes/mapper.h"
#include "machine/nes/ports.h"
#include "machine/nes/wide/banks.h"
#include "machine/nes/wide/chips.h"
#include "machine/nes/wide/pads.h"
#include "machine/nes/wide/sprites.h"

// Finds the row behind an address, given the first row of the cartridge RAM in its window, or 0. False if it
// is not RAM.
INLINE bool bus_row_in(uint32_t cart_ram, uint32_t address, uint32_t *row) {
    if (LIKELY(address < 0x2000)) {
        *row = address % RAM_SIZE;
        return true;
    }
    *row = cart_ram + address % PRG_PAGE;
    return cart_ram != 0;
}

// For all the running lanes.
INLINE bool bus_row(const Cpu *cpu, uint32_t address, bool writing, uint32_t *row) {
    return bus_row_in(cpu->ram_rows[writing][address >> 13], address, row);
}

// From here on, a function that is given one address or page and some lanes expects them to agree on its
// bank.
INLINE bool bus_row_for(const Cpu *cpu, LaneSet lanes, uint32_t address, bool writing, uint32_t *row) {
    return bus_row_in(banks_ram(cpu, address >> 13, writing, first_lane(lanes)), address, row);
}

// Makes a sample fetch that halts the CPU on this read, and gives each lane's HALT_ flags.
static Vec bus_halts(Cpu *cpu, uint32_t address, LaneSet lanes, int32_t cycles_left) {
    const Vec data = cpu->data;
    chips_access(cpu, port_halt_read, address, lanes, cycles_left, true);
    const Vec halts = vec_and(cpu->data, vec_mask(lanes));
    cpu->data = data;
    return halts;
}

// Such a fetch leaves its byte on the bus, and the pads see more than one read.
static void bus_halt_read(Cpu *cpu, uint32_t address, LaneSet lanes, int32_t cycles_left) {
    const Vec halts = bus_halts(cpu, address, lanes, cycles_left);
    cpu->data = vec_blend(vec_has(halts, HALT_FETCHED), cpu_row(cpu, ROW_DMC_SAMPLE), cpu->data);
    if (address >> 1 == 0x4016 >> 1) {
        pads_read(cpu, ~address & 1, vec_lanes(vec_has(halts, HALT_CLOCKS_OTHER_PAD)));
        pads_read(cpu, address & 1, vec_lanes(vec_has(halts, HALT_CLOCKS_PAD)));
    }
}

// `cpu->data` holds what was last on the bus, and keeps it where nothing answers. QuickNES takes the high
// byte of the address for that.
static void bus_read_at(Cpu *cpu, uint32_t address, LaneSet lanes, int32_t cycles_left) {
    uint32_t row = 0;
    if (bus_row_for(cpu, lanes, address, false, &row)) {
        vec_store(&cpu->data, vec_mask(lanes), cpu_row(cpu, row));
        return;
    }
    const uint8_t *rom = banks_rom(cpu, address >> 13, first_lane(lanes));
    if (rom) {
        vec_store(&cpu->data, vec_mask(lanes), vec_of(rom[address % PRG_PAGE]));
        return;
    }
    if (cpu->nes->timing.quicknes) {
        vec_store(&cpu->data, vec_mask(lanes), vec_of(address >> 8));
    }
    if (address >> 13 == 1 || address == 0x4015) {
        chips_access(cpu, port_read, address, lanes, cycles_left, true);
        return;
    }
    if (address >= 0x4020 && cpu->nes->mapper->read && mapper_has_port(cpu->nes->mapper, address)) {
        chips_access(cpu, port_read_board, address, lanes, cycles_left, true);
        return;
    }
    if (cpu->left <= 0 && cpu->nes->timing.cycle_exact) {
        bus_halt_read(cpu, address, lanes, cycles_left);
    }
    if (address == 0x4016 || address == 0x4017) {
        pads_read(cpu, address & 1, lanes);
    }
}

static void bus_copy_sprites(Cpu *cpu, uint32_t page, LaneSet lanes) {
    const Vec written = cpu->data;
    chips_access(cpu, port_start_dma, 0x4014, lanes, 0, true);
    uint32_t source = 0;
    const LaneSet usual =
        bus_row_for(cpu, lanes, page << 8, false, &source) ? lanes & vec_lanes_with(cpu->data, true) : 0;
    if (usual != 0) {
        const Vec mask = vec_mask(usual);
        sprites_copy(cpu, source, mask);
        sprites_note_crowding(cpu, usual);
        if (cpu->nes->mapper->finish_lines) {
            sprites_note_switching(cpu, mask);
        }
        cpu_store(cpu, ROW_PPU_BUS, mask, cpu_row(cpu, ROW_OAM + 0xFF));
    }
    cpu->data = written;
    for (uint32_t offset = 0; offset < 256 && usual != lanes; offset++) {
        bus_read_at(cpu, page << 8 | offset, lanes & ~usual, 0);
        chips_access(cpu, port_write, 0x2004, lanes & ~usual, 0, false);
    }
    cpu->data = written;
}

static void bus_write_at(Cpu *cpu, uint32_t address, LaneSet lanes, int32_t cycles_left) {
    uint32_t row = 0;
    if (bus_row_for(cpu, lanes, address, true, &row)) {
        cpu_store(cpu, row, vec_mask(lanes), cpu->data);
    } else if (address == 0x4016) {
        pads_write_strobe(cpu, lanes);
    } else if (address == 0x4014) {
        for (LaneSet same = 0; lanes != 0 && cycles_left == 0; lanes &= ~same) {
            const uint32_t page = vec_lane(&cpu->data, first_lane(lanes));
            same = banks_like_first(cpu, page << 8, like_first(&cpu->data, lanes));
            bus_copy_sprites(cpu, page, same);
        }
    } else if (address >= 0x4020 ? cpu->nes->mapper->write && mapper_has_port(cpu->nes->mapper, address)
                                 : address < 0x4000 || apu_port_matters(address)) {
        chips_access(cpu, port_write, address, lanes, cycles_left, false);
    }
}

// Reads the row that is each lane's own offset past the first.
INLINE Vec bus_read_rows(const Cpu *cpu, uint32_t first_row, const Vec *offsets, LaneSet lanes) {
    const Vec *rows = cpu->rows + first_row;
    const Vec wanted = vec_copy(offsets);
    Vec found = vec_of(0);
    while (lanes != 0) {
        const Vec offset = vec_of_lane(offsets, first_lane(lanes));
        found = vec_blend(vec_equal(wanted, offset), vec_copy(&rows[vec_lane(offsets, first_lane(lanes))]),
                          found);
        lanes &= ~vec_equal_lanes(wanted, offset);
    }
    return found;
}

// Reads from one page, at each lane's own offset. `leader` is the first of the lanes.
INLINE void bus_read_page(Cpu *cpu, uint32_t page, const Vec *offsets, LaneSet lanes, uint32_t leader,
                          int32_t cycles_left) {
    uint32_t first_row = 0;
    const uint8_t *rom = banks_rom(cpu, page >> 5, leader);
    if (rom) {
        const uint8_t *table = rom + page % 32 * 256;
        const bool uniform =
            !LOOK_UP_IS_QUICK && (lanes & ~vec_equal_lanes(*offsets, vec_of_lane(offsets, leader))) == 0;
        vec_store(&cpu->data, vec_mask(lanes),
                  uniform ? vec_of(table[vec_lane(offsets, leader)]) : vec_look_up(table, *offsets));
    } else if (bus_row_for(cpu, lanes, page << 8, false, &first_row)) {
        vec_store(&cpu->data, vec_mask(lanes), bus_read_rows(cpu, first_row, offsets, lanes));
    } else {
        for (LaneSet same = 0; lanes != 0; lanes &= ~same) {
            same = like_first(offsets, lanes);
            bus_read_at(cpu, page << 8 | vec_lane(offsets, first_lane(same)), same, cycles_left);
        }
    }
}

// The lanes whose read does not reach the bus: $4015 lies inside the console's CPU.
INLINE LaneSet bus_internal(const Cpu *cpu, const Word *address) {
    return cpu->nes->timing.hardware ? word_lanes_with(*address, 0x4015) : 0;
}

static void bus_keep_value(Cpu *cpu, LaneSet lanes) {
    if (lanes != 0) {
        cpu_store(cpu, ROW_OPEN_BUS, vec_mask(lanes), cpu->data);
    }
}

OUT_OF_LINE void bus_gather(Cpu *cpu, const Word *address, LaneSet all, int32_t cycles_left) {
    for (LaneSet lanes = all, same = 0; lanes != 0; lanes &= ~same) {
        const uint32_t leader = first_lane(lanes);
        const uint32_t page = vec_lane(&address->high, leader);
        same = banks_like_first(cpu, page << 8, like_first(&address->high, lanes));
        bus_read_page(cpu, page, &address->low, same, leader, cycles_left);
    }
    if (UNLIKELY(cpu->on_open_bus)) {
        bus_keep_value(cpu, all & ~bus_internal(cpu, address));
    }
}

static void bus_write_banked(Cpu *cpu, uint32_t address, LaneSet lanes, int32_t cycles_left) {
    for (LaneSet same = 0; lanes != 0; lanes &= ~same) {
        same = address < 0x8000 || cpu->nes->free_prg ? banks_like_first(cpu, address, lanes) : lanes;
        bus_write_at(cpu, address, same, cycles_left);
    }
}

OUT_OF_LINE void bus_scatter(Cpu *cpu, LaneSet lanes, int32_t cycles_left) {
    const Word address = word_copy(&cpu->address);
    const Vec data = vec_copy(&cpu->data);
    // In FCEUX and NesHawk, a write leaves nothing on the bus.
    if (UNLIKELY(cpu->on_open_bus) && cpu->nes->timing.hardware) {
        bus_keep_value(cpu, lanes);
    }
    while (lanes != 0) {
        const uint32_t target = word_lane(&cpu->address, first_lane(lanes));
        const LaneSet same = lanes & word_lanes_with(address, target);
        uint32_t row = 0;
        if (LIKELY(bus_row(cpu, target, true, &row))) {
            cpu_store(cpu, row, vec_mask(same), data);
        } else {
            bus_write_banked(cpu, target, same, cycles_left);
        }
        lanes &= ~same;
    }
}

// Reads the pointer at `cpu->address.low` in the zero page into `cpu->address`.
static void bus_follow_pointer(Cpu *cpu) {
    const Vec next = vec_add(cpu->address.low, vec_of(1));
    cpu->address.high = bus_read_rows(cpu, 0, &next, cpu->lanes);
    cpu->address.low = bus_read_rows(cpu, 0, &cpu->address.low, cpu->lanes);
}

INLINE Mode bus_real_mode(const Cpu *cpu, Mode mode) {
    return mode == MODE_VARYING ? opcodes[cpu->last & 0xFF].mode : mode;
}

// Sets `cpu->address` to each running lane's address before any index that can carry is added.
INLINE void bus_find_base(Cpu *cpu, Mode given_mode, uint32_t operand) {
    const Mode mode = bus_real_mode(cpu, given_mode);
    Word *base = &cpu->address;
    if (given_mode == MODE_INDIRECT_Y) {
        word_put(base, (Word){cpu_row(cpu, operand), cpu_row(cpu, (operand + 1) & 0xFF)});
        return;
    }
    if (given_mode == MODE_VARYING) {
        word_put(base, word_copy(&cpu->operand));
    } else {
        word_put(base, word_of(operand));
    }
    if (mode == MODE_ZERO_PAGE_X || mode == MODE_ZERO_PAGE_Y || mode == MODE_INDIRECT_X) {
        vec_put(&base->low, vec_add(vec_copy(&base->low),
                                    vec_copy(mode == MODE_ZERO_PAGE_Y ? &cpu->live.y : &cpu->live.x)));
    }
    if (mode == MODE_INDIRECT_X || mode == MODE_INDIRECT_Y) {
        bus_follow_pointer(cpu);
    }
}

// The lanes whose address lies where a read can have an effect: from $2000 to $40FF, or on some boards $5FFF.
INLINE LaneSet bus_among_ports(const Cpu *cpu, Vec high, LaneSet lanes) {
    const uint32_t last = cpu->nes->mapper->read ? 0x5F : 0x40;
    return lanes & vec_lanes(vec_at_least(vec_of(last - 0x20), vec_sub(high, vec_of(0x20))));
}

// Fills `cpu->address`, and returns the lanes that spend a cycle on a page crossing. While the CPU carries
// into the high byte it reads from the address without the carry; a store always does. Unless this is a
// store, `cpu->data` is left with what the bus then holds.
INLINE LaneSet bus_locate(Cpu *cpu, Mode mode, uint32_t operand, Access access) {
    bus_find_base(cpu, mode, operand);
    mode = bus_real_mode(cpu, mode);
    if (access != ACCESS_WRITE) {
        vec_put(&cpu->data, vec_copy(&cpu->address.high));
    }
    if (mode != MODE_ABSOLUTE_X && mode != MODE_ABSOLUTE_Y && mode != MODE_INDIRECT_Y) {
        return 0;
    }
    const Word base = word_copy(&cpu->address);
    word_put(
        &cpu->address,
        word_add(base, (Word){vec_copy(mode == MODE_ABSOLUTE_X ? &cpu->live.x : &cpu->live.y), vec_of(0)}));
    const LaneSet crossing = cpu->lanes & ~vec_lanes(vec_equal(cpu->address.high, base.high));
    // For a read, FCEUX takes the carry back by flipping a bit.
    const Vec high =
        access == ACCESS_READ && cpu->nes->timing.fceux ? vec_xor(cpu->address.high, vec_of(1)) : base.high;
    const LaneSet rereading = bus_among_ports(cpu, high, access == ACCESS_READ ? crossing : cpu->lanes);
    if (rereading != 0) {
        const Vec written = cpu->data;
        const Word uncarried = {cpu->address.low, high};
        bus_gather(cpu, &uncarried, rereading, access == ACCESS_READ ? 0 : access == ACCESS_WRITE ? 1 : 3);
        const LaneSet kept = access == ACCESS_WRITE ? rereading : bus_internal(cpu, &uncarried);
        cpu->data = vec_blend(vec_mask(kept), written, cpu->data);
    }
    return access == ACCESS_READ ? crossing : 0;
}

INLINE void bus_spend_crossing(Cpu *cpu, LaneSet crossing) {
    cpu->left -= crossing != 0;
    cpu->limit -= crossing != 0;
    cpu_add_time(cpu, vec_mask(crossing), 1);
}

OUT_OF_LINE void bus_read(Cpu *cpu, Mode mode, uint32_t operand) {
    if (mode == MODE_ABSOLUTE && operand >> 13 < FIRST_BANKED_WINDOW) {
        vec_put(&cpu->data, vec_of(operand >> 8));
        bus_read_at(cpu, operand, cpu->lanes, 0);
        return;
    }
    if (mode == MODE_VARYING && bus_real_mode(cpu, mode) == MODE_IMMEDIATE) {
        vec_put(&cpu->data, vec_copy(&cpu->operand.low));
        return;
    }
    const LaneSet crossing = bus_locate(cpu, mode, operand, ACCESS_READ);
    // The lanes that had another bank may have left the group since the cache was filled.
    const uint32_t page = vec_lane(&cpu->address.high, cpu->leader) >> 5;
    if (UNLIKELY(cpu->banks_vary && page >= FIRST_ROM_WINDOW && !cpu->pages[page])) {
        banks_cache_running(cpu);
    }
    // Only a port can tell that the read comes a cycle later.
    const LaneSet late = bus_among_ports(cpu, vec_copy(&cpu->address.high), crossing);
    bus_gather(cpu, &cpu->address, cpu->lanes & ~late, 0);
    if (UNLIKELY(late != 0)) {
        cpu->extra_cycles = 1;
        cpu_check_times(cpu);
        bus_gather(cpu, &cpu->address, late, 0);
        cpu->extra_cycles = 0;
    }
    bus_spend_crossing(cpu, crossing);
}

OUT_OF_LINE void bus_write(Cpu *cpu, Mode mode, uint32_t operand) {
    if (mode == MODE_ABSOLUTE) {
        bus_write_banked(cpu, operand, cpu->lanes, 0);
        return;
    }
    bus_locate(cpu, mode, operand, ACCESS_WRITE);
    bus_scatter(cpu, cpu->lanes, 0);
}

// A read-modify-write instruction writes the old value back before the new one.
OUT_OF_LINE void bus_begin_modify(Cpu *cpu, Mode mode, uint32_t operand) {
    bus_locate(cpu, mode, operand, ACCESS_MODIFY);
    bus_gather(cpu, &cpu->address, cpu->lanes, 2);
    bus_scatter(cpu, cpu->lanes & vec_lanes(vec_at_least(cpu->address.high, vec_of(0x20))), 1);
}

OUT_OF_LINE void bus_end_modify(Cpu *cpu) {
    const bool ignored = cpu->nes->mapper->ignores_second_write && !cpu->nes->timing.quicknes;
    bus_scatter(cpu, cpu->lanes & ~(ignored ? vec_lanes(cpu->address.high) : 0), 0);
}

// SHA, SHX, SHY and TAS mix the value with the high byte of the address, and on a page crossing use it as
// that byte. On the console, a sample fetch just before the write leaves the value unmixed.
OUT_OF_LINE void bus_write_unstable(Cpu *cpu, Mode mode, uint32_t operand) {
    bus_find_base(cpu, mode, operand);
    const Word base = cpu->address;
    bus_locate(cpu, mode, operand, ACCESS_WRITE);
    const Vec mixed = vec_and(cpu->data, vec_add(base.high, vec_of(1)));
    const Vec halts =
        cpu->left <= 0 && cpu->nes->timing.hardware ? bus_halts(cpu, 0, cpu->lanes, 1) : vec_of(0);
    cpu->data = vec_blend(vec_has(halts, HALT_FETCHED), cpu->data, mixed);
    cpu->address.high = vec_blend(vec_equal(cpu->address.high, base.high), base.high, mixed);
    bus_scatter(cpu, cpu->lanes, 0);
}
