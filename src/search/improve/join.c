// Puts the rest of a line's inputs after a draft. Where they stop giving the line's path, a short search
// looks for a way to get back in step with it.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/improver.h"

enum {
    BACK_OFF = 90,       // a repair begins this many frames before the paths part...
    REPAIR_FRAMES = 240, // ...and may end this many after
    REPAIR_WIDTH = 4000,
    ASTRAY_FRAMES = 600, // for which inputs that have left the path may still lead to the goal
    LONGEST_DELAY = 64,  // tried one by one; it covers the usual frame rules
    REPAIR_TIME_PARTS = 8,
};

static const GuideStyle repair_style = {.reach = 8, .look = 2, .pull = 8};

// Plays the line's inputs from the join's frame, and counts in `*same` the first ones that give its path.
static bool follow(Deck *deck, const Join *join, uint32_t *same, bool *arrived, Error *error) {
    const Line *line = join->line;
    const uint32_t patience = join->past_goal ? 0 : ASTRAY_FRAMES;
    bool failed = false;
    *same = 0;
    *arrived = !join->past_goal && line_end(&deck->line)->goal;
    for (uint32_t played = 0;
         join->frame + played < line->frames && played - *same <= patience && !failed && !*arrived;
         played++) {
        if (!deck_step(deck, line->inputs[join->frame + played], error)) {
            return false;
        }
        const Point *point = line_end(&deck->line);
        const Point *expected = &line->points[join->frame + played + 1];
        failed = !join->past_goal && point->failed && !expected->failed;
        *same += *same == played && !failed && points_coincide(point, expected);
        *arrived = !join->past_goal && point->goal;
    }
    *arrived |= join->past_goal && join->frame + *same == line->frames;
    return true;
}

// Searches from the end of the deck until a state is in step with the line beyond its frame `parted`.
static bool repair(Improver *improver, Join *join, const Guide *guide, uint32_t parted, bool *mended,
                   Error *error) {
    const Line *line = join->line;
    const uint32_t width = improver->problem->width;
    const uint32_t frames = MIN(parted - join->frame + REPAIR_FRAMES,
                                line->frames - MIN(improver->deck.line.frames, line->frames));
    const double seconds = (improver->deadline - improver_now(improver)) / REPAIR_TIME_PARTS;
    Foray foray = {.follower = {.guide = guide,
                                .start = {join->frame, 0},
                                .rejoin_at = MIN(parted + IN_STEP_FRAMES, line->frames),
                                .least_lead = !join->past_goal,
                                .past_goal = join->past_goal},
                   .frames = frames,
                   .width = width > 0 ? MIN(width, REPAIR_WIDTH) : REPAIR_WIDTH,
                   .seconds = improver_allow(improver, frames, seconds)};
    Route route = {0};
    Track track = foray.follower.start;
    *mended = false;
    const bool done =
        frames == 0 || (foray_run(improver, &foray, &route, error) &&
                        foray_play(improver, &foray.follower, &route, route.frames, &track, mended, error));
    free(route.inputs);
    *mended &= follower_has_arrived(&foray.follower, track, line_end(&improver->deck.line));
    join->frame = track.frame;
    return done;
}

bool join_run(Improver *improver, Join *join, bool *joined, Error *error) {
    Deck *deck = &improver->deck;
    Guide guide = {0};
    bool done = !join->repairs || guide_build(&guide, join->line, repair_style, error);
    for (bool mended = true; done && mended;) {
        const uint32_t began = deck->line.frames;
        uint32_t same = 0;
        done = follow(deck, join, &same, joined, error);
        join->synced = began + same;
        if (!done || *joined || !join->repairs || improver_must_stop(improver)) {
            break;
        }
        const uint32_t parted = join->frame + same + 1;
        const uint32_t kept = same - MIN(same, BACK_OFF);
        deck_rewind(deck, began + kept);
        join->frame += kept;
        done = repair(improver, join, &guide, parted, &mended, error);
    }
    guide_free(&guide);
    return done;
}

// Tries the rest in the way that `rest` names. If that keeps it in sync, it becomes the result's.
static bool try_rest(Improver *improver, const Line *movie, RestState rest, uint32_t delay, Error *error) {
    ImproveResult *result = improver->result;
    Join join = {
        .line = movie, .frame = improver->old.frames, .past_goal = true, .repairs = rest == REST_REPAIRED};
    bool joined = false;
    bool done = deck_load(&improver->deck, improver->best.inputs, improver->best.frames, error);
    for (uint32_t frame = 0; done && frame < delay; frame++) {
        done = deck_step(&improver->deck, 0, error);
    }
    done = done && join_run(improver, &join, &joined, error);
    if (joined) {
        result->rest = rest;
        result->rest_detail = delay;
    } else if (rest == REST_IN_SYNC) {
        result->rest_detail = join.synced;
    }
    return done;
}

// In order of what they cost the movie: as it is, after a short wait, repaired, and after as long a wait as
// was gained, which puts the game's clocks back where they were.
static bool sync_rest(Improver *improver, const Line *movie, Error *error) {
    const RestState *rest = &improver->result->rest;
    const uint32_t gained = improver->old.frames - MIN(improver->best.frames, improver->old.frames);
    improver->result->rest = REST_OUT_OF_SYNC;
    bool done = try_rest(improver, movie, REST_IN_SYNC, 0, error);
    for (uint32_t delay = 1; done && *rest == REST_OUT_OF_SYNC && delay < MIN(gained, LONGEST_DELAY) &&
                             !improver_must_stop(improver);
         delay++) {
        done = try_rest(improver, movie, REST_DELAYED, delay, error);
    }
    return done && (*rest != REST_OUT_OF_SYNC || try_rest(improver, movie, REST_REPAIRED, 0, error)) &&
           (*rest != REST_OUT_OF_SYNC || try_rest(improver, movie, REST_DELAYED, gained, error));
}

static bool set_movie(ImproveResult *result, const Line *line, uint32_t frames, const Input *rest,
                      uint32_t more, Error *error) {
    result->frames = frames + more;
    result->inputs = memory_new(result->frames, sizeof(Input), error);
    if (result->inputs) {
        memcpy(result->inputs, line->inputs, frames * sizeof(Input));
        memcpy(result->inputs + frames, rest, more * sizeof(Input));
    }
    return result->inputs != NULL;
}

bool join_rest(Improver *improver, Error *error) {
    const ImproveRequest *request = improver->request;
    ImproveResult *result = improver->result;
    const Line *best = &improver->best;
    const uint32_t more = request->frames - MIN(improver->old.frames, request->frames);
    const Input *rest = request->inputs + (request->frames - more);
    if (inputs_until_last(rest, more) == 0) {
        const bool coasts = improver->problem->coast > 0;
        return set_movie(result, best, improver_cost(improver, best), rest, coasts ? 0 : more, error);
    }
    result->rest = REST_IN_SYNC;
    if (improver_cost(improver, best) == result->old_frames) {
        return set_movie(result, best, best->frames, rest, more, error);
    }
    const Line *played = &improver->deck.line;
    Line movie = {0};
    const bool done = deck_load(&improver->deck, request->inputs, request->frames, error) &&
                      line_copy(&movie, played, played->frames, error) && sync_rest(improver, &movie, error);
    line_free(&movie);
    return done &&
           (result->rest == REST_OUT_OF_SYNC ? set_movie(result, best, best->frames, rest, more, error)
                                             : set_movie(result, played, played->frames, rest, 0, error));
}
