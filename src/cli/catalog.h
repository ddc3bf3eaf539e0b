// Every command of the program.
#pragma once

#include "cli/command.h"

#define COMMAND_TABLE(table) extern const Command(table)[];
#include "command_tables.inc"
#undef COMMAND_TABLE

// NULL past the last one.
const Command *catalog_command(size_t index);
// A command's own options, then those that all commands take. NULL past the last one.
const Option *catalog_option(const Command *command, size_t index);
// Whether the command's name is `group`, or starts with that word.
bool catalog_in_group(const Command *command, const char *group);
