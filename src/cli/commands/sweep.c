// `sweep`: calls a routine of the game on every combination of some values.
#include "workbench/sweep/sweep.h"

#include <inttypes.h>

#include "base/csv.h"
#include "base/system.h"
#include "base/threads.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "movie/replay.h"

enum { USUAL_CYCLES = 100000, USUAL_LISTED = 100000, PROGRESS_SECONDS = 5 };

typedef struct {
    const Call *call;
    Game *game;
    Machine *machine; // at the start
    CallNames names;
    ExprScope *scope;
    SweepSettings settings;
    Expr *keep;
    Expr *shown[SWEEP_SHOWN_LIMIT];
    size_t shown_count;

    SweepRoutine routine;

    const char *alphabet;
    Spelling spelling;
    int64_t most_listed;
    int64_t listed;
    json_t *results;
    double last_progress;
} Job;

static bool open_game(Job *job, Error *error) {
    const Call *call = job->call;
    const GameRequest request = {.rom = call->words[0], .movie = call_word(call, 1)};
    job->game = call_open_game(call, request, error);
    if (!job->game) {
        return false;
    }
    if (!spec_is_nes_core(&job->game->spec)) {
        return FAIL(error, "sweep calls 6502 code on the NES core, so it cannot use --core");
    }
    if (!call_names(call, &job->game->rom, &job->names, error)) {
        return false;
    }
    call_names_watch(&job->names, &job->game->spec);
    return true;
}

static bool reach_start(Job *job, Error *error) {
    const Call *call = job->call;
    int64_t frame = (int64_t)job->game->movie.frames - 1;
    if (!call_integer(call, "frame", 0, MOVIE_FRAME_LIMIT - 1, &frame, error)) {
        return false;
    }
    job->machine = machine_open(&job->game->spec, 1, error);
    return job->machine &&
           replay_run(job->machine, &job->game->movie, (size_t)(frame + 1), NULL, NULL, error);
}

static bool read_routine(Job *job, Error *error) {
    const SweepGame game = {job->machine, &job->game->rom, &job->names.symbols, job->names.symbol_scope};
    const char *text = NULL;
    bool mapped = false;
    if (!call_require(job->call, "call", &text, error)) {
        return false;
    }
    if (!routine_set_entry(&job->routine, &game, text, &mapped, error)) {
        return FAIL_IN(error, "--call");
    }
    if (mapped) {
        print_warning("the bank of %s was mapped in for the calls. If the routine switches banks and back, "
                      "also --set the game's own note of its bank",
                      text);
    }
    for (size_t i = 0; (text = call_nth(job->call, "stop", i)); i++) {
        if (!routine_add_stop(&job->routine, &game, text, error)) {
            return FAIL_IN(error, "--stop");
        }
    }
    return true;
}

static bool read_settings(Job *job, Error *error) {
    const char *text = NULL;
    for (size_t i = 0; (text = call_nth(job->call, "set", i)); i++) {
        if (!settings_add(&job->settings, text, job->names.symbol_scope, job->machine, error)) {
            return FAIL_IN(error, "--set '%s'", text);
        }
    }
    job->alphabet = call_text(job->call, "alphabet");
    return !job->alphabet || settings_spell(&job->settings, job->alphabet, &job->spelling, error);
}

static bool read_expressions(Job *job, Error *error) {
    const char *text = call_text(job->call, "keep");
    job->scope = sweep_scope(job->names.symbol_scope, error);
    if (!job->scope) {
        return false;
    }
    if (call_nth(job->call, "keep", 1)) {
        return FAIL(error, "give one --keep, and join its tests with 'and'");
    }
    job->keep = text ? expr_compile(job->scope, text, error) : NULL;
    if (text && !job->keep) {
        return FAIL_IN(error, "--keep");
    }
    for (; (text = call_nth(job->call, "show", job->shown_count)); job->shown_count++) {
        if (job->shown_count == SWEEP_SHOWN_LIMIT) {
            return FAIL(error, "give at most %d --show", SWEEP_SHOWN_LIMIT);
        }
        job->shown[job->shown_count] = expr_compile(job->scope, text, error);
        if (!job->shown[job->shown_count]) {
            return FAIL_IN(error, "--show");
        }
    }
    return true;
}

