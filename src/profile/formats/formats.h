// The readers of symbol files. Each takes the lines of a file, and on failure leaves them at the bad one.
#pragma once

#include "profile/symbols.h"

typedef bool SymbolReader(Symbols *symbols, const char *path, Lines *lines, Error *error);

SymbolReader symbols_read_wch;
SymbolReader symbols_read_nl;
SymbolReader symbols_read_mlb;
SymbolReader symbols_read_dbg;
SymbolReader symbols_read_labels;

// Hexadecimal, with or without $ or 0x.
bool symbols_hex(Span text, int64_t *value, Error *error);
// The next line that is not blank.
bool symbols_next_line(Lines *lines, Span *line);
// Removes the first word and the blanks around it from the line, and returns that word.
Span symbols_next_word(Span *line);
// Warns that the line last read is passed over.
void symbols_leave_out(Symbols *symbols, const char *path, const Lines *lines, const char *why);

static inline Symbol symbol_at(int64_t address) {
    return symbol_in_ram(address, EXPR_U8);
}
