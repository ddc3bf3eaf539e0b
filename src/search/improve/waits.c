// Makes a wait in the draft longer or shorter. Each lane tries another length, so a few dozen cost little
// more than one replay. A longer wait moves the game's clocks and luck, and often brings the old inputs back
// in sync. A shorter one is a faster menu.
#include "base/memory.h"
#include "search/improve/improver.h"

enum {
    LENGTHS = LANES_LIMIT, // tried at one place
    SLOW_LENGTHS = 8,      // the same on a slow machine
    LAG_CUTS = 2,          // frames that may be cut from a wait, to make up for lag
    ENTRY_FRAMES = 400,    // a wait may lie in earlier parts, up to this far back...
    EARLY_FRAMES = 200,    // ...or this far into the part
    LUCKY_FRAMES = 32,     // that a cut may gain beyond its own length
    PLACES = 3,
    WAITS_A_PART = 16,
    LONGEST_CUT = 512, // of inputs at the end
};

// Each shift puts that many blank frames in front of frame `at`, or takes that many out there.
typedef struct {
    WaitChoice choice; // the caller sets its parts. The shift that gets through first fills the rest
    uint32_t at;
    int32_t shifts[LENGTHS];
    uint32_t count;
    uint32_t usual_end;    // by which a draft with no shift must get through the last part
    uint32_t earliest_end; // and before which it must not
    uint32_t latest_end;
} WaitTrial;

static Input shifted_input(const Improver *improver, uint32_t at, int32_t shift, uint32_t frame) {
    const int64_t source = frame < (int64_t)at + MIN(shift, 0) ? frame : (int64_t)frame - shift;
    const bool waits = frame >= at && source < at;
    return waits || source >= improver->draft_frames ? 0 : improver->draft[source];
}

static void try_shifts(Improver *improver, WaitTrial *trial, const int32_t *shifts, uint32_t count) {
    Worker *worker = improver->job->workspace.pool.workers;
    const Milestone *milestones = improver->result->milestones.items;
    const uint32_t end = improver->parts[trial->choice.last_part].end;
    const uint32_t begin = draft_begin(improver, trial->choice.first_part);
    uint32_t passed[LANES_LIMIT];
    Input inputs[LANES_LIMIT] = {0};
    greenzone_seek(improver->greenzone, begin);
    worker_rebase(worker, greenzone_state(improver->greenzone));
    const uint32_t first = milestones_advance(
        milestones, end, improver->parts[trial->choice.first_part].first, &worker->machine->batch, 0);
    LaneSet active = lanes_first(count);
    for (uint32_t frame = begin; frame < trial->latest_end && active; frame++) {
        FOR_EACH_LANE(lane, active) {
            inputs[lane] = shifted_input(improver, trial->at, shifts[lane], frame);
        }
        improver->effort.sum->steps += lanes_count(active);
        active &= ~worker_run(worker, inputs, active).crashed;
        FOR_EACH_LANE(lane, active) {
            passed[lane] = milestones_advance(milestones, end, frame > begin ? passed[lane] : first,
                                              &worker->machine->batch, lane);
            if (passed[lane] == end && frame < trial->latest_end &&
                (int64_t)frame + 1 >= (int64_t)trial->earliest_end + shifts[lane]) {
                trial->choice.found = true;
                trial->choice.at = trial->at;
                trial->choice.shift = shifts[lane];
                trial->choice.end = frame + 1;
                trial->latest_end = frame;
            }
            active &= ~((LaneSet)(passed[lane] == end ||
                                  (int64_t)frame + 1 >= (int64_t)trial->usual_end + shifts[lane])
                        << lane);
        }
    }
}

static void run_trial(Improver *improver, WaitTrial *trial, double deadline) {
    const uint32_t lanes = improver->job->workspace.pool.lanes;
    for (uint32_t first = 0; first < trial->count && !effort_is_past(&improver->effort, deadline);
         first += lanes) {
        try_shifts(improver, trial, trial->shifts + first, MIN(lanes, trial->count - first));
    }
}

bool waits_apply(Improver *improver, const WaitChoice *choice, Error *error) {
    const uint32_t cut = (uint32_t)MAX(-choice->shift, 0);
    bool done =
        draft_splice(improver, choice->at - cut, choice->at, NULL, (uint32_t)MAX(choice->shift, 0), error);
    for (uint32_t part = choice->first_part; done && part <= choice->last_part; part++) {
        done = draft_passes(improver, part, choice->end) ||
               FAIL(error, "the game did not play the same inputs the same way twice");
    }
    return done;
}

static uint32_t most_lengths(const Improver *improver) {
    return improver->job->workspace.pool.traits.slow ? SLOW_LENGTHS : LENGTHS;
}

// The blank frames in front of frame `at`, from `first` on, if that frame ends them.
static uint32_t wait_before(const Improver *improver, uint32_t first, uint32_t at) {
    uint32_t begin = at;
    while (improver->draft[at] != 0 && begin > first && improver->draft[begin - 1] == 0) {
        begin--;
    }
    return at - begin;
}

