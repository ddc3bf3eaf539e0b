#include "machine/nes/compiler/registers.h"

#include <assert.h>

#include "base/memory.h"

static const uint8_t home_slots[HOME_COUNT] = {FIRST_WIDE_SLOT + HOME_A,
                                               FIRST_WIDE_SLOT + HOME_RESULT,
                                               FIRST_WIDE_SLOT + HOME_CARRY,
                                               HOST_X,
                                               HOST_Y,
                                               HOST_STACK};

// The homes come last.
static const uint8_t scalar_slots[] = {RDX, RSI, RDI, HOST_Y, HOST_X, HOST_STACK};
static const uint8_t wide_slots[] = {FIRST_WIDE_SLOT + 3, FIRST_WIDE_SLOT + 4, FIRST_WIDE_SLOT + 5,
                                     FIRST_WIDE_SLOT + 6, FIRST_WIDE_SLOT + 2, FIRST_WIDE_SLOT + 1,
                                     FIRST_WIDE_SLOT};

static void note_use(Allocator *allocator, Value value, uint32_t step) {
    Location *location = &allocator->locations[value];
    location->last_use = (uint16_t)MAX(location->last_use, step);
}

void registers_begin(Allocator *allocator) {
    const Block *block = allocator->block;
    memset(allocator->held, 0, sizeof allocator->held);
    allocator->spills = allocator->whole = 0;
    for (uint32_t at = 0; at < block->count; at++) {
        allocator->locations[at] = (Location){.slot = NO_REGISTER, .wanted = NO_REGISTER};
    }
    for (uint32_t at = block->count - 1; at > 0; at--) {
        const Step *step = &block->steps[at];
        Location *location = &allocator->locations[at];
        if (step->kind == KIND_EFFECT) {
            location->last_use = (uint16_t)at;
        }
        for (size_t i = 0; location->last_use != 0 && i < COUNT_OF(step->in); i++) {
            note_use(allocator, step->in[i], at);
        }
        for (size_t home = HOME_COUNT; step->code >= STEP_CALL && home-- > 0;) {
            note_use(allocator, step->homes[home], at);
            allocator->locations[step->homes[home]].wanted = home_slots[home];
        }
        if (step->code == STEP_HOME) {
            location->slot = home_slots[step->number];
            allocator->held[location->slot] = (Value)at;
        }
        location->narrow = step->kind == KIND_UNIFORM;
    }
}

// A slot may also hold a mere copy, which can be dropped.
static Value owner(const Allocator *allocator, uint32_t slot, uint32_t from) {
    const Location *location = &allocator->locations[allocator->held[slot]];
    return location->slot == slot && location->last_use >= from ? allocator->held[slot] : 0;
}

static Operand slot_part(const Allocator *allocator, uint32_t slot, uint32_t part) {
    return host_wide(allocator->host, slot - FIRST_WIDE_SLOT, part);
}

Operand registers_part(const Allocator *allocator, Value value, uint32_t part) {
    const Location *location = &allocator->locations[value];
    part = location->narrow ? 0 : part;
    return location->slot != NO_REGISTER ? slot_part(allocator, location->slot, part)
                                         : host_part(allocator->host, location->memory, part);
}

// With `whole`, a narrow value fills every part.
static void copy_to(Allocator *allocator, uint32_t slot, Value value, bool whole) {
    const Location *location = &allocator->locations[value];
    const Step *step = &allocator->block->steps[value];
    if (slot < FIRST_WIDE_SLOT && location->slot != slot) {
        X86(allocator->assembler, MOV, x86_dword(slot),
            location->slot != NO_REGISTER ? x86_dword(location->slot)
            : step->kind == KIND_CONSTANT ? x86_number(step->number)
                                          : location->memory);
    }
    const uint32_t parts = slot < FIRST_WIDE_SLOT       ? 0
                           : location->narrow && !whole ? 1
                                                        : allocator->host->parts;
    for (uint32_t part = location->slot == slot ? 1 : 0; part < parts; part++) {
        host_move(allocator->host, allocator->assembler, slot_part(allocator, slot, part),
                  location->narrow && part > 0 ? slot_part(allocator, slot, 0)
                                               : registers_part(allocator, value, part));
    }
    allocator->held[slot] = value;
}

static void spill(Allocator *allocator, Value value) {
    Location *location = &allocator->locations[value];
    if (location->memory.kind == OPERAND_NONE && !block_is_constant(allocator->block, value)) {
        location->memory = HOST_TABLE(4, spilled);
        location->memory.number += (int32_t)(allocator->spills++ * LANES_LIMIT);
        if (location->slot < FIRST_WIDE_SLOT) {
            X86(allocator->assembler, MOV, location->memory, x86_dword(location->slot));
        }
        for (uint32_t part = 0;
             location->slot >= FIRST_WIDE_SLOT && part < (location->narrow ? 1 : allocator->host->parts);
             part++) {
            host_move(allocator->host, allocator->assembler,
                      host_part(allocator->host, location->memory, part),
                      registers_part(allocator, value, part));
        }
    }
    location->slot = NO_REGISTER;
}

static bool is_free(const Allocator *allocator, uint32_t slot) {
    return !(allocator->pinned >> slot & 1) && !owner(allocator, slot, allocator->now);
}

