#include "cli/search/search_findings.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/json_text.h"
#include "base/memory.h"
#include "report/png_file.h"
#include "search/findings.h"
#include "search/stuck.h"

const Option findings_options[] = {
    {"routes", "N", "write up to N routes that leave different states behind: MOVIE, MOVIE-2, ...", 0},
    {"update-profile", NULL, "add the position and the bytes that the search has found to the profile", 0},
    {0},
};

static json_t *addresses_of(const SearchJob *job, ByteFinding finding) {
    json_t *addresses = json_array();
    for (uint32_t row = 0, address = 0; row < job->task.machine->batch.size; row++) {
        if (findings_hold(&job->result, row, finding) && machine_address(job->task.machine, row, &address)) {
            json_array_append_new(addresses, json_integer(address));
        }
    }
    return addresses;
}

static void describe_bytes(const SearchJob *job, ByteFinding finding, const char *heading, Buffer *text) {
    enum { LONGEST_LIST = 160 };
    Buffer list = {0};
    const uint32_t unnamed = findings_list(job, finding, "", &list);
    const bool is_cut = list.size > LONGEST_LIST;
    while (is_cut && (list.size > LONGEST_LIST || list.data[list.size - 1] != ' ')) {
        buffer_truncate(&list, list.size - 1);
    }
    if (list.size > 0 || unnamed > 0) {
        buffer_format(text, "  %s %s%s", heading, buffer_text(&list), is_cut ? "..." : "");
        if (unnamed > 0) {
            buffer_format(text, "%s%u bytes of %s", list.size > 0 ? ", and " : "", unnamed,
                          job->task.machine->traits.video_name);
        }
        buffer_append_byte(text, '\n');
    }
    buffer_free(&list);
}

void search_describe_findings(SearchCommand *command, Buffer *text) {
    const SearchJob *job = &command->job;
    const Profile *profile = job->profile;
    if (job->task.problem.strategy != SEARCH_AUTO) {
        return;
    }
    json_t *position = json_array();
    for (size_t i = 0; i < profile->position_count; i++) {
        json_array_append_new(position, json_text(span_of(expr_text(profile->position[i]))));
    }
    if (job->found_position) {
        buffer_format(text, "  the player's x and y are %s and %s\n", expr_text(profile->position[0]),
                      expr_text(profile->position[1]));
    }
    describe_bytes(job, BYTE_MARKS_PROGRESS, "progress is marked by", text);
    describe_bytes(job, BYTE_STEERS, "the player is steered by", text);
    json_object_update_new(command->fields,
                           json_pack("{so so so so si si sO}", "position", position, "progress_bytes",
                                     addresses_of(job, BYTE_MARKS_PROGRESS), "steering_bytes",
                                     addresses_of(job, BYTE_STEERS), "twin_bytes",
                                     addresses_of(job, BYTE_MAKES_TWINS), "passes", job->result.passes,
                                     "levels", job->result.levels, "best_routes", command->best_routes));
}

// The output's path, with `suffix` before its extension, or in place of it.
static char *path_with(const char *path, const char *suffix, bool keeps_extension, Error *error) {
    const char *dot = strrchr(path_name(path), '.');
    const char *extension = dot ? dot : "";
    return memory_format(error, "%.*s%s%s", (int)(strlen(path) - strlen(extension)), path, suffix,
                         keeps_extension ? extension : "");
}

static void describe_other_route(const SearchJob *job, const OtherRoute *other, const char *path,
                                 Buffer *text, json_t *routes) {
    json_t *addresses = json_array();
    buffer_format(text, "  %s: %u frames; it leaves %u bytes different:", path, other->route.frames,
                  other->differences);
    for (uint32_t i = 0, address = 0; i < MIN(other->differences, OTHER_ROUTE_ROWS); i++) {
        if (machine_address(job->task.machine, other->rows[i], &address)) {
            buffer_format(text, " $%02X", address);
            json_array_append_new(addresses, json_integer(address));
        }
    }
    buffer_append_text(text, other->differences > OTHER_ROUTE_ROWS ? " ...\n" : "\n");
    json_array_append_new(routes, json_pack("{so si si so}", "file", json_text(span_of(path)), "frames",
                                            other->route.frames, "differences", other->differences,
                                            "addresses", addresses));
}

