// Tells the user how a search went, and if it failed, what to change.
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/system.h"
#include "base/vectors.h"
#include "cli/options/game.h"
#include "cli/options/verify.h"
#include "cli/search/search_findings.h"
#include "search/cluster.h"

static const char *const end_names[] = {
    [SEARCH_FOUND] = "found",
    [SEARCH_ALL_FAILED] = "all_failed",
    [SEARCH_NO_NEW_STATES] = "no_new_states",
    [SEARCH_STALLED] = "stalled",
    [SEARCH_OUT_OF_FRAMES] = "max_frames",
    [SEARCH_OUT_OF_MEMORY] = "memory",
    [SEARCH_OUT_OF_TIME] = "time",
    [SEARCH_INTERRUPTED] = "interrupted",
};

const char *search_command_what_ended_it(const SearchResult *result) {
    switch (result->end) {
    case SEARCH_ALL_FAILED:
        return "every state failed, jammed the CPU or had no input to try";
    case SEARCH_NO_NEW_STATES:
        return "it ran out of new states";
    case SEARCH_STALLED:
        return "it had long stopped making progress";
    case SEARCH_OUT_OF_FRAMES:
        return "it reached 'max_frames'";
    case SEARCH_OUT_OF_MEMORY:
        return "the states no longer fit in memory";
    case SEARCH_OUT_OF_TIME:
        return "the time ran out";
    default:
        return "it was interrupted";
    }
}

static const char *advice_for_dropped_states(const SearchJob *job) {
    if (job->task.problem.strategy == SEARCH_AUTO) {
        return "Look at where it got to. Check the 'goal' and 'fail', add 'inputs', or name the bytes that "
               "mark "
               "'progress' there.";
    }
    if (job->task.problem.strategy == SEARCH_EXPLORE) {
        return "Check the 'goal', or add to 'position' what shows progress towards it.";
    }
    if (!job->task.problem.evaluator.has_position) {
        return "The beam dropped states: add a 'position' so that it spreads out, raise 'width', or "
               "improve the 'score'.";
    }
    return "The beam dropped states: raise 'width', guide it with 'stages', or try strategy = \"auto\".";
}

const char *search_command_resume_advice(const SearchCommand *command) {
    return command->job.options.checkpoint ? "Add --resume to go on."
                                           : "With --checkpoint DIR it could be resumed.";
}

static const char *advice(const SearchCommand *command) {
    const SearchResult *result = &command->job.result;
    const bool exhaustive = command->job.task.problem.strategy == SEARCH_EXHAUSTIVE;
    switch (result->end) {
    case SEARCH_INTERRUPTED:
        return search_command_resume_advice(command);
    case SEARCH_OUT_OF_MEMORY:
        return exhaustive ? "Raise --memory, list fewer bytes in 'state', or use strategy = \"beam\"."
                          : "Raise --memory, or list fewer 'inputs'.";
    case SEARCH_OUT_OF_TIME:
        return exhaustive ? "Give it more --time, or use strategy = \"beam\"."
                          : "Give it more --time, and check the 'goal'.";
    default:
        break;
    }
    if (result->dropped) {
        return advice_for_dropped_states(&command->job);
    }
    if (result->end == SEARCH_OUT_OF_FRAMES) {
        return "No route is that short with these inputs: raise it, or check the 'goal'.";
    }
    if (result->end == SEARCH_ALL_FAILED) {
        return "The goal is unreachable with these inputs: check 'fail', or add 'inputs'.";
    }
    return command->job.profile->state.count > 0 || !command->job.key.has_registers
               ? "The goal is unreachable with these inputs and this state key: check the 'goal', or add "
                 "'inputs' or bytes of 'state'."
               : "The goal is unreachable with these inputs: check the 'goal', or add 'inputs'.";
}

static void describe_key(const SearchJob *job, Buffer *text) {
    const Profile *profile = job->profile;
    const AddressRanges *lists[] = {&profile->state, &profile->ignore};
    if (profile->state.count == 0) {
        buffer_append_text(text, job->key.has_registers ? "all memory and registers"
                                                        : "all memory that the game can read back");
    }
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const AddressRange range = lists[list]->items[i];
            buffer_format(text, "%s$%02X", i > 0 ? ", " : list > 0 ? ", except " : "", range.first);
            if (range.last != range.first) {
                buffer_format(text, "-$%02X", range.last);
            }
        }
    }
    if (job->key.inferred_bytes > 0) {
        buffer_format(text, ", less %u bytes inferred not to affect play", job->key.inferred_bytes);
    }
}

