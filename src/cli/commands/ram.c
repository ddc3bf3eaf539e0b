// `ram`: finds addresses by what they hold during a movie.
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "cli/options/game.h"
#include "cli/outputs.h"
#include "cli/workbench/ram_job.h"
#include "movie/replay.h"
#include "workbench/ram/ram_search.h"
#include "workbench/ram/saved_search.h"
#include "workbench/ram/slots.h"

enum { SHOWN_FILTERS = 8, STRIDE_LIMIT = 4096 };

static const Option filter_options[] = {
    {"filter", "'FRAME: EXPR'",
     "keep the addresses where EXPR is true at FRAME, as in '100: new == 3'; may be repeated", 0},
    {"type", "TYPE",
     "u8 (default), s8, u16, s16, u24, s24, u32, s32, bcd1 to bcd4, or digits1 to digits9; add 'be' for "
     "big-endian",
     0},
    {"in", "RANGE",
     "look only here, as in '$0300-$07FF', 'cartridge RAM', OAM, nametables or palette; may be repeated", 0},
    {"aligned", NULL, "look only at multiples of the type's size", 0},
    {"slots", "N", "the value may move between the slots of a table of this many", 0},
    {"stride", "N", "the bytes from one slot to the next (default: the type's size)", 0},
    {"saved", "FILE", "continue the search in FILE, and save the new filters there", 0},
    {"undo", NULL, "first take back the last saved filter; may be repeated", 0},
    {"list", "N", "print at most N addresses (default 40; --json and --wch have all)", 0},

    {0},
};

static const Option watch_options[] = {
    {"watch", "[NAME=]EXPR",
     "do not search: print this on each frame (default: all symbols); may be repeated", 0},
    {"from", "N", "the first frame to watch", 0},
    {"to", "N", "the last frame to watch", 0},
    {"changes", NULL, "print only the frames on which a value changes", 0},
    {"hex", NULL, "print values in hexadecimal", 0},
    {"csv", NULL, "print CSV in place of a table", 0},
    {"plot", "FILE.svg", "draw the values", 0},

    {0},
};

static const Option other_options[] = {
    {"rare", "N", "list the bytes that change at most N times, and when", 0},
    {"dump", "[BANK:]RANGE", "print memory in hexadecimal", 0},
    {"frame", "N", "dump after this frame (default: the movie's last)", 0},
    {"find", "BYTES", "search the ROM for hex bytes, with ? for any digit", 0},
    {"find-text", "TEXT", "search the ROM for words, whatever codes the game gives its letters", 0},
    {"wch", "FILE", "write the addresses found or watched as a watch list", 0},
    {"wch-for", "NAME", "its format: fceux or bizhawk (default: the movie's emulator)", 0},
    {0},
};

typedef struct {
    SavedSearch asked;
    RamQuery query;
    RamResult result;
} Search;

static bool add_texts(const Call *call, const char *option, json_t *list, Error *error) {
    const char *text = NULL;
    for (size_t i = 0; (text = call_nth(call, option, i)); i++) {
        if (json_array_append_new(list, json_string(text)) != 0) {
            return FAIL(error, "--%s: the text is not UTF-8", option);
        }
    }
    return true;
}

static bool read_asked(const RamJob *job, SavedSearch *asked, Error *error) {
    const Call *call = job->call;
    const char *saved = call_text(call, "saved");
    const char *type = call_text(call, "type");
    if (!saved_search_open(asked, saved, error)) {
        return false;
    }
    if (!saved_search_suits(asked, job->game)) {
        print_warning("%s was made with another ROM or other inputs; its filters may no longer be right",
                      saved);
    }
    for (size_t i = 0; call_nth(call, "undo", i); i++) {
        if (json_array_remove(asked->filters, json_array_size(asked->filters) - 1) != 0) {
            return FAIL(error, "--undo: there is no %s",
                        saved ? "filter left to take back" : "--saved search");
        }
    }
    if (type && !expr_type_parse_any(span_of(type), &asked->type, error)) {
        return FAIL_IN(error, "--type");
    }
    asked->aligned = call_flag(call, "aligned") || (asked->aligned && !type);
    if (call_flag(call, "in")) {
        json_array_clear(asked->regions);
    }
    return add_texts(call, "in", asked->regions, error) && add_texts(call, "filter", asked->filters, error);
}

