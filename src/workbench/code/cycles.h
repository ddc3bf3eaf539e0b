// Where the CPU's time goes in some frames: a tree of the routines, by who called them.
#pragma once

#include "workbench/code/calls.h"

typedef struct {
    CodePlace place;
    Entered entered; // an interrupt's handler hangs from the root, whatever it interrupted
    bool waits;      // it is no routine but a wait loop, with all its passes
    uint64_t calls;
    uint64_t cycles; // with those of its children
    uint64_t own_cycles;
    uint32_t parent;
    uint32_t first_child; // 0 for none, here and next. Children are in the order in which they first ran
    uint32_t next_sibling;
} CycleNode;

typedef struct {
    CycleNode *nodes; // the first is the root: the code that no known call leads to
    size_t count;
    size_t capacity;
    uint64_t waiting;
    CallStack last_stack; // at the end of the last frame
    CodePlace last_place;
    bool ends_waiting;
} CycleTree;

// The caller frees `nodes` either way.
bool cycles_count(CycleTree *tree, const Game *game, size_t first_frame, size_t last_frame, Error *error);
