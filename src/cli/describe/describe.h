// Writes the man page and the shell completions from the command table, at build time.
#pragma once

#include "cli/catalog.h"

void describe_man(void);
void describe_bash(void);
void describe_zsh(void);
