#include "cli/options/symbol.h"

#include "cli/options/game.h"

const Option symbol_options[] = {
    {"symbols", "FILE",
     "names for addresses: a .wch, .nl, .mlb or .dbg file, or lines such as 'lives = $18'; may be repeated",
     0},
    {0},
};

bool call_symbols(const Call *call, const Rom *rom, Symbols *symbols, Error *error) {
    const char *path = call_flag(call, "rom") ? call_text(call, "rom") : call_word(call, 0);
    if (call_flag(call, "profile") && path && native_is_program(path) &&
        !symbols_load_program(symbols, path, error)) {
        return false;
    }
    for (size_t i = 0; (path = call_nth(call, "symbols", i)); i++) {
        if (!symbols_load(symbols, path, error)) {
            return false;
        }
        if (symbols->other_system && rom && rom->prg_size > 0) {
            return FAIL(error, "%s: these labels are for the %s, but the game is for the NES", path,
                        symbols->other_system);
        }
    }
    print_warnings(&symbols->warnings);
    if (rom) {
        symbols_place(symbols, rom);
    }
    return true;
}

bool call_names(const Call *call, const Rom *rom, CallNames *names, Error *error) {
    *names = (CallNames){0};
    if (call_symbols(call, rom, &names->symbols, error)) {
        names->symbol_scope = symbols_scope(&names->symbols, error);
    }
    names->scope = names->symbol_scope ? expr_scope_new(names->symbol_scope, EXPR_MEMORY, error) : NULL;
    return names->scope != NULL;
}

void call_names_watch(CallNames *names, MachineSpec *spec) {
    expr_scope_watch(names->symbol_scope, &names->watchpoints);
    spec->watchpoints = &names->watchpoints;
}

void call_names_free(CallNames *names) {
    expr_scope_free(names->scope);
    expr_scope_free(names->symbol_scope);
    symbols_free(&names->symbols);
}
