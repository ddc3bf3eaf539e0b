// The readers and writers behind movie_file.h, and what they share.
#pragma once

#include "movie/movie.h"

bool fm2_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool fm2_write(const Movie *movie, Buffer *bytes, Error *error);
// FCEUX's number for the power-on RAM.
int fm2_ram_option(const MovieSetup *setup);
// With `with_length` the header says where the frames end, so that more can follow them.
void fm2_append(const Movie *movie, bool with_length, Buffer *bytes);
// `rest` is what follows the frames in `file`. False if that is not a project's.
bool fm3_read_modules(Movie *movie, Span file, Span rest);
bool fm3_write(const Movie *movie, Buffer *bytes, Error *error);
bool fcm_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool bk2_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool bk2_write(const Movie *movie, Buffer *bytes, Error *error);
bool tasproj_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool tasproj_write(const Movie *movie, Buffer *bytes, Error *error);
// BizHawk's name for the system of a ROM that libretro_system_of_rom calls "Libretro".
const char *bk2_system_of_rom(const char *path);
bool input_log_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool input_log_write(const Movie *movie, Buffer *bytes, Error *error);
bool sol_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool sol_write(const Movie *movie, Buffer *bytes, Error *error);
bool p1r_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool p1r_write(const Movie *movie, Buffer *bytes, Error *error);
bool table_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool table_write(const Movie *movie, Buffer *bytes, Error *error);
bool r08_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error);
bool r08_write(const Movie *movie, Buffer *bytes, Error *error);
bool taseditor_clipboard_write(const Movie *movie, Buffer *text, Error *error);
bool tastudio_clipboard_write(const Movie *movie, Buffer *text, Error *error);

// For the bits of a pad.
#define FCEUX_LETTERS "ABSTUDLR"

// A .p1r and a .sol of Prince of Persia have the four directions and these.
enum { PRINCE_RESTART = 1 << 8, PRINCE_SHIFT = 1 << 9 };
void prince_name_buttons(Movie *movie);

// For the lines of a file that are not frames.
enum { HEADER_LIMIT = 4 << 20 };

// What devices can set in a read of $4016 or $4017.
enum { MICROPHONE_BIT = 0x04, ZAPPER_LIGHT_BIT = 0x08, PORT_DEVICE_BITS = 0x18 };

#define SAVE_STATE_REFUSAL                                                                                   \
    "the movie starts from a savestate, which only its own emulator can load; record it from power-on"

// Splits "KEY VALUE" at the first blank. The value is trimmed.
Span header_cut_key(Span *line);
// True for 1 or "true".
bool header_flag(Span value);
// A count that is missing, negative or not a number is 0.
int64_t header_count(Span value);
// Adds the text and a newline to one of the MovieNotes, unless it is blank.
void notes_add(Buffer *notes, Span text);
// The same with a frame number in front. The text may be blank.
void notes_add_at(Buffer *notes, size_t frame, Span text);
// For a note of one line, which has no newline.
void notes_set(Buffer *note, Span text);
// A name that is too long is cut.
void movie_name_set(char name[MOVIE_NAME_SIZE], Span text);
// Steps through one of the MovieNotes.
Lines notes_lines(const Buffer *notes);
// Writes each line between `before` and `after`.
void notes_write(const Buffer *notes, const char *before, const char *after, Buffer *out);
// The value of the first line with this key; `start` is NULL if there is none.
Span notes_find(const Buffer *notes, const char *key);
// Leaves only the text of a line of MovieNotes.subtitles.
int64_t movie_cut_subtitle_frame(Span *subtitle);
// Both editors want markers in order, and at most one on a frame. Those that share a frame are joined.
void markers_sort(const Buffer *markers, Buffer *sorted);
// Four bytes, the lowest first.
void append_word(Buffer *out, size_t value);
// FCEUX writes zeros where it knows no ROM.
void movie_add_md5(Movie *movie, const uint8_t bytes[DIGEST_MD5]);

// These three note what MovieExtras is for. A device may set the bits given in $4016 and $4017.
void movie_add_device(Movie *movie, const char *what, uint8_t first_port, uint8_t second_port);
// For what cannot be played, whatever the game.
void movie_obstruct(Movie *movie, const char *what);
// Called last. If the movie has extras, keeps the file's own input log.
bool movie_keep_lines(Movie *movie, Span log, Error *error);
