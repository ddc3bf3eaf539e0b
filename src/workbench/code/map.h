// Which bytes of PRG are instructions: those that a log saw run, and all that can be reached from them and
// from the vectors.
#pragma once

#include "workbench/code/banks.h"

enum {
    MARK_OPCODE = 0x01,
    MARK_OPERAND = 0x02,
    MARK_CODE = MARK_OPCODE | MARK_OPERAND,
    MARK_POINTER = 0x04, // the low byte of a vector, or of an entry in a jump table
    MARK_DATA = 0x08,    // known to be read, and not known to run
    MARK_GUESSED = 0x10, // it only looks like code
    MARK_REFUSED = 0x20, // it was tried, and does not look like code
    MARK_ENTRY = 0x40,   // a routine starts here
};

typedef struct {
    const CodeLog *log;
    const uint8_t *prg;
    uint32_t size;
    Banks banks;
    uint8_t *marks;
    int32_t *targets; // for an opcode or a pointer: the offset that it names, or NOT_IN_ROM
} CodeMap;

typedef struct {
    uint32_t code;
    uint32_t guessed; // a part of `code`
    uint32_t data;
    uint32_t unknown;
} CodeCounts;

// Follows the log and the vectors. The log must outlive the map.
bool code_map_create(CodeMap *map, const CodeLog *log, Error *error);
void code_map_free(CodeMap *map);

// Follows the code from the vectors and the log, as code_map_create does.
bool code_map_follow(CodeMap *map, Error *error);
// Follows it from one more offset.
bool code_map_enter(CodeMap *map, uint32_t offset, Error *error);
// Adds the unreached stretches that look like whole routines.
bool code_map_guess(CodeMap *map, Error *error);

CodeCounts code_map_count(const CodeMap *map);
// Takes `start` for code, and gives the last offset of the stretch from there that no branch leads beyond.
bool code_map_find_routine(CodeMap *map, uint32_t start, uint32_t *last, Error *error);