static bool read_numbers(Job *job, SweepRequest *sweep, Error *error) {
    static const char *const widths[] = {"1", "16", "32", "64"};
    int64_t cycles = USUAL_CYCLES;
    int64_t threads = system_cores();
    int64_t lanes = 0;
    size_t width = 0;
    job->most_listed = USUAL_LISTED;
    const bool read = call_integer(job->call, "cycles", 1, INT32_MAX, &cycles, error) &&
                      call_integer(job->call, "threads", 1, THREADS_LIMIT, &threads, error) &&
                      call_choice(job->call, "lanes", widths, COUNT_OF(widths), &width, error) &&
                      call_integer(job->call, "lanes", 1, LANES_LIMIT, &lanes, error) &&
                      call_integer(job->call, "list", 0, INT64_MAX, &job->most_listed, error);
    sweep->cycle_limit = (uint64_t)cycles;
    sweep->threads = (uint32_t)threads;
    sweep->lanes = (uint32_t)lanes;
    return read;
}

// One kept combination: the word that it spells, or else its values; then what is shown.
typedef struct {
    char word[SETTING_LIMIT + 1];
    int64_t numbers[SETTING_LIMIT + SWEEP_SHOWN_LIMIT];
    size_t count;
} Row;

static json_t *numbers_json(const int64_t *numbers, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_integer(numbers[i]));
    }
    return list;
}

static void add_json_row(const Job *job, const Row *row) {
    const size_t set = job->settings.count;
    json_array_append_new(job->results, json_pack("{so so ss*}", "set", numbers_json(row->numbers, set),
                                                  "show", numbers_json(row->numbers + set, job->shown_count),
                                                  "word", job->alphabet ? row->word : NULL));
}

static void print_csv_text(const char *text, bool first) {
    Buffer field = {0};
    csv_append_text(&field, text);
    printf("%s%s", first ? "" : ",", buffer_text(&field));
    buffer_free(&field);
}

static const char *column_name(const Job *job, size_t column) {
    return column < job->settings.count ? job->settings.items[column].name
                                        : expr_text(job->shown[column - job->settings.count]);
}

static void print_csv_header(const Job *job) {
    fputs(job->alphabet ? "word" : "", stdout);
    for (size_t i = job->alphabet ? job->settings.count : 0; i < job->settings.count + job->shown_count;
         i++) {
        print_csv_text(column_name(job, i), i == 0 && !job->alphabet);
    }
    putchar('\n');
}

static void print_row(const Job *job, const Row *row) {
    const bool csv = call_flag(job->call, "csv");
    if (csv) {
        print_csv_text(row->word, true);
    } else {
        fputs(row->word, stdout);
    }
    for (size_t i = job->alphabet ? job->settings.count : 0; i < row->count; i++) {
        const bool first = i == 0 && !job->alphabet;
        if (csv) {
            printf("%s%" PRId64, first ? "" : ",", row->numbers[i]);
        } else {
            printf("%s%s=%" PRId64, first ? "" : "  ", column_name(job, i), row->numbers[i]);
        }
    }
    putchar('\n');
}

static bool list_combination(void *context, uint64_t combination, const int64_t *shown) {
    Job *job = context;
    if (job->listed == job->most_listed) {
        return false;
    }
    job->listed++;
    Row row = {.count = job->settings.count + job->shown_count};
    settings_describe(&job->settings, combination, &job->spelling, row.numbers, row.word);
    for (size_t i = 0; i < job->shown_count; i++) {
        row.numbers[job->settings.count + i] = shown[i];
    }
    (job->call->json ? add_json_row : print_row)(job, &row);
    return true;
}

static void show_progress(void *context, const SweepCounts *counts) {
    Job *job = context;
    if (system_seconds() > job->last_progress + PROGRESS_SECONDS) {
        job->last_progress = system_seconds();
        fprintf(stderr, "tried %" PRIu64 " of %" PRIu64 ", kept %" PRIu64 "\n", counts->tried,
                counts->combinations, counts->kept);
    }
}