static bool write_list(const RamJob *job, const Search *search, Error *error) {
    Symbols list = {0};
    const bool written =
        ram_result_symbols(&search->result, search->query.type, &job->names.symbols, &list, error) &&
        ram_write_wch(job, &list, error);
    symbols_free(&list);
    return written;
}

static int64_t value_found(const Search *search, size_t found, size_t filter) {
    return expr_type_widen(search->query.type,
                           search->result.values[found * search->query.filter_count + filter]);
}

static json_t *result_json(const Search *search) {
    json_t *addresses = json_array();
    json_t *values = json_array();
    json_t *left = json_array();
    for (size_t i = 0; i < search->result.count; i++) {
        json_array_append_new(addresses, json_integer(search->result.addresses[i]));
        json_array_append_new(values, json_integer(value_found(search, i, search->query.filter_count - 1)));
    }
    for (size_t i = 0; i < search->query.filter_count; i++) {
        json_array_append_new(left, json_integer((json_int_t)search->result.left[i]));
    }
    json_t *slots = search->result.slots ? json_array() : NULL;
    for (size_t i = 0; slots && i < search->result.count; i++) {
        json_t *way = json_array();
        for (size_t filter = 0; filter < search->query.filter_count; filter++) {
            json_array_append_new(
                way, json_integer(search->result.slots[i * search->query.filter_count + filter]));
        }
        json_array_append_new(slots, way);
    }
    return json_pack("{so so* so ss sO so}", "addresses", addresses, "slots", slots, "values", values, "type",
                     expr_type_name(search->query.type), "filters", search->asked.filters, "left", left);
}

static void print_result(const RamJob *job, const Search *search, size_t most) {
    const size_t filters = search->query.filter_count;
    const size_t first = filters - MIN(filters, SHOWN_FILTERS);
    const uint32_t *slots = search->result.slots;
    const int width = MAX(8, 3 * MIN(search->query.type.size, 4) + 1);
    const size_t listed = MIN(search->result.count, most);
    fprintf(stderr, "%8zu addresses, as %s\n", search->result.searched, expr_type_name(search->query.type));
    for (size_t i = 0; i < filters; i++) {
        fprintf(stderr, "%8zu after %s\n", search->result.left[i],
                json_string_value(json_array_get(search->asked.filters, i)));
    }
    if (listed == 0) {
        return;
    }
    printf("%-9s", "at frame");
    for (size_t i = first; i < filters; i++) {
        printf("%*zu%s", width, search->query.filters[i].last, slots && i + 1 < filters ? "         " : "");
    }
    for (size_t found = 0; found < listed; found++) {
        Buffer name = {0};
        symbols_append_name(&job->names.symbols, search->result.addresses[found], &name);
        printf("\n$%-8.4X", search->result.addresses[found]);
        for (size_t i = first; i < filters; i++) {
            printf("%*" PRId64, width, value_found(search, found, i));
            if (slots) {
                printf(" in $%04X", slots[found * filters + i]);
            }
        }
        printf("%s%s", name.size > 0 ? "  " : "", buffer_text(&name));
        buffer_free(&name);
    }
    putchar('\n');
    if (listed < search->result.count) {
        printf("and %zu more; --list shows them\n", search->result.count - listed);
    }
}

static Status explain_none(const Search *search, bool saved, Error *error) {
    size_t filter = 0;
    while (search->result.left[filter] > 0) {
        filter++;
    }
    error_set(error, "no address passes filter %zu; %s, or try another --type", filter + 1,
              saved ? "take the last filter back with --undo" : "make it less strict");
    return STATUS_NO;
}

static bool run_query(RamJob *job, Search *search, Error *error) {
    int64_t slots = 0;
    int64_t stride = search->query.type.size;
    if (!call_integer(job->call, "slots", 2, SLOTS_LIMIT, &slots, error) ||
        !call_integer(job->call, "stride", 1, STRIDE_LIMIT, &stride, error) ||
        !ram_take_watchpoints(job, error)) {
        return false;
    }
    const Movie *movie = &job->game->movie;
    return slots > 0
               ? ram_search_slots(job->machine, movie, &search->query,
                                  (SlotTable){(uint32_t)slots, (uint32_t)stride}, &search->result, error)
               : ram_search(job->machine, movie, &search->query, &search->result, error);
}

