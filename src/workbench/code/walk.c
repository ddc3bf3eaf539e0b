// Code is followed one routine at a time. Where it is certain that a routine runs, a dead end only stops
// that path. A routine that is on trial (its bank was inferred, or it is a guess) is taken whole or not at
// all.
#include "workbench/code/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "machine/nes/instruction.h"
#include "workbench/code/idioms.h"

enum {
    NO_VALUE = -1,
    VECTOR_BYTES = 6,
    LONGEST_TABLE = 256,
    LONGEST_DISPATCH = 16,
    LONGEST_TRIAL = 2048,
    SHORTEST_GUESS = 6
};

typedef enum { TRUST_CERTAIN, TRUST_INFERRED, TRUST_GUESS } Trust;

// A place to go on from, and what is known about the banks on the way there.
typedef struct {
    uint32_t offset;
    int32_t source;      // the jump or pointer whose target this is only if the trial succeeds
    int16_t constant;    // the last value loaded, if it was a constant
    int16_t switched[2]; // the last constants sent to the mapper, newest first
    Trust trust;
} Path;

typedef struct {
    Path *items;
    size_t count;
    size_t capacity;
} Paths;

typedef struct {
    CodeMap *map;
    Paths routines; // waiting
    Paths branches; // of the present routine
    Buffer tables;  // JumpTables. They wait for the routines, because known code shows where they end
    uint32_t trial[LONGEST_TRIAL]; // the instructions that the present trial has marked
    uint32_t trial_count;
    uint8_t extra_mark;
    bool out_of_memory;
    Error *error;
} Walk;

static Path path_at(uint32_t offset, Trust trust) {
    return (Path){offset, NOT_IN_ROM, NO_VALUE, {NO_VALUE, NO_VALUE}, trust};
}

static void push(Walk *walk, Paths *paths, Path path) {
    if (memory_reserve(&paths->items, &paths->capacity, paths->count + 1, sizeof path, walk->error)) {
        paths->items[paths->count++] = path;
    } else {
        walk->out_of_memory = true;
    }
}

static bool fits_in_bank(const CodeMap *map, uint32_t offset, uint32_t length) {
    return offset % map->banks.size + length <= map->banks.size;
}

static bool any_marked(const CodeMap *map, uint32_t offset, uint32_t length, uint8_t marks) {
    uint8_t seen = 0;
    for (uint32_t i = 0; i < length; i++) {
        seen |= map->marks[offset + i];
    }
    return (seen & marks) != 0;
}

static bool can_decode(const CodeMap *map, uint32_t offset, Trust trust) {
    const uint8_t *bytes = map->prg + offset;
    const uint32_t length = instruction_length(bytes[0]);
    if (!fits_in_bank(map, offset, length)) {
        return false;
    }
    if (map->log->flags[offset] & LOG_START) {
        return true;
    }
    if (trust == TRUST_CERTAIN) {
        return !(map->marks[offset] & MARK_DATA) && !idiom_is_nonsense(bytes);
    }
    return !any_marked(map, offset, length, MARK_CODE | MARK_DATA) && !idiom_is_odd(bytes) &&
           !(trust == TRUST_GUESS && (map->marks[offset] & MARK_REFUSED));
}

// Queues the routine that the jump or pointer at `from` names. In a switchable window, it is looked for in
// the banks that were last asked of the mapper.
static void queue_routine(Walk *walk, uint32_t from, uint32_t address, Path path) {
    const Banks *banks = &walk->map->banks;
    int32_t target = banks_resolve(banks, from, address);
    path.trust = MIN(path.trust, TRUST_INFERRED);
    path.source = (int32_t)from;
    for (size_t i = 0; i < COUNT_OF(path.switched) && target == NOT_IN_ROM && path.switched[i] != NO_VALUE;
         i++) {
        target = banks_offset_in(banks, (uint32_t)path.switched[i] % banks->count, address);
        path.trust = TRUST_INFERRED;
    }
    if (target != NOT_IN_ROM) {
        path.offset = (uint32_t)target;
        push(walk, &walk->routines, path);
    }
}

static void queue_table(Walk *walk, JumpTable table) {
    buffer_append(&walk->tables, &table, sizeof table);
}

