#include "movie/game.h"

#include <stdlib.h>
#include <string.h>

#include "base/archive.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "machine/native/host.h"
#include "machine/nes/mapper.h"
#include "machine/nes/quicknes_refusal.h"
#include "machine/nes/rom_hash.h"
#include "movie/devices.h"
#include "movie/edit.h"
#include "movie/formats/formats.h"
#include "movie/resync.h"

enum { HASHED_ROM_LIMIT = 64 << 20 };

const char game_cheats_note[] = "frameshave made this with cheats:";

static bool check_output(const GameRequest *request, Error *error) {
    const char *const inputs[] = {request->rom, request->movie, request->prefix};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (!archive_check_distinct(request->output, inputs[i], error)) {
            return false;
        }
    }
    return !request->output || movie_output_format(request->output, error);
}

static bool load_rom(Game *game, const GameRequest *request, Error *error) {
    Buffer image = {0};
    char *name = rom_read_image(request->rom, &image, error);
    const bool loaded =
        name &&
        (!request->patch_count ||
         request->apply_patches(request->patches, request->patch_count, &image, &game->warnings, error)) &&
        rom_adopt(&game->rom, request->rom, name, &image, error);
    free(name);
    buffer_free(&image);
    if (!loaded) {
        return false;
    }
    rom_override(&game->rom, &request->overrides);
    buffer_append(&game->warnings, game->rom.warnings.data, game->rom.warnings.size);
    return !game->rom.arcade ||
           FAIL(error, "%s: this is a Vs. System game, and only the home console is emulated", request->rom);
}

static bool load_movie(Game *game, const GameRequest *request, Error *error) {
    if (!request->movie) {
        movie_init(&game->movie);
        return !request->prefix || FAIL(error, "--prefix needs a movie to follow it");
    }
    return movie_load(&game->movie, request->movie, request->prefix, &game->warnings, error) &&
           movie_check_usable(&game->movie, error);
}

// BizHawk takes 128 or 512 bytes more than a whole number of KiB for a copier's header, and hashes the rest.
static Digest game_hash(const Game *game, const Buffer *image, DigestKind kind) {
    const size_t odd = image ? image->size % 1024 : 0;
    const size_t header = odd == 128 || odd == 512 ? odd : 0;
    return image ? digest_of(kind, image->data + header, image->size - header)
                 : rom_hash(&game->rom, kind == DIGEST_SHA1 ? ROM_PART_FILE : ROM_PART_FCEUX, kind);
}

static const char *matching_part(const Game *game, const Buffer *image, const Digest *digest) {
    RomPart part = ROM_PART_FILE;
    if (!image) {
        return rom_match(&game->rom, digest, &part) ? rom_part_name(part) : NULL;
    }
    const Digest whole = digest_of(digest->kind, image->data, image->size);
    const Digest data = game_hash(game, image, digest->kind);
    return digest_equal(&whole, digest)  ? rom_part_name(ROM_PART_FILE)
           : digest_equal(&data, digest) ? rom_part_name(ROM_PART_DATA)
                                         : NULL;
}

// A patched game is often tried with the movies of the plain one.
static const char *matching_plain_part(const GameRequest *request, const Digest *digest) {
    Rom plain;
    RomPart part = ROM_PART_FILE;
    if (request->patch_count == 0 || !rom_load(&plain, request->rom, &(Error){""})) {
        return NULL;
    }
    const bool matches = rom_match(&plain, digest, &part);
    rom_free(&plain);
    return matches ? rom_part_name(part) : NULL;
}

static bool check_belongs(Game *game, const GameRequest *request, const Buffer *image, Error *error) {
    const Movie *movie = &game->movie;
    const Digest *hashes[] = {&movie->crc32, &movie->sha1, &movie->md5};
    const Digest *stated = NULL;
    for (size_t i = 0; i < COUNT_OF(hashes) && !game->matched; i++) {
        if (hashes[i]->kind) {
            stated = hashes[i];
            game->matched = matching_part(game, image, stated);
            game->matched = game->matched ? game->matched : matching_plain_part(request, stated);
        }
    }
    if (!stated || game->matched) {
        return true;
    }
    const Digest ours = game_hash(game, image, stated->kind);
    Error mismatch;
    error_set(&mismatch, "it was made for another ROM: '%s' with %s %s, where %s has %s",
              buffer_text(&movie->notes.rom_name), digest_kind_name(stated->kind), digest_text(stated).text,
              request->rom, digest_text(&ours).text);
    // It may be for the game with other patches.
    if (request->any_rom || request->patch_count > 0) {
        warnings_add(&game->warnings, movie->path, "%s", mismatch.text);
        return true;
    }
    return FAIL(error, "%s: %s; --any-rom plays it anyway", movie->path, mismatch.text);
}

