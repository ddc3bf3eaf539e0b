#include <stdio.h>

#include "base/json_text.h"
#include "cli/options/code.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/outputs.h"
#include "cli/workbench/result_file.h"
#include "workbench/code/listing.h"

static const Option options[] = {
    {"output", "FILE", "write the source here, not to standard output", 'o'},
    {"guess", NULL, "also treat bytes as code when they look like a routine, though nothing calls them", 0},
    {"range", "[BANK:]FIRST-LAST",
     "show only these addresses; with one address, the routine that starts there", 0},
    {0},
};

static bool make_listing(CodeCall *code, const Call *call, Buffer *text, Error *error) {
    const char *range = call_text(call, "range");
    uint32_t first = 0;
    uint32_t last = 0;
    if (call_flag(call, "guess") && !code_map_guess(&code->map, error)) {
        return false;
    }
    if (!range) {
        return listing_write(&code->map, &code->names, text, error);
    }
    if (!code_call_place(code, range, &first, &last, error)) {
        return FAIL_IN(error, "--range");
    }
    if (first == last && !code_map_find_routine(&code->map, first, &last, error)) {
        return false;
    }
    return listing_write_part(&code->map, &code->names, first, last, text, error);
}

static Status report(const CodeCall *code, const Call *call, const Buffer *text, Error *error) {
    const CodeCounts counts = code_map_count(&code->map);
    const Banks *banks = &code->map.banks;
    const char *output = call_text(call, "output");
    if (call->json) {
        json_t *origins = json_array();
        for (uint32_t bank = 0; bank < banks->count; bank++) {
            json_array_append_new(origins, json_integer(banks->origins[bank]));
        }
        return print_json(json_pack("{si so si si si si so*}", "bank_size", banks->size, "origins", origins,
                                    "code", counts.code, "guessed", counts.guessed, "data", counts.data,
                                    "unknown", counts.unknown, "source",
                                    output ? NULL : json_text(span_of(buffer_text(text)))),
                          STATUS_DONE, error);
    }
    if (output) {
        printf("%s: %u bytes of code (%u guessed), %u of data, %u unknown\n", output, counts.code,
               counts.guessed, counts.data, counts.unknown);
    } else {
        fwrite(text->data, 1, text->size, stdout);
    }
    return STATUS_DONE;
}

static Status run_disasm(const Call *call, Error *error) {
    const char *output = call_text(call, "output");
    CodeCall code;
    Buffer text = {0};
    const bool done = code_call_open(&code, call, call_word(call, 1), error) &&
                      call_check_output(call, output, error) &&
                      (code.frames == 0 || code_log_replay(&code.log, code.game, code.frames, error)) &&
                      code_call_finish(&code, call, error) && make_listing(&code, call, &text, error) &&
                      (!output || write_result_file(output, &text, error));
    const Status status = done ? report(&code, call, &text, error) : STATUS_BAD_INPUT;
    buffer_free(&text);
    code_call_close(&code);
    return status;
}

const Command disasm_commands[] = {
    {.name = "disasm",
     .words = "ROM [MOVIE]",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Turn an NES ROM into ca65 source that builds the same ROM",
     .example = "frameshave disasm demo.nes demo.fm2 --symbols demo.labels -o demo.s",
     .options = {options, code_options, symbol_options, game_options},
     .run = run_disasm},
    {0},
};
