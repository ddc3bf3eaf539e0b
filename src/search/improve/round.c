// A whole movie: round after round over its parts, each round with more time than the one before.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/improver.h"

enum {
    ROUND_GROWTH = 4,
    IDLE_FRAMES = 8, // blank frames that get as much time as one frame of play
    SMALL_GAIN = 16,
    MOST_UNDONE = 8, // parts whose gains are taken back to save a lead
    GAIN_WEIGHT = 2, // of a part that gained in the last round
};

#define FIRST_ROUND_SECONDS 0.004 // for each frame of the movie
#define LAST_ROUND_SHARE 0.4      // a round that would take this much of the time that is left takes it all
#define WAITS_SHARE 0.25          // of a part's time
#define REPAIRS_SHARE 0.7         // of the time that is left, near its end
#define LEAST_REPAIRS_SHARE 0.2
#define FALL_BACK_SHARE 0.5 // of that
#define TRIAL_SHARE 0.05    // of the time, for playing the draft on to the end

static uint32_t best_cost(const Improver *improver) {
    return inputs_until_last(improver->best.inputs, improver->best.frames);
}

// How many of the part's last frames lie after `to`.
static uint32_t spared_frames(const Improver *improver, uint32_t part) {
    const uint32_t to = improver->settings->to;
    return to > 0 ? improver->parts[part].old_end - MIN(to, improver->parts[part].old_end) : 0;
}

static bool is_in_range(const Improver *improver, uint32_t part) {
    const uint32_t end = improver->parts[part].old_end;
    return end - spared_frames(improver, part) > MAX(old_begin(improver, part), improver->settings->from);
}

bool improver_shorten_part(Improver *improver, uint32_t number, double deadline, Error *error) {
    const ImproveSettings *settings = improver->settings;
    MoviePart *part = &improver->parts[number];
    const uint32_t begin = draft_begin(improver, number);
    const uint32_t frames = part->draft_end - begin;
    const bool has_goal = is_goal_part(improver, number);
    if (frames <= spared_frames(improver, number)) {
        return true;
    }
    PartProblem problem;
    PartSearch *search = &problem.search;
    bool done = part_problem_open(&problem, improver, number, error);
    search->deadline = deadline;
    search->was_searched = improver->state.round > 0;
    search->checkpoint = has_goal ? improver->effort.options.checkpoint : improver->part_folder;
    search->settings.from = settings->from - MIN(begin, settings->from);
    search->settings.to = frames - spared_frames(improver, number);
    search->settings.tell = has_goal ? settings->tell : NULL;
    search->settings.tell_context = settings->tell_context;
    done = done && recorder_load(&search->recorder, improver->draft + begin, frames, error) &&
           part_shorten(search, error) &&
           draft_splice(improver, begin, part->draft_end, search->best.inputs, search->best.frames, error);
    part->draft_end = begin + search->best.frames;
    improver->result->passes = has_goal ? search->state.passes : improver->result->passes;
    part_close(search);
    return done;
}

// Takes out what comes after the last milestone.
static bool cut_tail(Improver *improver, Error *error) {
    const uint32_t end = improver->parts[improver->part_count - 1].draft_end;
    return improver->keeps_tail ||
           draft_splice(improver, end, improver->draft_frames, NULL, improver->draft_frames - end, error);
}

static bool give_up(Improver *improver, uint32_t end, Error *error) {
    return draft_keep_lost_gains(improver, end, error) && draft_reset(improver, error);
}

// Makes the draft the best movie, if it goes on from that part to the end as it is, and is shorter.
static bool try_to_finish(Improver *improver, uint32_t part, Error *error) {
    for (uint32_t next = part + 1; next < improver->part_count; next++) {
        if (!draft_is_in_sync(improver, next)) {
            return true;
        }
    }
    improver->missed = 0;
    return cut_tail(improver, error) &&
           (inputs_until_last(improver->draft, improver->draft_frames) >= best_cost(improver) ||
            draft_accept(improver, error));
}

static double weight_of(const Improver *improver, uint32_t number) {
    const MoviePart *part = &improver->parts[number];
    uint32_t weight = 0;
    for (uint32_t frame = best_begin(improver, number); frame < part->best_end; frame++) {
        weight += improver->best.inputs[frame] != 0 ? IDLE_FRAMES : 1;
    }
    return is_in_range(improver, number) ? weight * (part->gained > 0 ? GAIN_WEIGHT : 1) : 0;
}