static void note_switch(Path *path) {
    path->switched[1] = path->switched[0];
    path->switched[0] = path->constant;
}

// Returns whether the call comes back to the next instruction.
static bool follow_call(Walk *walk, Path *path, uint32_t address) {
    const int32_t target = walk->map->targets[path->offset];
    const Callee callee = target == NOT_IN_ROM ? (Callee){0} : idiom_callee(walk->map, (uint32_t)target);
    queue_routine(walk, path->offset, address, *path);
    if (callee.switches_banks) {
        note_switch(path);
    }
    path->constant = NO_VALUE;
    if (callee.jumps_by_table) {
        queue_table(walk, (JumpTable){path->offset + 3, path->offset + 4, 2, 0});
    }
    return !callee.takes_return_address;
}

// Queues where the instruction may go, and returns whether it may also go straight on.
static bool follow_instruction(Walk *walk, Path *path, const uint8_t *before) {
    CodeMap *map = walk->map;
    const uint8_t *bytes = map->prg + path->offset;
    const Opcode *opcode = &opcodes[bytes[0]];
    const uint32_t operand = instruction_operand(bytes, banks_address(&map->banks, path->offset));
    const bool names_address = opcode->mode == MODE_RELATIVE || opcode->mode >= MODE_ABSOLUTE;
    const int32_t target = names_address ? banks_resolve(&map->banks, path->offset, operand) : NOT_IN_ROM;
    map->targets[path->offset] = target;
    switch (opcode->operation) {
    case OP_RTS:
    case OP_RTI:
    case OP_BRK:
    case OP_JAM:
        return false;
    case OP_JSR:
        return follow_call(walk, path, operand);
    case OP_JMP:
        if (opcode->mode == MODE_ABSOLUTE) {
            queue_routine(walk, path->offset, operand, *path);
        } else if (target != NOT_IN_ROM && (operand & 0xFF) != 0xFF) {
            queue_routine(walk, (uint32_t)target, map->prg[target] | (uint32_t)map->prg[target + 1] << 8,
                          *path);
        }
        return false;
    case OP_LDA:
    case OP_LDX:
    case OP_LDY:
        path->constant = (int16_t)(opcode->mode == MODE_IMMEDIATE ? bytes[1] : NO_VALUE);
        return true;
    default:
        break;
    }
    if (idiom_writes_to_mapper(bytes)) {
        note_switch(path);
    }
    if (opcode->mode == MODE_RELATIVE && target != NOT_IN_ROM) {
        Path taken = *path;
        taken.offset = (uint32_t)target;
        push(walk, &walk->branches, taken);
    }
    return opcode->mode != MODE_RELATIVE || !before || !idiom_always_branches(before, bytes);
}

// Marks instructions up to one that does not go on, or to known code. False at a dead end.
static bool follow_run(Walk *walk, Path path) {
    CodeMap *map = walk->map;
    uint32_t recent[LONGEST_DISPATCH];
    size_t count = 0;
    // A branch that was certain after the instruction before it is not so when it is jumped to.
    if ((map->marks[path.offset] & MARK_OPCODE) && opcodes[map->prg[path.offset]].mode == MODE_RELATIVE &&
        fits_in_bank(map, path.offset, 3)) {
        path.offset += 2;
    }
    while (!(map->marks[path.offset] & MARK_OPCODE)) {
        if (!can_decode(map, path.offset, path.trust) || walk->trial_count == LONGEST_TRIAL) {
            return false;
        }
        if (path.trust != TRUST_CERTAIN) {
            walk->trial[walk->trial_count++] = path.offset;
        }
        const uint32_t length = instruction_length(map->prg[path.offset]);
        for (uint32_t i = 0; i < length; i++) {
            map->marks[path.offset + i] |=
                (uint8_t)((i == 0 ? MARK_OPCODE : MARK_OPERAND) | walk->extra_mark);
        }
        const uint8_t *before = count > 0 ? map->prg + recent[count - 1] : NULL;
        if (count == LONGEST_DISPATCH) {
            memmove(recent, recent + 1, --count * sizeof *recent);
        }
        recent[count++] = path.offset;
        if (!follow_instruction(walk, &path, before)) {
            JumpTable table;
            if (idiom_jump_table(map, recent, count, &table)) {
                queue_table(walk, table);
            }
            break;
        }
        const int32_t next =
            banks_resolve(&map->banks, path.offset, banks_address(&map->banks, path.offset) + length);
        if (next == NOT_IN_ROM) {
            return false;
        }
        path.offset = (uint32_t)next;
    }
    return true;
}

