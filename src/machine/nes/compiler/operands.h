// Compiles an instruction's access to memory: in place where the lanes agree on an address in RAM or ROM, and
// otherwise as a call to the engine.
#pragma once

#include "machine/nes/apu.h"
#include "machine/nes/compiler/translation.h"

typedef enum { PLACE_UNKNOWN, PLACE_IN_ROWS, PLACE_IN_ROM } PlaceKind;

// A row or an address, which is `first` plus a scalar.
typedef struct {
    PlaceKind kind;
    int32_t first;
    Value index;
    uint32_t window;
} Place;

INLINE Place place_in_rows(const Hot *hot, uint32_t first, Vec index) {
    uint32_t number = 0;
    return is_constant(hot, index, &number) ? (Place){PLACE_IN_ROWS, (int32_t)(first + number), 0, 0}
                                            : (Place){PLACE_IN_ROWS, (int32_t)first, index.value, 0};
}

INLINE Place place_of_row(uint32_t row) {
    return (Place){PLACE_IN_ROWS, (int32_t)row, 0, 0};
}

static Vec read_place(const Hot *hot, Place place) {
    if (place.kind == PLACE_IN_ROM) {
        return add_step(hot, (Step){STEP_ROM, KIND_SCALAR, .in = {place.index}, .number = place.first,
                                    .extra = (int32_t)place.window});
    }
    if (!place.index && place.first < 0x100 && hot->zero_page[place.first]) {
        return (Vec){hot->block, hot->zero_page[place.first]};
    }
    return add_step(hot, (Step){STEP_ROW, KIND_VECTOR, .in = {place.index}, .number = place.first});
}

INLINE void forget_zero_page(Hot *hot) {
    memset(hot->zero_page, 0, sizeof hot->zero_page);
}

static void write_place(Hot *hot, Place place, Vec value) {
    if (hot->skipping.block) {
        value = vec_blend(hot->skipping, read_place(hot, place), value);
    }
    add_step(hot, (Step){STEP_STORE, .in = {place.index, vector_of(hot, value)}, .number = place.first,
                         .extra = place.window != 0});
    if (place.first < 0x100 && place.index) {
        forget_zero_page(hot);
    } else if (place.first < 0x100) {
        hot->zero_page[place.first] = is_scalar(hot, value) ? value_of(hot, value) : 0;
    }
}

// Gives the leader's byte of a row, and adds each lane's difference from it to `differences`.
static Vec leading(const Hot *hot, Place place, Vec *differences) {
    const Vec row = read_place(hot, place);
    if (is_scalar(hot, row)) {
        return row;
    }
    const Vec byte =
        add_step(hot, (Step){STEP_LEADER_ROW, KIND_SCALAR, .in = {place.index}, .number = place.first});
    *differences = vec_or(vec_xor(byte, row), *differences);
    return byte;
}

static void guard_agreement(Hot *hot, Vec differences) {
    if (!is_scalar(hot, differences)) {
        guard(hot, test_zero(hot, differences), WAY_HELPER);
    }
}

// Makes an index register a scalar, unless the lanes are known to disagree on it.
static bool index_is_scalar(Hot *hot, Field field) {
    Vec *index = field == FIELD_X ? &hot->x : &hot->y;
    const Step *step = &hot->block->steps[value_of(hot, *index)];
    if (is_scalar(hot, *index)) {
        return true;
    }
    if (index->value == hot->varying || (step->code == STEP_ADD && step->in[0] == hot->varying)) {
        return false;
    }
    keep(hot, field, *index);
    const Vec byte = add_step(hot, (Step){STEP_LEADER_FIELD, KIND_SCALAR, .number = (int32_t)field});
    if (step->kind == KIND_VECTOR) {
        guard_agreement(hot, vec_xor(byte, *index));
    }
    *index = byte;
    hot->kept[field] = byte.value;
    return true;
}

static void guard_field(Hot *hot, Field field, uint32_t offset, uint32_t expected, uint16_t exit) {
    add_settled(hot, (Step){STEP_GUARD_FIELD, .exit = exit, .in = {block_constant(hot->block, offset)},
                            .number = (int32_t)field, .extra = (int32_t)expected});
}

// The memory that a window has at present, if it can be reached in place. `first` is for address 0.
static Place find_memory(const Hot *hot, uint32_t window, bool writing) {
    const uint32_t first_row = window >= FIRST_BANKED_WINDOW ? hot->view->ram_rows[writing][window] : 0;
    if (window == 0 || first_row != 0) {
        return (Place){PLACE_IN_ROWS, (int32_t)(first_row - window * PRG_PAGE), 0, window};
    }
    const bool rom = !writing && (hot->view->pages[window] || window >= FIRST_ROM_WINDOW);
    return (Place){rom ? PLACE_IN_ROM : PLACE_UNKNOWN, 0, 0, window};
}