static bool choose_timing(Game *game, const GameRequest *request, Error *error) {
    Movie *movie = &game->movie;
    if (request->has_emulator) {
        movie_set_emulator(movie, request->emulator);
    } else if (movie->setup.foreign_core) {
        return FAIL(error, "%s: it was made on %s, whose timing is not emulated; %s", movie->path,
                    movie->setup.core,
                    strcmp(movie->setup.core, "libretro") == 0 ? "name its core with --core"
                                                               : "--emulator tries it on another");
    } else if (request->output) {
        const Emulator wanted = movie_output_format(request->output, error)->emulator;
        if (!request->movie || (movie->format->by_poll && polls_suit(wanted))) {
            movie_set_emulator(movie, wanted);
        }
    }
    if (request->overrides.has_region || !movie->setup.has_region) {
        movie->setup.region =
            request->overrides.has_region ? game->rom.region : movie_nes_setup(movie, &game->rom).region;
        movie->setup.has_region = true;
        if (game->rom.region_guessed && movie->setup.region == REGION_PAL) {
            warnings_add(&game->warnings, request->rom,
                         "taken as PAL because of its name; --region overrides that");
        }
    }
    return true;
}

static bool place_records(Game *game, const GameRequest *request, Error *error) {
    const MovieFormat *format = game->movie.format;
    if (!format || !format->by_poll) {
        return true;
    }
    const bool placed = polls_to_frames(&game->spec, &game->dialect, &game->movie, error);
    game->spec.nes.emulator = game->movie.setup.emulator;
    return placed || FAIL_IN(error, "%s", request->movie);
}

static bool keep_beginning(Game *game, const GameRequest *request, Error *error) {
    Movie *movie = &game->movie;
    if (!request->has_from) {
        return true;
    }
    if (!request->movie) {
        return FAIL(error, "--from is a frame of the start movie; name one with --start");
    }
    if (request->from > movie->frames) {
        return FAIL(error, "--from: %s has only %zu frames", request->movie, movie->frames);
    }
    return movie_cut(movie, (FrameRange){request->from, movie->frames - request->from}, &game->warnings,
                     error);
}

// Makes the movie into the frames that are to be played.
static bool settle_frames(Game *game, const GameRequest *request, Error *error) {
    return place_records(game, request, error) && keep_beginning(game, request, error) &&
           devices_check_unheeded(&game->spec, &game->movie, error);
}

bool game_check_target(const Game *game, const MovieFormat *format, Emulator target, Error *error) {
    // A movie that names the older core of BizHawk 2.9 was made there, with this ROM.
    const bool names_quickernes = spec_is_nes_core(&game->spec) && target == EMULATOR_QUICKNES &&
                                  format->has_header && movie_format_serves(format, target) &&
                                  strcmp(game->movie.setup.core, "QuickNes") != 0;
    const char *reason = names_quickernes ? quicknes_refusal(&game->rom) : NULL;
    return !reason || FAIL(error,
                           "%s: BizHawk does not run this ROM on quickerNES, as %s; `resync --to neshawk` "
                           "carries a movie over to its other core",
                           game->rom.path, reason);
}

// FCEUX takes the flash for a saved game, and clears it when a movie starts.
static void warn_of_flash(Game *game, const MovieFormat *format) {
    const Mapper *mapper = mapper_choose(&(Cartridge){.mapper = game->rom.mapper}, &game->spec.nes);
    if (format && format->emulator == EMULATOR_FCEUX && mapper && mapper->has_flash) {
        warnings_add(&game->warnings, game->rom.path,
                     "FCEUX 2.6.5 erases this game's flash memory when a movie starts, so it cannot play the "
                     "result; write a .bk2 for BizHawk");
    }
}

static void warn_of_board(Game *game) {
    static const uint8_t unequal[] = {9, 10, 21, 22, 23, 24, 25, 26, 69, 85}; // see docs/accuracy.md
    if (game->spec.nes.emulator == EMULATOR_QUICKNES && game->rom.mapper <= UINT8_MAX &&
        memchr(unequal, game->rom.mapper, sizeof unequal)) {
        warnings_add(
            &game->warnings, game->rom.path,
            "quickerNES does not always run mapper %u as our `quicknes` timing does, so the result may "
            "desync there; prefer --emulator neshawk",
            game->rom.mapper);
    }
}

