// A ROM, a movie that belongs to it and the user's options, made into what a Machine needs.
#pragma once

#include "machine/libretro/setup.h"
#include "machine/native/setup.h"
#include "machine/spec.h"
#include "movie/movie_file.h"
#include "movie/polls.h"

// Zero or NULL means the default, for all but `rom`.
typedef struct {
    const char *rom;
    const char *movie;
    const char *prefix; // a movie whose inputs come before those of `movie`
    bool has_from;      // only the first `from` frames of `movie` are kept
    size_t from;
    // The movie that will be written. It is checked now. Unless an emulator is given it decides the timing,
    // and `movie` is carried over to that if need be.
    const char *output;
    LibretroRequest libretro; // if it names a core, that runs in place of the NES core; its `rom` is not read
    const LibretroRequest *profile_core; // a profile's; the core and the options above win over it
    const NativeOrder *program;          // if not NULL, `rom` is a Linux program, and this says how to run it
    const char *const *patches;
    size_t patch_count;
    bool (*apply_patches)(const char *const *paths, size_t count, Buffer *image, Buffer *warnings,
                          Error *error);
    RomOverrides overrides;
    const Cheats *cheats;
    bool has_emulator;
    Emulator emulator;
    PollDialect dialect;
    size_t blank_records; // to put at the start of an .r08 that is written
    bool any_rom;         // only warn if the movie was made for another ROM
} GameRequest;

typedef struct {
    MachineSpec spec;
    Rom rom;     // zeroed unless the game is a .nes file
    Movie movie; // its inputs suit the spec's machines. With no movie file it has no frames
    LibretroSetup *libretro;
    NativeSetup *native;
    Cheats cheats;
    PollDialect dialect;
    size_t blank_records;
    const char *matched; // the part of the ROM that has the movie's hash; NULL if none
    Buffer warnings;     // see base/warnings.h
} Game;

Game *game_open(const GameRequest *request, Error *error);
// Harmless on NULL. Close its machines first.
void game_close(Game *game);

// Takes over a movie for the same ROM, and follows its setup from now on.
void game_replace_movie(Game *game, Movie *movie);

// Refuses to write a movie that would send BizHawk to a core which does not run this ROM.
bool game_check_target(const Game *game, const MovieFormat *format, Emulator target, Error *error);

// Appends the line of a movie's comments that names the game's cheats; nothing if it has none.
void game_note_cheats(const Game *game, Buffer *comments);
extern const char game_cheats_note[]; // how that line begins

// For messages and results: "fceux", "console", ..., "libretro" or "native".
const char *game_timing_name(const Game *game);
