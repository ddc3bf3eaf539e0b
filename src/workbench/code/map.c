#include "workbench/code/map.h"

#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes/opcodes.h"
#include "workbench/code/idioms.h"

bool code_map_create(CodeMap *map, const CodeLog *log, Error *error) {
    *map = (CodeMap){.log = log, .prg = log->rom->prg, .size = log->rom->prg_size};
    map->marks = memory_new(map->size, sizeof *map->marks, error);
    map->targets = memory_new(map->size, sizeof *map->targets, error);
    if (!map->marks || !map->targets || !banks_place(&map->banks, log, error)) {
        code_map_free(map);
        return false;
    }
    for (uint32_t offset = 0; offset < map->size; offset++) {
        map->marks[offset] = (log->flags[offset] & (LOG_CODE | LOG_DATA)) == LOG_DATA ? MARK_DATA : 0;
    }
    if (!code_map_follow(map, error)) {
        code_map_free(map);
        return false;
    }
    return true;
}

void code_map_free(CodeMap *map) {
    banks_free(&map->banks);
    free(map->marks);
    free(map->targets);
    *map = (CodeMap){0};
}

CodeCounts code_map_count(const CodeMap *map) {
    CodeCounts counts = {0};
    for (uint32_t offset = 0; offset < map->size; offset++) {
        const uint8_t marks = map->marks[offset];
        *(marks & MARK_CODE ? &counts.code : marks & MARK_DATA ? &counts.data : &counts.unknown) += 1;
        counts.guessed += marks & MARK_GUESSED ? 1 : 0;
    }
    return counts;
}

static uint32_t routine_end(const CodeMap *map, uint32_t start) {
    uint32_t farthest = start;
    uint32_t end = start;
    for (; end + 1 < map->size && (end == start || (map->marks[end] & MARK_CODE)); end++) {
        const Opcode *opcode = &opcodes[map->prg[end]];
        if (!(map->marks[end] & MARK_OPCODE)) {
            continue;
        }
        if (opcode->mode == MODE_RELATIVE && map->targets[end] != NOT_IN_ROM) {
            farthest = MAX(farthest, (uint32_t)map->targets[end]);
        }
        if (idiom_ends_routine(map->prg + end) && farthest <= end) {
            return end;
        }
    }
    return MAX(end, start + 1) - 1;
}

bool code_map_find_routine(CodeMap *map, uint32_t start, uint32_t *last, Error *error) {
    const bool entered = (map->marks[start] & MARK_OPERAND) || code_map_enter(map, start, error);
    *last = routine_end(map, start);
    return entered;
}
