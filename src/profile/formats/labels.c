// Plain lists of labels, whatever the file's name: VICE's "al 00C000 .name", which ld65 writes with -Ln, and
// the assemblers' "name = $18", which NESASM writes and people type.
#include <string.h>

#include "base/memory.h"
#include "profile/formats/formats.h"

// `rest` follows "al". VICE itself writes the address as "C:c000".
static bool read_vice_label(Symbols *symbols, Span rest, Error *error) {
    Span address = symbols_next_word(&rest);
    if (memchr(address.start, ':', address.length)) {
        span_cut(&address, ':');
    }
    Symbol symbol = symbol_at(0);
    return symbols_hex(address, &symbol.address, error) &&
           (rest.length > 0 || FAIL(error, "the label has no name; write it as 'al 00C000 .name'")) &&
           symbols_add(symbols, symbol, rest, span_of(""), error);
}

// "name = value", "name := value" or "name equ value".
static bool split_assignment(Span line, Span *name, Span *value) {
    static const char *const equates[] = {"equ", ".equ"};
    *value = line;
    if (memchr(line.start, '=', line.length)) {
        *name = span_trim(span_cut(value, '='));
    } else {
        *name = symbols_next_word(value);
        if (!span_is_any(symbols_next_word(value), equates, COUNT_OF(equates))) {
            return false;
        }
    }
    return name->length > 0;
}

// A value may use the labels above it, as in "y = x + 1". `known` holds those.
static bool add_assignment(Symbols *symbols, ExprScope *known, uint32_t address, Span name, Span comment,
                           Error *error) {
    const size_t before = symbols->count;
    if (!symbols_add(symbols, symbol_at(address), name, comment, error)) {
        return false;
    }
    const char *added = symbols->count > before ? symbols->items[before].name : "";
    return !expr_scope_can_add(known, added) ||
           expr_scope_add_constant(known, added, (int32_t)address, error);
}

bool symbols_read_labels(Symbols *symbols, const char *path, Lines *lines, Error *error) {
    ExprScope *known = expr_scope_new(NULL, EXPR_NO_MEMORY, error);
    bool ok = known != NULL;
    for (Span line; ok && symbols_next_line(lines, &line);) {
        Span comment = line;
        const Span code = span_trim(span_cut(&comment, ';'));
        Span name;
        Span value;
        uint32_t address = 0;
        if (code.length == 0 || code.start[0] == '#') {
            continue;
        }
        if (!split_assignment(code, &name, &value)) {
            value = code;
            ok = span_is(symbols_next_word(&value), "al")
                     ? read_vice_label(symbols, value, error)
                     : FAIL(error, "this is not a label such as 'lives = $18' or 'al 00C000 .name'; other "
                                   "symbol files must be named .wch, .nl, .mlb or .dbg");
        } else if (expr_address(known, value, &address, error)) {
            ok = add_assignment(symbols, known, address, name, comment, error);
        } else {
            symbols_leave_out(symbols, path, lines, error->text);
        }
    }
    expr_scope_free(known);
    return ok;
}
