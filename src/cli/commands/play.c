// `play`: runs a game, with or without a movie, and shows memory and pictures.
#include <stdlib.h>

#include "base/csv.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/outputs.h"
#include "movie/replay.h"
#include "report/gif_file.h"
#include "report/png_file.h"
#include "workbench/play/poke.h"
#include "workbench/play/sheet.h"

// An even step would miss the sprites that a game shows in every second frame.
enum { USUAL_GIF_STEP = 3, USUAL_SHEET_COUNT = 36, NEVER = INT32_MAX };

typedef struct {
    int64_t frames;
    int64_t gif_from;
    int64_t gif_step;
    int64_t draw_from; // drawing is slow, so it waits until a picture is wanted
    Expr **watches;
    size_t watch_count;
    FileWriter ram;
    FileWriter table;
    Gif *gif;
    Sheet sheet;
    int64_t sheet_from;
    int64_t sheet_step;
    Machine *painter; // draws only the sheet's frames; NULL if the machine must draw them itself
    const Movie *movie;
    Pokes pokes;
    size_t lag_frames;
    int64_t jammed_at; // NEVER if the CPU runs
} Play;

static int64_t watch_value(const Expr *watch, const Machine *machine, int64_t frame) {
    return expr_lane_number(
        watch, &(ExprContext){.machine = machine, .values = &(ExprValue){.all = (int32_t)frame}}, 0);
}

static bool is_on_sheet(const Play *play, int64_t frame) {
    return play->sheet.added < play->sheet.count && frame >= play->sheet_from &&
           (frame - play->sheet_from) % play->sheet_step == 0;
}

// `machine` is about to run that frame.
static bool prepare_picture(Play *play, Machine *machine, int64_t frame, Error *error) {
    if (play->painter && is_on_sheet(play, frame)) {
        batch_put(&play->painter->batch, 0, machine->batch.rows);
        replay_step(play->painter, play->movie, (size_t)frame);
    }
    return frame != play->draw_from || machine_start_drawing(machine, error);
}

static bool after_frame(void *context, Machine *machine, size_t number, StepResult result, Error *error) {
    Play *play = context;
    const int64_t frame = (int64_t)number;
    pokes_apply(&play->pokes, machine, number);
    play->lag_frames += !result.polled;
    play->jammed_at = result.crashed ? MIN(play->jammed_at, frame) : NEVER;
    if (play->ram.stream) {
        fwrite(replay_ram(machine), 1, machine->areas[0].size, play->ram.stream);
    }
    if (play->table.stream) {
        fprintf(play->table.stream, "%zu,%d", number, !result.polled);
        for (size_t i = 0; i < play->watch_count; i++) {
            fprintf(play->table.stream, ",%lld", (long long)watch_value(play->watches[i], machine, frame));
        }
        fputc('\n', play->table.stream);
    }
    if (play->gif && frame >= play->gif_from && (frame - play->gif_from) % play->gif_step == 0) {
        const double seconds = (double)MIN(play->gif_step, play->frames - frame) / machine->frames_per_second;
        if (!gif_add(play->gif, machine_picture(machine), seconds, error)) {
            return false;
        }
    }
    return (!is_on_sheet(play, frame) ||
            sheet_add(&play->sheet, machine_picture(play->painter ? play->painter : machine), number,
                      error)) &&
           prepare_picture(play, machine, frame + 1, error);
}

static bool read_frames(const Call *call, const Game *game, Play *play, Error *error) {
    play->frames = game->movie.format ? (int64_t)game->movie.frames : FRAMES_WITH_NO_MOVIE;
    if (!call_integer(call, "frames", 0, NEVER - 1, &play->frames, error)) {
        return false;
    }
    if (play->frames == 0 &&
        (call_flag(call, "gif") || call_flag(call, "screenshot") || call_flag(call, "sheet"))) {
        return FAIL(error, "there is no picture before the first frame; give --frames");
    }
    if (!call_check_needs(call, "gif-from", "gif", error) ||
        !call_check_needs(call, "gif-step", "gif", error) ||
        !call_integer(call, "gif-from", 0, play->frames - 1, &play->gif_from, error)) {
        return false;
    }
    play->draw_from = call_flag(call, "gif")          ? play->gif_from
                      : call_flag(call, "screenshot") ? play->frames - 1
                                                      : NEVER;
    return call_integer(call, "gif-step", 2, NEVER, &play->gif_step, error);
}