static void guard_memory(Hot *hot, Place place, bool writing) {
    const uint32_t window = place.window;
    if (place.kind == PLACE_IN_ROM && !(hot->rom_windows >> window & 1)) {
        guard(hot, (Step){STEP_GUARD_ROM, .number = (int32_t)window}, WAY_HELPER);
        hot->rom_windows |= 1U << window;
    } else if (place.kind == PLACE_IN_ROWS && window != 0) {
        guard_field(
            hot, FIELD_RAM_ROWS, ((writing ? ADDRESS_WINDOWS : 0) + window) * sizeof(uint32_t),
            hot->view->ram_rows[writing][window],
            add_exit(hot, hot->pc, (Context){.way = WAY_HELPER, .revision = hot->context.revision}, true));
    }
}

INLINE uint32_t window_size(uint32_t window) {
    return window == 0 ? RAM_SIZE : PRG_PAGE;
}

static void spend_crossing(Hot *hot, Vec low, Vec index) {
    uint32_t numbers[2] = {0};
    const bool known[] = {is_constant(hot, low, &numbers[0]), is_constant(hot, index, &numbers[1])};
    if ((known[0] && numbers[0] == 0) || (known[1] && numbers[1] == 0) ||
        (known[0] && known[1] && numbers[0] + numbers[1] < 0x100)) {
        return;
    }
    Step step = {STEP_CROSS, .in = {value_of(hot, low)}};
    step.in[1] = value_of(hot, index);
    add_step(hot, step);
    if (hot->skipping.block) {
        hot->crossings =
            vec_add(hot->crossings, vec_complement(vec_at_least(vec_add(in_block(hot, low), index), index)));
    }
}

static Place locate_absolute(Hot *hot, uint32_t base, Field field, Access access) {
    base = base < PRG_PAGE - 0x100 ? base % RAM_SIZE : base;
    const uint32_t window = base / PRG_PAGE;
    Place place = find_memory(hot, window, access != ACCESS_READ);
    if (place.kind == PLACE_UNKNOWN || base % PRG_PAGE >= window_size(window) ||
        (field != FIELD_COUNT && !index_is_scalar(hot, field))) {
        return (Place){0};
    }
    const Vec index = field == FIELD_COUNT ? vec_of(0) : field == FIELD_X ? hot->x : hot->y;
    const uint32_t room = window_size(window) - base % PRG_PAGE;
    uint32_t number = 0;
    if (is_constant(hot, index, &number)) {
        place.kind = number < room ? place.kind : PLACE_UNKNOWN;
        place.first += (int32_t)number;
    } else {
        place.index = index.value;
    }
    if (place.index && room < 0x100) {
        guard(hot, (Step){STEP_GUARD_RANGE, .in = {place.index}, .extra = (int32_t)room}, WAY_HELPER);
    }
    guard_memory(hot, place, access != ACCESS_READ);
    if (access == ACCESS_READ && place.kind != PLACE_UNKNOWN) {
        spend_crossing(hot, vec_of(base), index);
    }
    place.first += (int32_t)base;
    return place;
}

static Place locate_indirect(Hot *hot, Mode mode, uint32_t operand, Access access) {
    const uint32_t usual = hot->profile->pointed[hot->next];
    const uint32_t window = hot->context.way == WAY_USUAL ? usual : usual == 0 ? hot->pc / PRG_PAGE : 0;
    Place place = find_memory(hot, window, access != ACCESS_READ);
    if (place.kind == PLACE_UNKNOWN || hot->varying_pointer == (int32_t)operand ||
        !index_is_scalar(hot, mode == MODE_INDIRECT_X ? FIELD_X : FIELD_Y)) {
        return (Place){0};
    }
    const Vec at = vec_add(in_block(hot, mode == MODE_INDIRECT_X ? hot->x : vec_of(0)), vec_of(operand));
    const Place halves[] = {place_in_rows(hot, 0, at), place_in_rows(hot, 0, vec_add(at, vec_of(1)))};
    Vec differences = vec_of(0);
    const Vec low = leading(hot, halves[0], &differences);
    const Vec high = leading(hot, halves[1], &differences);
    guard_agreement(hot, differences);
    if (!halves[0].index) {
        hot->zero_page[halves[0].first] = low.value;
        hot->zero_page[halves[1].first] = high.value;
    }
    const Vec index = mode == MODE_INDIRECT_Y ? hot->y : vec_of(0);
    place.index =
        add_step(hot, (Step){STEP_ADDRESS, KIND_SCALAR, .in = {low.value, high.value, value_of(hot, index)}})
            .value;
    guard(hot,
          (Step){STEP_GUARD_RANGE, .in = {place.index}, .number = (int32_t)(window * PRG_PAGE),
                 .extra = (int32_t)window_size(window)},
          hot->context.way == WAY_USUAL ? WAY_OTHER_MEMORY : WAY_HELPER);
    guard_memory(hot, place, access != ACCESS_READ);
    if (access == ACCESS_READ) {
        spend_crossing(hot, low, index);
    }
    return place;
}

