#include "cli/options/code.h"

#include <stdio.h>
#include <string.h>

#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/outputs.h"
#include "cli/workbench/result_file.h"

const Option code_options[] = {
    {"frames", "N", "replay this many frames; with no movie, no button is pressed", 0},
    {"cdl", "FILE", "a code/data log of FCEUX or Mesen 2; may be repeated", 0},
    {"cdl-out", "FILE", "write what the logs and the replay found as a code/data log, in FCEUX's format", 0},
    {"entry", "[BANK:]ADDRESS", "also follow the code from here; may be repeated", 0},
    {0},
};

static bool load_logs(CodeCall *code, const Call *call, Error *error) {
    const char *path = NULL;
    for (size_t i = 0; (path = call_nth(call, "cdl", i)); i++) {
        bool foreign = false;
        if (!code_log_load(&code->log, path, &foreign, error)) {
            return false;
        }
        if (foreign) {
            print_warning("%s: its checksum is not that of %s; it may be for another version", path,
                          call->words[0]);
        }
    }
    return true;
}

bool code_call_open(CodeCall *code, const Call *call, const char *movie, Error *error) {
    *code = (CodeCall){0};
    if (call_flag(call, "core")) {
        return FAIL(error, "--core: only the built-in NES core shows its instructions");
    }
    code->game = call_open_game(call, (GameRequest){.rom = call->words[0], .movie = movie}, error);
    int64_t frames = code->game ? (int64_t)code->game->movie.frames : 0;
    if (!code->game || !call_integer(call, "frames", 0, MOVIE_FRAME_LIMIT, &frames, error) ||
        !call_check_output(call, call_text(call, "cdl-out"), error) ||
        !code_log_create(&code->log, &code->game->rom, error) || !load_logs(code, call, error) ||
        !code_map_create(&code->map, &code->log, error) ||
        !call_symbols(call, &code->game->rom, &code->symbols, error) ||
        !code_names_create(&code->names, &code->symbols, &code->map.banks, error)) {
        return false;
    }
    code->frames = (size_t)frames;
    code->scope = symbols_scope(&code->symbols, error);
    return code->scope != NULL;
}

void code_call_close(CodeCall *code) {
    expr_scope_free(code->scope);
    code_names_free(&code->names);
    symbols_free(&code->symbols);
    code_map_free(&code->map);
    code_log_free(&code->log);
    game_close(code->game);
}

static bool save_log(const CodeLog *log, const char *path, Error *error) {
    Buffer file = {0};
    code_log_format(log, &file);
    const bool saved = write_result_file(path, &file, error);
    buffer_free(&file);
    return saved;
}

bool code_call_finish(CodeCall *code, const Call *call, Error *error) {
    if (code->frames > 0) {
        code_map_free(&code->map);
        if (!code_map_create(&code->map, &code->log, error)) {
            return false;
        }
    }
    const char *entry = NULL;
    for (size_t i = 0; (entry = call_nth(call, "entry", i)); i++) {
        uint32_t first = 0;
        uint32_t last = 0;
        if (!code_call_place(code, entry, &first, &last, error) ||
            !code_map_enter(&code->map, first, error)) {
            return FAIL_IN(error, "--entry");
        }
    }
    banks_complete_log(&code->map.banks, &code->log);
    return !call_flag(call, "cdl-out") || save_log(&code->log, call_text(call, "cdl-out"), error);
}

bool code_call_range(const CodeCall *code, const char *text, BankedRange *range, Error *error) {
    const Banks *banks = &code->map.banks;
    Span rest = span_of(text);
    const Symbol *symbol = symbols_find(&code->symbols, text);
    int64_t bank = symbol ? step_bank((int32_t)symbol->rom_offset, banks->size) : STEP_NO_BANK;
    if (strchr(text, ':') && !text_integer(span_cut(&rest, ':'), 0, banks->count - 1, &bank, error)) {
        return FAIL_IN(error, "the bank");
    }
    range->bank = (int32_t)bank;
    return expr_address_range(code->scope, rest, &range->first, &range->last, error) &&
           (range->last < ADDRESS_END || FAIL(error, "%s is beyond $FFFF", text));
}

bool code_call_place(const CodeCall *code, const char *text, uint32_t *first, uint32_t *last, Error *error) {
    const Banks *banks = &code->map.banks;
    BankedRange range;
    if (!code_call_range(code, text, &range, error)) {
        return false;
    }
    if (range.first < banks->start) {
        return FAIL(error, "%s is not in ROM, which is at $8000-$FFFF", text);
    }
    const int32_t offset = range.bank == STEP_NO_BANK
                               ? banks_resolve_fixed(banks, range.first)
                               : (int32_t)((uint32_t)range.bank * banks->size + range.first % banks->size);
    if (offset == NOT_IN_ROM) {
        return FAIL(error, "$%04X may be in any of %u banks; say which, as in 0:$%04X", range.first,
                    banks->count, range.first);
    }
    *first = (uint32_t)offset;
    *last = *first + (range.last - range.first);
    return *last < code->map.size || FAIL(error, "%s runs past the end of the ROM", text);
}

PlaceText code_call_place_text(const CodeCall *code, int32_t offset, uint16_t address) {
    PlaceText place;
    if (offset == NOT_IN_ROM) {
        snprintf(place.text, sizeof place.text, "--:$%04X", address);
    } else {
        snprintf(place.text, sizeof place.text, "%2d:$%04X", step_bank(offset, code->map.banks.size),
                 address);
    }
    return place;
}

CodeName code_call_describe(const CodeCall *code, CodePlace place) {
    const PlaceText padded = code_call_place_text(code, place.rom_offset, place.address);
    const char *routine = code_names_routine(&code->names, place.rom_offset);
    CodeName name;
    snprintf(name.text, sizeof name.text, "%s%s%.100s", padded.text + (padded.text[0] == ' '),
             routine[0] ? " " : "", routine);
    return name;
}

json_t *code_call_place_json(const CodeCall *code, CodePlace place) {
    return json_pack("{si si ss}", "bank", step_bank(place.rom_offset, code->map.banks.size), "address",
                     place.address, "routine", code_names_routine(&code->names, place.rom_offset));
}
