// `info`: describes a movie, a ROM, or a movie as it plays on its ROM.
#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "cli/options/game.h"
#include "movie/facts.h"

// A movie's text is a stranger's, and must not drive the terminal.
static void print_text(const char *text, char underscore) {
    for (; *text; text++) {
        putchar(iscntrl((unsigned char)*text) ? ' ' : *text == '_' ? underscore : *text);
    }
}

static void print_fact(const char *name, const json_t *value) {
    print_text(name, ' ');
    fputs(": ", stdout);
    if (json_is_object(value)) {
        printf("frame %lld: ", json_integer_value(json_object_get(value, "frame")));
        value = json_object_get(value, "text");
    }
    if (json_is_string(value)) {
        print_text(json_string_value(value), '_');
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "yes" : "no", stdout);
    } else {
        printf("%.10g", json_number_value(value));
    }
    putchar('\n');
}

static void print_facts(json_t *facts) {
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(facts, name, value) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            print_fact(name, json_array_get(value, i));
        }
        if (!json_is_array(value)) {
            print_fact(name, value);
        }
    }
}

static bool describe_movie(const char *path, json_t *facts, Error *error) {
    Movie movie;
    if (!movie_read(&movie, path, error)) {
        return false;
    }
    print_warnings(&movie.warnings);
    facts_of_movie(&movie, facts);
    movie_free(&movie);
    return true;
}

static bool describe_rom(const char *path, json_t *facts, Error *error) {
    Rom rom;
    if (!rom_load(&rom, path, error)) {
        return false;
    }
    print_warnings(&rom.warnings);
    facts_of_rom(&rom, facts);
    rom_free(&rom);
    return true;
}

// A zip may hold either, so for a file that its name does not place, both failures are told.
static bool describe_file(const char *path, json_t *facts, Error *error) {
    Error as_movie;
    if (movie_format_of(path, &as_movie)) {
        return describe_movie(path, facts, error);
    }
    if (describe_rom(path, facts, error) || describe_movie(path, facts, &as_movie)) {
        return true;
    }
    if (!path_has_extension(path, ".nes") && strcmp(error->text, as_movie.text) != 0) {
        error_set(error, "it is neither a ROM nor a movie that can be read\n  as a ROM: %s\n  as a movie: %s",
                  error->text, as_movie.text);
    }
    return false;
}

static bool describe_replay(const Call *call, const char *rom, const char *movie, json_t *facts,
                            Error *error) {
    Game *game = call_open_game(call, (GameRequest){.rom = rom, .movie = movie}, error);
    if (game) {
        facts_of_movie(&game->movie, facts);
        // By now an .r08's records have become frames.
        json_object_del(facts, "records");
    }
    const bool described = game && facts_of_replay(game, facts, error);
    game_close(game);
    return described;
}

static Status run_info(const Call *call, Error *error) {
    const char *rom = call->word_count == 2 ? call->words[0] : call_text(call, "rom");
    const char *last = call->words[call->word_count - 1];
    json_t *facts = json_object();
    const bool described = rom ? describe_replay(call, rom, last, facts, error)
                               : call_check_no_game(call, NULL, error) && describe_file(last, facts, error);
    if (described && call->json) {
        return print_json(facts, STATUS_DONE, error);
    }
    if (described) {
        print_facts(facts);
    }
    json_decref(facts);
    return described ? STATUS_DONE : STATUS_BAD_INPUT;
}

static const Option info_options[] = {
    {"rom", "ROM", "the same as naming the ROM first: play the movie, and count its lag", 0},
    {0},
};

const Command info_commands[] = {
    {.name = "info",
     .words = "[ROM] [MOVIE]",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Describe a movie or a ROM: frames, exact time, lag, authors, hashes",
     .example = "frameshave info demo.nes demo.fm2",
     .options = {info_options, game_options},
     .run = run_info},
    {0},
};
