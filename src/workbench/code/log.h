// A code/data log: which bytes of a ROM were seen to run, and which to be read. A byte with no flag is
// unknown, not data.
#pragma once

#include "workbench/code/steps.h"

// The low byte is as in FCEUX's .cdl files.
enum {
    LOG_CODE = 0x01,
    LOG_DATA = 0x02,
    LOG_WINDOW = 0x0C, // bits 13 and 14 of the CPU address that the byte was seen at
    LOG_INDIRECT_CODE = 0x10,
    LOG_INDIRECT_DATA = 0x20,
    LOG_SAMPLE = 0x40,
    LOG_LOW_WINDOW = 0x80, // it was seen below $8000
    LOG_HAS_WINDOW = 0x100,
    LOG_START = 0x200, // an instruction is known to start here
};

typedef struct {
    const Rom *rom;
    uint16_t *flags; // one for each byte of PRG, then of CHR
    bool after_indirect_jump;
} CodeLog;

static inline uint16_t code_log_window_of(uint32_t address) {
    return (uint16_t)(LOG_HAS_WINDOW | (address >> 11 & LOG_WINDOW) |
                      (address < 0x8000 ? LOG_LOW_WINDOW : 0));
}

// The start of the 8 KiB window that the flags name.
static inline uint32_t code_log_window_start(uint16_t flags) {
    return (flags & LOG_LOW_WINDOW ? 0 : 0x8000U) | (uint32_t)(flags & LOG_WINDOW) << 11;
}

bool code_log_create(CodeLog *log, const Rom *rom, Error *error);
void code_log_free(CodeLog *log);

// Adds a .cdl file of FCEUX or Mesen 2. `foreign` tells that its checksum is of another ROM.
bool code_log_merge(CodeLog *log, const uint8_t *bytes, size_t size, bool *foreign, Error *error);
bool code_log_load(CodeLog *log, const char *path, bool *foreign, Error *error);
// In FCEUX's format, which Mesen reads too.
void code_log_format(const CodeLog *log, Buffer *file);

// A replay for a log needs to see only what is new. The first sets the traps for that, and the second clears
// those that the step has made needless.
void code_log_set_traps(const CodeLog *log, NesTraps traps);
void code_log_step(CodeLog *log, const CodeStep *step);
// Logs the first `frames` frames of the game's movie.
bool code_log_replay(CodeLog *log, const Game *game, size_t frames, Error *error);
