// SDLPoP's replays (doc/replay_format.txt there). One begins with a savestate that only the game can make, so
// the game writes the file, and this reads back its moves.
#include "movie/formats/formats.h"

enum { OPTION_SECTIONS = 5, OLDEST_VERSION = 101, RESTART_MOVE = 1 };

typedef struct {
    const uint8_t *bytes;
    size_t left;
    bool cut_short;
} Cursor;

static void pass(Cursor *cursor, size_t size) {
    cursor->cut_short |= size > cursor->left;
    size = cursor->cut_short ? cursor->left : size;
    cursor->bytes += size;
    cursor->left -= size;
}

static uint32_t take(Cursor *cursor, size_t size) {
    uint32_t number = 0;
    for (size_t i = 0; i < size && i < cursor->left; i++) {
        number |= (uint32_t)cursor->bytes[i] << 8 * i;
    }
    pass(cursor, size);
    return number;
}

void prince_name_buttons(Movie *movie) {
    static const char *const names[] = {"", "", "", "", "Up", "Down", "Left", "Right", "Restart", "Shift"};
    movie_name_set(movie->system, span_of(MOVIE_PROGRAM_SYSTEM));
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        movie_name_set(movie->buttons[bit], span_of(bit < COUNT_OF(names) ? names[bit] : ""));
    }
}

// Two bits for each of x and y, which are -1, 0 or 1; one for Shift; and three for a special move.
static Input input_of(uint8_t move) {
    static const Input across[] = {0, PAD_RIGHT, 0, PAD_LEFT};
    static const Input down[] = {0, PAD_DOWN, 0, PAD_UP};
    return across[move & 3] | down[move >> 2 & 3] | (move & 16 ? PRINCE_SHIFT : 0) |
           (move >> 5 == RESTART_MOVE ? PRINCE_RESTART : 0);
}

// The moves follow their count, at the end of the file.
static bool find_moves(const uint8_t *bytes, size_t size, const uint8_t **moves, uint32_t *count,
                       Error *error) {
    enum { DEPRECATION_AND_DATE = 9, LEVEL_AND_SEED = 6 };
    if (size < 3 || memcmp(bytes, "P1R", 3) != 0) {
        return FAIL(error, "this is not an SDLPoP replay");
    }
    Cursor cursor = {bytes + 3, size - 3, false};
    const uint32_t fork = take(&cursor, 2);
    if ((take(&cursor, 1) < OLDEST_VERSION || fork != 0) && !cursor.cut_short) {
        return FAIL(error, "it is from a fork of SDLPoP, or from a very old version");
    }
    pass(&cursor, DEPRECATION_AND_DATE);
    pass(&cursor, take(&cursor, 1)); // the level set's name
    pass(&cursor, take(&cursor, 1)); // the game's
    for (int part = 0; part < 1 + OPTION_SECTIONS; part++) {
        pass(&cursor, take(&cursor, 4)); // the savestate comes first
    }
    pass(&cursor, LEVEL_AND_SEED);
    *count = take(&cursor, sizeof *count);
    *moves = cursor.bytes;
    return (!cursor.cut_short && *count <= cursor.left) || FAIL(error, "the replay is cut short");
}

bool p1r_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    const uint8_t *moves = NULL;
    uint32_t count = 0;
    bool read = find_moves(bytes, size, &moves, &count, error);
    prince_name_buttons(movie);
    for (uint32_t tick = 0; read && tick < count; tick++) {
        read = movie_append(movie, &(Input){input_of(moves[tick])}, 1, error);
    }
    return read;
}

// The game's recording begins with one blank tick, which is left out: see games/prince-of-persia/route.lua.
bool p1r_write(const Movie *movie, Buffer *bytes, Error *error) {
    const uint8_t *moves = NULL;
    uint32_t count = 0;
    if (movie->recording.size == 0) {
        return FAIL(error,
                    "only SDLPoP can write a .p1r; give it with --rom, and its profile with --profile");
    }
    if (!find_moves(movie->recording.data, movie->recording.size, &moves, &count, error)) {
        return false;
    }
    if (count-- == 0) {
        return FAIL(error, "SDLPoP recorded nothing; is enable_replay off in SDLPoP.ini?");
    }
    buffer_append(bytes, movie->recording.data, (size_t)(moves - movie->recording.data) - sizeof count);
    for (size_t i = 0; i < sizeof count; i++) {
        buffer_append_byte(bytes, (uint8_t)(count >> 8 * i));
    }
    buffer_append(bytes, moves + 1, count);
    return buffer_ok(bytes, error);
}
