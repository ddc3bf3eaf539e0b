// The option of every command that takes an expression or an address.
#pragma once

#include "cli/command.h"
#include "profile/symbols.h"

extern const Option symbol_options[];

// Loads every --symbols file into an empty set, and prints its warnings. With a `rom`, labels are placed in
// it. The caller frees the set either way.
bool call_symbols(const Call *call, const Rom *rom, Symbols *symbols, Error *error);

// The symbols, and a scope inside them to which the command adds its own values.
typedef struct {
    Symbols symbols;
    ExprScope *symbol_scope;
    ExprScope *scope;
    Watchpoints watchpoints;
} CallNames;

// The caller frees the names either way.
bool call_names(const Call *call, const Rom *rom, CallNames *names, Error *error);
// Lets expressions use watchpoints, and gives them to the machines that are opened from the spec afterwards.
// The names must then stay where they are.
void call_names_watch(CallNames *names, MachineSpec *spec);
void call_names_free(CallNames *names);
