#include <inttypes.h>
#include <stdio.h>

#include "cli/options/process.h"
#include "cli/options/symbol.h"
#include "cli/workbench/scan_hook.h"
#include "workbench/live/scan.h"

enum { USUAL_HITS = 20, USUAL_JSON_HITS = 10000 };

static const Option search_options[] = {
    {"pattern", "BYTES", "find hex bytes, with ? for any digit: '00 B0 ?? 1?'", 0},
    {"value", "N", "find a number", 0},
    {"filter", "EXPR",
     "keep the addresses where this is true; `new` is the value now, and `old` at the last scan", 0},
    {"type", "TYPE", "u8, s8, u16, s16, u24, s24, u32 or s32, with be for big-endian (default u8)", 0},
    {"align", "N", "only addresses that are multiples of 2, 4, 8, ... 64", 0},
    {"range", "LOW-HIGH", "only these addresses", 0},
    {"state", "FILE", "save the matches here; a later scan with the same file tests only those", 0},
    {"restart", NULL, "begin a new search in the --state file", 0},
    {"undo", NULL, "go back to the matches before the last scan", 0},
    {0},
};

typedef struct {
    SavedScan saved; // open if the call narrows it
    Process process;
    double wait;
    ScanCriteria criteria;
    FileWriter writer;
    ScanResult result;
    Hook *hook;      // NULL without --game
    uint64_t origin; // the guest's address 0, or else the hook
} Search;

static bool has_test(const Call *call) {
    return call_flag(call, "pattern") || call_flag(call, "value") || call_flag(call, "filter") ||
           call_flag(call, "range") || call_flag(call, "align");
}

static bool check_usage(const Call *call, Error *error) {
    const bool hooked = call_flag(call, "game");
    const Option *searching = call_first_given(call, search_options);
    const Option *watching = call_first_given(call, scan_watch_options);
    watching = watching ? watching : call_first_given(call, symbol_options);
    if (watching && !hooked) {
        return FAIL(error, "--%s needs --game", watching->name);
    }
    if (watching && searching) {
        return FAIL(error, "--%s does not go with --%s; search or watch, one at a time", searching->name,
                    watching->name);
    }
    if (!call_check_needs(call, "match", "game", error)) {
        return false;
    }
    if (call_flag(call, "pattern") && call_flag(call, "value")) {
        return FAIL(error, "give --pattern or --value, not both");
    }
    if (!call_check_needs(call, "undo", "state", error) ||
        !call_check_needs(call, "restart", "state", error)) {
        return false;
    }
    if (call_flag(call, "undo") && (has_test(call) || call_flag(call, "restart"))) {
        return FAIL(error, "give --undo with no other test, then scan again");
    }
    return (hooked && !searching) || has_test(call) || call_flag(call, "state") ||
           FAIL(error,
                "say what to look for, with --pattern, --value, --filter, --state or --game; see --help");
}

static bool open_saved(Search *search, const Call *call, Error *error) {
    const char *path = call_text(call, "state");
    if (call_flag(call, "undo") && !saved_scan_undo(path, error)) {
        return false;
    }
    if (!path || !file_exists(path)) {
        return true;
    }
    // Even a restart replaces nothing but a saved scan.
    const bool opened = saved_scan_open(&search->saved, path, error);
    if (call_flag(call, "restart")) {
        saved_scan_close(&search->saved);
    }
    return opened;
}

static bool open_process(Search *search, const Call *call, Error *error) {
    const SavedScan *saved = &search->saved;
    if (!saved->stream) {
        return call_open_process(call, &search->process, &search->wait, error);
    }
    int64_t id = saved->process.id;
    if (!call_integer(call, "pid", 1, INT32_MAX, &id, error)) {
        return false;
    }
    const bool running = process_running(&saved->process);
    if (!running || id != saved->process.id || call->word_count > 0) {
        return FAIL(error,
                    "%s: its addresses belong to process %" PRId32 "%s; begin again with --restart and --pid",
                    saved->path, saved->process.id, running ? "" : ", which has gone");
    }
    return process_open(&search->process, saved->process.id, error);
}

static bool read_criteria(Search *search, const Call *call, Error *error) {
    ScanCriteria *criteria = &search->criteria;
    *criteria = criteria_new(search->saved.stream ? search->saved.type : EXPR_U8);
    const char *type = call_text(call, "type");
    const char *pattern = call_text(call, "pattern");
    const char *value = call_text(call, "value");
    const char *filter = call_text(call, "filter");
    const char *range = call_text(call, "range");
    const char *align = call_text(call, "align");
    return (!type || expr_type_parse(span_of(type), &criteria->type, error) || FAIL_IN(error, "--type")) &&
           (!pattern || criteria_set_pattern(criteria, pattern, error) || FAIL_IN(error, "--pattern")) &&
           (!value || criteria_set_value(criteria, value, error) || FAIL_IN(error, "--value")) &&
           (!filter || criteria_set_filter(criteria, filter, search->saved.stream != NULL, error) ||
            FAIL_IN(error, "--filter")) &&
           (!range || criteria_set_range(criteria, range, error) || FAIL_IN(error, "--range")) &&
           (!align || criteria_set_alignment(criteria, align, error) || FAIL_IN(error, "--align"));
}

// With a guest, only its memory is searched, and --range is in its addresses.
static Status follow_hook(Search *search, const Call *call, Error *error) {
    HookProbe probe = {search->hook, &search->process, 0};
    const Status status = scan_find_hook(call, search->wait, &probe, error);
    search->origin = probe.address + (uint64_t)search->hook->guest;
    if (search->hook->has_guest) {
        ScanCriteria *criteria = &search->criteria;
        criteria->high = search->origin +
                         (call_flag(call, "range") ? criteria->high : (uint64_t)search->hook->guest_size - 1);
        criteria->low += search->origin;
        criteria->aligned_from = search->origin;
    }
    return status;
}

