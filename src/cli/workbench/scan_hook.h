// `scan --game`: finds a hook in a process, and shows, watches or logs its values.
#pragma once

#include "cli/command.h"
#include "workbench/live/probe.h"

extern const Option scan_hook_options[];
extern const Option scan_watch_options[];

// Sets the address of a probe that has its hook and its process.
Status scan_find_hook(const Call *call, double wait, HookProbe *probe, Error *error);

Status scan_hook(const Call *call, Error *error);