static Status search_and_show(RamJob *job, Search *search, Error *error) {
    const Call *call = job->call;
    const char *saved = call_text(call, "saved");
    int64_t most = RAM_USUAL_LISTED;
    if (!read_asked(job, &search->asked, error) || !call_integer(call, "list", 0, INT32_MAX, &most, error) ||
        !saved_search_compile(&search->asked, job->game, job->machine, job->names.symbol_scope,
                              &search->query, error)) {
        return STATUS_BAD_INPUT;
    }
    if (search->query.filter_count == 0) {
        error_set(error, "the search has no filters; add one with --filter");
        return call_flag(call, "undo") && saved_search_save(&search->asked, saved, error) ? STATUS_NO
                                                                                          : STATUS_BAD_INPUT;
    }
    ram_warn_past_movie(job, (size_t)search->asked.frames - 1);
    if (!run_query(job, search, error) ||
        (call_flag(call, "wch") && search->result.count > 0 && !write_list(job, search, error)) ||
        (saved && !saved_search_save(&search->asked, saved, error))) {
        return STATUS_BAD_INPUT;
    }
    const Status status = search->result.count > 0 ? STATUS_DONE : explain_none(search, saved != NULL, error);
    if (call->json) {
        return print_json(result_json(search), status, error);
    }
    print_result(job, search, (size_t)most);
    return status;
}

static Status run_search(RamJob *job, Error *error) {
    Search search = {0};
    const Status status = search_and_show(job, &search, error);
    ram_query_free(&search.query);
    ram_result_free(&search.result);
    saved_search_free(&search.asked);
    return status;
}

// A call does the first of these that takes all its options.
static const struct {
    const char *options;
    const char *needed;
    Status (*run)(RamJob *job, Error *error);
} jobs[] = {
    {"watch from to changes hex csv plot wch wch-for", NULL, ram_watch},
    {"filter type in aligned slots stride saved undo list wch wch-for", NULL, run_search},
    {"rare in from to list", "rare", ram_rare},
    {"dump frame", "dump", ram_dump},
    {"find list", "find", ram_find},
    {"find-text list", "find-text", ram_find},
};

// A bit for each job.
static uint32_t jobs_taking(const char *option) {
    uint32_t takers = 0;
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        for (Span rest = span_of(jobs[i].options); rest.length > 0;) {
            takers |= (uint32_t)span_is(span_cut(&rest, ' '), option) << i;
        }
    }
    return takers != 0 ? takers : UINT32_MAX;
}

static bool choose_job(const Call *call, size_t *job, Error *error) {
    uint32_t possible = UINT32_MAX;
    const char *narrowest = NULL;
    for (size_t i = 0; i < call->given_count; i++) {
        const char *name = call->given[i].option->name;
        const uint32_t left = possible & jobs_taking(name);
        if (left == 0) {
            return FAIL(error, "--%s and --%s are for different jobs; do one at a time", narrowest, name);
        }
        narrowest = left != possible ? name : narrowest;
        possible = left;
    }
    *job = (size_t)__builtin_ctz(possible);
    return !jobs[*job].needed || call_check_needs(call, narrowest, jobs[*job].needed, error);
}

static bool check_usage(const Call *call, size_t *job, Error *error) {
    return choose_job(call, job, error) && call_check_needs(call, "wch-for", "wch", error) &&
           call_check_needs(call, "stride", "slots", error) &&
           call_check_output(call, call_text(call, "wch"), error) &&
           call_check_output(call, call_text(call, "plot"), error) &&
           call_check_output(call, call_text(call, "saved"), error);
}

static Status run_ram(const Call *call, Error *error) {
    const GameRequest request = {.rom = call->words[0], .movie = call_word(call, 1)};
    size_t chosen = 0;
    RamJob job = {.call = call,
                  .game = check_usage(call, &chosen, error) ? call_open_game(call, request, error) : NULL};
    job.machine = job.game ? replay_open(&job.game->spec, error) : NULL;
    Status status = STATUS_BAD_INPUT;
    if (job.machine && call_names(call, &job.game->rom, &job.names, error)) {
        call_names_watch(&job.names, &job.game->spec);
        status = jobs[chosen].run(&job, error);
    }
    call_names_free(&job.names);
    machine_close(job.machine);
    game_close(job.game);
    return status;
}

const Command ram_commands[] = {
    {.name = "ram",
     .words = "ROM [MOVIE]",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Find a game's variables by how they change in a movie, and watch them",
     .example = "frameshave ram demo.nes demo.fm2 --filter '50: new == 0' --filter '100: new == 1' --filter "
                "'400: new == 3'",
     .options = {filter_options, watch_options, other_options, symbol_options, game_options},
     .run = run_ram},
    {0},
};
