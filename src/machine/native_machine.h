// A Linux program as a Machine (docs/programs.md).
//
// Power-on is the end of its first frame. When it crashes, quits or hangs, that step is `crashed` and leaves
// the state as it was. Every step counts as `polled`.
#pragma once

#include "machine/native/setup.h"
#include "machine/spec.h"

// The setup must have been surveyed (native/host.h), and must outlive the machine.
Machine *native_machine_open(const NativeSetup *setup, uint32_t lanes, Error *error);
// One lane that never goes back, and skips only what is among the first `skip_limit` hooks.
Machine *native_machine_open_plain(const NativeSetup *setup, uint32_t skip_limit, Error *error);

extern const MachineBackend native_backend;
