#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/options/code.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "workbench/code/xref_run.h"

enum { EVENTS_LIMIT = 1000000, USUAL_EVENTS = 20, USUAL_JSON_EVENTS = 1000, USUAL_REACH = 31 };

static const Option options[] = {
    {"kind", "KIND",
     "only read, write, modify, call or jump; may be repeated. A modify is also a read and a write", 0},
    {"reach", "N",
     "in code that did not run, assume that X and Y can be this large (default 31; with --json, 255)", 0},
    {"from", "FRAME", "watch the movie only from this frame on", 0},
    {"when", "EXPR", "count only the accesses for which this is true, as in 'value == 3'", 0},
    {"limit", "N", "list this many of the movie's accesses (default 20; with --json, 1000)", 0},
    {0},
};

typedef struct {
    CodeCall code;
    StepCondition *condition;
    XrefRun *run;
} XrefCall;

static bool read_kinds(const Call *call, uint32_t *kinds, Error *error) {
    *kinds = call_flag(call, "kind") ? 0 : UINT32_MAX;
    const char *text = NULL;
    for (size_t i = 0; (text = call_nth(call, "kind", i)); i++) {
        uint32_t kind = 0;
        while (kind < XREF_KINDS && !span_is(span_of(text), xref_kind_names[kind])) {
            kind++;
        }
        if (kind == XREF_KINDS) {
            return FAIL(error, "--kind: '%s' is not one of read, write, modify, call, jump", text);
        }
        *kinds |= 1U << kind | (kind < XREF_MODIFY ? 1U << XREF_MODIFY : 0);
    }
    return true;
}

static bool read_query(const CodeCall *code, const Call *call, XrefQuery *query, Error *error) {
    BankedRange range;
    int64_t reach = UINT8_MAX;
    if (!code_call_range(code, call->words[1], &range, error) ||
        !call_integer(call, "reach", 0, UINT8_MAX, &reach, error)) {
        return false;
    }
    *query = (XrefQuery){(uint16_t)range.first, (uint16_t)range.last, .reach = (uint32_t)reach};
    if (range.bank != STEP_NO_BANK) {
        query->rom_start = (uint32_t)range.bank * code->map.banks.size;
        query->rom_size = code->map.banks.size;
    }
    return read_kinds(call, &query->kinds, error);
}

static bool find_refs(XrefCall *xref, const Call *call, Error *error) {
    CodeCall *code = &xref->code;
    XrefQuery query;
    int64_t from = 0;
    int64_t limit = call->json ? USUAL_JSON_EVENTS : USUAL_EVENTS;
    if (code->frames == 0 && (call_flag(call, "when") || call_flag(call, "from"))) {
        return FAIL(error, "--when and --from need a movie, or --frames");
    }
    if (!read_query(code, call, &query, error) ||
        !call_integer(call, "limit", 0, EVENTS_LIMIT, &limit, error) ||
        !call_integer(call, "from", 0, (int64_t)code->frames - 1, &from, error)) {
        return false;
    }
    if (!condition_compile(&xref->condition, code->scope, call_text(call, "when"), code->map.banks.size,
                           error)) {
        return FAIL_IN(error, "--when");
    }
    xref->run = xref_run_new(&code->game->rom, &query, xref->condition, (size_t)limit, error);
    if (!xref->run || (code->frames > 0 && !xref_run_replay(xref->run, code->game, &code->log, (size_t)from,
                                                            code->frames, error))) {
        return false;
    }
    // What did not run cannot be said to meet a condition.
    query.kinds = xref->condition ? 0 : query.kinds;
    return code_call_finish(code, call, error) && code_map_guess(&code->map, error) &&
           xrefs_find(&xref->run->refs, &code->map, &query, error);
}

static InstructionText ref_text(const CodeCall *code, const Xref *ref) {
    const Banks *banks = &code->map.banks;
    const uint16_t operand = instruction_operand(ref->bytes, ref->address);
    const int32_t target = ref->offset == NOT_IN_ROM ? banks_resolve_fixed(banks, operand)
                                                     : banks_resolve(banks, (uint32_t)ref->offset, operand);
    return code_names_instruction(&code->names, ref->bytes, ref->address, target);
}

static json_t *ref_json(const CodeCall *code, const Xref *ref) {
    json_t *object =
        json_pack("{si ss si ss ss ss}", "address", ref->address, "kind", xref_kind_names[ref->kind], "bank",
                  step_bank(ref->offset, code->map.banks.size), "way", xref_way_names[ref->way], "text",
                  ref_text(code, ref).text, "routine", code_names_routine(&code->names, ref->offset));
    if (ref->count > 0) {
        json_object_set_new(object, "first_frame", json_integer((json_int_t)ref->first_frame));
    } else if (ref->way == XREF_INDEXED) {
        json_object_set_new(object, "index", json_integer(ref->index));
    }
    if (code->frames > 0) {
        json_object_set_new(object, "count", json_integer((json_int_t)ref->count));
    }
    return object;
}