static bool looks_like_a_routine(const Walk *walk) {
    uint32_t common = 0;
    uint32_t stores = 0;
    uint32_t known_calls = 0;
    const CodeMap *map = walk->map;
    for (uint32_t i = 0; i < walk->trial_count; i++) {
        const uint32_t offset = walk->trial[i];
        const Opcode *opcode = &opcodes[map->prg[offset]];
        const bool leaves =
            opcode->operation == OP_JSR || (opcode->operation == OP_JMP && opcode->mode == MODE_ABSOLUTE);
        if (leaves && map->targets[offset] != NOT_IN_ROM) {
            const uint8_t there = map->marks[map->targets[offset]];
            if (!(there & MARK_OPCODE) && (there & (MARK_OPERAND | MARK_DATA))) {
                return false;
            }
            known_calls += there & MARK_OPCODE ? 1 : 0;
        }
        common += idiom_is_common(map->prg + offset);
        stores += opcode_access(opcode) == ACCESS_WRITE;
    }
    return walk->trial_count >= SHORTEST_GUESS && 5 * common >= 2 * walk->trial_count &&
           stores + known_calls > 0;
}

static void undo_trial(Walk *walk, Trust trust) {
    uint8_t *marks = walk->map->marks;
    for (uint32_t i = 0; i < walk->trial_count; i++) {
        const uint32_t offset = walk->trial[i];
        for (uint32_t n = 0; n < instruction_length(walk->map->prg[offset]); n++) {
            marks[offset + n] &= (uint8_t) ~(MARK_CODE | MARK_GUESSED);
        }
        // Each byte is thus guessed at only once, which keeps the time linear.
        marks[offset] |= trust == TRUST_GUESS ? MARK_REFUSED : 0;
    }
}

static bool follow_routine(Walk *walk, Path start) {
    const size_t waiting = walk->routines.count;
    const size_t tables = walk->tables.size;
    walk->trial_count = 0;
    walk->branches.count = 0;
    bool sound = follow_run(walk, start);
    while (walk->branches.count > 0 && (sound || start.trust == TRUST_CERTAIN)) {
        sound = follow_run(walk, walk->branches.items[--walk->branches.count]);
    }
    if (start.trust != TRUST_CERTAIN &&
        (!sound || (start.trust == TRUST_GUESS && !looks_like_a_routine(walk)))) {
        undo_trial(walk, start.trust);
        walk->routines.count = waiting;
        buffer_truncate(&walk->tables, tables);
        return false;
    }
    if (start.source != NOT_IN_ROM) {
        walk->map->marks[start.offset] |= MARK_ENTRY;
        walk->map->targets[start.source] = (int32_t)start.offset;
    }
    return true;
}

static int32_t entry_target(const CodeMap *map, uint32_t low, uint32_t high, uint32_t bias) {
    return banks_resolve(&map->banks, low, (map->prg[low] | (uint32_t)map->prg[high] << 8) + bias);
}

static void mark_entry(CodeMap *map, uint32_t low, uint32_t high, uint32_t bias) {
    const bool is_pointer = high == low + 1 && bias == 0;
    map->marks[low] |= MARK_DATA | (is_pointer ? MARK_POINTER : 0);
    map->marks[high] |= MARK_DATA;
    map->targets[low] = entry_target(map, low, high, bias);
}

