#include "search/moves/shot_list.h"

#include <string.h>

#include "base/csv.h"
#include "base/file.h"
#include "movie/replay.h"
#include "movie/result.h"
#include "search/moves/player.h"

enum { COLUMN_LIMIT = 32 };

typedef struct {
    Shot shot;
    size_t line;
} ListedShot;

typedef struct {
    size_t of[PARAMETER_LIMIT]; // by parameter
    char separator[2]; // empty, unless the heading has other columns too, whose cells may hold any text
} Columns;

static void append_names(const ShotParameters *parameters, Buffer *text) {
    for (size_t i = 0; i < parameters->count; i++) {
        buffer_format(text, "%s%s", i ? " " : "", parameters->items[i].name);
    }
}

void shot_list_format(const ShotParameters *parameters, const Shot *shots, size_t count, Buffer *text) {
    buffer_append_text(text, "# ");
    append_names(parameters, text);
    for (size_t i = 0; i < count; i++) {
        int32_t values[PARAMETER_LIMIT] = {0};
        shot_values(parameters, shots[i], values);
        for (size_t j = 0; j < parameters->count; j++) {
            buffer_format(text, "%c%d", j ? ' ' : '\n', values[j]);
        }
    }
    buffer_append_byte(text, '\n');
}

// Returns how many words the line has, of which it stores the first COLUMN_LIMIT.
static size_t split_words(Span line, const char *separator, Span *words) {
    size_t count = 0;
    while (line.length > 0) {
        const Span word = csv_cut(&line, separator[0] ? separator : " \t,;");
        if ((separator[0] || word.length > 0) && count++ < COLUMN_LIMIT) {
            words[count - 1] = word;
        }
    }
    return count;
}

static bool find_columns(const ShotParameters *parameters, Span line, Columns *columns) {
    Span words[COLUMN_LIMIT] = {0};
    const size_t count = split_words(line, columns->separator, words);
    bool found = columns->separator[0] ? count <= COLUMN_LIMIT : count == parameters->count;
    for (size_t i = 0; found && i < parameters->count; i++) {
        size_t *column = &columns->of[i];
        while (*column < count && !span_is(words[*column], parameters->items[i].name)) {
            ++*column;
        }
        found = *column < count;
        words[found ? *column : 0] = span_of(""); // another name may differ only in case
    }
    return found;
}

// A line that names each parameter gives the order of the columns. In a comment it must name nothing else.
static bool read_heading(const ShotParameters *parameters, Span line, bool is_comment, Columns *columns) {
    static const char separators[] = {'\0', ',', ';', '\t'};
    for (size_t i = 0; i < (is_comment ? 1 : COUNT_OF(separators)); i++) {
        Columns found = {.separator = {separators[i]}};
        if (find_columns(parameters, line, &found)) {
            *columns = found;
            return true;
        }
    }
    return false;
}