static bool plan_sheet(const Call *call, const Game *game, const Machine *machine, Play *play, Error *error) {
    if (!call_flag(call, "sheet")) {
        return call_check_needs(call, "sheet-from", "sheet", error) &&
               call_check_needs(call, "sheet-step", "sheet", error);
    }
    if (!call_integer(call, "sheet-from", 0, play->frames - 1, &play->sheet_from, error)) {
        return false;
    }
    const int64_t frames = play->frames - play->sheet_from;
    play->sheet_step = (frames + USUAL_SHEET_COUNT - 1) / USUAL_SHEET_COUNT;
    if (!call_integer(call, "sheet-step", 1, NEVER, &play->sheet_step, error)) {
        return false;
    }
    play->sheet.count = (size_t)((frames + play->sheet_step - 1) / play->sheet_step);
    if (play->sheet.count > SHEET_LIMIT) {
        return FAIL(
            error,
            "--sheet-step: that makes %zu pictures, and a sheet holds %d; see --sheet-from and --frames",
            play->sheet.count, SHEET_LIMIT);
    }
    if (machine->traits.opaque_states) {
        play->draw_from = MIN(play->draw_from, play->sheet_from);
        return true;
    }
    play->painter = machine_open(&game->spec, 1, error);
    return play->painter && machine_start_drawing(play->painter, error);
}

static bool read_pokes(const Call *call, const Game *game, const CallNames *names, const Machine *machine,
                       Play *play, Error *error) {
    const char *text = NULL;
    for (size_t i = 0; (text = call_nth(call, "poke", i)); i++) {
        if (!game->spec.nes.rom) {
            return FAIL(error, "--poke is for the built-in NES core");
        }
        if (!pokes_add(&play->pokes, text, names->symbol_scope, machine, (size_t)play->frames, error)) {
            return FAIL_IN(error, "--poke '%s'", text);
        }
    }
    return true;
}

static bool compile_watches(const Call *call, Game *game, CallNames *names, Play *play, Error *error) {
    call_names_watch(names, &game->spec);
    play->watches = memory_new(call->given_count, sizeof(Expr *), error);
    bool compiled = play->watches && expr_scope_add_value(names->scope, "frame", error);
    for (const char *text; compiled && (text = call_nth(call, "watch", play->watch_count));) {
        const Expr *watch = play->watches[play->watch_count++] = expr_compile(names->scope, text, error);
        compiled = watch || FAIL_IN(error, "--watch");
        int64_t number = 0;
        Error not_a_number;
        if (watch && text_integer(span_of(text), 0, UINT32_MAX, &number, &not_a_number)) {
            print_warning("--watch %s is only that number; for the byte at that address, write 'u8[%s]'",
                          text, text);
        }
    }
    return compiled;
}

static bool check_watches(const Play *play, const Machine *machine, Error *error) {
    for (size_t i = 0; i < play->watch_count; i++) {
        if (!expr_check_reads(play->watches[i], machine, error)) {
            return FAIL_IN(error, "--watch");
        }
    }
    return true;
}

static bool begin_table(Play *play, const char *path, Error *error) {
    Buffer heading = {0};
    buffer_append_text(&heading, "frame,lag");
    for (size_t i = 0; i < play->watch_count; i++) {
        buffer_append_byte(&heading, ',');
        csv_append_text(&heading, expr_text(play->watches[i]));
    }
    const bool begun = buffer_ok(&heading, error) && file_begin(&play->table, path, error);
    if (begun) {
        fprintf(play->table.stream, "%s\n", buffer_text(&heading));
    }
    buffer_free(&heading);
    return begun;
}

static bool begin_outputs(const Call *call, const Machine *machine, Play *play, Error *error) {
    const char *ram = call_text(call, "ram-out");
    const char *table = call_text(call, "watch-out");
    const char *gif = call_text(call, "gif");
    if (ram && machine->area_count == 0) {
        return FAIL(error, "--ram-out: this core shows no memory");
    }
    if (!call_check_output(call, ram, error) || !call_check_output(call, table, error) ||
        !call_check_output(call, gif, error) || !call_check_output(call, call_text(call, "sheet"), error) ||
        !call_check_output(call, call_text(call, "screenshot"), error)) {
        return false;
    }
    play->gif = gif ? gif_begin(gif, error) : NULL;
    return (!gif || play->gif) && (!ram || file_begin(&play->ram, ram, error)) &&
           (!table || begin_table(play, table, error));
}

static bool commit_outputs(const Call *call, const Machine *machine, Play *play, Error *error) {
    const char *screenshot = call_text(call, "screenshot");
    return (!screenshot || png_save(machine_picture(machine), screenshot, error)) &&
           (!play->sheet.pixels || png_save(sheet_picture(&play->sheet), call_text(call, "sheet"), error)) &&
           (!play->ram.stream || file_commit(&play->ram, error)) &&
           (!play->table.stream || file_commit(&play->table, error)) &&
           (!play->gif || gif_commit(play->gif, error));
}

