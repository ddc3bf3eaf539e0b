// A movie in memory, whatever file it came from: an Input for each frame, and what its header says.
#pragma once

#include "base/digest.h"
#include "base/input.h"
#include "base/text.h"
#include "machine/nes/setup.h"

// Over 19 hours.
enum { MOVIE_FRAME_LIMIT = 1 << 22, MOVIE_FILE_LIMIT = 128 << 20, MOVIE_NAME_SIZE = 48 };

// The system of a native program's movies.
#define MOVIE_PROGRAM_SYSTEM "Linux"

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
    Buffer log_key;       // BizHawk's columns, likewise; see formats/bk2.h
    // A project's branches, as its own editor stores them. Each holds a savestate of its emulator, so they
    // are dropped when that changes. The count stays, so that the loss can be told.
    Buffer branches;
    size_t branch_count;
    size_t selection_first, selection_end; // the frames that were selected when an .fm3 was saved
} MovieNotes;

// What a file has besides pads, Reset and Power: other devices, disk and coin commands, analog input. It is
// not emulated. It survives a line-for-line conversion within its family, and movie_copy leaves it out.
typedef struct {
    char name[2 * MOVIE_NAME_SIZE]; // as in "the Zapper"; empty if there is nothing
    uint8_t port_bits[2];           // what it may set in reads of $4016 and $4017
    Buffer keys;                    // the header lines that go with it
    Buffer lines;                   // the file's own input log
    size_t frames;                  // of that
} MovieExtras;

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
    bool plain_port[2]; // BizHawk can have a Four Score on the other port alone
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
    MovieExtras extras;
    Buffer recording; // the file that a program itself made of these inputs; a copy of the movie has none
    double stated_seconds; // where the lines of the file are not frames; otherwise 0
    Error obstacle;        // if not empty, why it can be described and converted but not played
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

// The length as TASVideos counts it.
size_t movie_frames_to_last_input(const Movie *movie);
// Every bit that is set in any frame.
Input movie_pressed(const Movie *movie);
// The bit that has this name, in any letter case; 0 if there is none.
Input movie_button(const Movie *movie, Span name);
// The name of the lowest bit that is set.
const char *movie_button_name(const Movie *movie, Input bits);
// Whether a writer of this family should copy the file's own input log.
bool movie_has_own_lines(const Movie *movie, MovieFamily family);
bool movie_is_nes(const Movie *movie);
// Fails with the obstacle, if there is one.
bool movie_check_usable(const Movie *movie, Error *error);

// Moves each pressed button to the bit that has its name among INPUT_BUTTON_BITS `names`, as in a Machine.
bool movie_use_buttons(Movie *movie, const char *const *names, Error *error);
// The same, with the names that another movie has.
bool movie_use_buttons_of(Movie *movie, const Movie *other, Error *error);

// Files the digest under its kind.
void movie_add_hash(Movie *movie, Digest digest);
// Records the ROM's name and hashes, as the emulators expect them.
void movie_name_rom(Movie *movie, const Rom *rom);
// Changes the label only, not the inputs. Settings and branches of another core are dropped.
void movie_set_emulator(Movie *movie, Emulator emulator);
// The same for a route that a libretro core found, which no emulator here is known to follow.
void movie_set_libretro(Movie *movie);
// Points into the movie and the ROM.
NesSetup movie_nes_setup(const Movie *movie, const Rom *rom);
