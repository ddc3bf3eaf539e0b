#pragma once

#include "cli/command.h"

// Runs the command that the arguments name, and prints its error if it has one.
Status dispatch(int argc, char **argv);