static bool suit_output(Game *game, const GameRequest *request, Error *error) {
    const MovieFormat *format = request->output ? movie_output_format(request->output, error) : NULL;
    warn_of_flash(game, format);
    if (!format || request->has_emulator || movie_format_serves(format, game->movie.setup.emulator)) {
        return !format || game_check_target(game, format, game->movie.setup.emulator, error);
    }
    Resync resync;
    const bool tried = resync_movie(&game->rom, &game->movie, format->emulator, &resync, error);
    if (tried && resync.confirmed) {
        warnings_add(&game->warnings, request->movie,
                     "carried over to %s timing for %s, where it has %zu frames",
                     emulator_names[format->emulator], request->output, resync.movie.frames);
        game_replace_movie(game, &resync.movie);
        return true;
    }
    if (tried) {
        resync_explain(&resync, &game->movie, error);
        error_set(error, "%s; give %s the movie's own format", error->text, request->output);
    }
    movie_free(&resync.movie);
    return false;
}

void game_note_cheats(const Game *game, Buffer *comments) {
    for (size_t i = 0; i < game->cheats.count; i++) {
        const Cheat *cheat = &game->cheats.items[i];
        buffer_format(comments, cheat_is_in_rom(cheat) ? "%s --genie %s%s" : "%s --freeze '%s'%s",
                      i == 0 ? game_cheats_note : "", cheat->text, i + 1 == game->cheats.count ? "\n" : "");
    }
}

static void take_cheats(Game *game, const GameRequest *request) {
    game->cheats = request->cheats ? *request->cheats : (Cheats){0};
    game->spec.cheats = &game->cheats;
    const char *noted = strstr(buffer_text(&game->movie.notes.comments), game_cheats_note);
    if (noted && game->cheats.count == 0) {
        noted += strlen(game_cheats_note);
        warnings_add(&game->warnings, game->movie.path,
                     "it was made with cheats, and may not sync without them:%.*s", (int)strcspn(noted, "\n"),
                     noted);
    }
}

static bool open_nes(Game *game, const GameRequest *request, Error *error) {
    if (request->libretro.option_count > 0) {
        return FAIL(error, "--core-option needs --core");
    }
    if (native_is_program(request->rom)) {
        return FAIL(error,
                    "%s is a Linux program; it needs a profile with a `program` table, which commands that "
                    "take no profile get from --profile",
                    request->rom);
    }
    if (!load_rom(game, request, error) || !load_movie(game, request, error)) {
        return false;
    }
    if (!movie_is_nes(&game->movie)) {
        return FAIL(error, "%s: this is a %s movie; name a libretro core for it with --core", request->movie,
                    game->movie.system);
    }
    if (!check_belongs(game, request, NULL, error) || !choose_timing(game, request, error)) {
        return false;
    }
    game->spec.nes = movie_nes_setup(&game->movie, &game->rom);
    take_cheats(game, request);
    if (!settle_frames(game, request, error) || !suit_output(game, request, error)) {
        return false;
    }
    if (request->output) {
        warn_of_board(game);
    }
    return true;
}

// A disc image or a folder is too large to hash, and goes unchecked.
static bool identify_rom(Game *game, const GameRequest *request, Error *error) {
    Error unused;
    if (strcmp(game->libretro->system->name, "NES") == 0 &&
        rom_load(&game->rom, game->libretro->rom_path, &unused)) {
        return check_belongs(game, request, NULL, error);
    }
    Buffer image = {0};
    if (!file_read(game->libretro->rom_path, HASHED_ROM_LIMIT, &image, &unused)) {
        return true;
    }
    const bool belongs = check_belongs(game, request, &image, error);
    game->movie.md5 = game->movie.crc32 = (Digest){0};
    game->movie.sha1 = game_hash(game, &image, DIGEST_SHA1);
    buffer_free(&image);
    return belongs;
}

static bool set_up_core(Game *game, const GameRequest *request, Error *error) {
    LibretroRequest wanted = request->libretro;
    wanted.rom = request->rom;
    // With no profile to name the keys in use, they are the ones that the movie presses.
    const char *keys[INPUT_BUTTON_BITS];
    if (!request->output && wanted.key_count == 0 && !wanted.profile) {
        wanted.keys = keys;
        for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
            if (strncmp(game->movie.buttons[bit], "Key ", 4) == 0) {
                keys[wanted.key_count++] = game->movie.buttons[bit];
            }
        }
    }
    game->spec.libretro = game->libretro = libretro_setup_new(&wanted, error);
    return game->libretro != NULL;
}

static bool check_no_nes_options(const GameRequest *request, const char *instead, Error *error) {
    const RomOverrides *overrides = &request->overrides;
    if (request->cheats && request->cheats->count > 0) {
        return FAIL(error, "--freeze and --genie are for the built-in NES core");
    }
    if (request->patch_count || request->has_emulator || overrides->has_mapper || overrides->has_mirroring ||
        overrides->has_region) {
        return FAIL(error,
                    "--patch, --emulator, --mapper, --mirroring and --region are for the built-in NES "
                    "core, not for %s",
                    instead);
    }
    return true;
}

