// A movie runs hundreds of millions of instructions, and most of them repeat what the condition looks at.
// So results are remembered by the values that they came from.
#include "workbench/code/condition.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "expr/scope.h"
#include "machine/nes/opcodes.h"
#include "machine/nes_machine.h"

enum { FRAME, BANK, PC, OPCODE, A, X, Y, P, S, CYCLE, SCANLINE, DOT, ADDRESS, VALUE, WRITE, SLOTS };
static const char *const slot_names[SLOTS] = {"frame",    "bank", "pc",      "opcode", "a",
                                              "x",        "y",    "p",       "s",      "cycle",
                                              "scanline", "dot",  "address", "value",  "write"};

enum { MOST_BYTES = 8, CACHE_BITS = 12 };

typedef struct {
    bool known;
    bool holds;
    uint64_t bytes;
    int32_t values[SLOTS];
} CachedResult;

struct StepCondition {
    Expr *expr;
    uint32_t bank_size;
    uint8_t used[SLOTS];
    uint32_t used_count;
    bool uses_access;
    uint32_t addresses[MOST_BYTES]; // the memory that it reads
    uint32_t address_count;
    bool too_wide; // it reads more memory than a result can hold
    CachedResult cache[1 << CACHE_BITS];
};

static void note_read(void *context, uint32_t address) {
    StepCondition *condition = context;
    condition->too_wide |= condition->address_count == MOST_BYTES;
    if (!condition->too_wide) {
        condition->addresses[condition->address_count++] = address;
    }
}

static Expr *compile(const ExprScope *outer, const char *text, Error *error) {
    ExprScope *scope = expr_scope_new(outer, EXPR_MEMORY, error);
    bool named = scope != NULL;
    for (size_t slot = 0; named && slot < SLOTS; slot++) {
        // The names for time came later than users' symbols, so they give way. A slot cannot be left out.
        char unused[16];
        snprintf(unused, sizeof unused, "_%s_", slot_names[slot]);
        const bool taken = slot >= CYCLE && slot <= DOT && scope_find(outer, span_of(slot_names[slot]));
        named = expr_scope_add_value(scope, taken ? unused : slot_names[slot], error);
    }
    Expr *expr = named ? expr_compile(scope, text, error) : NULL;
    expr_scope_free(scope);
    return expr;
}

bool condition_compile(StepCondition **condition, const ExprScope *outer, const char *text,
                       uint32_t bank_size, Error *error) {
    *condition = NULL;
    if (!text) {
        return true;
    }
    Expr *expr = compile(outer, text, error);
    StepCondition *made = expr ? memory_new(1, sizeof *made, error) : NULL;
    if (!made) {
        expr_free(expr);
        return false;
    }
    made->expr = expr;
    made->bank_size = bank_size;
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        if (expr_uses_slot(expr, slot)) {
            made->used[made->used_count++] = (uint8_t)slot;
            made->uses_access |= slot >= ADDRESS;
        }
    }
    if (!expr_visit_reads(expr, note_read, made)) {
        made->too_wide = true;
    }
    *condition = made;
    return true;
}

void condition_free(StepCondition *condition) {
    if (condition) {
        expr_free(condition->expr);
        free(condition);
    }
}

bool condition_ignores_data(const StepCondition *condition) {
    if (!condition) {
        return true;
    }
    static const uint8_t data[] = {A, X, Y, P, VALUE};
    bool uses_data = condition->address_count > 0 || condition->too_wide;
    for (size_t i = 0; i < COUNT_OF(data); i++) {
        uses_data |= expr_uses_slot(condition->expr, data[i]);
    }
    return !uses_data;
}

bool condition_tells_time(const StepCondition *condition) {
    return condition && (expr_uses_slot(condition->expr, CYCLE) ||
                         expr_uses_slot(condition->expr, SCANLINE) || expr_uses_slot(condition->expr, DOT));
}

static inline int32_t slot_value(const StepCondition *condition, uint32_t slot, const CodeStep *step,
                                 const NesAccess *access) {
    const NesInstruction *cpu = &step->cpu;
    switch (slot) {
    case FRAME:
        return (int32_t)step->frame;
    case BANK:
        return step_bank(cpu->rom_offset, condition->bank_size);
    case PC:
        return cpu->pc;
    case OPCODE:
        return cpu->bytes[0];
    case CYCLE:
        return (int32_t)cpu->cycle;
    case SCANLINE:
        return nes_machine_beam(step->machine, cpu).scanline;
    case DOT:
        return nes_machine_beam(step->machine, cpu).dot;
    case ADDRESS:
        return access ? access->address : -1;
    case VALUE:
        return access ? access->value : -1;
    case WRITE:
        return access && access->write;
    default:
        return (uint8_t[]){cpu->a, cpu->x, cpu->y, cpu->p, cpu->s}[slot - A];
    }
}

static bool evaluate(const StepCondition *condition, const CodeStep *step, const int32_t *values) {
    ExprValue slots[SLOTS];
    for (uint32_t i = 0; i < condition->used_count; i++) {
        slots[condition->used[i]] = (ExprValue){.all = values[i]};
    }
    return expr_value(condition->expr, &(ExprContext){.machine = step->machine, .values = slots}) != 0;
}

bool condition_holds(StepCondition *condition, const CodeStep *step, const NesAccess *access) {
    if (!condition) {
        return true;
    }
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < condition->address_count; i++) {
        bytes = bytes << 8 | machine_read(step->machine, 0, condition->addresses[i]);
    }
    int32_t values[SLOTS];
    uint64_t hash = bytes;
    for (uint32_t i = 0; i < condition->used_count; i++) {
        values[i] = slot_value(condition, condition->used[i], step, access);
        hash = hash * 65599 + (uint32_t)values[i];
    }
    CachedResult *cached = &condition->cache[hash * 0x9E3779B97F4A7C15U >> (64 - CACHE_BITS)];
    bool same = cached->known && cached->bytes == bytes;
    for (uint32_t i = 0; i < condition->used_count; i++) {
        same &= cached->values[i] == values[i];
        cached->values[i] = values[i];
    }
    if (!same) {
        cached->known = !condition->too_wide;
        cached->bytes = bytes;
        cached->holds = evaluate(condition, step, values);
    }
    return cached->holds;
}

bool condition_holds_for_step(StepCondition *condition, const CodeStep *step, const NesAccess **access) {
    *access = step_last_access(step);
    if (condition_holds(condition, step, *access)) {
        return true;
    }
    for (uint32_t i = 0; condition->uses_access && i + 1 < step->access_count; i++) {
        // A modification counts once, with the value that it wrote.
        const bool modified =
            opcode_access(&opcodes[step->cpu.bytes[0]]) == ACCESS_MODIFY && i + 2 == step->access_count;
        if (!modified && condition_holds(condition, step, &step->accesses[i])) {
            *access = &step->accesses[i];
            return true;
        }
    }
    return false;
}
