#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/outputs.h"
#include "cli/workbench/result_file.h"
#include "cli/workbench/rng_place.h"
#include "workbench/rng/generator_file.h"
#include "workbench/rng/identify.h"

enum { DEFAULT_MOST_DRAWS = 1000, MOST_DRAWS_LIMIT = 100 * 1000 };

static bool watch_movie(const Call *call, RngSamples *samples, Error *error) {
    if (call->word_count < 1 || call->word_count > 2 || call_nth(call, "watch", 2)) {
        return FAIL(
            error,
            "--watch goes with ROM [MOVIE]; give it twice, high half first, for a state of over 32 bits");
    }
    Game *game =
        call_open_game(call, (GameRequest){.rom = call->words[0], .movie = call_word(call, 1)}, error);
    CallNames names = {0};
    Expr *halves[2] = {0};
    int64_t frames = game ? (int64_t)game->movie.frames : 0;
    bool ok = game && call_integer(call, "frames", 2, SAMPLES_LIMIT, &frames, error) &&
              (frames > 0 || FAIL(error, "give a movie or --frames")) &&
              call_names(call, &game->rom, &names, error);
    for (size_t i = 0; ok && call_nth(call, "watch", i); i++) {
        halves[0] = halves[1];
        halves[1] = expr_compile(names.scope, call_nth(call, "watch", i), error);
        ok = halves[1] || FAIL_IN(error, "--watch");
    }
    ok = ok && rng_samples_watch(samples, game, (size_t)frames, halves[0], halves[1], error);
    expr_free(halves[0]);
    expr_free(halves[1]);
    call_names_free(&names);
    game_close(game);
    return ok;
}

static bool searches_game(const Call *call) {
    const char *rom = call_word(call, 0);
    return rom && call->word_count <= 2 && !call_flag(call, "watch") && !call_flag(call, "log") &&
           !call_flag(call, "column") && (path_has_extension(rom, ".nes") || path_has_extension(rom, ".zip"));
}

static bool take_samples(const Call *call, RngSamples *samples, Error *error) {
    const char *log = call_text(call, "log");
    const char *column = call_text(call, "column");
    if (log ? call->word_count > 0 : call->word_count == 0) {
        return FAIL(error, "give one of: the states, --log FILE, or ROM MOVIE");
    }
    const Option *stray = call_first_given(call, game_options);
    if (log ? call_flag(call, "watch") : column != NULL) {
        return FAIL(error, log ? "give --log or --watch, not both" : "--column needs --log");
    }
    if ((stray || call_flag(call, "frames")) && !call_flag(call, "watch")) {
        return FAIL(error, "--%s needs ROM [MOVIE]", stray ? stray->name : "frames");
    }
    if (log || call_flag(call, "watch")) {
        return log ? rng_samples_load(samples, log, column ? column : "rng", error)
                   : watch_movie(call, samples, error);
    }
    for (size_t i = 0; i < call->word_count; i++) {
        if (!rng_samples_parse(samples, span_of(call->words[i]), error)) {
            return file_exists(call->words[i])
                       ? FAIL(error, "%s is a file; read a log with --log", call->words[i])
                       : false;
        }
    }
    return true;
}

static bool save_generator(const Call *call, const char *description, Error *error) {
    const char *path = call_text(call, "output");
    Buffer text = {0};
    buffer_format(&text, "return {\n  format = 1,\n  generator = %s,\n}\n", description);
    const bool ok = !path || write_result_file(path, &text, error);
    buffer_free(&text);
    return ok;
}

static void print_draws(const Generator *generator, const RngSamples *samples, uint32_t most_draws,
                        const char *unit) {
    printf("%-16s%-7sstate after\n", unit, "draws");
    int64_t draws = samples->count > 1 ? identify_draws(generator, samples, 1, most_draws) : 0;
    for (size_t first = 1, last = 1; last < samples->count; last++) {
        const int64_t next =
            last + 1 < samples->count ? identify_draws(generator, samples, last + 1, most_draws) : INT64_MIN;
        if (next != draws) {
            char range[48];
            snprintf(range, sizeof range, first < last ? "%zu-%zu" : "%zu", first, last);
            printf("%-16s%-7s%s\n", range, draws < 0 ? "?" : wide_text((Wide)draws).text,
                   generator_state_text(generator, samples->at[last]).text);
            first = last + 1;
            draws = next;
        }
    }
}

