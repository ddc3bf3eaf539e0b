// The parts of BizHawk's .bk2, a zip of text files (Bk2Movie.IO.cs in BizHawk). A .tasproj has them too.
#pragma once

#include "movie/formats/formats.h"

enum { SAVE_RAM_LIMIT = 1 << 20 };

// Where no core of BizHawk's found the route, the header names none, and has the timing under this key.
#define BK2_TIMING_KEY "frameshaveTiming"

// The zip (bk2_members.c).

typedef struct {
    char *name; // without any folder that the movie was zipped in
    Buffer contents;
} Bk2Member;

typedef struct {
    Bk2Member *items;
    size_t count, capacity;
    size_t branch_count;
    size_t branch_bytes;
    bool branches_lost; // they are too large, damaged or cut, and none is among the items
    bool cut;           // the zip has no directory at its end
    bool log_cut;       // and it ends inside the input log, of which the whole lines are here
} Bk2Members;

// Unpacks the members that frameshave uses. Of a zip that is cut short, it takes those that are there.
bool bk2_members_read(Bk2Members *members, const uint8_t *bytes, size_t size, Error *error);
// BizHawk ignores the extension, and so does this. An absent member is empty, with `data` NULL.
const Buffer *bk2_member(const Bk2Members *members, const char *stem);
// Takes over `contents`, also on failure.
bool bk2_members_add(Bk2Members *members, const char *name, Buffer *contents, Error *error);
// With `only_branches`, it zips the branches and the members whose packing must match theirs.
bool bk2_members_zip(const Bk2Members *members, bool only_branches, Buffer *zip, Error *error);
void bk2_members_free(Bk2Members *members);

// "SyncSettings.json", of a NES movie (bk2_settings.c).

// The first three are also QuickNES's numbers for its first port.
typedef enum { BK2_EMPTY, BK2_PAD, BK2_FOUR_SCORE, BK2_OTHER } Bk2Device;

typedef struct {
    bool stated; // otherwise the log's columns tell what is plugged in
    Bk2Device devices[2];
    bool famicom;   // pad 2 has a microphone, and no Start or Select
    bool expansion; // something is in the Famicom's expansion port
} Bk2Ports;

Bk2Ports bk2_ports_of(const MovieSetup *setup);
bool bk2_settings_read(Movie *movie, Bk2Ports *ports, Error *error);
// Without `own_ports`, the ports are set to what frameshave emulates.
void bk2_settings_write(const Movie *movie, bool own_ports, Buffer *text);

// The LogKey, which names the columns of the input log (bk2_key.c). In memory, an axis has a tab and its
// cell after its name.

typedef struct {
    Span name;
    Span cell; // empty for a button
    bool starts_group;
} Bk2Column;

bool bk2_next_column(Span *key, Bk2Column *column);
// Takes "P2 " off the name, and returns 1. With no such prefix it returns 0.
uint32_t bk2_cut_player(Span *name);
bool bk2_is_nes_column(Span column);
// The name that a Movie has for a column of a system other than the NES.
void bk2_button_name(const Movie *movie, Span column, char name[MOVIE_NAME_SIZE]);
// 0 if the movie has no such button, or its pad is not plugged in.
Input bk2_column_bit(const Movie *movie, const Bk2Ports *ports, Span column);
Input bk2_key_bits(const Movie *movie, const Bk2Ports *ports, Span key);
// Appends the columns in the order in which BizHawk's core records them.
void bk2_core_key(const Movie *movie, const Bk2Ports *ports, Buffer *key);
// For a log that has no header to name its system.
const char *bk2_system_of_key(Span key);

// "Input Log.txt" (bk2_log.c).

bool bk2_log_read(Movie *movie, const uint8_t *bytes, size_t size, Bk2Ports ports, Error *error);
// Whether the key that the movie came with has a column for all that it presses now.
bool bk2_own_key_fits(const Movie *movie);
// Whether that key is also the best guess at the core's.
bool bk2_knows_its_key(const Movie *movie);
bool bk2_log_write(const Movie *movie, bool own_key, Buffer *text, Error *error);
