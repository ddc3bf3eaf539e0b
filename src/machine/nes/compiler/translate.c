#include "machine/nes/compiler/translate.h"

#include "base/memory.h"

#define TRANSLATING
#include "machine/nes/wide/operations.h"

enum {
    MOST_CYCLES = 120, // the interpreter has to run a block that ends beyond a deadline
    MOST_SKIPPED_BYTES = 24,
    // One instruction needs less than this, with all that it branches over.
    SPARE_STEPS = 640,
    SPARE_EXITS = 16,
    LABEL_HEAT = 4,
    LAST_REVISION = 3,
};

uintptr_t translate_bank(const MemoryView *view, uint32_t pc) {
    const uint8_t *rom = view->pages[pc / PRG_PAGE];
    if (rom) {
        return (uint32_t)(uintptr_t)rom != 0 ? (uintptr_t)rom : 0; // guards compare only the low half
    }
    return pc < RAM_SIZE ? 1 : view->ram_rows[false][pc / PRG_PAGE];
}

static void translate_operation(Hot *hot, Mode mode, uint32_t operand) {
    switch (opcodes[hot->opcode].operation) {
#define OPERATION(name, access)                                                                              \
    case OP_##name:                                                                                          \
        do_##name(hot, mode, operand);                                                                       \
        break;
#include "machine/nes/operations.def"
#undef OPERATION
    }
}

// The leader's byte of code in RAM. It is noted as varying if it was ever seen to be another.
static uint8_t read_code_row(const Hot *hot, uint32_t address, uint32_t row) {
    CodeProfile *profile = hot->profile;
    const uint8_t *bytes = batch_row(hot->view->batch, row);
    const uint8_t byte = bytes[lanes_lowest(hot->view->lanes)];
    bool varies = profile->flags[address] & CODE_WAS_READ && profile->bytes[address] != byte;
    FOR_EACH_LANE(lane, hot->view->lanes) {
        varies |= bytes[lane] != byte;
    }
    profile->flags[address] |= CODE_WAS_READ | (varies ? CODE_VARIES : 0);
    return profile->bytes[address] = byte;
}

// Code in RAM is checked each time, but an operand that varies is taken from its rows.
static void translate_from_ram(Hot *hot) {
    const uint32_t pc = hot->pc;
    const uint32_t row = hot->view->ram_rows[false][pc / PRG_PAGE] + pc % PRG_PAGE;
    uint8_t bytes[3] = {hot->opcode = read_code_row(hot, pc, row)};
    const Opcode *opcode = &opcodes[hot->opcode];
    const uint32_t length = mode_length(opcode->mode);
    bool varies = false;
    for (uint32_t i = 1; i < length; i++) {
        bytes[i] = read_code_row(hot, pc + i, row + i);
        varies |=
            hot->profile->flags[pc + i] & CODE_VARIES && operation_access(opcode->operation) != ACCESS_NONE;
    }
    Vec differences = vec_of(0);
    for (uint32_t i = 0; i < (varies ? 1 : length); i++) {
        differences = vec_or(vec_xor(read_place(hot, place_of_row(row + i)), vec_of(bytes[i])), differences);
    }
    Step test = test_zero(hot, differences);
    const uint32_t revision = hot->context.revision;
    test.exit = add_exit(hot, pc, (Context){.revision = (revision + 1) & 3U}, revision < LAST_REVISION);
    add_settled(hot, test);
    hot->next = pc + length;
    if (varies && opcode->mode != MODE_IMMEDIATE) {
        put_field(hot, FIELD_OPERAND_LOW, read_place(hot, place_of_row(row + 1)));
        put_field(hot, FIELD_OPERAND_HIGH, length > 2 ? read_place(hot, place_of_row(row + 2)) : vec_of(0));
    }
    translate_operation(hot, varies ? MODE_VARYING : opcode->mode,
                        varies ? row + 1 : bytes[1] | bytes[2] * 256U);
}