static Status report(const Job *job, const SweepRequest *sweep, const SweepCounts *counts, Error *error) {
    const Status status = counts->kept > 0 ? STATUS_DONE : STATUS_NO;
    error->text[0] = '\0';
    if (counts->stopped > 0) {
        print_warning("%" PRIu64 " calls did not return within %" PRIu64 " cycles; --cycles allows more",
                      counts->stopped, sweep->cycle_limit);
    }
    if (job->listed > 0 && (uint64_t)job->listed < counts->kept) {
        print_warning("only the first %" PRId64 " are listed; --list allows more", job->listed);
    }
    if (job->call->json) {
        return print_json(json_pack("{sI sI sI sO}", "tried", (json_int_t)counts->tried, "kept",
                                    (json_int_t)counts->kept, "stopped", (json_int_t)counts->stopped,
                                    "results", job->results),
                          status, error);
    }
    fflush(stdout);
    fprintf(stderr, "kept %" PRIu64 " of %" PRIu64 "\n", counts->kept, counts->tried);
    return status;
}

static Status sweep_job(Job *job, Error *error) {
    SweepRequest sweep = {.routine = &job->routine,
                          .settings = &job->settings,
                          .shown = job->shown,
                          .found = list_combination,
                          .progress = show_progress,
                          .context = job};
    SweepCounts counts;
    if (!read_numbers(job, &sweep, error) || !open_game(job, error) || !read_expressions(job, error) ||
        !reach_start(job, error) || !read_routine(job, error) || !read_settings(job, error)) {
        return STATUS_BAD_INPUT;
    }
    sweep.spec = &job->game->spec;
    sweep.start = job->machine;
    sweep.keep = job->keep;
    sweep.shown_count = job->shown_count;
    if (call_flag(job->call, "csv") && !job->call->json) {
        print_csv_header(job);
    }
    return sweep_run(&sweep, &counts, error) ? report(job, &sweep, &counts, error) : STATUS_BAD_INPUT;
}

static Status run_sweep(const Call *call, Error *error) {
    Job job = {.call = call, .results = json_array(), .last_progress = system_seconds()};
    const Status status = sweep_job(&job, error);
    for (size_t i = 0; i < job.shown_count; i++) {
        expr_free(job.shown[i]);
    }
    expr_free(job.keep);
    expr_scope_free(job.scope);
    call_names_free(&job.names);
    json_decref(job.results);
    machine_close(job.machine);
    game_close(job.game);
    return status;
}

static const Option sweep_options[] = {
    {"call", "[BANK:]ADDRESS", "the routine, by address or label", 0},
    {"stop", "[BANK:]ADDRESS", "end a call here, and keep only the calls that get to a stop; may be repeated",
     0},
    {"set", "PLACE=VALUES",
     "the values to try, as in '$10=0..255', '$20-$23=0..9' or 'A=1,2,4'; may be repeated", 0},
    {"keep", "EXPR",
     "the test that must be true after the call; it may use A, X, Y, carry, zero and start(...)", 0},
    {"show", "EXPR", "a value to list after the call; may be repeated", 0},
    {"alphabet", "LETTERS", "list each combination as a word, with these letters for the values in order", 0},
    {"frame", "N", "start after this frame (default: the movie's end, or power-on without a movie)", 0},
    {"cycles", "N", "give up on a call after this many CPU cycles (default 100000)", 0},
    {"list", "N", "list at most N; the rest are only counted (default 100000)", 0},
    {"csv", NULL, "list as CSV", 0},
    {"threads", "N", "how many cores to use (default: all)", 0},
    {"lanes", "N", "1, 16, 32 or 64 (default: the fastest)", 0},
    {0},
};

const Command sweep_commands[] = {
    {.name = "sweep",
     .words = "ROM [MOVIE]",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Call a game's routine on every combination of some bytes",
     .example =
         "frameshave sweep gate.nes --symbols gate.labels --call check_password --set '$0502-$0506=0..9' "
         "--keep 'carry and level == 77' --alphabet BAIFJCGEDH",
     .options = {sweep_options, symbol_options, game_options},
     .run = run_sweep},
    {0},
};