static bool run_pass(Search *search, const Call *call, Error *error) {
    const char *path = call_text(call, "state");
    // With no test, a saved scan is only listed, so that `old` keeps its meaning.
    const bool saves = path && (!search->saved.stream || has_test(call));
    int64_t limit = call->json ? USUAL_JSON_HITS : USUAL_HITS;
    if (!call_integer(call, "limit", 0, SCAN_HITS_LIMIT, &limit, error) ||
        (saves && !saved_scan_begin(&search->writer, path, &search->process, search->criteria.type, error))) {
        return false;
    }
    const ScanRequest request = {.process = &search->process,
                                 .criteria = &search->criteria,
                                 .writable_only = !call_flag(call, "pattern") && !call_flag(call, "range") &&
                                                  !(search->hook && search->hook->has_guest),
                                 .from = search->saved.stream ? &search->saved : NULL,
                                 .to = saves ? &search->writer : NULL,
                                 .most_hits = (size_t)limit};
    return scan_await(&request, search->wait, &search->result, error) &&
           (!saves || saved_scan_commit(&search->writer, path, error));
}

static Status print_as_json(const Search *search, Status status, Error *error) {
    const ScanResult *result = &search->result;
    json_t *matches = json_array();
    json_t *values = json_array();
    json_t *places = json_array();
    json_t *offsets = search->hook ? json_array() : NULL;
    for (const ScanHit *hit = result->hits; hit < result->hits + result->hit_count; hit++) {
        json_array_append_new(offsets, json_integer((json_int_t)(hit->address - search->origin)));
        json_t *place = json_string(scan_place(&result->map, hit->address).text);
        json_array_append_new(matches, json_integer((json_int_t)hit->address));
        json_array_append_new(values, json_integer(expr_type_widen(search->criteria.type, hit->value)));
        json_array_append_new(places, place ? place : json_null());
    }
    return print_json(json_pack("{si so* so so so sI sI}", "pid", search->process.id,
                                search->hook && search->hook->has_guest ? "guest" : "offsets", offsets,
                                "matches", matches, "values", values, "places", places, "count",
                                (json_int_t)result->count, "bytes_read", (json_int_t)result->bytes_read),
                      status, error);
}

static void print_as_text(const Search *search, const Call *call) {
    const ScanResult *result = &search->result;
    const ExprType type = search->criteria.type;
    for (const ScanHit *hit = result->hits; hit < result->hits + result->hit_count; hit++) {
        const ScanPlace place = scan_place(&result->map, hit->address);
        const int64_t offset = (int64_t)(hit->address - search->origin);
        if (!search->hook) {
            printf("0x%012" PRIX64, hit->address);
        } else if (search->hook->has_guest) {
            printf("$%04" PRIX64, (uint64_t)offset);
        } else {
            printf("hook%c0x%" PRIX64, offset < 0 ? '-' : '+', (uint64_t)imaxabs(offset));
        }
        if (!call_flag(call, "pattern")) {
            printf("  %" PRId64, expr_type_widen(type, hit->value));
        }
        if (search->saved.stream && hit->old != hit->value) {
            printf(" (was %" PRId64 ")", expr_type_widen(type, hit->old));
        }
        printf("%s%s\n", place.text[0] != '\0' ? "  " : "", place.text);
    }
    fflush(stdout);
    if (result->count > 0) {
        fprintf(stderr, "%" PRIu64 " match%s%s\n", result->count, result->count == 1 ? "" : "es",
                result->count > result->hit_count ? "; --limit lists more" : "");
    }
}

static Status report(const Search *search, const Call *call, Error *error) {
    const Status status = search->result.count > 0 ? STATUS_DONE : STATUS_NO;
    if (status == STATUS_NO && search->saved.stream) {
        error_set(error, "no match is left; --undo goes back one step");
    } else if (status == STATUS_NO) {
        error_set(error, "no match in the %.1f MiB that were read of process %" PRId32,
                  (double)search->result.bytes_read / (1 << 20), search->process.id);
    }
    if (call->json) {
        return print_as_json(search, status, error);
    }
    print_as_text(search, call);
    return status;
}

static Status run_scan(const Call *call, Error *error) {
    if (!check_usage(call, error)) {
        return STATUS_BAD_INPUT;
    }
    const char *game = call_text(call, "game");
    if (game && !call_first_given(call, search_options)) {
        return scan_hook(call, error);
    }
    Search search = {.hook = game ? hook_load(game, NULL, error) : NULL};
    const bool opened = (!game || search.hook) && open_saved(&search, call, error) &&
                        read_criteria(&search, call, error) && open_process(&search, call, error);
    Status status = !opened ? STATUS_BAD_INPUT : game ? follow_hook(&search, call, error) : STATUS_DONE;
    if (status == STATUS_DONE) {
        status = run_pass(&search, call, error) ? report(&search, call, error) : STATUS_BAD_INPUT;
    }
    hook_free(search.hook);
    scan_result_free(&search.result);
    file_abandon(&search.writer);
    criteria_free(&search.criteria);
    saved_scan_close(&search.saved);
    return status;
}

const Command scan_commands[] = {
    {.name = "scan",
     .words = "[-- PROGRAM ARGUMENTS]",
     .fewest_words = 0,
     .most_words = ANY_NUMBER,
     .summary = "Search or watch the memory of a running Linux process",
     .example = "frameshave scan --pattern '7F 45 4C 46 0? 01' -- sleep 2",
     .options = {process_options, search_options, scan_hook_options, scan_watch_options, symbol_options},
     .run = run_scan},
    {0},
};
