// The candidates of a scan, kept in a file between calls.
//
// Version 1, little-endian: "frameshave scan\n", the version (4 bytes), the process's id (4) and start time
// (8), and the type's name (8). Then records in order of address: the address (8), the size (4), the length
// of what follows (4), and a zstd frame. That holds a bit for each address, then every byte that lies within
// 4 of a candidate's start, so that a later call may use another type. A record of zeros ends the file.
#pragma once

#include "base/file.h"
#include "expr/type.h"
#include "workbench/live/chunk.h"

typedef struct {
    uint64_t address;
    uint32_t size; // 0 at the end of the file
    Buffer packed;
} SavedRecord;

typedef struct {
    FILE *stream;
    const char *path;
    Process process;
    ExprType type;
} SavedScan;

bool saved_scan_open(SavedScan *saved, const char *path, Error *error);
bool saved_scan_next(SavedScan *saved, SavedRecord *record, Error *error);
// Harmless on a zeroed SavedScan.
void saved_scan_close(SavedScan *saved);

bool saved_scan_begin(FileWriter *writer, const char *path, const Process *process, ExprType type,
                      Error *error);
void saved_scan_add(FileWriter *writer, const SavedRecord *record);
// What was at `path` before is kept as PATH.undo.
bool saved_scan_commit(FileWriter *writer, const char *path, Error *error);
// Goes back by one call.
bool saved_scan_undo(const char *path, Error *error);

// Turns chunks into records and back. Each thread has its own.
typedef struct SavedCodec SavedCodec;

SavedCodec *saved_scan_codec_new(Error *error);
void saved_scan_codec_free(SavedCodec *codec);
bool saved_scan_pack(SavedCodec *codec, const ScanChunk *chunk, Buffer *packed, Error *error);
// Fills the chunk's marks, and the candidates' bytes in `old`. The chunk's size must be set.
bool saved_scan_unpack(SavedCodec *codec, const Buffer *packed, ScanChunk *chunk, uint8_t *old, Error *error);
