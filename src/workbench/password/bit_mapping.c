#include "workbench/password/bit_mapping.h"

void mapping_add(BitMapping *mapping, const CellShape *before, uint32_t cell, uint32_t bit, uint32_t slot,
                 uint32_t to) {
    if (!(before->masks[cell] >> bit & 1)) {
        return;
    }
    const uint16_t self = (uint16_t)(cell * CELL_BITS + bit);
    BitTarget target = {(uint8_t)slot, (uint8_t)to, self};
    for (uint32_t at = 0; mapping->reached[slot] >> to & 1 && at < before->count * CELL_BITS; at++) {
        const uint32_t other = at / CELL_BITS;
        const uint8_t flag = (uint8_t)(1U << at % CELL_BITS);
        BitTarget *next_sharer = &mapping->targets[other][at % CELL_BITS];
        if (mapping->mapped[other] & ~mapping->shadowed[other] & flag && next_sharer->slot == slot &&
            next_sharer->bit == to) {
            mapping->shared[other] |= flag;
            mapping->shadowed[other] |= flag;
            mapping->shared[cell] |= (uint8_t)(1U << bit);
            target.next_sharer = next_sharer->next_sharer;
            next_sharer->next_sharer = self;
        }
    }
    mapping->targets[cell][bit] = target;
    mapping->mapped[cell] |= (uint8_t)(1U << bit);
    mapping->reached[slot] |= 1U << to;
}

void mapping_apply(const BitMapping *mapping, const CellShape *before, PasswordCells *cells,
                   FieldValues *bits) {
    PasswordCells after = {0};
    for (uint32_t cell = 0; cell < before->count; cell++) {
        for (uint32_t set = cells->at[cell] & mapping->mapped[cell]; set != 0; set &= set - 1) {
            const BitTarget target = mapping->targets[cell][__builtin_ctz(set)];
            if (target.slot < FIELD_SLOTS) {
                after.at[target.slot] |= (uint8_t)(1U << target.bit);
            } else {
                bits->at[target.slot - FIELD_SLOTS] |= 1U << target.bit;
            }
        }
    }
    *cells = after;
}

// A depth-first walk over the cells that can have more than one value.
typedef struct {
    const InverseMapping *task;
    PasswordCells wanted;   // the bits whose target is 1
    PasswordCells optional; // the bits that may be either
    PasswordCells chosen;
} Walk;

// Whether every 1 that this cell could have supplied still has a bit to supply it.
static bool can_be_supplied(const Walk *walk, uint32_t cell) {
    const BitMapping *mapping = walk->task->mapping;
    for (uint32_t left = walk->wanted.at[cell] & ~walk->chosen.at[cell]; left != 0; left &= left - 1) {
        const uint32_t self = cell * CELL_BITS + (uint32_t)__builtin_ctz(left);
        uint32_t at = self;
        do {
            at = mapping->targets[at / CELL_BITS][at % CELL_BITS].next_sharer;
        } while (at != self && at / CELL_BITS <= cell &&
                 !(walk->chosen.at[at / CELL_BITS] >> at % CELL_BITS & 1));
        if (at == self) {
            return false;
        }
    }
    return true;
}

static bool walk_from(Walk *walk, uint32_t cell) {
    const InverseMapping *task = walk->task;
    while (cell < task->before->count && walk->optional.at[cell] == 0) {
        cell++;
    }
    if (cell == task->before->count) {
        return task->visit(task->context, &walk->chosen);
    }
    const uint32_t optional = walk->optional.at[cell];
    bool dead_end = true;
    uint32_t subset = 0;
    do {
        walk->chosen.at[cell] = (uint8_t)((walk->wanted.at[cell] & ~optional) | subset);
        if (task->before->possible[cell][walk->chosen.at[cell]] && can_be_supplied(walk, cell)) {
            dead_end = false;
            if (!walk_from(walk, cell + 1)) {
                return false;
            }
        }
        subset = (subset - optional) & optional;
    } while (subset != 0);
    return !dead_end || --*task->tries_left > 0;
}

static uint32_t wanted_bits(const InverseMapping *task, uint32_t cell) {
    uint32_t wanted = 0;
    for (uint32_t left = task->mapping->mapped[cell]; left != 0; left &= left - 1) {
        const int bit = __builtin_ctz(left);
        const BitTarget target = task->mapping->targets[cell][bit];
        const uint32_t end = target.slot < FIELD_SLOTS ? task->cells->at[target.slot]
                                                       : task->bits->at[target.slot - FIELD_SLOTS];
        wanted |= (end >> target.bit & 1) << bit;
    }
    return wanted;
}

bool mapping_invert(const InverseMapping *task) {
    const BitMapping *mapping = task->mapping;
    for (uint32_t cell = 0; cell < task->after->count; cell++) {
        if (task->cells->at[cell] & ~mapping->reached[cell]) {
            return true;
        }
    }
    Walk walk = {.task = task};
    for (uint32_t cell = 0; cell < task->before->count; cell++) {
        const uint32_t wanted = wanted_bits(task, cell);
        const uint32_t dropped = task->before->masks[cell] & ~(uint32_t)mapping->mapped[cell];
        walk.wanted.at[cell] = (uint8_t)wanted;
        walk.optional.at[cell] = (uint8_t)(task->all ? dropped | (wanted & mapping->shared[cell]) : 0);
        walk.chosen.at[cell] = (uint8_t)(wanted & ~(uint32_t)mapping->shadowed[cell]);
        if (walk.optional.at[cell] == 0 && !task->before->possible[cell][walk.chosen.at[cell]]) {
            return true;
        }
    }
    return walk_from(&walk, 0);
}
