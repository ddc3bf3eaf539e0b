// Says where the new movie gains on the old. Its lead wavers wherever the two take different lines, so the
// gains are read off the rising curve that fits the lead best (isotonic regression).
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/improver.h"

// Gains that lie this close to the first of them are listed as one.
enum { MERGED_FRAMES = 20 };

static const PathStyle tracing_style = {.reach = 120};

// Frames that share one level of the curve.
typedef struct {
    double mean;
    uint32_t frames;
} Level;

// One part of the new movie, beside the same part of the old.
typedef struct {
    Trajectory old;
    Trajectory new;
    uint32_t old_begin;
    uint32_t new_begin;
    uint32_t frames; // of the new one that count
    int32_t total;   // what it gains. If it loses, the curve is that of the loss
} Comparison;

static size_t fit_levels(const ReferencePath *path, const Comparison *pair, Level *levels) {
    size_t count = 0;
    uint32_t reached = 0;
    for (uint32_t frame = 1; frame <= pair->frames; frame++) {
        reached = path_locate(path, reached, &pair->new.points[frame]).frame;
        const double lead = (double)reached - frame;
        Level level = {pair->total < 0 ? -lead : lead, 1};
        for (; count > 0 && levels[count - 1].mean >= level.mean; count--) {
            const Level before = levels[count - 1];
            const uint32_t both = before.frames + level.frames;
            level = (Level){(before.mean * before.frames + level.mean * level.frames) / both, both};
        }
        levels[count++] = level;
    }
    return count;
}

static void add_lead(Buffer *leads, const Comparison *pair, uint32_t frame, int32_t before, int32_t lead) {
    const uint32_t at = MIN(frame, pair->new.frames);
    const PathPoint *point =
        &pair->new.points[at - (at > 0 && pair->new.points[at].goal)]; // it may move the player
    const ImproveGain gain = {pair->new_begin + frame, (uint32_t)((int32_t)(pair->old_begin + frame) + lead),
                              lead - before, point->x, point->y};
    buffer_append(leads, &gain, lead != before ? sizeof gain : 0);
}

static bool trace_leads(const Comparison *pair, Buffer *leads, Error *error) {
    ReferencePath path = {0};
    Level *levels = memory_new(pair->frames, sizeof *levels, error);
    const bool done = levels && path_build(&path, &pair->old, tracing_style, error);
    const size_t count = done ? fit_levels(&path, pair, levels) : 0;
    int32_t lead = 0;
    uint32_t frame = 1;
    for (size_t i = 0; i < count; frame += levels[i++].frames) {
        const int32_t size = (int32_t)MIN(MAX(levels[i].mean + 0.5, 0), abs(pair->total));
        const int32_t next = pair->total < 0 ? -size : size;
        add_lead(leads, pair, frame, lead, next);
        lead = next;
    }
    add_lead(leads, pair, pair->frames, lead, pair->total);
    path_free(&path);
    free(levels);
    return done;
}

static bool compare_part(Improver *improver, uint32_t number, Buffer *leads, Error *error) {
    const MoviePart *part = &improver->parts[number];
    const ImproveResult *result = improver->result;
    Comparison pair = {.old_begin = old_begin(improver, number), .new_begin = draft_begin(improver, number)};
    // The part that holds the last input, or the goal, counts only up to there.
    const bool is_timed_part = number == (result->has_goal ? 0 : improver->part_count - 1);
    const uint32_t old_end = is_timed_part ? result->old_frames : part->old_end;
    const uint32_t new_end = is_timed_part ? improver->job->result.route.frames : part->draft_end;
    const uint32_t new_frames = part->draft_end - pair.new_begin;
    pair.frames = MIN(new_end - MIN(pair.new_begin, new_end), new_frames);
    pair.total = (int32_t)(old_end - new_end) - (int32_t)(pair.old_begin - pair.new_begin);
    if (pair.total == 0) {
        return true;
    }
    PartProblem problem;
    part_problem_describe(&problem, improver, number);
    const bool done = trajectory_record(&pair.old, &improver->best, pair.old_begin,
                                        part->old_end - pair.old_begin, &problem.evaluator, error) &&
                      trajectory_record(&pair.new, improver->greenzone, pair.new_begin, new_frames,
                                        &problem.evaluator, error) &&
                      trace_leads(&pair, leads, error);
    trajectory_free(&pair.old);
    trajectory_free(&pair.new);
    return done;
}

static bool merge_gains(ImproveResult *result, uint32_t count, Error *error) {
    result->gains = memory_new(count, sizeof *result->gains, error);
    uint32_t opened = 0;
    for (uint32_t i = 0; result->gains && i < count; i++) {
        const ImproveGain *lead = &result->leads[i];
        if (i == 0 || lead->frame - opened > MERGED_FRAMES || (lead->gained < 0) != (lead[-1].gained < 0)) {
            result->gain_count++;
            opened = lead->frame;
        }
        ImproveGain *gain = &result->gains[result->gain_count - 1];
        const int32_t earlier = gain->gained;
        *gain = *lead;
        gain->gained += earlier;
    }
    return result->gains != NULL;
}

bool improver_list_gains(Improver *improver, Error *error) {
    ImproveResult *result = improver->result;
    const uint32_t parts = result->cuts_rest ? 1 : improver->part_count;
    Buffer leads = {0};
    uint32_t listed = 0;
    bool done = improver_load_old(improver, error);
    for (uint32_t part = 0; done && part < parts; part++) {
        done = compare_part(improver, part, &leads, error) && buffer_ok(&leads, error);
        result->lead_count = (uint32_t)(leads.size / sizeof(ImproveGain));
        listed = part == 0 || !result->has_goal ? result->lead_count : listed;
    }
    result->leads = (void *)leads.data;
    return done && merge_gains(result, listed, error);
}
