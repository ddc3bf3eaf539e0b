// `ram --watch`: values through a movie.
#include "base/file.h"
#include "base/memory.h"
#include "cli/workbench/ram_job.h"
#include "cli/workbench/result_file.h"
#include "movie/replay.h"
#include "workbench/ram/watch.h"

bool ram_write_wch(const RamJob *job, const Symbols *list, Error *error) {
    static const char *const dialects[] = {[WATCH_BIZHAWK] = "bizhawk", [WATCH_FCEUX] = "fceux"};
    const bool fceux = spec_is_nes_core(&job->game->spec) && job->game->spec.nes.emulator == EMULATOR_FCEUX;
    size_t dialect = fceux ? WATCH_FCEUX : WATCH_BIZHAWK;
    for (size_t i = 0; job->machine->video_area_count > 0 && i < list->count; i++) {
        if (list->items[i].address >= job->machine->areas[job->machine->area_count].address) {
            return FAIL(error, "--wch: a watch list holds only the CPU's memory, not video memory");
        }
    }
    Buffer text = {0};
    const bool written =
        call_choice(job->call, "wch-for", dialects, COUNT_OF(dialects), &dialect, error) &&
        symbols_format_wch(list, (WatchDialect)dialect, job->machine->system, &text, error) &&
        write_result_file(call_text(job->call, "wch"), &text, error);
    buffer_free(&text);
    return written;
}

bool ram_take_watchpoints(RamJob *job, Error *error) {
    if (watchpoints_any(&job->names.watchpoints)) {
        machine_close(job->machine);
        job->machine = replay_open(&job->game->spec, error);
    }
    return job->machine != NULL;
}

void ram_warn_past_movie(const RamJob *job, size_t frame) {
    const size_t frames = job->game->movie.frames;
    if (frames > 0 && frame >= frames) {
        print_warning("the movie ends at frame %zu; from there to frame %zu no button is held", frames - 1,
                      frame);
    }
}

// With no --watch, every symbol in RAM is watched.
static bool read_watches(const RamJob *job, Watches *watches, Error *error) {
    if (!expr_scope_add_value(job->names.scope, "frame", error)) {
        return false;
    }
    const char *text = NULL;
    for (size_t i = 0; (text = call_nth(job->call, "watch", i)); i++) {
        if (!watches_add(watches, text, job->names.scope, error)) {
            return FAIL_IN(error, "--watch");
        }
    }
    if (watches->count == 0 &&
        !watches_add_symbols(watches, &job->names.symbols, job->names.symbol_scope, job->machine, error)) {
        return false;
    }
    return watches->count > 0 ||
           FAIL(error,
                "give --filter to search, or --watch or a --symbols file with names in RAM to follow values");
}

static bool record(RamJob *job, Watches *watches, Error *error) {
    int64_t first = 0;
    int64_t last = (int64_t)MAX(job->game->movie.frames, 1) - 1;
    if (!call_integer(job->call, "to", 0, MOVIE_FRAME_LIMIT - 1, &last, error)) {
        return false;
    }
    ram_warn_past_movie(job, (size_t)last);
    return call_integer(job->call, "from", 0, last, &first, error) && ram_take_watchpoints(job, error) &&
           watches_record(watches, job->machine, &job->game->movie, (size_t)first, (size_t)last, error);
}

static bool write_list(const RamJob *job, const Watches *watches, Error *error) {
    Symbols list = {0};
    const bool ok = (watches_as_symbols(watches, &list, error) || FAIL_IN(error, "--wch")) &&
                    ram_write_wch(job, &list, error);
    symbols_free(&list);
    return ok;
}

static bool write_plot(const char *path, const Watches *watches, Error *error) {
    Buffer svg = {0};
    watches_plot(watches, &svg);
    const bool written = write_result_file(path, &svg, error);
    buffer_free(&svg);
    return written;
}

static json_t *watches_json(const Watches *watches, bool changes_only) {
    json_t *frames = json_array();
    json_t *columns = json_array();
    for (size_t i = 0; i < watches->count; i++) {
        json_array_append_new(columns, json_pack("{ss s[]}", "name", watches->items[i].name, "values"));
    }
    for (size_t row = 0; row < watches->frames; row++) {
        if (changes_only && !watches_changed(watches, row)) {
            continue;
        }
        json_array_append_new(frames, json_integer((json_int_t)watches->first_frame + (json_int_t)row));
        for (size_t i = 0; i < watches->count; i++) {
            json_array_append_new(json_object_get(json_array_get(columns, i), "values"),
                                  json_integer(watches_value(watches, row, i)));
        }
    }
    return json_pack("{so so}", "frames", frames, "watches", columns);
}

static Status watch_and_show(RamJob *job, Watches *watches, Error *error) {
    const Call *call = job->call;
    const char *plot = call_text(call, "plot");
    const WatchLayout layout = {call_flag(call, "csv"), call_flag(call, "changes"), call_flag(call, "hex")};
    if (plot && !path_has_extension(plot, ".svg")) {
        error_set(error, "--plot: the picture is SVG, so name it .svg");
        return STATUS_BAD_INPUT;
    }
    if (!read_watches(job, watches, error) || !record(job, watches, error) ||
        (call_flag(call, "wch") && !write_list(job, watches, error)) ||
        (plot && !write_plot(plot, watches, error))) {
        return STATUS_BAD_INPUT;
    }
    if (call->json) {
        return print_json(watches_json(watches, layout.changes_only), STATUS_DONE, error);
    }
    if (layout.csv || !(plot || call_flag(call, "wch"))) {
        watches_write(watches, layout, stdout);
    }
    return STATUS_DONE;
}

Status ram_watch(RamJob *job, Error *error) {
    Watches watches = {0};
    const Status status = watch_and_show(job, &watches, error);
    watches_free(&watches);
    return status;
}