// The part's share of the time until the round's end. A part that is not searched may still need repairs.
static double seconds_for(const Improver *improver, uint32_t part, double round_deadline) {
    double total = 0;
    for (uint32_t next = part; next < improver->part_count; next++) {
        total += weight_of(improver, next);
    }
    const double now = effort_now(&improver->effort);
    return total > 0 && now < round_deadline ? (round_deadline - now) * weight_of(improver, part) / total
                                             : MAX(improver->deadline - now, 0) / 2;
}

static bool join_parts(Improver *improver, uint32_t first, uint32_t last, JoinTime time, bool *joined,
                       Error *error) {
    RestState how = REST_IN_SYNC;
    for (uint32_t part = first; part <= last && how != REST_OUT_OF_SYNC; part++) {
        if (!join_part(improver, part, time, &how, error)) {
            return false;
        }
    }
    *joined = how != REST_OUT_OF_SYNC;
    return true;
}

// The more of the time has gone into the lead, the more of what is left may go into saving it.
static double repair_deadline(const Improver *improver, double share) {
    const double now = effort_now(&improver->effort);
    const double left = improver->deadline - now;
    return left > 0 ? now + left * share * MAX(REPAIRS_SHARE * now / improver->deadline, LEAST_REPAIRS_SHARE)
                    : now;
}

static int32_t gain_in(const Improver *improver, uint32_t number) {
    const MoviePart *part = &improver->parts[number];
    return (int32_t)(part->best_end - best_begin(improver, number)) -
           (int32_t)(part->draft_end - draft_begin(improver, number));
}

// Whether it costs less to take the last gain back than to fight for it.
static bool last_gain_is_small(const Improver *improver, uint32_t part) {
    while (part > 0 && gain_in(improver, part - 1) <= 0) {
        part--;
    }
    return part == 0 || gain_in(improver, part - 1) <= SMALL_GAIN;
}

// The draft may have left an earlier part in a way that spoils this one: dying, say, or with another choice
// in a menu. So before the whole lead is given up, the last gains are taken back: those of one part, then of
// two, four and so on.
static bool join_or_fall_back(Improver *improver, uint32_t part, double seconds, Error *error) {
    bool joined = false;
    JoinTime time = {seconds, repair_deadline(improver, 1), last_gain_is_small(improver, part)};
    if (!join_parts(improver, part, part, time, &joined, error)) {
        return false;
    }
    if (joined || effort_was_interrupted(&improver->effort)) {
        return true;
    }
    bool done = draft_keep_lost_gains(improver, part, error);
    time.deadline = repair_deadline(improver, time.is_hasty ? 1 : FALL_BACK_SHARE);
    uint32_t undone = 0;
    for (uint32_t back = part; done && !joined && back-- > 0 && undone < MOST_UNDONE;) {
        const bool gains = gain_in(improver, back) > 0;
        undone += gains;
        const bool is_due = gains && __builtin_popcount(undone) == 1;
        for (int keeps_start = undone == 1; is_due && done && !joined && keeps_start >= 0; keeps_start--) {
            time.is_hasty = keeps_start;
            done = join_fall_back(improver, back, keeps_start, error) &&
                   join_parts(improver, back, part, time, &joined, error);
        }
    }
    return done && (joined || draft_reset(improver, error));
}

// Brings the draft through the part, and takes the gains that need no search.
static bool enter_part(Improver *improver, uint32_t part, double seconds, Error *error) {
    if (!join_or_fall_back(improver, part, seconds, error)) {
        return false;
    }
    if (effort_was_interrupted(&improver->effort)) {
        return true;
    }
    const uint32_t first = MAX(draft_begin(improver, part), improver->settings->from);
    const uint32_t spared = spared_frames(improver, part);
    const double deadline =
        MIN(effort_now(&improver->effort) + seconds * WAITS_SHARE, improver->search_deadline);
    const bool is_last = part + 1 == improver->part_count && !improver->keeps_tail;
    improver->state.joined = true;
    return (!is_last || cut_tail(improver, error)) &&
           (!is_in_range(improver, part) ||
            (waits_shorten(improver, part, first, spared, deadline, error) &&
             (!is_last || spared > 0 || waits_let_go_sooner(improver, first, error))));
}