// A table ends at code, at its other half, or at an entry that leads to no routine.
static void follow_table(Walk *walk, JumpTable table) {
    CodeMap *map = walk->map;
    const uint32_t first = MIN(table.low, table.high);
    const uint32_t last = MAX(table.low, table.high);
    const uint32_t length = MIN(LONGEST_TABLE, table.stride == 1 ? last - first : LONGEST_TABLE);
    for (uint32_t at = 0; at < length && last < map->size && fits_in_bank(map, first, last - first + at + 1);
         at += table.stride) {
        const uint32_t low = table.low + at;
        const uint32_t high = table.high + at;
        const int32_t target = entry_target(map, low, high, table.bias);
        if (target == NOT_IN_ROM || ((map->marks[low] | map->marks[high]) & MARK_CODE) ||
            ((map->log->flags[low] | map->log->flags[high]) & LOG_CODE) ||
            !follow_routine(walk, path_at((uint32_t)target, TRUST_INFERRED))) {
            return;
        }
        map->marks[target] |= MARK_ENTRY;
        mark_entry(map, low, high, table.bias);
    }
}

static void follow(Walk *walk, Path start) {
    follow_routine(walk, start);
    while (walk->routines.count > 0 || walk->tables.size > 0) {
        if (walk->routines.count > 0) {
            follow_routine(walk, walk->routines.items[--walk->routines.count]);
        } else {
            JumpTable table;
            memcpy(&table, walk->tables.data + walk->tables.size - sizeof table, sizeof table);
            buffer_truncate(&walk->tables, walk->tables.size - sizeof table);
            follow_table(walk, table);
        }
    }
}

static bool end_walk(Walk *walk) {
    const bool whole = !walk->out_of_memory && buffer_ok(&walk->tables, walk->error);
    free(walk->routines.items);
    free(walk->branches.items);
    buffer_free(&walk->tables);
    return whole;
}

// A .cdl file does not tell opcodes from operands, so each stretch of code is read from its start.
static void follow_log(Walk *walk) {
    const CodeMap *map = walk->map;
    const uint16_t *flags = map->log->flags;
    for (uint32_t offset = 0; offset < map->size; offset++) {
        const uint8_t known = flags[offset] & LOG_START ? MARK_OPCODE : MARK_CODE;
        if ((flags[offset] & LOG_CODE) && !(map->marks[offset] & known)) {
            follow(walk, path_at(offset, TRUST_CERTAIN));
        }
    }
}

static void follow_vectors(Walk *walk, uint32_t bank) {
    CodeMap *map = walk->map;
    const uint32_t end = (bank + 1) * map->banks.size;
    if (banks_resolve(&map->banks, end - 1, ADDRESS_END - 1) != (int32_t)end - 1) {
        return;
    }
    // Only the last bank's vectors are sure to be real, and games that take no IRQ leave anything in that
    // one.
    for (uint32_t offset = end - VECTOR_BYTES; offset < end; offset += 2) {
        const bool certain = end == map->size && offset != end - 2;
        if (!any_marked(map, offset, 2, MARK_CODE)) {
            mark_entry(map, offset, offset + 1, 0);
        }
        const int32_t target = entry_target(map, offset, offset + 1, 0);
        if (target != NOT_IN_ROM) {
            follow(walk, path_at((uint32_t)target, certain ? TRUST_CERTAIN : TRUST_INFERRED));
        }
    }
}

bool code_map_follow(CodeMap *map, Error *error) {
    Walk walk = {.map = map, .error = error};
    for (uint32_t bank = map->banks.count; bank-- > 0;) {
        follow_vectors(&walk, bank);
    }
    follow_log(&walk);
    return end_walk(&walk);
}

bool code_map_enter(CodeMap *map, uint32_t offset, Error *error) {
    Walk walk = {.map = map, .error = error};
    follow(&walk, path_at(offset, TRUST_CERTAIN));
    map->marks[offset] |= MARK_ENTRY;
    return end_walk(&walk);
}

bool code_map_guess(CodeMap *map, Error *error) {
    Walk walk = {.map = map, .extra_mark = MARK_GUESSED, .error = error};
    for (uint32_t offset = 0; offset < map->size; offset++) {
        // Data just before a routine often decodes as well, so only a common instruction may open one,
        // unless it comes straight after other code.
        const bool after_code = offset > 0 && (map->marks[offset - 1] & MARK_CODE);
        if (map->marks[offset] == 0 && (after_code || idiom_is_common(map->prg + offset))) {
            follow(&walk, path_at(offset, TRUST_GUESS));
        }
    }
    return end_walk(&walk);
}
