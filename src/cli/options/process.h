// Which process `scan` reads.
#pragma once

#include "base/process.h"
#include "cli/command.h"

extern const Option process_options[];

// Opens the process of --pid, or starts the program that the call's words name. `wait` is how long to keep
// looking in it for something that is not there yet.
bool call_open_process(const Call *call, Process *process, double *wait, Error *error);