bool search_write_other_routes(SearchCommand *command, Buffer *text, Error *error) {
    SearchJob *job = &command->job;
    const uint32_t wanted = job->task.problem.other_routes;
    if (wanted == 0 || job->result.end != SEARCH_FOUND) {
        return true;
    }
    json_t *routes = json_array();
    bool written = true;
    for (uint32_t i = 0; written && i < job->result.other_count; i++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, "-%u", i + 2);
        char *path = path_with(job->output, suffix, true, error);
        const SearchResult result = {.end = SEARCH_FOUND, .route = job->result.others[i].route};
        written = path && search_command_check_output(command, path, error) &&
                  task_write(&job->task, &result, (TaskOutput){.path = path}, error);
        if (written) {
            describe_other_route(job, &job->result.others[i], path, text, routes);
        }
        free(path);
    }
    if (job->result.other_count < wanted) {
        buffer_format(
            text, "  %u of the %u routes were found; other changes lost the goal or left the same state\n",
            job->result.other_count + 1, wanted + 1);
    }
    json_object_set_new(command->fields, "other_routes", routes);
    return written;
}

bool search_update_profile(SearchCommand *command, Buffer *text, Error *error) {
    if (!call_flag(command->call, "update-profile")) {
        return true;
    }
    Buffer added = {0};
    const bool updated = findings_update_profile(&command->job, &added, error);
    if (updated) {
        buffer_format(text, "  added %s to %s\n", added.size > 0 ? buffer_text(&added) : "nothing",
                      command->job.request.profile);
    }
    buffer_free(&added);
    return updated;
}

static json_t *describe_values(const StuckPlace *place, Buffer *text) {
    const StuckValue *values = (const StuckValue *)place->values.data;
    json_t *fields = json_object();
    for (size_t i = 0; i < place->values.size / sizeof *values; i++) {
        buffer_format(text, "%s%s = %lld", i > 0 ? ", " : ", where ", values[i].name,
                      (long long)values[i].value);
        json_object_set_new(fields, values[i].name, json_integer(values[i].value));
    }
    buffer_append_byte(text, '\n');
    return fields;
}

static json_t *describe_fails(const FailCounts *counts, Buffer *text) {
    json_t *fails = json_array();
    for (const FailTerm *term = counts->terms; term < counts->terms + counts->count; term++) {
        const uint64_t count = term->count;
        buffer_format(text, "  fail: %s dropped %llu states\n", expr_text(term->expr),
                      (unsigned long long)count);
        json_array_append_new(fails, json_pack("{so sI}", "fail", json_text(span_of(expr_text(term->expr))),
                                               "count", (json_int_t)count));
    }
    return fails;
}

bool search_describe_stuck(SearchCommand *command, Buffer *text, Error *error) {
    const SearchJob *job = &command->job;
    const int64_t frame = (int64_t)(job->game->movie.frames + job->result.route.frames) - 1;
    StuckPlace place = {0};
    char *path = path_with(job->request.game.output, "-stuck.png", false, error);
    const bool found = path && stuck_place_find(&place, &job->task, &job->result.route, error);
    if (found) {
        if (job->result.route.frames > 0) {
            buffer_format(text, "  the last progress was at frame %lld", (long long)frame);
        } else {
            buffer_append_text(text, "  there was no progress from the start");
        }
        json_t *values = describe_values(&place, text);
        json_t *fails = describe_fails(&job->task.fails, text);
        json_t *screenshot = NULL;
        Error unsaved;
        if (place.machine && !command->output_is_scratch) {
            if (search_command_check_output(command, path, &unsaved) &&
                png_save(machine_picture(place.machine), path, &unsaved)) {
                buffer_format(text, "  %s shows that place\n", path);
                screenshot = json_text(span_of(path));
            } else {
                print_warning("%s", unsaved.text);
            }
        }
        json_object_set_new(command->fields, "stuck",
                            json_pack("{sI so so so*}", "frame", (json_int_t)frame, "values", values, "fails",
                                      fails, "screenshot", screenshot));
    }
    stuck_place_free(&place);
    free(path);
    return found;
}