// The short waits, and the one that uses up the whole lead, which puts the game's clocks back where they
// were.
static void list_longer_waits(const Improver *improver, WaitTrial *trial, uint32_t first, uint32_t lead) {
    const uint32_t cuts = MIN(wait_before(improver, first, trial->at), (uint32_t)LAG_CUTS);
    trial->count = 0;
    for (int32_t shift = -(int32_t)cuts; shift < (int32_t)lead && trial->count + 1 < most_lengths(improver);
         shift++) {
        trial->shifts[trial->count] = shift;
        trial->count += shift != 0;
    }
    trial->shifts[trial->count] = (int32_t)lead;
    trial->count += lead > 0;
}

WaitChoice waits_find_longer(Improver *improver, uint32_t part) {
    const uint32_t begin = draft_begin(improver, part);
    const uint32_t lead = best_begin(improver, part) - MIN(begin, best_begin(improver, part));
    WaitTrial trial = {.choice = {.first_part = part, .last_part = part},
                       .usual_end = draft_usual_end(improver, part),
                       .earliest_end = draft_earliest_end(improver, part),
                       .latest_end = draft_latest_end(improver, part)};
    while (trial.choice.first_part > improver->result->has_goal &&
           begin - draft_begin(improver, trial.choice.first_part - 1) <= ENTRY_FRAMES) {
        trial.choice.first_part--;
    }
    const uint32_t first = MAX(draft_begin(improver, trial.choice.first_part), improver->settings->from);
    const uint32_t end = MIN(MIN(begin + EARLY_FRAMES, trial.usual_end), improver->draft_frames);
    // The longest waits are the likeliest to be screens between levels.
    uint32_t places[PLACES] = {0};
    uint32_t lengths[PLACES] = {0};
    for (uint32_t at = first; at < end; at++) {
        uint32_t *shortest = lengths;
        for (uint32_t *length = lengths; length < lengths + PLACES; length++) {
            shortest = *length < *shortest ? length : shortest;
        }
        if (wait_before(improver, first, at) > *shortest) {
            *shortest = wait_before(improver, first, at);
            places[shortest - lengths] = at;
        }
    }
    for (uint32_t i = 0; i <= PLACES; i++) {
        trial.at = i < PLACES ? places[i] : begin;
        if (trial.at >= first && (i == PLACES || lengths[i] > 0)) {
            list_longer_waits(improver, &trial, first, lead);
            run_trial(improver, &trial, improver->deadline);
        }
    }
    return trial.choice;
}

// Cuts as much as it can from the wait that ends at `*at`, and moves that frame along.
static bool shorten_wait(Improver *improver, uint32_t part, uint32_t first, uint32_t *at, double deadline,
                         Error *error) {
    for (uint32_t most = wait_before(improver, first, *at); most > 0;) {
        const uint32_t end = improver->parts[part].draft_end;
        const uint32_t stride = (most - 1) / most_lengths(improver) + 1;
        WaitTrial trial = {.choice = {.first_part = part, .last_part = part},
                           .at = *at,
                           .usual_end = end,
                           .earliest_end = end - MIN(end, (uint32_t)LUCKY_FRAMES),
                           .latest_end = end - 1};
        for (int32_t cut = (int32_t)most; cut > 0; cut -= (int32_t)stride) {
            trial.shifts[trial.count++] = -cut;
        }
        run_trial(improver, &trial, deadline);
        if (trial.choice.found && !waits_apply(improver, &trial.choice, error)) {
            return false;
        }
        *at -= (uint32_t)-trial.choice.shift;
        most = MIN(stride - 1, most - (uint32_t)-trial.choice.shift);
    }
    return true;
}

bool waits_shorten(Improver *improver, uint32_t part, uint32_t first, uint32_t spared, double deadline,
                   Error *error) {
    const uint32_t *end = &improver->parts[part].draft_end;
    uint32_t waits = 0;
    for (uint32_t at = first; at + spared < *end && waits < WAITS_A_PART; at++) {
        if (wait_before(improver, first, at) > 1) {
            waits++;
            if (effort_must_stop(&improver->effort, deadline)) {
                break;
            }
            if (!shorten_wait(improver, part, first, &at, deadline, error)) {
                return false;
            }
        }
    }
    return true;
}

bool waits_let_go_sooner(Improver *improver, uint32_t first, Error *error) {
    const uint32_t last = improver->part_count - 1;
    Input kept[LONGEST_CUT];
    for (uint32_t cut = LONGEST_CUT; cut > 0;) {
        const uint32_t end = inputs_until_last(improver->draft, improver->draft_frames);
        const uint32_t latest = draft_latest_end(improver, last);
        if (end < first + cut) {
            cut /= 2;
            continue;
        }
        memcpy(kept, improver->draft + end - cut, cut * sizeof *kept);
        if (!draft_splice(improver, end - cut, end, NULL, cut, error)) {
            return false;
        }
        if (!draft_passes(improver, last, latest)) {
            if (!draft_splice(improver, end - cut, end, kept, cut, error)) {
                return false;
            }
            cut /= 2;
        }
    }
    return true;
}