static Status print_as_json(const CodeCall *code, const XrefRun *run, Error *error) {
    json_t *refs = json_array();
    json_t *jumps = json_array();
    json_t *guesses = json_array();
    json_t *events = json_array();
    for (size_t i = 0; i < run->refs.count; i++) {
        const Xref *ref = &run->refs.items[i];
        json_array_append_new(ref->guessed            ? guesses
                              : ref->kind < XREF_CALL ? refs
                                                      : jumps,
                              ref_json(code, ref));
    }
    for (const XrefEvent *event = run->events; event < run->events + run->event_count; event++) {
        json_array_append_new(
            events, json_pack("{sI si si ss si so*}", "frame", (json_int_t)event->by.first_frame, "bank",
                              step_bank(event->by.offset, code->map.banks.size), "address", event->by.address,
                              "kind", xref_kind_names[event->by.kind], "target", event->address, "value",
                              event->value < 0 ? NULL : json_integer(event->value)));
    }
    return print_json(json_pack("{so so so so sI}", "refs", refs, "jumps", jumps, "guesses", guesses,
                                "events", events, "event_count", (json_int_t)run->total),
                      STATUS_DONE, error);
}

static void print_ref(const CodeCall *code, const Xref *ref) {
    Buffer notes = {0};
    const char *routine = code_names_routine(&code->names, ref->offset);
    if (routine[0] != '\0') {
        buffer_format(&notes, ", in %s", routine);
    }
    if (ref->way == XREF_POINTER) {
        buffer_append_text(&notes, ", as a pointer");
    }
    if (ref->count > 0) {
        buffer_format(&notes, ", %" PRIu64 " time%s from frame %zu", ref->count, ref->count == 1 ? "" : "s",
                      ref->first_frame);
    } else if (ref->index > 0) {
        buffer_format(&notes, ", if the index reaches %u", ref->index);
    }
    buffer_append_text(&notes, ref->guessed ? ", if this is code" : "");
    buffer_append_text(&notes, ref->count == 0 && code->frames > 0 ? ", not seen in the replay" : "");
    printf("%s  %-6s  %-*s%s\n", code_call_place_text(code, ref->offset, ref->address).text,
           xref_kind_names[ref->kind], notes.size > 0 ? 22 : 0, ref_text(code, ref).text,
           buffer_text(&notes) + (notes.size > 0 ? 1 : 0));
    buffer_free(&notes);
}

static void print_as_text(const CodeCall *code, const XrefRun *run, const Call *call) {
    size_t shown = 0;
    for (;
         shown < run->refs.count && (run->refs.items[shown].index <= USUAL_REACH || call_flag(call, "reach"));
         shown++) {
        print_ref(code, &run->refs.items[shown]);
    }
    if (shown < run->refs.count) {
        printf("and %zu with an index above %d; --reach 255 lists them\n", run->refs.count - shown,
               USUAL_REACH);
    }
    if (run->event_count > 0) {
        printf("\n frame  bank:pc   kind    address  value\n");
    }
    for (const XrefEvent *event = run->events; event < run->events + run->event_count; event++) {
        printf("%6zu  %s  %-6s  $%04X", event->by.first_frame,
               code_call_place_text(code, event->by.offset, event->by.address).text,
               xref_kind_names[event->by.kind], event->address);
        printf(event->value < 0 ? "\n" : "    $%02X\n", event->value);
    }
    fflush(stdout);
    if (run->event_count > 0 && run->total > run->event_count) {
        fprintf(stderr, "%" PRIu64 " more; see --limit, --from and --when\n", run->total - run->event_count);
    }
    if (run->refs.count == 0) {
        fprintf(stderr, "no known code uses %s; a movie, --cdl or --entry may show more code\n",
                call->words[1]);
    }
}

static Status run_xref(const Call *call, Error *error) {
    if (movie_format_of(call->words[1], &(Error){""})) {
        error_set(error, "%s: the address comes before the movie", call->words[1]);
        return STATUS_BAD_INPUT;
    }
    XrefCall xref = {0};
    Status status = STATUS_BAD_INPUT;
    if (code_call_open(&xref.code, call, call_word(call, 2), error) && find_refs(&xref, call, error)) {
        status = call->json ? print_as_json(&xref.code, xref.run, error) : STATUS_DONE;
        if (!call->json) {
            print_as_text(&xref.code, xref.run, call);
        }
    }
    xref_run_free(xref.run);
    condition_free(xref.condition);
    code_call_close(&xref.code);
    return status;
}

const Command xref_commands[] = {
    {.name = "xref",
     .words = "ROM [BANK:]ADDRESS[-LAST] [MOVIE]",
     .fewest_words = 2,
     .most_words = 3,
     .summary = "List the instructions that read, write or call an address",
     .example = "frameshave xref demo.nes '$18' demo.fm2 --kind write",
     .options = {options, code_options, symbol_options, game_options},
     .run = run_xref},
    {0},
};
