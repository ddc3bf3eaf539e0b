// Compiles a game's hot code for 64 lanes, a block at a time, and links the blocks to each other. Compiled
// code does just what the interpreter would, and leaves to it all that is cold, rare or close to a deadline.
#pragma once

#include "machine/nes/compiler/host.h"
#include "machine/nes/compiler/translate.h"

// One of the ways out of compiled code.
typedef struct {
    Exit exit;
    uint16_t heat;
    uint32_t jump_end; // in the code
} Link;

// What the engine needs at every turn.
typedef struct Compiler {
    Host host;
    Link *links;
    const uint32_t *entries;
    CodeProfile profile;
} Compiler;

// NULL if the system does not let a program write code. `threshold` is how often code must run to be
// compiled.
Compiler *compiler_new(const CompilerTarget *target, const Batch *batch, uint32_t threshold);
void compiler_free(Compiler *compiler);

// Makes the entry for `pc` lead to code for the bank in view. False if there is none, or none yet.
bool compiler_find(Compiler *compiler, const MemoryView *view, uint32_t pc);
// For a link that has just been taken. Once it is hot, it becomes a jump to the next block.
void compiler_follow(Compiler *compiler, const MemoryView *view, Link *link);
