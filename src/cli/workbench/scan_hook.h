// `scan --game`: finds a hook in a process, and shows, watches or logs its values.
#pragma once

#include "cli/command.h"

extern const Option scan_hook_options[];

Status scan_hook(const Call *call, Error *error);
