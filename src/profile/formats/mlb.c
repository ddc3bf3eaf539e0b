// Mesen's labels: "memory:offset[-last]:name[:comment]". The offset is into that memory, not a CPU address.
#include "profile/formats/formats.h"

typedef struct {
    const char *letter; // Mesen 1
    const char *name;   // Mesen 2
    int64_t address;    // of its first byte; SYMBOL_NOWHERE for PRG
    int64_t window;     // how much of it the CPU sees there
} Memory;

static const Memory memories[] = {
    {"P", "NesPrgRom", SYMBOL_NOWHERE, 0}, {"R", "NesInternalRam", 0, 0x800},
    {"S", "NesSaveRam", 0x6000, 0x2000},   {"W", "NesWorkRam", 0x6000, 0x2000},
    {"G", "NesMemory", 0, 0x10000},
};

// Mesen 2 also labels these, which the CPU cannot address.
static const char *const video_memories[] = {"NesChrRom",     "NesChrRam",    "NesNametableRam",
                                             "NesPaletteRam", "NesSpriteRam", "NesSecondarySpriteRam",
                                             "NesPpuMemory"};

static const Memory *memory_named(Span name) {
    for (size_t i = 0; i < COUNT_OF(memories); i++) {
        if (span_is(name, memories[i].letter) || span_is(name, memories[i].name)) {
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

bool symbols_read_mlb(Symbols *symbols, const char *path, Lines *lines, Error *error) {
    for (Span line; symbols_next_line(lines, &line);) {
        const Span kind = span_trim(span_cut(&line, ':'));
        const Memory *memory = memory_named(kind);
        if (memory) {
            if (!read_label(symbols, memory, line, error)) {
                return false;
            }
        } else if (kind.length <= 3 || !span_is((Span){kind.start, 3}, "Nes")) {
            return FAIL(error, "a line must look like NesInternalRam:0010:name or R:0010:name");
        } else if (!span_is_any(kind, video_memories, COUNT_OF(video_memories))) {
            symbols_leave_out(symbols, path, lines, "its memory has no known address");
        }
    }
    return true;
}