static void translate_from_rom(Hot *hot, const uint8_t *bytes) {
    hot->opcode = bytes[0];
    const Mode mode = opcodes[hot->opcode].mode;
    hot->next = hot->pc + mode_length(mode);
    translate_operation(hot, mode, mode_length(mode) == 3 ? bytes[1] | bytes[2] * 256U : bytes[1]);
}

// Goes on to the instruction at `hot->next`.
static void translate_instruction(Hot *hot) {
    const uint32_t pc = hot->pc = hot->next;
    const uint8_t *rom = hot->view->pages[pc / PRG_PAGE];
    hot->charged = hot->called = false;
    if (pc % PRG_PAGE >= window_size(pc / PRG_PAGE) - 3) {
        hot->declined = true;
        return;
    }
    if (rom) {
        translate_from_rom(hot, rom + pc % PRG_PAGE);
    } else {
        translate_from_ram(hot);
    }
    charge(hot);
    const Opcode *opcode = &opcodes[hot->opcode];
    // A branch can take two more cycles, and a page crossing one.
    hot->block->steps[hot->check].number +=
        opcode->cycles + (opcode->mode == MODE_RELATIVE ? 2 : opcode->mode > MODE_ZERO_PAGE);
    hot->context = (Context){0};
    Vec *const registers[] = {&hot->a, &hot->carry, &hot->overflow};
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        *registers[i] = in_block(hot, *registers[i]);
    }
}

typedef struct {
    Hot hot;
    uint32_t count;
    uint32_t exit_count;
} Undo;

static Undo undo_point(const Hot *hot) {
    return (Undo){*hot, hot->block->count, hot->block->exit_count};
}

static void undo(Hot *hot, const Undo *point) {
    *hot = point->hot;
    hot->block->count = point->count;
    hot->block->exit_count = point->exit_count;
    hot->block->runs_on = false;
}

// Takes `cycles`, which differ by lane, off the time.
static void give_back_time(Hot *hot, Vec cycles) {
    const Vec low = read_place(hot, place_of_row(ROW_TIME));
    const Vec borrow = vec_complement(vec_at_least(low, cycles));
    write_place(hot, place_of_row(ROW_TIME), vec_sub(low, cycles));
    write_place(hot, place_of_row(ROW_TIME + 1),
                vec_add(borrow, read_place(hot, place_of_row(ROW_TIME + 1))));
}

// Where lanes disagree on a branch over a few plain instructions, they stay one group: all run those, and the
// lanes that branch keep their registers, their memory and their time. False if that cannot be done.
static bool run_skipped(Hot *hot, Condition condition, uint32_t target, int32_t taken_cycles) {
    if (hot->skipping.block || hot->declined || !negative_is_clear(hot) ||
        target - hot->next > MOST_SKIPPED_BYTES) {
        return false;
    }
    const Undo before = undo_point(hot);
    const Hot *old = &before.hot;
    const Vec holds = condition.test & BRANCH_IF_ZERO ? vec_equal(condition.flag, vec_of(0))
                      : condition.flag.value == hot->carry.value && hot->carry.value != hot->result.value
                          ? condition.flag
                          : vec_negative(condition.flag);
    const Vec skipping = hot->skipping = condition.test & BRANCH_INVERTED ? vec_complement(holds) : holds;
    hot->crossings = in_block(hot, vec_of(0));
    hot->context = (Context){0};
    while (hot->next < target && !hot->declined && hot->block->count < SPARE_STEPS / 2) {
        translate_instruction(hot);
        hot->declined |= hot->ended || opcodes[hot->opcode].mode == MODE_RELATIVE;
    }
    if (hot->declined || hot->next != target || !negative_is_clear(hot) ||
        hot->stack.value != old->stack.value || hot->cycles - old->cycles < taken_cycles) {
        undo(hot, &before);
        return false;
    }
    hot->skipping = (Vec){0};
    Vec *const registers[] = {&hot->a, &hot->x, &hot->y, &hot->carry, &hot->overflow};
    const Vec olds[] = {old->a, old->x, old->y, old->carry, old->overflow};
    hot->result = vec_blend(skipping, old->result, hot->result);
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        *registers[i] = vec_blend(skipping, olds[i], *registers[i]);
    }
    const Vec saved = vec_sub(vec_of((uint32_t)(hot->cycles - old->cycles - taken_cycles)), hot->crossings);
    give_back_time(hot, vec_and(skipping, saved));
    return true;
}