static void describe_inputs(const Profile *profile, Buffer *text) {
    for (size_t i = 0; i < profile->input_count; i++) {
        const ProfileInput *input = &profile->inputs[i];
        buffer_format(text, "%s%s", i > 0 ? ", " : "", *input->text ? input->text : "nothing");
        if (input->when) {
            buffer_format(text, " (when %s)", expr_text(input->when));
        }
    }
}

static void describe_route(const SearchJob *job, Buffer *text) {
    const SearchProblem *problem = &job->task.problem;
    const Route *route = &job->result.route;
    if (job->result.end != SEARCH_FOUND) {
        buffer_format(text, "no route; the best state comes after %u frames", route->frames);
        if (problem->evaluator.has_score) {
            buffer_format(text, " and has a score of %d", route->score);
        }
        if (job->result.levels > 0) {
            buffer_format(text, ", with %u level%s finished", job->result.levels,
                          job->result.levels > 1 ? "s" : "");
        }
    } else if (!problem->evaluator.has_goal) {
        buffer_format(text, "a score of %d after %u frames", route->score, route->frames);
    } else if (problem->coast > 0) {
        buffer_format(text, "%u frames to the last input, and %u more to the goal", route->frames,
                      route->coast);
    } else {
        buffer_format(text, "%u frames", route->frames);
    }
    if (job->result.end == SEARCH_FOUND) {
        buffer_append_text(text, !job->result.shortest         ? ": the best found"
                                 : problem->evaluator.has_goal ? ": the shortest"
                                                               : ": the highest");
    } else if (job->profile->stage_count > 1) {
        buffer_format(text, ", in stage %u of %zu", route->stage + 1, job->profile->stage_count);
    }
}

static double busy_lanes(const SearchResult *result) {
    return (double)result->work.lane_instructions / (double)MAX(result->work.instructions, 1);
}

// A byte with no address is null.
static json_t *key_fields(const SearchJob *job) {
    const KeyAudit *audit = &job->key.audit;
    json_t *missing = json_array();
    for (uint32_t i = 0; i < audit->row_count; i++) {
        uint32_t address = 0;
        const bool named = machine_address(job->task.machine, audit->rows[i], &address);
        json_array_append_new(missing, named ? json_integer(address) : json_null());
    }
    return json_pack("{si si so}", "key_inferred_bytes", job->key.inferred_bytes, "key_pairs_checked",
                     audit->pairs, "key_misses", missing);
}

static void add_fields(const SearchCommand *command, const char *key, bool written) {
    const SearchJob *job = &command->job;
    const SearchResult *result = &job->result;
    const Route *route = &result->route;
    const Cluster *cluster = job->options.cluster;
    json_t *fields = json_pack(
        "{sb si sb sI sf ss si si si si sI si sf si ss si ss ss sb}", "found", result->end == SEARCH_FOUND,
        "frames", route->frames, "shortest", result->shortest, "steps", (json_int_t)result->steps, "seconds",
        system_seconds() - job->began, "end", end_names[result->end], "score", route->score, "stage",
        route->stage + 1, "coast", route->coast, "depth", result->depth, "widest", (json_int_t)result->widest,
        "state_bytes", result->state_bytes, "busy_lanes", busy_lanes(result), "lanes", result->lanes,
        "vectors", vectors_name(vectors_widest()), "threads", result->threads, "emulator",
        game_timing_name(job->game), "state_key", key, "written", written);
    json_object_update_missing_new(command->fields, fields);
    json_object_update_new(command->fields, key_fields(&command->job));
    if (cluster) {
        json_object_update_new(command->fields, json_pack("{si sI}", "ranks", cluster->ranks, "bytes_sent",
                                                          (json_int_t)result->bytes_sent));
    }
}

void search_command_print_effort(const SearchCommand *command) {
    const SearchJob *job = &command->job;
    printf("%llu steps in %.2f s, with up to %llu states a %s\n", (unsigned long long)job->result.steps,
           system_seconds() - job->began, (unsigned long long)job->result.widest,
           job->profile->moves ? "move" : "frame");
}

void search_command_print_written(const SearchCommand *command, size_t frames) {
    const SearchJob *job = &command->job;
    printf("wrote %s: %zu frames from power-on, replayed with %s timing\n", job->output,
           job->game->movie.frames + frames, game_timing_name(job->game));
    if (job->profile->program) {
        const double rate = job->task.machine->frames_per_second;
        const long long hundredths =
            (long long)((double)(job->game->movie.frames + frames) * 100 / rate + 0.5);
        printf("that is %lld:%02lld.%02lld of game time, at %g frames a second\n", hundredths / 6000,
               hundredths / 100 % 60, hundredths % 100, rate);
    }
}

