#include "cli/search/moves_run.h"

#include <stdio.h>
#include <string.h>

#include "base/interrupt.h"

const Option moves_options[] = {
    {"moves-out", "LIST", "for a profile with moves: write the shot list here", 0},
    {"log", "FILE",
     "for a profile with moves: add the best shots to this file as they are found; - is the terminal", 0},
    {0},
};

static void show_log(void *context, const char *line) {
    search_command_clear_progress(context);
    fprintf(stderr, "%s\n", line);
}

static ReportAxis describe_axis(const ShotParameter *parameter, uint32_t count, int32_t chosen) {
    const int32_t step = count > 1 ? parameter->step * (int32_t)parameter->stride[GRID_MAIN] : 1;
    return (ReportAxis){parameter->name, parameter->from, step, count, chosen};
}

static void add_heat_map(MovesJob *moves, size_t index, const int32_t *values) {
    static const ShotParameter none = {.name = ""};
    const ShotParameters *parameters = &moves->result.parameters;
    const HeatMap *map = &moves->result.heat_maps[index];
    snprintf(moves->titles[index], sizeof moves->titles[index], "Move %u", (uint8_t)(index + 1));
    moves->heat_maps[index] = (ReportHeatMap){
        moves->titles[index], describe_axis(&parameters->items[0], map->columns, values[0]),
        describe_axis(parameters->count > 1 ? &parameters->items[1] : &none, map->rows, values[1]),
        map->scores};
}

// Puts the moves into the job's text, JSON and report.
static bool describe_moves(MovesJob *moves, SearchCommand *command, Error *error) {
    const MovesResult *result = &moves->result;
    json_t *played = json_array();
    for (size_t i = 0; i < result->count; i++) {
        int32_t values[PARAMETER_LIMIT] = {0};
        shot_values(&result->parameters, result->shots[i], values);
        json_t *move = json_object();
        for (size_t j = 0; j < result->parameters.count; j++) {
            json_object_set_new(move, result->parameters.items[j].name, json_integer(values[j]));
        }
        json_array_append_new(played, move);
        buffer_format(&moves->details, "  move %zu: ", i + 1);
        shot_describe(&result->parameters, result->shots[i], &moves->details);
        buffer_append_byte(&moves->details, '\n');
        if (i < result->heat_map_count) {
            add_heat_map(moves, i, values);
        }
    }
    json_object_update_new(command->fields,
                           json_pack("{so sI si sI sI}", "moves", played, "gain", (json_int_t)result->gain,
                                     "width", result->width, "shots_tried", (json_int_t)result->effort.shots,
                                     "shot_frames", (json_int_t)result->effort.frames));
    if (result->greedy_frames > 0) {
        json_object_set_new(command->fields, "greedy_frames", json_integer(result->greedy_frames));
    }
    if (result->greedy_frames > command->job.result.route.frames) {
        buffer_format(&moves->details, "  %u frames shaved off the greedy choice's %u\n",
                      result->greedy_frames - command->job.result.route.frames, result->greedy_frames);
    }
    command->details = buffer_text(&moves->details);
    command->why = result->why.text[0] ? result->why.text : NULL;
    command->report.heat_maps = moves->heat_maps;
    command->report.heat_map_count = result->heat_map_count;
    command->report.move_count = result->count;
    return buffer_ok(&moves->details, error);
}

bool moves_job_run(MovesJob *moves, SearchCommand *command, Error *error) {
    const Call *call = command->call;
    if (!command->job.profile->moves) {
        for (const Option *option = moves_options; option->name; option++) {
            if (call_flag(call, option->name)) {
                return FAIL(error, "--%s is for a profile with 'moves', and %s has none", option->name,
                            command->job.request.profile);
            }
        }
        return search_command_run(command, error);
    }
    const char *log = call_text(call, "log");
    const bool to_terminal = log && strcmp(log, "-") == 0;
    moves->request = (MovesRequest){.list = call_text(call, "moves-out"),
                                    .log_file = to_terminal ? NULL : log,
                                    .show_log = to_terminal ? show_log : NULL,
                                    .context = command,
                                    .heat_maps = call_flag(call, "report")};
    if (!search_command_check_output(command, moves->request.list, error) ||
        !search_command_check_output(command, moves->request.log_file, error)) {
        return false;
    }
    interrupt_catch();
    const bool ran = moves_search(&command->job, &moves->request, &moves->result, error);
    search_command_clear_progress(command);
    return ran && describe_moves(moves, command, error);
}

Status moves_job_finish(MovesJob *moves, SearchCommand *command, Error *error) {
    const Status status = search_command_finish(command, error);
    const bool written = moves_write(&command->job, &moves->request, &moves->result, error);
    print_warnings(&command->job.game->warnings);
    return written ? status : STATUS_BAD_INPUT;
}

void moves_job_close(MovesJob *moves) {
    moves_result_free(&moves->result);
    buffer_free(&moves->details);
}