static Place locate(Hot *hot, Mode mode, uint32_t operand, Access access) {
    const Field field = mode_uses_x(mode) ? FIELD_X : FIELD_Y;
    if (hot->context.way == WAY_HELPER && mode_indexes(mode)) {
        hot->varying = value_of(hot, field == FIELD_X ? hot->x : hot->y);
    } else if (hot->context.way == WAY_HELPER && mode == MODE_INDIRECT_Y) {
        hot->varying_pointer = (int32_t)operand;
    }
    switch (hot->context.way == WAY_HELPER ? MODE_VARYING : mode) {
    case MODE_ZERO_PAGE:
    case MODE_ABSOLUTE:
        return locate_absolute(hot, operand, FIELD_COUNT, access);
    case MODE_ABSOLUTE_X:
    case MODE_ABSOLUTE_Y:
        return locate_absolute(hot, operand, field, access);
    case MODE_ZERO_PAGE_X:
    case MODE_ZERO_PAGE_Y:
        return index_is_scalar(hot, field)
                   ? place_in_rows(hot, 0, vec_add(field == FIELD_X ? hot->x : hot->y, vec_of(operand)))
                   : (Place){0};
    case MODE_INDIRECT_X:
    case MODE_INDIRECT_Y:
        return locate_indirect(hot, mode, operand, access);
    default:
        return (Place){0};
    }
}

static void call_bus(Hot *hot, Helper helper, Mode mode, uint32_t operand) {
    const Mode real = opcodes[hot->opcode].mode;
    if (real != MODE_ZERO_PAGE && real != MODE_ABSOLUTE) {
        keep(hot, mode_uses_x(real) ? FIELD_X : FIELD_Y, mode_uses_x(real) ? hot->x : hot->y);
    }
    call_helper(hot, helper, mode, operand);
    forget_zero_page(hot);
}

static Vec load(Hot *hot, Mode mode, uint32_t operand) {
    if (mode == MODE_IMMEDIATE) {
        return in_block(hot, vec_of(operand));
    }
    if (mode == MODE_VARYING && opcodes[hot->opcode].mode == MODE_IMMEDIATE) {
        return read_place(hot, place_of_row(operand));
    }
    const Place place = locate(hot, mode, operand, ACCESS_READ);
    if (place.kind != PLACE_UNKNOWN) {
        return read_place(hot, place);
    }
    call_bus(hot, mode_indexes(mode) ? HELPER_READ_ARRAY : HELPER_READ, mode, operand);
    return get_field(hot, FIELD_DATA);
}

static void store(Hot *hot, Mode mode, uint32_t operand, Vec value) {
    const Place place = locate(hot, mode, operand, ACCESS_WRITE);
    if (place.kind != PLACE_UNKNOWN) {
        write_place(hot, place, value);
    } else if (mode != MODE_ABSOLUTE || operand >> 5 != 0x4000 >> 5 || operand == 0x4014 ||
               operand == 0x4016 || apu_port_matters(operand)) {
        put_field(hot, FIELD_DATA, value);
        call_bus(hot, mode_indexes(mode) ? HELPER_WRITE_ARRAY : HELPER_WRITE, mode, operand);
    }
}

typedef Vec Change(Hot *hot, Vec value);

static Vec modify(Hot *hot, Mode mode, uint32_t operand, Change *change) {
    if (mode == MODE_ACCUMULATOR) {
        return hot->a = change(hot, hot->a);
    }
    const Place place = locate(hot, mode, operand, ACCESS_MODIFY);
    if (place.kind != PLACE_UNKNOWN) {
        write_place(hot, place, change(hot, read_place(hot, place)));
    } else {
        call_bus(hot, HELPER_BEGIN_MODIFY, mode, operand);
        put_field(hot, FIELD_DATA, change(hot, get_field(hot, FIELD_DATA)));
        call_helper(hot, HELPER_END_MODIFY, 0, 0);
    }
    return hot->result;
}