// Such as #N/A or #REF!. Taken for a comment, it would drop a shot without a word.
static bool is_spreadsheet_error(Span comment) {
    static const char *const errors[] = {"N/A", "DIV/0!", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"};
    return span_is_any(csv_cut(&comment, ",;\t"), errors, COUNT_OF(errors));
}

static bool refuse_count(const ShotParameters *parameters, size_t count, Error *error) {
    Buffer names = {0};
    append_names(parameters, &names);
    error_set(error, "a line needs %zu number%s (%s), but this one has %zu word%s; a comment begins with #",
              parameters->count, parameters->count == 1 ? "" : "s", buffer_text(&names), count,
              count == 1 ? "" : "s");
    buffer_free(&names);
    return false;
}

static bool parse_shot(const ShotParameters *parameters, const Span *words, const Columns *columns,
                       Shot *shot, Error *error) {
    int32_t values[PARAMETER_LIMIT] = {0};
    for (size_t i = 0; i < parameters->count; i++) {
        int64_t value = 0;
        if (!text_integer(csv_whole(words[columns->of[i]]), INT32_MIN, INT32_MAX, &value, error)) {
            return FAIL_IN(error, "%s", parameters->items[i].name);
        }
        values[i] = (int32_t)value;
    }
    return shot_from_values(parameters, values, shot, error);
}

static bool parse_line(const ShotParameters *parameters, Span line, size_t number, Columns *columns,
                       Buffer *list, Error *error) {
    Span comment = line;
    Span words[COLUMN_LIMIT] = {0};
    const Span content = span_cut(&comment, '#');
    const size_t count = split_words(content, "", words);
    if (count < parameters->count && is_spreadsheet_error(comment)) {
        return FAIL(error, "a cell holds a spreadsheet's error in place of a number");
    }
    const bool excel_hint = count == 1 && span_is(csv_cut(&(Span){words[0].start, words[0].length}, ",;"),
                                                  "sep="); // it names the separator
    if (excel_hint || read_heading(parameters, count == 0 ? comment : content, count == 0, columns) ||
        count == 0) {
        return true;
    }
    ListedShot listed = {.line = number};
    if (columns->separator[0]) {
        for (size_t i = split_words(content, columns->separator, words); i < COLUMN_LIMIT; i++) {
            words[i] = span_of("");
        }
    } else if (count != parameters->count) {
        return refuse_count(parameters, count, error);
    }
    const bool parsed = parse_shot(parameters, words, columns, &listed.shot, error);
    buffer_append(list, &listed, sizeof listed);
    return parsed;
}

static bool parse_list(const char *path, const Buffer *text, const ShotParameters *parameters, Buffer *list,
                       Error *error) {
    Lines lines;
    if (!lines_open(&lines, text->data, text->size, error)) {
        return FAIL_IN(error, "%s", path);
    }
    Columns columns = {0};
    for (size_t i = 0; i < PARAMETER_LIMIT; i++) {
        columns.of[i] = i;
    }
    for (Span line; lines_next(&lines, &line);) {
        if (!parse_line(parameters, line, lines.number, &columns, list, error)) {
            return FAIL_IN(error, "%s:%zu", path, lines.number);
        }
    }
    return buffer_ok(list, error) &&
           (list->size > 0 || FAIL(error, "%s: there is no shot in this list", path));
}

// Leaves the last state in the player's own.
static bool play_list(const char *path, const Buffer *list, MovePlayer *player, Buffer *inputs,
                      ShotListEnd *end, Error *error) {
    const ListedShot *shots = (const ListedShot *)list->data;
    const size_t count = list->size / sizeof *shots;
    ShotReplay replay = player_begin(player, inputs);
    for (size_t i = 0; i < count; i++) {
        if (!player_play(player, &replay, shots[i].shot, i + 1 == count, error)) {
            return FAIL_IN(error, "%s:%zu", path, shots[i].line);
        }
        if (replay.start.frame > MOVIE_FRAME_LIMIT) {
            return FAIL(error, "%s:%zu: a movie holds at most %d frames", path, shots[i].line,
                        MOVIE_FRAME_LIMIT);
        }
    }
    *end = (ShotListEnd){count, inputs->size / sizeof(Input),
                         replay.start.stage == player->task->profile->stage_count};
    return true;
}

static bool ends_alike(void *context, Machine *machine, const Movie *movie, Error *error) {
    const MovePlayer *player = context;
    if (!replay_rest(machine, movie, player->task->game->movie.frames, error)) {
        return false;
    }
    const MemoryArea *ram = machine->areas;
    for (uint32_t i = 0; machine->area_count > 0 && i < ram->size; i++) {
        if (machine_read(machine, 0, ram->address + i) != player->state[ram->row + i]) {
            return FAIL(error, "the replay ends with another value at $%04X", ram->address + i);
        }
    }
    return true;
}

bool shot_list_to_movie(const char *path, SearchTask *task, const char *output, ShotListEnd *end,
                        Error *error) {
    const SearchOptions options = {.memory = SEARCH_DEFAULT_MEMORY};
    MovePlayer player = {0};
    Buffer text = {0};
    Buffer list = {0};
    Buffer inputs = {0};
    const bool ok = file_read(path, SHOT_LIST_FILE_LIMIT, &text, error) &&
                    player_open(&player, task, &options, error) &&
                    parse_list(path, &text, &player.move->parameters, &list, error) &&
                    play_list(path, &list, &player, &inputs, end, error) &&
                    result_write(task->game,
                                 &(ResultRequest){.path = output,
                                                  .inputs = (const Input *)inputs.data,
                                                  .count = end->frames,
                                                  .check = ends_alike,
                                                  .context = &player},
                                 error);
    buffer_free(&text);
    buffer_free(&list);
    buffer_free(&inputs);
    player_close(&player);
    return ok;
}
