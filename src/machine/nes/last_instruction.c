#include "machine/nes/last_instruction.h"

#include "machine/nes/opcodes.h"

static uint32_t read_code(Lane *lane, uint16_t address) {
    if (address >= 0x8000) {
        return lane_read_prg(lane, address);
    }
    if (address >= 0x6000 && lane->nes->cart_ram_pages > 0) {
        const uint32_t page = lane_get(lane, ROW_CART_RAM_BANK) & CART_RAM_BANK;
        return lane_get(lane, lane->nes->cart_ram_row + page * PRG_PAGE + address % PRG_PAGE);
    }
    return lane_get(lane, address % RAM_SIZE);
}

// The interpreter does not note a read's page crossing. No such read changes its own index, so it can be
// found again.
int32_t last_instruction_extra_cycles(Lane *lane) {
    const Opcode *last = &opcodes[lane_get(lane, ROW_LAST)];
    const bool indexed =
        last->mode == MODE_ABSOLUTE_X || last->mode == MODE_ABSOLUTE_Y || last->mode == MODE_INDIRECT_Y;
    if (!indexed || opcode_access(last) != ACCESS_READ) {
        return __builtin_popcount(lane_get(lane, ROW_LAST_NOTES) & (LAST_BRANCH_TAKEN | LAST_BRANCH_CROSSED));
    }
    const uint32_t operand =
        read_code(lane, (uint16_t)((uint32_t)lane_get_word(lane, ROW_PC) + 1 - mode_length(last->mode)));
    const uint32_t low = last->mode == MODE_INDIRECT_Y ? lane_get(lane, operand) : operand;
    return low + lane_get(lane, last->mode == MODE_ABSOLUTE_X ? ROW_X : ROW_Y) > 0xFF;
}
