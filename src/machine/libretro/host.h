// The near side of a worker process: it starts one when needed and asks it to step the states in `batch`.
#pragma once

#include "base/batch.h"
#include "base/picture.h"
#include "machine/libretro/protocol.h"

enum { PEEK_CACHE_SIZE = 256 };

typedef struct {
    const LibretroSetup *setup;
    CoreLayout layout;
    Batch batch;
    Mailbox *mailbox;
    WorkerProcess worker;
    CorePeek peeks[PEEK_CACHE_SIZE];
} LibretroHost;

// Leaves the batch at power-on. It has one lane if the core's states are very large.
LibretroHost *libretro_host_open(const LibretroSetup *setup, uint32_t lanes, Error *error);
void libretro_host_close(LibretroHost *host);

// For an address outside the areas; false, and 0, if there is nothing there.
bool libretro_host_peek(LibretroHost *host, uint32_t lane, uint32_t address, uint8_t *byte);

// Both turn picture and sound on.
void libretro_host_play_straight(LibretroHost *host);
void libretro_host_start_drawing(LibretroHost *host);
Picture libretro_host_picture(const LibretroHost *host);