static Status print_result(const Call *call, const Game *game, const Machine *machine, const Play *play,
                           Error *error) {
    const bool jammed = play->jammed_at != NEVER;
    if (jammed) {
        print_warning("the CPU jammed in frame %lld", (long long)play->jammed_at);
    }
    if (call->json) {
        json_t *values = json_array();
        for (size_t i = 0; i < play->watch_count; i++) {
            json_array_append_new(values,
                                  json_integer(watch_value(play->watches[i], machine, play->frames - 1)));
        }
        json_t *lag = !spec_is_nes_core(&game->spec) ? NULL : json_integer((json_int_t)play->lag_frames);
        return print_json(json_pack("{sI so so* ss sb}", "frames", (json_int_t)play->frames, "watch", values,
                                    "lag_frames", lag, "emulator", game_timing_name(game), "jammed", jammed),
                          STATUS_DONE, error);
    }
    // A libretro core does not tell when a game lags.
    printf("%lld frames with %s timing", (long long)play->frames, game_timing_name(game));
    if (spec_is_nes_core(&game->spec)) {
        printf(", %zu of them lag", play->lag_frames);
    }
    putchar('\n');
    for (size_t i = 0; i < play->watch_count; i++) {
        const long long value = watch_value(play->watches[i], machine, play->frames - 1);
        printf("%s = %lld ($%02X)\n", expr_text(play->watches[i]), value, (uint32_t)value);
    }
    return STATUS_DONE;
}

static Status run_play(const Call *call, Error *error) {
    const GameRequest request = {.rom = call->words[0], .movie = call_word(call, 1)};
    Game *game = call_open_game(call, request, error);
    Play play = {.gif_step = USUAL_GIF_STEP, .jammed_at = NEVER, .movie = game ? &game->movie : NULL};
    CallNames names = {0};
    const bool understood = game && read_frames(call, game, &play, error) &&
                            call_names(call, game->rom.prg ? &game->rom : NULL, &names, error) &&
                            compile_watches(call, game, &names, &play, error);
    Machine *machine = understood ? replay_open(&game->spec, error) : NULL;
    const bool played = machine && check_watches(&play, machine, error) &&
                        read_pokes(call, game, &names, machine, &play, error) &&
                        plan_sheet(call, game, machine, &play, error) &&
                        begin_outputs(call, machine, &play, error) &&
                        prepare_picture(&play, machine, 0, error) &&
                        replay_run(machine, &game->movie, (size_t)play.frames, after_frame, &play, error) &&
                        commit_outputs(call, machine, &play, error);
    const Status status = played ? print_result(call, game, machine, &play, error) : STATUS_BAD_INPUT;
    for (size_t i = 0; i < play.watch_count; i++) {
        expr_free(play.watches[i]);
    }
    free(play.watches);
    file_abandon(&play.ram);
    file_abandon(&play.table);
    gif_free(play.gif);
    free(play.sheet.pixels);
    free(play.pokes.items);
    call_names_free(&names);
    machine_close(play.painter);
    machine_close(machine);
    game_close(game);
    return status;
}

static const Option play_options[] = {
    {"frames", "N",
     "run this many frames; past the movie's end nothing is held (default: the movie's, or 600)", 0},
    {"watch", "EXPR", "print its value after the last frame; may be repeated", 'w'},
    {"poke", "'FRAME: ADDRESS=VALUE'",
     "set memory after that frame, or after each of FIRST..LAST; may be repeated", 0},
    {"watch-out", "FILE", "write the watches of every frame as CSV", 0},
    {"ram-out", "FILE", "write work RAM after every frame: 2,048 bytes each on the NES", 0},
    {"screenshot", "FILE", "write the last frame as a PNG", 0},
    {"sheet", "FILE", "write a PNG of many screenshots, each under its frame's number", 0},
    {"sheet-from", "FRAME", "begin the sheet at this frame", 0},
    {"sheet-step", "N", "put every Nth frame on the sheet (default: so that there are up to 36)", 0},
    {"gif", "FILE", "write an animated GIF", 0},
    {"gif-from", "FRAME", "begin the GIF at this frame", 0},
    {"gif-step", "N", "put every Nth frame in the GIF (default 3)", 0},
    {0},
};

const Command play_commands[] = {
    {.name = "play",
     .words = "ROM [MOVIE]",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Play a movie, and show memory and pictures",
     .example = "frameshave play demo.nes demo.fm2 --watch 'u8[$18]' --screenshot end.png",
     .options = {play_options, symbol_options, game_options},
     .run = run_play},
    {0},
};
