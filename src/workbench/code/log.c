#include "workbench/code/log.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/memory.h"
#include "machine/nes/opcodes.h"
#include "machine/nes_machine.h"

static const char mesen_magic[] = "CDLv2";
enum { MESEN_MAGIC_SIZE = sizeof mesen_magic - 1, MESEN_HEADER_SIZE = MESEN_MAGIC_SIZE + 4 };
enum { MESEN_JUMP_TARGET = 0x04, MESEN_SUBROUTINE = 0x08, MESEN_SAMPLE = 0x80 };
enum { CHR_FLAGS = 0x03, FILE_LIMIT = 128 << 20 };

static size_t log_size(const CodeLog *log) {
    return (size_t)log->rom->prg_size + log->rom->chr_size;
}

bool code_log_create(CodeLog *log, const Rom *rom, Error *error) {
    *log = (CodeLog){.rom = rom};
    log->flags = memory_new(log_size(log), sizeof *log->flags, error);
    return log->flags != NULL;
}

void code_log_free(CodeLog *log) {
    free(log->flags);
    *log = (CodeLog){0};
}

// A window is a number, not a set of bits: the newer one stands.
static void add_flags(CodeLog *log, size_t offset, uint32_t flags) {
    const uint32_t replaced = flags & LOG_HAS_WINDOW ? LOG_WINDOW : 0;
    log->flags[offset] = (uint16_t)((log->flags[offset] & ~replaced) | flags);
}

static uint32_t flags_from_mesen(uint8_t byte) {
    const bool start = (byte & LOG_CODE) && (byte & (MESEN_JUMP_TARGET | MESEN_SUBROUTINE));
    return (byte & (LOG_CODE | LOG_DATA)) | (start ? LOG_START : 0U) |
           (byte & MESEN_SAMPLE ? LOG_SAMPLE | LOG_DATA : 0U);
}

static uint32_t flags_from_fceux(uint8_t byte) {
    return byte | (byte & (LOG_CODE | LOG_DATA) ? LOG_HAS_WINDOW : 0U);
}

// The sum may cover PRG, PRG and CHR, or the whole file.
static bool is_checksum_of(const Rom *rom, const uint8_t *stored) {
    const uint64_t sum = bytes_little(stored, 4);
    return sum == crc32_z(0, rom->prg, rom->prg_size) ||
           sum == crc32_z(0, rom->prg, (size_t)rom->prg_size + rom->chr_size) ||
           sum == crc32_z(0, rom->file.data, rom->file.size);
}

bool code_log_merge(CodeLog *log, const uint8_t *bytes, size_t size, bool *foreign, Error *error) {
    const bool mesen = size >= MESEN_HEADER_SIZE && memcmp(bytes, mesen_magic, MESEN_MAGIC_SIZE) == 0;
    const size_t header = mesen ? MESEN_HEADER_SIZE : 0;
    const size_t count = size - header;
    const Rom *rom = log->rom;
    if (count != log_size(log) && count != rom->prg_size) {
        return FAIL(error,
                    "the log covers %zu bytes, but %s has %u of PRG and %u of CHR; it is for another ROM",
                    count, rom->path, rom->prg_size, rom->chr_size);
    }
    *foreign = mesen && !is_checksum_of(rom, bytes + MESEN_MAGIC_SIZE);
    for (size_t i = 0; i < count; i++) {
        const uint8_t byte = bytes[header + i];
        add_flags(log, i,
                  i >= rom->prg_size ? byte & CHR_FLAGS
                  : mesen            ? flags_from_mesen(byte)
                                     : flags_from_fceux(byte));
    }
    return true;
}

bool code_log_load(CodeLog *log, const char *path, bool *foreign, Error *error) {
    Buffer file = {0};
    const bool loaded =
        file_read(path, FILE_LIMIT, &file, error) &&
        (code_log_merge(log, file.data, file.size, foreign, error) || FAIL_IN(error, "%s", path));
    buffer_free(&file);
    return loaded;
}

void code_log_format(const CodeLog *log, Buffer *file) {
    for (size_t i = 0; i < log_size(log); i++) {
        buffer_append(file, &(uint8_t){(uint8_t)log->flags[i]}, 1);
    }
}

void code_log_set_traps(const CodeLog *log, NesTraps traps) {
    memset(traps.rom_reads, TRAP_DIRECT | TRAP_INDIRECT, log->rom->prg_size);
}

void code_log_step(CodeLog *log, const CodeStep *step) {
    const NesTraps traps = nes_machine_traps(step->machine);
    const NesInstruction *cpu = &step->cpu;
    const Mode mode = opcodes[cpu->bytes[0]].mode;
    const uint32_t start = LOG_START | (log->after_indirect_jump ? LOG_INDIRECT_CODE : 0);
    log->after_indirect_jump = mode == MODE_INDIRECT;
    if (cpu->rom_offset != NOT_IN_ROM && (log->flags[cpu->rom_offset] & start) != start) {
        const uint32_t offset = (uint32_t)cpu->rom_offset;
        add_flags(log, offset, start);
        for (uint32_t i = 0; i < MIN(mode_length(mode), log->rom->prg_size - offset); i++) {
            add_flags(log, offset + i, LOG_CODE | code_log_window_of(cpu->pc + i));
        }
    }
    if (cpu->rom_offset != NOT_IN_ROM && mode != MODE_INDIRECT) {
        traps.code[cpu->rom_offset] = 0;
    }
    for (const NesAccess *access = step->accesses; access < step->accesses + step->access_count; access++) {
        if (access->rom_offset != NOT_IN_ROM && !access->write) {
            const bool indirect = mode == MODE_INDIRECT_X || mode == MODE_INDIRECT_Y;
            add_flags(log, (size_t)access->rom_offset,
                      LOG_DATA | (indirect ? LOG_INDIRECT_DATA : 0U) | code_log_window_of(access->address));
            traps.rom_reads[access->rom_offset] &= indirect ? 0 : TRAP_INDIRECT;
        }
    }
}

static bool take_step(void *log, const CodeStep *step) {
    code_log_step(log, step);
    return true;
}

static void set_traps(void *log, NesTraps traps, size_t frame) {
    if (frame == 0) {
        code_log_set_traps(log, traps);
    }
}

bool code_log_replay(CodeLog *log, const Game *game, size_t frames, Error *error) {
    return steps_run(
        game, &(CodeStepRun){.end_frame = frames, .take = take_step, .context = log, .set_traps = set_traps},
        error);
}