static Status report_json(const RngIdentity *identity, const char *description, const RngSamples *samples,
                          uint32_t most_draws, json_t *fields, Error *error) {
    json_t *list = json_array();
    for (size_t i = 1; i < samples->count; i++) {
        const int64_t draws = identify_draws(&identity->generator, samples, i, most_draws);
        json_array_append_new(list, draws < 0 ? json_null() : json_integer(draws));
    }
    json_object_update_new(fields, json_pack("{sb ss si ss ss* so}", "found", true, "kind",
                                             generator_kind_names[identity->generator.kind], "bits",
                                             (int)identity->generator.bits, "generator", description, "game",
                                             identity->game[0] ? identity->game : NULL, "draws", list));
    return print_json(json_incref(fields), STATUS_DONE, error);
}

static Status report(const Call *call, const RngIdentity *identity, const RngSamples *samples,
                     uint32_t most_draws, json_t *fields, Error *error) {
    Buffer description = {0};
    generator_describe(&identity->generator, &description);
    Status status = buffer_ok(&description, error) && save_generator(call, buffer_text(&description), error)
                        ? STATUS_DONE
                        : STATUS_BAD_INPUT;
    if (status == STATUS_DONE && call->json) {
        status = report_json(identity, buffer_text(&description), samples, most_draws, fields, error);
    } else if (status == STATUS_DONE) {
        printf("generator = %s%s%s\n", buffer_text(&description), identity->game[0] ? " -- as in " : "",
               identity->game);
        if (!searches_game(call)) {
            print_draws(&identity->generator, samples, most_draws,
                        call_flag(call, "watch") ? "frames" : "samples");
        }
    }
    buffer_free(&description);
    return status;
}

static bool identify_samples(const Call *call, uint32_t most_draws, RngIdentity *identity,
                             RngSamples *samples, Error *error) {
    const char *game = call_text(call, "game");
    int64_t bits = 0;
    return call_integer(call, "bits", 2, WORD_BITS, &bits, error) && take_samples(call, samples, error) &&
           (samples->count > 1 || FAIL(error, "give at least two states")) &&
           (game ? generator_load(game, &identity->generator, error)
                 : identify_generator(samples, (uint32_t)bits, most_draws, identity, error));
}

static Status run_identify(const Call *call, Error *error) {
    RngSamples samples = {0};
    RngIdentity identity = {.found = true};
    int64_t most_draws = DEFAULT_MOST_DRAWS;
    json_t *fields = json_pack("{sb}", "found", false);
    Status status = STATUS_BAD_INPUT;
    if (call_integer(call, "most-draws", 1, MOST_DRAWS_LIMIT, &most_draws, error) &&
        call_check_output(call, call_text(call, "output"), error) &&
        (searches_game(call) ? rng_search_game(call, (uint32_t)most_draws, &identity, &samples, fields, error)
                             : identify_samples(call, (uint32_t)most_draws, &identity, &samples, error))) {
        status = identity.found ? report(call, &identity, &samples, (uint32_t)most_draws, fields, error)
                 : call->json   ? print_json(json_incref(fields), STATUS_NO, error)
                                : STATUS_NO;
    }
    json_decref(fields);
    free(samples.at);
    return status;
}

static const Option identify_options[] = {
    {"log", "FILE", "read the states from a list, or from a CSV log such as `scan` writes", 0},
    {"column", "NAME", "the log's column (default rng)", 0},
    {"watch", "EXPR",
     "where the state is in RAM, such as 'u16[$10]' (default: find it); give it twice for 64 bits, high half "
     "first",
     0},
    {"frames", "N", "how many frames to watch (default: the movie's)", 0},
    {"bits", "N", "the most bits that the state can have (default: from the largest value)", 0},
    {"most-draws", "N", "the most draws that one frame may make (default 1000)", 0},
    {"game", "GAME", "do not guess: count the draws with this game's generator", 0},
    {"output", "FILE", "write the generator as a file that the other rng commands take", 'o'},
    {0}};

const Command rng_identify_commands[] = {
    {.name = "rng identify",
     .words = "STATE... | --log FILE | ROM [MOVIE]",
     .most_words = ANY_NUMBER,
     .summary = "Find a game's generator, work out its formula, and count each frame's draws",
     .example =
         "frameshave rng identify 0x0001 0xB400 0x5A00 0x1680 0x05A0 0x02D0 0x005A 0x002D 0xB416 0x5A0B",
     .options = {identify_options, game_options, symbol_options},
     .run = run_identify},
    {0}};