static Vec from_home(const Hot *hot, Home home) {
    return add_step(hot,
                    (Step){STEP_HOME, home < HOME_X ? KIND_VECTOR : KIND_SCALAR, .number = (int32_t)home});
}

static Vec from_field(Hot *hot, Field field) {
    const Vec vec = get_field(hot, field);
    hot->kept[field] = vec.value;
    return vec;
}

static void begin_block(Hot *hot, Context context) {
    Block *block = hot->block;
    block->count = block->exit_count = 0;
    block->runs_on = false;
    block_add(block, (Step){0});
    hot->a = from_home(hot, HOME_A);
    hot->result = from_home(hot, HOME_RESULT);
    hot->carry = from_home(hot, HOME_CARRY);
    hot->stack = from_home(hot, HOME_STACK);
    hot->x = context.scalar_x ? from_home(hot, HOME_X) : from_field(hot, FIELD_X);
    hot->y = context.scalar_y ? from_home(hot, HOME_Y) : from_field(hot, FIELD_Y);
    hot->overflow = from_field(hot, FIELD_OVERFLOW);
    if (context.not_negative) {
        clear_negative(hot);
        hot->kept_negative = hot->negative.value;
    }
    if (context_prepaid(context) != 0) {
        add_step(hot, (Step){.code = STEP_KEEP_STAYING});
        hot->cycles = -context_prepaid(context);
        hot->instructions = -1;
    }
    hot->context = (Context){.way = context.way, .revision = context.revision};
    hot->varying_pointer = -1;
    hot->rom_windows = hot->view->pages[hot->pc / PRG_PAGE] ? 1U << hot->pc / PRG_PAGE : 0;
    add_check(hot, hot->pc, false);
}

// Groups can meet only where a block starts.
static bool starts_block(const Hot *hot) {
    const Block *block = hot->block;
    const bool after_branch = opcodes[hot->opcode].mode == MODE_RELATIVE;
    const uint32_t heat = hot->profile->heat[hot->next];
    return hot->profile->flags[hot->next] & CODE_IS_LABEL ||
           (after_branch ? heat == 0 : heat >= LABEL_HEAT) || block->steps[hot->check].number > MOST_CYCLES ||
           block->count > BLOCK_STEPS - SPARE_STEPS || block->exit_count > BLOCK_EXITS - SPARE_EXITS;
}

bool translate(Block *block, CodeProfile *profile, const MemoryView *view, uint32_t pc, Context context) {
    Hot hot = {.pc = pc, .next = pc, .block = block, .profile = profile, .view = view};
    begin_block(&hot, context);
    for (bool first = true; !hot.ended; first = false) {
        const Undo before = undo_point(&hot);
        translate_instruction(&hot);
        if (hot.declined) {
            undo(&hot, &before);
            add_settled(&hot, (Step){STEP_JUMP, .exit = add_exit(&hot, hot.next, (Context){0}, false)});
            return !first;
        }
        if (hot.called) {
            add_check(&hot, hot.next, true);
        }
        if (!hot.ended && starts_block(&hot)) {
            go_to(&hot, hot.next);
            block->runs_on = opcodes[hot.opcode].mode != MODE_RELATIVE || profile->heat[hot.next] > 0;
        }
    }
    return true;
}