static void tell(const Improver *improver, uint32_t number, int32_t lead_before, double began) {
    const ImproveSettings *settings = improver->settings;
    const MoviePart *part = &improver->parts[number];
    const int32_t lead = (int32_t)(part->old_end - part->draft_end);
    const ImproveProgress progress = {.pass = improver->state.round + 1,
                                      .part = number + 1,
                                      .parts = improver->part_count,
                                      .frames = best_cost(improver),
                                      .lead = lead,
                                      .gained = lead - lead_before,
                                      .seconds = effort_now(&improver->effort) - began};
    if (settings->tell && is_in_range(improver, number)) {
        settings->tell(settings->tell_context, &progress);
    }
}

static bool visit_part(Improver *improver, double round_deadline, Error *error) {
    ImproveEffort *effort = &improver->effort;
    RoundState *state = &improver->state;
    const uint32_t number = state->part;
    MoviePart *part = &improver->parts[number];
    const double began = effort_now(effort);
    const double seconds = seconds_for(improver, number, round_deadline);
    const int32_t lead = (int32_t)(old_begin(improver, number) - draft_begin(improver, number));
    if (!state->joined) {
        if (!enter_part(improver, number, seconds, error)) {
            return effort_run_out(effort, error) && draft_reset(improver, error);
        }
        if (effort_was_interrupted(effort)) {
            return true; // so the part is entered afresh after a resume
        }
        round_save(improver);
    }
    const uint32_t joined_end = part->draft_end;
    const double deadline = MIN(MAX(began + seconds, effort_now(effort) + seconds / 2), round_deadline);
    if (is_in_range(improver, number) && !effort_must_stop(effort, deadline) &&
        !improver_shorten_part(improver, number, deadline, error)) {
        return false;
    }
    if (effort->sum->end != SEARCH_FOUND) {
        return true;
    }
    part->gained = joined_end - MIN(part->draft_end, joined_end);
    const bool is_last = number + 1 == improver->part_count;
    const double trial_seconds = effort->frame_seconds * (improver->best.frames - part->best_end);
    if (is_last || (part->draft_end < part->best_end &&
                    (!effort_is_timed(effort) ||
                     trial_seconds < TRIAL_SHARE * (effort_now(effort) - improver->tried_at)))) {
        improver->tried_at = effort_now(effort);
        if (!try_to_finish(improver, number, error)) {
            return false;
        }
    }
    if ((is_last || part->draft_end >= part->best_end) && !give_up(improver, number + 1, error)) {
        return false;
    }
    tell(improver, number, lead, began);
    *state = (RoundState){state->round + is_last, is_last ? 0 : number + 1, false};
    round_save(improver);
    return true;
}

// After an interruption: joins the rest on with no search, or else keeps the best movie.
static bool close_round(Improver *improver, Error *error) {
    const uint32_t next = improver->state.part + improver->state.joined;
    const uint32_t last = improver->part_count - 1;
    bool joined = false;
    return join_parts(improver, next, last, (JoinTime){0}, &joined, error) &&
           (!joined || try_to_finish(improver, last, error)) &&
           give_up(improver, joined ? last + 1 : next, error);
}

static double round_seconds(const Improver *improver) {
    double seconds =
        FIRST_ROUND_SECONDS * (improver->best.frames - best_begin(improver, improver->state.part));
    for (uint32_t round = 0; round < improver->state.round; round++) {
        seconds *= ROUND_GROWTH;
    }
    const double left = improver->search_deadline - effort_now(&improver->effort);
    return seconds < left * LAST_ROUND_SHARE ? seconds : left;
}

bool improver_run_rounds(Improver *improver, Error *error) {
    ImproveEffort *effort = &improver->effort;
    improver->search_deadline = improver->deadline - effort->frame_seconds * improver->best.frames;
    bool done = round_resume(improver, error);
    for (bool again = effort_is_timed(effort) || improver->state.round == 0; done && again;) {
        const uint32_t round = improver->state.round;
        const uint32_t cost = best_cost(improver);
        const double began = effort_now(effort);
        const double seconds = round_seconds(improver);
        while (done && improver->state.round == round && effort->sum->end == SEARCH_FOUND) {
            done = visit_part(improver, began + seconds, error);
        }
        // A round that gains nothing and leaves most of its time unused has tried all that there is.
        again = effort_is_timed(effort) && !effort_must_stop(effort, improver->search_deadline) &&
                (best_cost(improver) < cost || effort_now(effort) - began > seconds / 2);
    }
    improver->result->passes = improver->state.round;
    return done && (effort->sum->end == SEARCH_FOUND || close_round(improver, error));
}
