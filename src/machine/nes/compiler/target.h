// What compiled code knows of the engine that runs it (wide/compiled.h).
#pragma once

#include "base/batch.h"

enum { PLACE_STACK_SHIFT = 20 }; // see wide/cpu.h

// Members of the engine's Cpu. The first three are vectors that compiled code keeps in the host's registers.
typedef enum {
    FIELD_A,
    FIELD_RESULT,
    FIELD_CARRY,
    FIELD_X,
    FIELD_Y,
    FIELD_OVERFLOW,
    FIELD_DATA,
    FIELD_OPERAND_LOW,
    FIELD_OPERAND_HIGH,
    FIELD_MASK,
    FIELD_NEGATIVE,
    FIELD_LANES,
    FIELD_LEADER,
    FIELD_LEFT,
    FIELD_LAST,
    FIELD_EXECUTED,
    FIELD_NEXT_PLACE,
    FIELD_REMAPPED,
    FIELD_PAGES,
    FIELD_RAM_ROWS,
    FIELD_HANDOVER,
    FIELD_COUNT
} Field;

// The engine's slow paths. Each takes the Cpu and two numbers, most of them a Mode and an operand.
typedef enum {
    HELPER_READ,
    HELPER_WRITE,
    HELPER_READ_ARRAY,
    HELPER_WRITE_ARRAY,
    HELPER_BEGIN_MODIFY,
    HELPER_END_MODIFY,
    HELPER_WRITE_MODE_FLAGS,
    HELPER_DIVERGE, // the address after the branch, and its operand
    HELPER_COUNT
} Helper;

typedef void HelperCode(void);

typedef struct {
    uint32_t part_lanes; // 32 for AVX2, or 64 for AVX-512
    int32_t fields[FIELD_COUNT];
    HelperCode *helpers[HELPER_COUNT];
} CompilerTarget;

// What compiled code holds in another form than the interpreter does.
typedef struct {
    LaneSet staying; // the lanes that do not take a branch on which they disagree
    uint32_t stack;
    uint32_t pc; // of a return or an indirect jump
    uint32_t x;  // these two count only where the Context says so
    uint32_t y;
} Handover;

// The memory that the running lanes see.
typedef struct {
    const Batch *batch;
    const uint8_t *const *pages;
    const uint32_t (*ram_rows)[8];
    LaneSet lanes;
} MemoryView;
