#include "workbench/password/wiring.h"

void wiring_add(Wiring *wiring, const Shape *before, uint32_t cell, uint32_t bit, uint32_t slot,
                uint32_t to) {
    if (!(before->masks[cell] >> bit & 1)) {
        return;
    }
    const uint16_t self = (uint16_t)(cell * CELL_BITS + bit);
    Wire wire = {(uint8_t)slot, (uint8_t)to, self};
    for (uint32_t at = 0; wiring->reached[slot] >> to & 1 && at < before->count * CELL_BITS; at++) {
        const uint32_t other = at / CELL_BITS;
        const uint8_t flag = (uint8_t)(1U << at % CELL_BITS);
        Wire *rival = &wiring->wires[other][at % CELL_BITS];
        if (wiring->wired[other] & ~wiring->shadowed[other] & flag && rival->slot == slot &&
            rival->bit == to) {
            wiring->shared[other] |= flag;
            wiring->shadowed[other] |= flag;
            wiring->shared[cell] |= (uint8_t)(1U << bit);
            wire.rival = rival->rival;
            rival->rival = self;
        }
    }
    wiring->wires[cell][bit] = wire;
    wiring->wired[cell] |= (uint8_t)(1U << bit);
    wiring->reached[slot] |= 1U << to;
}

void wiring_apply(const Wiring *wiring, const Shape *before, Cells *cells, FieldValues *bits) {
    Cells after = {0};
    for (uint32_t cell = 0; cell < before->count; cell++) {
        for (uint32_t set = cells->at[cell] & wiring->wired[cell]; set != 0; set &= set - 1) {
            const Wire wire = wiring->wires[cell][__builtin_ctz(set)];
            if (wire.slot < FIELD_SLOTS) {
                after.at[wire.slot] |= (uint8_t)(1U << wire.bit);
            } else {
                bits->at[wire.slot - FIELD_SLOTS] |= 1U << wire.bit;
            }
        }
    }
    *cells = after;
}

// A depth-first walk over the cells that can have more than one value.
typedef struct {
    const Unwiring *task;
    Cells wanted;   // the bits whose wire ends in a 1
    Cells optional; // the bits that may be either
    Cells chosen;
} Walk;

// Whether every 1 that this cell could have supplied still has a wire to supply it.
static bool can_be_supplied(const Walk *walk, uint32_t cell) {
    const Wiring *wiring = walk->task->wiring;
    for (uint32_t left = walk->wanted.at[cell] & ~walk->chosen.at[cell]; left != 0; left &= left - 1) {
        const uint32_t self = cell * CELL_BITS + (uint32_t)__builtin_ctz(left);
        uint32_t at = self;
        do {
            at = wiring->wires[at / CELL_BITS][at % CELL_BITS].rival;
        } while (at != self && at / CELL_BITS <= cell &&
                 !(walk->chosen.at[at / CELL_BITS] >> at % CELL_BITS & 1));
        if (at == self) {
            return false;
        }
    }
    return true;
}

static bool walk_from(Walk *walk, uint32_t cell) {
    const Unwiring *task = walk->task;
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

static uint32_t wanted_bits(const Unwiring *task, uint32_t cell) {
    uint32_t wanted = 0;
    for (uint32_t left = task->wiring->wired[cell]; left != 0; left &= left - 1) {
        const int bit = __builtin_ctz(left);
        const Wire wire = task->wiring->wires[cell][bit];
        const uint32_t end =
            wire.slot < FIELD_SLOTS ? task->cells->at[wire.slot] : task->bits->at[wire.slot - FIELD_SLOTS];
        wanted |= (end >> wire.bit & 1) << bit;
    }
    return wanted;
}

bool wiring_undo(const Unwiring *task) {
    const Wiring *wiring = task->wiring;
    for (uint32_t cell = 0; cell < task->after->count; cell++) {
        if (task->cells->at[cell] & ~wiring->reached[cell]) {
            return true;
        }
    }
    Walk walk = {.task = task};
    for (uint32_t cell = 0; cell < task->before->count; cell++) {
        const uint32_t wanted = wanted_bits(task, cell);
        const uint32_t dropped = task->before->masks[cell] & ~(uint32_t)wiring->wired[cell];
        walk.wanted.at[cell] = (uint8_t)wanted;
        walk.optional.at[cell] = (uint8_t)(task->all ? dropped | (wanted & wiring->shared[cell]) : 0);
        walk.chosen.at[cell] = (uint8_t)(wanted & ~(uint32_t)wiring->shadowed[cell]);
        if (walk.optional.at[cell] == 0 && !task->before->possible[cell][walk.chosen.at[cell]]) {
            return true;
        }
    }
    return walk_from(&walk, 0);
}
