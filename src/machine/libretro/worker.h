// The process that runs a core.
#pragma once

#include "base/batch.h"
#include "machine/libretro/protocol.h"

// Both sides see the shared batch through this.
bool worker_view_batch(SharedMemory memory, const Mailbox *mailbox, Batch *batch, Error *error);
