#pragma once

#include <stdio.h>

#include "cli/command.h"

// Lists the commands of one group, such as "patch", or all of them if `group` is NULL.
void help_list(FILE *stream, const char *group);
void help_command(const Command *command);