static bool check_program_output(const GameRequest *request, Error *error) {
    const MovieFormat *format = request->output ? movie_output_format(request->output, error) : NULL;
    if (format && !format->any_system && !format->for_programs) {
        return FAIL(error,
                    "%s: a program's movie is written as .csv, .txt or .bk2, or for SDLPoP as .p1r or .sol",
                    request->output);
    }
    return !format || !format->is_recording || request->program->save.count > 0 ||
           FAIL(error, "%s: the profile has no `save` to make the program write that; write a .csv",
                request->output);
}

static bool open_program(Game *game, const GameRequest *request, Error *error) {
    Movie *movie = &game->movie;
    if (request->libretro.core || request->libretro.option_count > 0) {
        return FAIL(error, "a program runs by itself, with no libretro core");
    }
    if (!check_no_nes_options(request, "a program", error) || !check_program_output(request, error) ||
        !load_movie(game, request, error) || !(game->native = native_setup_new(request->program, error))) {
        return false;
    }
    if (movie->format && (movie->format->by_poll || (movie->format->has_header && movie_is_nes(movie)))) {
        return FAIL(error, "%s: this is a NES movie, and %s is a program", request->movie, request->rom);
    }
    game->spec.native = game->native;
    movie_name_set(movie->system, span_of(MOVIE_PROGRAM_SYSTEM));
    notes_set(&movie->notes.rom_name, span_of(path_name(request->rom)));
    return (movie_use_buttons(movie, game->native->button_names, error) ||
            FAIL_IN(error, "%s", request->movie)) &&
           native_survey(game->native, movie->inputs, movie->frames, error);
}

static bool open_libretro(Game *game, const GameRequest *request, Error *error) {
    if (!check_no_nes_options(request, "a libretro core", error) || !load_movie(game, request, error) ||
        !set_up_core(game, request, error) || !identify_rom(game, request, error)) {
        return false;
    }
    Movie *movie = &game->movie;
    const char *system = game->libretro->system->name;
    system = strcmp(system, "Libretro") == 0 ? bk2_system_of_rom(game->libretro->rom_path) : system;
    snprintf(movie->system, sizeof movie->system, "%s", system);
    if (movie->notes.rom_name.size == 0) {
        buffer_append_text(&movie->notes.rom_name, path_name(game->libretro->rom_path));
    }
    if (request->output && !movie_is_nes(movie) && !movie_output_format(request->output, error)->any_system) {
        return FAIL(error, "%s: only a .bk2 or .txt can hold a %s movie", request->output, system);
    }
    return settle_frames(game, request, error) &&
           (movie_use_buttons(movie, game->libretro->button_names, error) ||
            FAIL_IN(error, "%s", request->movie));
}

// `options` has room for both lists. Of two options with one name, the later wins.
static LibretroRequest choose_core(const LibretroRequest *profile, const LibretroRequest *given,
                                   LibretroOption *options) {
    LibretroRequest core = *profile;
    if (given->core) {
        core.core = given->core;
        core.profile = NULL;
    }
    core.options = options;
    core.option_count = 0;
    for (size_t i = 0; core.core && i < profile->option_count; i++) {
        options[core.option_count++] = profile->options[i];
    }
    for (size_t i = 0; i < given->option_count; i++) {
        options[core.option_count++] = given->options[i];
    }
    return core;
}

static bool open_on_core(Game *game, GameRequest request, Error *error) {
    const LibretroRequest *profile = request.profile_core;
    LibretroOption *options = memory_new(
        (profile ? profile->option_count : 0) + request.libretro.option_count, sizeof *options, error);
    if (options && profile) {
        request.libretro = choose_core(profile, &request.libretro, options);
    }
    const bool opened = options && (request.program         ? open_program
                                    : request.libretro.core ? open_libretro
                                                            : open_nes)(game, &request, error);
    free(options);
    return opened;
}

Game *game_open(const GameRequest *request, Error *error) {
    Game *game = memory_new(1, sizeof *game, error);
    if (game) {
        game->dialect = request->dialect;
    }
    if (!game || !check_output(request, error) || !open_on_core(game, *request, error)) {
        game_close(game);
        return NULL;
    }
    game->blank_records = request->blank_records;
    return game;
}

void game_close(Game *game) {
    if (game) {
        libretro_setup_free(game->libretro);
        free(game->native);
        rom_free(&game->rom);
        movie_free(&game->movie);
        buffer_free(&game->warnings);
        free(game);
    }
}

void game_replace_movie(Game *game, Movie *movie) {
    movie_free(&game->movie);
    game->movie = *movie;
    *movie = (Movie){0};
    game->spec.nes = movie_nes_setup(&game->movie, &game->rom);
}

const char *game_timing_name(const Game *game) {
    return game->native          ? "native"
           : game->spec.libretro ? "libretro"
                                 : emulator_names[game->spec.nes.emulator];
}
