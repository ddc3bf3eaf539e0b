// A profile with moves: the way to its goal is searched shot by shot, and replaces the old one if it is
// shorter.
#include "base/memory.h"
#include "base/system.h"
#include "search/improve/improver.h"
#include "search/moves/moves.h"
#include "search/moves/player.h"

bool improver_play_opening(Improver *improver, Error *error) {
    MovePlayer player;
    const bool played = player_open(&player, &improver->job->task, &improver->effort.options, error);
    improver->result->origin = player.origin;
    player.origin = NULL;
    player_close(&player);
    return played;
}

bool improver_search_shots(Improver *improver, double deadline, Error *error) {
    ImproveEffort *effort = &improver->effort;
    MoviePart *part = improver->parts;
    // The search changes its job's rules and result, so it gets a copy, which owns nothing.
    SearchJob job = *improver->job;
    job.result = (SearchResult){0};
    job.options = effort->options;
    job.options.seconds = effort_is_timed(effort) ? MAX(deadline - effort_now(effort), LEAST_SECONDS) : 0;
    job.began = system_seconds();
    job.task.problem.max_frames = 0;
    MovesResult moves;
    const Route *route = &job.result.route;
    bool done = moves_search(&job, &(MovesRequest){.saves_no_levels = true}, &moves, error);
    if (done && job.result.end == SEARCH_FOUND && route->frames < part->draft_end) {
        done = draft_splice(improver, 0, part->draft_end, route->inputs, route->frames, error);
        part->draft_end = route->frames;
    }
    effort_add(effort, &job.result);
    effort->sum->end = job.result.interrupted ? SEARCH_INTERRUPTED : effort->sum->end;
    effort->sum->steps += job.result.steps;
    effort->sum->resumed = job.result.resumed;
    improver->result->passes = 1;
    moves_result_free(&moves);
    search_result_free(&job.result);
    return done;
}