static void print_outcome(const SearchCommand *command, const char *route, const char *key, const char *more,
                          bool written) {
    const SearchJob *job = &command->job;
    const SearchResult *result = &job->result;
    puts(route);
    fputs(command->details ? command->details : "", stdout);
    if (result->shortest) {
        Buffer inputs = {0};
        describe_inputs(job->profile, &inputs);
        printf("  with the inputs %s\n  and states told apart by %s\n", buffer_text(&inputs), key);
        buffer_free(&inputs);
    } else if (job->key.would_be_shortest && job->key.audit.row_count == 0) {
        printf("  no state was dropped, but they were told apart by %s;\n"
               "  %s\n",
               key,
               job->task.machine->traits.registers.count > 0
                   ? "strategy = \"exhaustive\" can make that a proof"
                   : "the core does not show its registers, so that is no proof");
    }
    fputs(more, stdout);
    search_command_print_effort(command);
    if (written) {
        search_command_print_written(command, result->route.frames);
    }
}

void search_command_warn(const SearchCommand *command) {
    const SearchJob *job = &command->job;
    const SearchResult *result = &job->result;
    if (job->options.resume && !result->resumed) {
        print_warning("%s held no checkpoint, so the search began afresh", job->options.checkpoint);
    }
    if (result->narrowed && job->task.problem.width > 0) {
        print_warning("memory kept the beam narrower than its width of %u; raise --memory",
                      job->task.problem.width);
    }
    if (result->interrupted && result->end == SEARCH_FOUND) {
        print_warning("the search was interrupted; this is the best route that it had found");
    }
    if (result->mishap.text[0] != '\0') {
        print_warning("%s", result->mishap.text);
    }
    if (result->crash.text[0] != '\0') {
        print_warning("states on which the core died were dropped: %s", result->crash.text);
    }
    if (job->key.audit.row_count > 0) {
        Buffer text = {0};
        key_audit_describe(&job->task, &job->key.audit, &text);
        print_warning("%s", buffer_text(&text));
        buffer_free(&text);
    }
    print_warnings(&job->game->warnings);
}

Status search_command_verify(const SearchCommand *command, Error *error) {
    if (!call_flag(command->call, "verify")) {
        return STATUS_DONE;
    }
    Movie movie;
    if (!movie_read(&movie, command->job.output, error)) {
        return STATUS_BAD_INPUT;
    }
    const Status status = call_verify(command->call, command->job.game, &movie, command->fields, error);
    movie_free(&movie);
    return status;
}

// The best route is written first, so that nothing else can cost it.
static bool write_outputs(SearchCommand *command, Buffer *more, Error *error) {
    SearchJob *job = &command->job;
    const bool is_stuck =
        job->result.end != SEARCH_FOUND && job->result.end != SEARCH_INTERRUPTED && !job->profile->moves;
    search_describe_findings(command, more);
    return job_write(job, error) && search_write_other_routes(command, more, error) &&
           (!is_stuck || search_describe_stuck(command, more, error)) &&
           search_update_profile(command, more, error) && buffer_ok(more, error);
}

static Status finish(SearchCommand *command, const char *route, const char *key, const char *more,
                     Error *error) {
    const SearchResult *result = &command->job.result;
    const bool written = command->job.written;
    search_command_warn(command);
    if (!command->call->json) {
        print_outcome(command, route, key, more, written && !command->output_is_scratch);
    }
    if (!search_command_report(command, command->report, error)) {
        return STATUS_BAD_INPUT;
    }
    add_fields(command, key, written && !command->output_is_scratch);
    Status status = written ? search_command_verify(command, error) : STATUS_DONE;
    if (status == STATUS_DONE && result->end != SEARCH_FOUND) {
        error_set(error, "the search ended after %u frames: %s. %s", result->depth,
                  search_command_what_ended_it(result), advice(command));
        if (command->why) {
            error_set(error, "%s", command->why);
        }
        status = STATUS_NO;
    }
    return command->call->json && status != STATUS_BAD_INPUT
               ? print_json(json_incref(command->fields), status, error)
               : status;
}

Status search_command_finish(SearchCommand *command, Error *error) {
    if (!job_leads(&command->job)) {
        return STATUS_DONE;
    }
    Buffer route = {0};
    Buffer key = {0};
    Buffer more = {0};
    describe_route(&command->job, &route);
    describe_key(&command->job, &key);
    const Status status =
        buffer_ok(&route, error) && buffer_ok(&key, error) && write_outputs(command, &more, error)
            ? finish(command, buffer_text(&route), buffer_text(&key), buffer_text(&more), error)
            : STATUS_BAD_INPUT;
    buffer_free(&route);
    buffer_free(&key);
    buffer_free(&more);
    return status;
}
