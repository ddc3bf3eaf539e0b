#include "report/track.h"

#include <stdlib.h>

#include "base/memory.h"

bool report_replay(ReportRun run, Machine *machine, FrameHook *hook, void *context, Error *error) {
    const Movie inputs_only = {.inputs = (Input *)run.inputs, .frames = run.frames};
    return replay_run(machine, &inputs_only, run.frames, hook, context, error);
}

typedef struct {
    const Profile *profile;
    ReportPoint *places;
} Recorder;

static bool record_place(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)result, (void)error;
    const Recorder *recorder = context;
    const Profile *profile = recorder->profile;
    const ExprValue values[PROFILE_SLOTS] = {[PROFILE_SLOT_FRAME] = {.all = (int32_t)frame}};
    const ExprContext now = {.machine = machine, .values = values};
    recorder->places[frame] =
        (ReportPoint){expr_value(profile->position[0], &now),
                      profile->position_count > 1 ? expr_value(profile->position[1], &now) : 0};
    return true;
}

bool track_record(ReportTrack *track, const Report *report, ReportRun run, Error *error) {
    *track = (ReportTrack){run, memory_new(run.frames, sizeof(ReportPoint), error)};
    if (!track->places || run.frames == 0 || !report->profile || report->profile->position_count == 0) {
        return track->places;
    }
    Machine *machine = replay_open(report->spec, error);
    const bool recorded = machine && report_replay(run, machine, record_place,
                                                   &(Recorder){report->profile, track->places}, error);
    machine_close(machine);
    return recorded;
}

void track_free(ReportTrack *track) {
    free(track->places);
    *track = (ReportTrack){0};
}

int64_t place_distance(ReportPoint a, ReportPoint b) {
    return llabs((int64_t)a.x - b.x) + llabs((int64_t)a.y - b.y);
}

// To the nearest power of two above, which is near enough and needs no sorting.
int64_t track_usual_speed(const ReportTrack *track, size_t first) {
    size_t moves_by_bits[64] = {0};
    size_t moves = 0;
    for (size_t frame = first + 1; frame < track->run.frames; frame++) {
        const uint64_t move = (uint64_t)place_distance(track->places[frame - 1], track->places[frame]);
        if (move > 0) {
            moves_by_bits[64 - __builtin_clzll(move)]++;
            moves++;
        }
    }
    size_t bits = 0;
    for (size_t slower = 0; 2 * slower < moves; slower += moves_by_bits[bits]) {
        bits++;
    }
    return moves > 0 ? (int64_t)1 << bits : 0;
}
