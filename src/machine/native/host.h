// The near side of a worker process that runs a native program.
#pragma once

#include "machine/native/setup.h"

enum { LINE_CACHE_SIZE = 256 };

typedef struct {
    const NativeSetup *setup;
    WorkerProcess worker;
    NativeMailbox *mailbox;
    Batch batch;
    SpareLine lines[LINE_CACHE_SIZE]; // of memory that has no rows
} NativeHost;

// Fills setup->layout, by playing the inputs and then random ones.
bool native_survey(NativeSetup *setup, const Input *inputs, size_t count, Error *error);

// Leaves the batch at power-on. It has fewer lanes if states are large. Close the host either way.
bool native_host_open(NativeHost *host, const NativeSetup *setup, uint32_t lanes, Error *error);
void native_host_close(NativeHost *host);

// Returns the active lanes whose step failed; `error` is about the last of them.
LaneSet native_host_step(NativeHost *host, const Input *inputs, LaneSet active, Error *error);
// False, and 0, if the program has no memory there.
bool native_host_read(NativeHost *host, uint32_t lane, uint32_t address, uint8_t *byte);

// What expressions call an address of the process: the program's own are as in its file, and those of the
// heap and the stack are the low half of a pointer. False for a library's.
bool native_address_of(const NativeSetup *setup, uint64_t pointer, uint32_t *address);