// Takes a free slot if there is one, or else that of the value which is needed longest.
static uint32_t take(Allocator *allocator, bool wide, uint32_t wanted) {
    const uint8_t *slots = wide ? wide_slots : scalar_slots;
    uint32_t best = wanted != NO_REGISTER && is_free(allocator, wanted) ? wanted : NO_REGISTER;
    uint32_t best_rating = best == NO_REGISTER ? 0 : UINT32_MAX;
    for (size_t i = 0; i < (wide ? COUNT_OF(wide_slots) : COUNT_OF(scalar_slots)); i++) {
        const uint32_t rating = allocator->pinned >> slots[i] & 1 ? 0
                                : is_free(allocator, slots[i])
                                    ? UINT32_MAX
                                    : allocator->locations[allocator->held[slots[i]]].last_use;
        best = rating > best_rating ? slots[i] : best;
        best_rating = MAX(best_rating, rating);
    }
    assert(best != NO_REGISTER);
    if (!is_free(allocator, best)) {
        spill(allocator, allocator->held[best]);
    }
    allocator->held[best] = 0;
    allocator->whole &= ~(1U << best);
    allocator->pinned |= 1U << best;
    return best;
}

static void move_to(Allocator *allocator, Value value, uint32_t wanted) {
    const uint32_t slot = take(allocator, !block_is_scalar(allocator->block, value), wanted);
    copy_to(allocator, slot, value, false);
    allocator->locations[value].slot = (uint8_t)slot;
}

uint32_t registers_load(Allocator *allocator, Value value) {
    const Location *location = &allocator->locations[value];
    if (location->slot == NO_REGISTER) {
        move_to(allocator, value, location->wanted);
    }
    assert(location->slot < SLOTS);
    allocator->pinned |= 1U << location->slot;
    return location->slot % FIRST_WIDE_SLOT;
}

uint32_t registers_spare_wide(Allocator *allocator) {
    return take(allocator, true, NO_REGISTER) - FIRST_WIDE_SLOT;
}

uint32_t registers_result(Allocator *allocator, Value apart) {
    const Value result = (Value)allocator->now;
    const Step *step = &allocator->block->steps[result];
    Location *location = &allocator->locations[result];
    const bool wide = step->kind >= KIND_UNIFORM;
    uint32_t slot = NO_REGISTER;
    for (size_t i = COUNT_OF(step->in); i-- > 0;) {
        const Location *input = &allocator->locations[step->in[i]];
        if (step->in[i] != apart && input->slot != NO_REGISTER && input->last_use == result &&
            (input->slot >= FIRST_WIDE_SLOT) == wide && (slot == NO_REGISTER || slot != location->wanted)) {
            slot = input->slot;
        }
    }
    if (slot == NO_REGISTER || (location->wanted != NO_REGISTER && is_free(allocator, location->wanted))) {
        slot = take(allocator, wide, location->wanted);
    }
    allocator->held[slot] = result;
    allocator->whole &= ~(1U << slot);
    location->slot = (uint8_t)slot;
    return slot % FIRST_WIDE_SLOT;
}

Operand registers_scalar(Allocator *allocator, Value value, uint32_t size) {
    const Step *step = &allocator->block->steps[value];
    if (step->kind == KIND_CONSTANT) {
        return x86_number(size == 1 ? (int8_t)step->number : step->number);
    }
    const uint32_t number = registers_load(allocator, value);
    return size == 1 ? x86_byte(number) : x86_dword(number);
}

void registers_reach(Allocator *allocator, Value value) {
    const Location *location = &allocator->locations[value];
    if (location->slot != NO_REGISTER ||
        (location->last_use > allocator->now && location->wanted != NO_REGISTER)) {
        registers_load(allocator, value);
    }
}

void registers_leave_in(Allocator *allocator, Operand memory) {
    allocator->locations[allocator->now].memory = memory;
}

void registers_rescue(Allocator *allocator, Value value) {
    Location *location = &allocator->locations[value];
    if (location->last_use >= allocator->now && location->memory.kind != OPERAND_NONE &&
        location->memory.base != ZYDIS_REGISTER_RAX + HOST_CODE) {
        const uint32_t pinned = allocator->pinned;
        registers_load(allocator, value);
        location->memory = (Operand){0};
        allocator->pinned = pinned;
    }
}

void registers_settle(Allocator *allocator) {
    const Value *homes = allocator->block->steps[allocator->now].homes;
    uint32_t all_homes = 0;
    for (size_t home = 0; home < HOME_COUNT; home++) {
        all_homes |= homes[home] ? 1U << home_slots[home] : 0;
    }
    // A is often the source of the result, so it is overwritten last.
    for (size_t home = HOME_COUNT; home-- > 0;) {
        const uint32_t slot = home_slots[home];
        const Value value = homes[home];
        Location *location = &allocator->locations[value];
        allocator->pinned = all_homes;
        if (!value ||
            (allocator->held[slot] == value && (!location->narrow || allocator->whole >> slot & 1))) {
            continue;
        }
        const Value other = owner(allocator, slot, allocator->now);
        if (other && other != value) {
            move_to(allocator, other, NO_REGISTER);
        }
        copy_to(allocator, slot, value, true);
        allocator->whole |= 1U << slot;
        bool stays = false;
        for (size_t i = 0; i < HOME_COUNT; i++) {
            stays |= homes[i] == value && home_slots[i] == location->slot;
        }
        location->slot = stays ? location->slot : (uint8_t)slot;
    }
    allocator->pinned = all_homes;
}

void registers_spill_others(Allocator *allocator) {
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        if (!(allocator->pinned >> slot & 1)) {
            if (owner(allocator, slot, allocator->now + 1)) {
                spill(allocator, allocator->held[slot]);
            }
            allocator->held[slot] = 0;
        }
    }
}
