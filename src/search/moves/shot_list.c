#include "search/moves/shot_list.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "movie/replay.h"
#include "movie/result.h"
#include "search/moves/player.h"

typedef struct {
    Shot shot;
    size_t line;
} ListedShot;

static void append_names(const Parameters *parameters, Buffer *text) {
    for (size_t i = 0; i < parameters->count; i++) {
        buffer_format(text, "%s%s", i ? " " : "", parameters->items[i].name);
    }
}

bool shot_list_write(const char *path, const Parameters *parameters, const Shot *shots, size_t count,
                     Error *error) {
    Buffer text = {0};
    buffer_append_text(&text, "# ");
    append_names(parameters, &text);
    for (size_t i = 0; i < count; i++) {
        int32_t values[PARAMETER_LIMIT] = {0};
        shot_values(parameters, shots[i], values);
        for (size_t j = 0; j < parameters->count; j++) {
            buffer_format(&text, "%c%d", j ? ' ' : '\n', values[j]);
        }
    }
    buffer_append_byte(&text, '\n');
    const bool ok = file_write_buffer(path, &text, error);
    buffer_free(&text);
    return ok;
}

static bool is_separator(char c) {
    return c != '\0' && strchr(" \t,;\"", c);
}

// Returns how many words the line has, of which it stores the first PARAMETER_LIMIT.
static size_t split_words(Span line, Span *words) {
    size_t count = 0;
    for (size_t from = 0, to = 0; from < line.length; from = ++to) {
        while (to < line.length && !is_separator(line.start[to])) {
            to++;
        }
        if (to > from && count++ < PARAMETER_LIMIT) {
            words[count - 1] = (Span){line.start + from, to - from};
        }
    }
    return count;
}

// A spreadsheet's first row.
static bool is_heading(const Parameters *parameters, const Span *words, size_t count) {
    bool same = count == parameters->count;
    for (size_t i = 0; same && i < count; i++) {
        same = span_is(words[i], parameters->items[i].name);
    }
    return same;
}

static bool parse_shot(const Parameters *parameters, const Span *words, size_t count, Shot *shot,
                       Error *error) {
    if (count != parameters->count) {
        Buffer names = {0};
        append_names(parameters, &names);
        error_set(error,
                  "a line needs %zu number%s (%s), but this one has %zu word%s; a comment begins with #",
                  parameters->count, parameters->count == 1 ? "" : "s", buffer_text(&names), count,
                  count == 1 ? "" : "s");
        buffer_free(&names);
        return false;
    }
    int32_t values[PARAMETER_LIMIT] = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t value = 0;
        if (!text_integer(words[i], INT32_MIN, INT32_MAX, &value, error)) {
            return FAIL_IN(error, "%s", parameters->items[i].name);
        }
        values[i] = (int32_t)value;
    }
    return shot_from_values(parameters, values, shot, error);
}

static bool parse_list(const char *path, const Buffer *text, const Parameters *parameters, Buffer *list,
                       Error *error) {
    Lines lines;
    if (!lines_open(&lines, text->data, text->size, error)) {
        return FAIL_IN(error, "%s", path);
    }
    for (Span line; lines_next(&lines, &line);) {
        Span words[PARAMETER_LIMIT] = {0};
        const size_t count = split_words(span_cut(&line, '#'), words);
        if (count == 0 || is_heading(parameters, words, count)) {
            continue;
        }
        ListedShot listed = {.line = lines.number};
        if (!parse_shot(parameters, words, count, &listed.shot, error)) {
            return FAIL_IN(error, "%s:%zu", path, lines.number);
        }
        buffer_append(list, &listed, sizeof listed);
    }
    return buffer_ok(list, error) &&
           (list->size > 0 || FAIL(error, "%s: there is no shot in this list", path));
}

// Leaves the last state in the player's own.
static bool play_list(const char *path, const Buffer *list, Player *player, Buffer *inputs, ShotListEnd *end,
                      Error *error) {
    const ListedShot *shots = (const ListedShot *)list->data;
    const size_t count = list->size / sizeof *shots;
    Start *start = &player->start;
    buffer_append(inputs, player->opening.data, player->opening.size);
    for (size_t i = 0; i < count; i++) {
        if (!player_play(player, shots[i].shot, i + 1 == count, start, inputs, error)) {
            return FAIL_IN(error, "%s:%zu", path, shots[i].line);
        }
        if (start->frame > MOVIE_FRAME_LIMIT) {
            return FAIL(error, "%s:%zu: a movie holds at most %d frames", path, shots[i].line,
                        MOVIE_FRAME_LIMIT);
        }
    }
    *end = (ShotListEnd){count, inputs->size / sizeof(Input),
                         start->stage == player->task->profile->stage_count};
    return true;
}

static bool ends_alike(void *context, Machine *machine, const Movie *movie, Error *error) {
    const Player *player = context;
    if (!replay_run(machine, movie, movie->frames, NULL, NULL, error)) {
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
    const SearchOptions options = {.threads = 1, .lanes = 1, .memory = SEARCH_DEFAULT_MEMORY};
    Player player = {0};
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
