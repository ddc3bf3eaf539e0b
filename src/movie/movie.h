// A movie in memory, whatever file it came from: an Input for each frame, and what its header says.
#pragma once

#include "base/digest.h"
#include "base/input.h"
#include "machine/nes/setup.h"

// Over 19 hours.
enum { MOVIE_FRAME_LIMIT = 1 << 22, MOVIE_FILE_LIMIT = 128 << 20, MOVIE_NAME_SIZE = 48 };

typedef struct MovieFormat MovieFormat;

// Lines of a header that only its own family of formats understands.
typedef enum { FAMILY_NONE, FAMILY_FCEUX, FAMILY_BIZHAWK } MovieFamily;

// The texts hold one item a line, each ended by a newline.
typedef struct {
    Buffer rom_name; // no newline
    Buffer authors;
    Buffer comments;
    Buffer subtitles; // "FRAME X Y DURATION COLOUR TEXT", as in BizHawk
    Buffer markers;   // "FRAME TEXT"; the text may be empty
    int64_t rerecords;
    MovieFamily family;
    Buffer other_keys;    // "KEY VALUE", kept for a rewrite within the family
    Buffer sync_settings; // BizHawk's JSON, likewise
} MovieNotes;

// How the console was set up.
typedef struct {
    Emulator emulator;
    char core[MOVIE_NAME_SIZE]; // as the file names it; may be empty
    bool foreign_core;          // no timing target matches `core`
    bool has_region;
    Region region;
    RamFill ram_fill;
    Buffer ram_pattern;
    Buffer save_ram;
    bool four_score;
    bool unplugged[2];
} MovieSetup;

typedef struct {
    const MovieFormat *format; // NULL if it came from no file
    char *path;                // likewise
    Input *inputs;
    size_t frames;
    size_t capacity;
    char system[MOVIE_NAME_SIZE];                     // as BizHawk names it
    char buttons[INPUT_BUTTON_BITS][MOVIE_NAME_SIZE]; // what each bit of an Input means; empty if nothing
    Digest md5, sha1, crc32;                          // of the ROM, where the file gives them
    MovieSetup setup;
    MovieNotes notes;
    double stated_seconds; // where the lines of the file are not frames; otherwise 0
    Error obstacle;        // if not empty, why it can be described but not played or converted
    Buffer warnings;       // see base/warnings.h
} Movie;

// An empty NES movie with two pads. It needs no freeing until something is added.
void movie_init(Movie *movie);
// Harmless on a zeroed Movie.
void movie_free(Movie *movie);
// Copies the header and the first `frames` inputs.
bool movie_copy(Movie *copy, const Movie *movie, size_t frames, Error *error);
bool movie_append(Movie *movie, const Input *inputs, size_t count, Error *error);

// Past the end nothing is held.
static inline Input movie_input(const Movie *movie, size_t frame) {
    return frame < movie->frames ? movie->inputs[frame] : 0;
}

// Every bit that is set in any frame.
Input movie_pressed(const Movie *movie);
bool movie_is_nes(const Movie *movie);
// Fails with the obstacle, if there is one.
bool movie_check_usable(const Movie *movie, Error *error);

// Moves each pressed button to the bit that has its name among INPUT_BUTTON_BITS `names`, as in a Machine.
bool movie_use_buttons(Movie *movie, const char *const *names, Error *error);

// Files the digest under its kind.
void movie_add_hash(Movie *movie, Digest digest);
// Records the ROM's name and hashes, as the emulators expect them.
void movie_name_rom(Movie *movie, const Rom *rom);
// Changes the label only, not the inputs. Settings of another core are dropped.
void movie_set_emulator(Movie *movie, Emulator emulator);
// Points into the movie and the ROM.
NesSetup movie_nes_setup(const Movie *movie, const Rom *rom);
