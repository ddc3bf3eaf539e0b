// The file that a search is saved in: a header, a zstd stream, and a checksum of both. It is replaced
// atomically, and checked in full before any of it is believed. What the stream holds is up to the caller,
// who stores the inputs that lead to a state, and never the state (rebuild.h).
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

// A member of a struct, and the bytes that it takes in the file. A list of them is a record's format, which
// stays the same when the struct changes. A gap is written as zeros.
typedef struct {
    size_t offset;
    size_t size;
    size_t stored;
} CheckpointField;

// clang-format off
#define CHECKPOINT_FIELD(type, member, bytes) {offsetof(type, member), sizeof(((type *)0)->member), bytes}
#define CHECKPOINT_GAP(bytes) {0, 0, bytes}
#define CHECKPOINT_END {0, 0, 0}
// clang-format on

// Creates the folder, and makes sure that it can be written. Refuses to go on if a checkpoint is there and
// `resume` is false. `*present` says whether there is one to read.
bool checkpoint_prepare(const CheckpointName *name, bool resume, bool *present, Error *error);

bool checkpoint_exists(const CheckpointName *name);
// Deletes the file, if it is there.
bool checkpoint_discard(const CheckpointName *name, Error *error);

typedef struct CheckpointWriter CheckpointWriter;

// A file of version 1 is first copied to KIND.version-1, because it was recognised without its fingerprint.
CheckpointWriter *checkpoint_begin(const CheckpointName *name, Error *error);
// A failure is kept for checkpoint_commit to report.
void checkpoint_write(CheckpointWriter *writer, const void *bytes, size_t size);
void checkpoint_write_fields(CheckpointWriter *writer, const CheckpointField *fields, const void *record);
// Ends the writer either way. After a failure the old checkpoint is still there.
bool checkpoint_commit(CheckpointWriter *writer, Error *error);
// Harmless on NULL.
void checkpoint_abandon(CheckpointWriter *writer);

typedef struct CheckpointReader CheckpointReader;

// Refuses a file that is damaged, from a later version, or for another problem, and leaves it in place.
CheckpointReader *checkpoint_open(const CheckpointName *name, Error *error);
// If so, its fingerprint could not be checked, and the caller must recognise the problem by the contents.
bool checkpoint_is_version_1(const CheckpointReader *reader);
// Returns `same`; if it is false, says that the file is for another problem.
bool checkpoint_expect_problem(const CheckpointReader *reader, bool same, Error *error);
bool checkpoint_read(CheckpointReader *reader, void *bytes, size_t size, Error *error);
bool checkpoint_skip(CheckpointReader *reader, size_t size, Error *error);
bool checkpoint_read_fields(CheckpointReader *reader, const CheckpointField *fields, void *record,
                            Error *error);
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
