// The file that a search is saved in: a header, a zstd stream, and a checksum of both. It is replaced
// atomically, and checked in full before any of it is believed. What the stream holds is up to the caller.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    const char *folder;
    const char *kind;     // such as "beam": the file is FOLDER/KIND.checkpoint
    uint32_t version;     // of that kind's contents
    uint64_t fingerprint; // of the problem
} CheckpointName;

// Creates the folder. Refuses to go on if a checkpoint is there and `resume` is false. `*present` says
// whether there is one to read.
bool checkpoint_prepare(const CheckpointName *name, bool resume, bool *present, Error *error);

// Deletes the file, if it is there.
bool checkpoint_discard(const CheckpointName *name, Error *error);

typedef struct CheckpointWriter CheckpointWriter;

CheckpointWriter *checkpoint_begin(const CheckpointName *name, Error *error);
// A failure is kept for checkpoint_commit to report.
void checkpoint_write(CheckpointWriter *writer, const void *bytes, size_t size);
// Ends the writer either way. After a failure the old checkpoint is still there.
bool checkpoint_commit(CheckpointWriter *writer, Error *error);
// Harmless on NULL.
void checkpoint_abandon(CheckpointWriter *writer);

typedef struct CheckpointReader CheckpointReader;

// Refuses a file that is damaged, from a later version, or for another problem, and leaves it in place.
CheckpointReader *checkpoint_open(const CheckpointName *name, Error *error);
bool checkpoint_read(CheckpointReader *reader, void *bytes, size_t size, Error *error);
// Returns `sound`; if it is false, says that the file is damaged. For values that have been read.
bool checkpoint_expect(const CheckpointReader *reader, bool sound, Error *error);
void checkpoint_close(CheckpointReader *reader);

// Decides when to save: as often as asked, but by default so that saving takes a small share of the time.
typedef struct {
    double every; // 0 for the default
    double due;
} CheckpointClock;

// Sets `due`, after a save that ran from `began` to `ended` (or with both at the start of the search).
void checkpoint_schedule(CheckpointClock *clock, double began, double ended);
