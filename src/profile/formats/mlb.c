// Mesen's labels: "memory:offset[-last]:name[:comment]". The offset is into that memory, not a CPU address.
#include <string.h>

#include "base/warnings.h"
#include "expr/token.h"
#include "profile/formats/formats.h"

typedef struct {
    const char *system;
    const char *old_name; // in Mesen 1 or Mesen-S
    const char *name;     // in Mesen 2
    int64_t address;      // of its first byte; SYMBOL_NOWHERE for the NES's PRG
    int64_t window;       // how much of it the CPU sees there
} Memory;

static const Memory memories[] = {
    {"NES", "P", "NesPrgRom", SYMBOL_NOWHERE, 0},
    {"NES", "R", "NesInternalRam", 0, 0x800},
    {"NES", "S", "NesSaveRam", 0x6000, 0x2000},
    {"NES", "W", "NesWorkRam", 0x6000, 0x2000},
    {"NES", "G", "NesMemory", 0, 0x10000},
    {"SNES", "WORK", "SnesWorkRam", 0x7E0000, 0x20000},
    {"SNES", "SAVE", "SnesSaveRam", 0x700000, 0x20000},
    {"SNES", "REG", "SnesRegister", 0, 0x10000},
    {"Game Boy", "GBWRAM", "GbWorkRam", 0xC000, 0x2000},
    {"Game Boy", "GBSRAM", "GbCartRam", 0xA000, 0x2000},
    {"Game Boy", "GBHRAM", "GbHighRam", 0xFF80, 0x7F},
    {"Game Boy", "GBREG", "GameboyMemory", 0, 0x10000},
    {"GBA", "GbaIntWorkRam", "GbaIntWorkRam", 0x3000000, 0x8000},
    {"GBA", "GbaExtWorkRam", "GbaExtWorkRam", 0x2000000, 0x40000},
    {"GBA", "GbaSaveRam", "GbaSaveRam", 0xE000000, 0x20000},
    {"GBA", "GbaMemory", "GbaMemory", 0, 0x10000000},
};

// Mesen 2 also labels these, which the CPU cannot address.
static const char *const video_memories[] = {"NesChrRom",     "NesChrRam",    "NesNametableRam",
                                             "NesPaletteRam", "NesSpriteRam", "NesSecondarySpriteRam",
                                             "NesPpuMemory"};

static const Memory *memory_named(Span name) {
    for (size_t i = 0; i < COUNT_OF(memories); i++) {
        if (span_is(name, memories[i].old_name) || span_is(name, memories[i].name)) {
            return &memories[i];
        }
    }
    return NULL;
}

static bool read_place(const Memory *memory, Span range, Symbol *symbol, Error *error) {
    int64_t first = 0;
    if (!symbols_hex(span_cut(&range, '-'), &first, error)) {
        return false;
    }
    int64_t last = first;
    if (range.length > 0 && !symbols_hex(range, &last, error)) {
        return false;
    }
    *symbol = symbol_at(memory->window > 0 ? memory->address + first % memory->window : SYMBOL_NOWHERE);
    symbol->rom_offset = memory->window > 0 ? SYMBOL_NOWHERE : first;
    symbol->size = (uint32_t)(last - first + 1);
    return (last >= first && symbol->size > 0) || FAIL(error, "the range ends before it begins");
}

static void unescape(Span text, Buffer *comment) {
    for (size_t i = 0; i < text.length; i++) {
        const bool line_break = text.start[i] == '\\' && i + 1 < text.length && text.start[i + 1] == 'n';
        buffer_append_byte(comment, line_break ? '\n' : (uint8_t)text.start[i]);
        i += line_break;
    }
}

static bool read_label(Symbols *symbols, const Memory *memory, Span line, Error *error) {
    Symbol symbol;
    if (!read_place(memory, span_cut(&line, ':'), &symbol, error)) {
        return false;
    }
    const Span name = span_cut(&line, ':');
    Buffer comment = {0};
    unescape(line, &comment);
    const bool added = buffer_ok(&comment, error) &&
                       symbols_add(symbols, symbol, name, span_of(buffer_text(&comment)), error);
    buffer_free(&comment);
    return added;
}

// Outside the NES, what lies past the window is a bank that has no address of its own.
static bool has_address(const Memory *memory, int64_t offset) {
    return memory && (offset < memory->window || strcmp(memory->system, "NES") == 0);
}

bool symbols_read_mlb(Symbols *symbols, const char *path, Lines *lines, Error *error) {
    size_t left_out = 0;
    size_t first_line = 0;
    Span first_kind = span_of("");
    for (Span line; symbols_next_line(lines, &line);) {
        const Span kind = span_trim(span_cut(&line, ':'));
        const Memory *memory = memory_named(kind);
        Span rest = line;
        Span range = span_cut(&rest, ':');
        int64_t offset = 0;
        if (!memory && (!token_is_name(kind) || range.length == line.length)) {
            return FAIL(error, "a line must look like NesInternalRam:0010:name or R:0010:name");
        }
        if (!symbols_hex(span_cut(&range, '-'), &offset, error)) {
            return false;
        }
        if (has_address(memory, offset)) {
            if (strcmp(memory->system, "NES") != 0) {
                symbols->other_system = memory->system;
            }
            if (!read_label(symbols, memory, line, error)) {
                return false;
            }
        } else if (!span_is_any(kind, video_memories, COUNT_OF(video_memories)) && left_out++ == 0) {
            first_line = lines->number;
            first_kind = kind;
        }
    }
    if (left_out > 0) {
        warnings_add(&symbols->warnings, path,
                     "line %zu is left out: there is no address for its place in %.*s (labels left out: %zu)",
                     first_line, SPAN_ARGS(first_kind), left_out);
    }
    return true;
}
