// How `improve` goes over a movie.
//
// The movie is split into parts, at milestones where the player has no control. With a goal, all up to that
// goal is the first part, and the only one to be searched. A round takes the parts in order, and works on a
// draft of the whole movie. It first gets the draft through the part: as it is, after a wait, or with
// repairs. Then it looks for a shorter way through. The draft becomes the best movie when it has been played
// to the last milestone and is shorter. If a part cannot be passed, the round goes on from the best movie.
#pragma once

#include "search/improve/part_search.h"
#include "search/learn/position.h"

enum { POSITION_LIMIT = 8, PART_INPUT_LIMIT = 48 };

typedef struct {
    uint32_t first; // it passes the milestones from this one...
    uint32_t end;   // ...to the one before this
    uint32_t old_end;
    uint32_t best_end;
    uint32_t draft_end;
    const Evaluator *rules; // they give its position
    uint32_t gained;        // when it was last searched
    LostGain lost;          // the shortest way through it that was not kept, if it has inputs
} MoviePart;

typedef struct {
    FoundPosition found;
    Profile *profile;
    Rules rules;
    Evaluator evaluator;
} LearnedPosition;

// Where a round stands.
typedef struct {
    uint32_t round; // from 0
    uint32_t part;
    uint32_t joined; // the draft has been brought through that part
} RoundState;

// It points into itself, so it must not be moved.
typedef struct {
    SearchJob *job;
    const ImproveSettings *settings;
    ImproveResult *result;
    ImproveEffort effort;
    double search_deadline; // after it, the draft is only brought to its end
    double deadline;

    const Input *old; // the old movie
    uint32_t old_frames;
    uint32_t padding; // the best movie and the draft have this many blank frames more than their files would
    Greenzone best;
    Input *draft;
    uint32_t draft_frames;
    size_t draft_capacity;
    Greenzone *greenzone; // the draft is played on it

    MoviePart *parts;
    uint32_t part_count;
    bool has_place;  // the last milestone, or one of the last, is where the player ends
    bool keeps_tail; // the inputs after the last milestone stay
    LearnedPosition positions[POSITION_LIMIT];
    uint32_t position_count;
    uint8_t *roles; // the key for parts with no goal of the profile's

    uint64_t fingerprint;
    RoundState state;
    double tried_at;   // when the draft was last played on to the end
    uint32_t missed;   // as LostGain.missed, for the last time that the draft did not get through
    char *part_folder; // for the checkpoint of the part in progress; NULL if there are none
} Improver;

static inline uint32_t old_begin(const Improver *improver, uint32_t part) {
    return part > 0 ? improver->parts[part - 1].old_end : 0;
}

static inline uint32_t best_begin(const Improver *improver, uint32_t part) {
    return part > 0 ? improver->parts[part - 1].best_end : 0;
}

static inline uint32_t draft_begin(const Improver *improver, uint32_t part) {
    return part > 0 ? improver->parts[part - 1].draft_end : 0;
}

static inline bool is_goal_part(const Improver *improver, uint32_t part) {
    return part == 0 && improver->result->has_goal;
}

// study.c
// Plays the old movie, and finds its milestones, parts and positions. Refuses limits that are too tight.
bool improver_study(Improver *improver, Error *error);
// Puts the old movie, and its padding, in the best one's greenzone.
bool improver_load_old(Improver *improver, Error *error);

// positions.c
bool improver_find_positions(Improver *improver, Error *error);
// Makes the player's place after the last input a milestone, if there is a position.
bool improver_add_place(Improver *improver, Error *error);

// part_problem.c
// A part as a search problem. It points into itself, so it must not be moved.
typedef struct {
    MilestoneRules rules;
    Evaluator evaluator;
    Input inputs[SEARCH_INPUT_LIMIT];
    PartSearch search;
} PartProblem;

// Sets only the rules and the evaluator.
void part_problem_describe(PartProblem *problem, const Improver *improver, uint32_t number);
// Opens the search at the part's start in the draft. Close it with part_close either way.
bool part_problem_open(PartProblem *problem, Improver *improver, uint32_t part, Error *error);

// Lists what the frames hold, the commonest first, and returns how many there are. `held` has room for
// PART_INPUT_LIMIT. The first `*common` are held often.
uint32_t list_held_inputs(const Input *inputs, uint32_t frames, Input *held, uint32_t *common);

// draft.c
// Puts `count` inputs, or blank frames for NULL, in the place of the draft's frames from `first` to `end`.
bool draft_splice(Improver *improver, uint32_t first, uint32_t end, const Input *inputs, uint32_t count,
                  Error *error);
// Whether the draft gets through the part by that frame. If so, it sets the part's end.
bool draft_passes(Improver *improver, uint32_t part, uint32_t latest);
// The same, within the frames below.
bool draft_is_in_sync(Improver *improver, uint32_t part);
// When the draft gets through the part, if it is about as fast there as the best movie.
uint32_t draft_usual_end(const Improver *improver, uint32_t part);
// Before this, the same inputs have not come to the same scene: the player has died, say.
uint32_t draft_earliest_end(const Improver *improver, uint32_t part);
// When it must, if it is not to fall behind the best movie.
uint32_t draft_latest_end(const Improver *improver, uint32_t part);
// Makes the draft the best movie again.
bool draft_reset(Improver *improver, Error *error);
// The other way. The draft must have been played to its last milestone.
bool draft_accept(Improver *improver, Error *error);
// Keeps what the draft gains in the parts before `end` as lost gains.
bool draft_keep_lost_gains(Improver *improver, uint32_t end, Error *error);

// waits.c
// Blank frames to put in front of frame `at`, or to take out there.
typedef struct {
    bool found;
    uint32_t first_part; // the parts whose ends it may move
    uint32_t last_part;
    uint32_t at;
    int32_t shift;
    uint32_t end; // of the last part, with it
} WaitChoice;

// Tries waits before the part, or early in it, for the one that gets the draft through the part first.
WaitChoice waits_find_longer(Improver *improver, uint32_t part);
bool waits_apply(Improver *improver, const WaitChoice *choice, Error *error);
// Cuts out the blank frames that the draft does not need to get through the part, from frame `first` on and
// not in its last `spared` frames.
bool waits_shorten(Improver *improver, uint32_t part, uint32_t first, uint32_t spared, double deadline,
                   Error *error);
// Takes out the last inputs, from frame `first` on, that the ending does not need.
bool waits_let_go_sooner(Improver *improver, uint32_t first, Error *error);

// join.c
typedef struct {
    double seconds;  // that the part would usually get
    double deadline; // after it, only waits are tried
    bool is_hasty;   // only the narrow repairs are tried
} JoinTime;

// If `*how` is REST_OUT_OF_SYNC, nothing has changed.
bool join_part(Improver *improver, uint32_t part, JoinTime time, RestState *how, Error *error);

// Makes the draft go on like the best movie from the part's start, or with `keeps_start` from the milestone
// before the part's last. The part must then be joined again.
bool join_fall_back(Improver *improver, uint32_t part, bool keeps_start, Error *error);

// goal.c and round.c. Each leaves the new movie in the draft.
bool improver_reach_goal(Improver *improver, Error *error);
bool improver_run_rounds(Improver *improver, Error *error);
// Searches a part that the draft gets through, and puts the shortest way in the draft.
bool improver_shorten_part(Improver *improver, uint32_t part, double deadline, Error *error);

// shots.c, for a profile with moves
// Makes the job's rules count from the end of the moves' opening, as they do in a search.
bool improver_play_opening(Improver *improver, Error *error);
// Puts a shorter way to the goal in the draft, if it finds one.
bool improver_search_shots(Improver *improver, double deadline, Error *error);

// round_saving.c
void round_save(Improver *improver);
bool round_resume(Improver *improver, Error *error);

// gains.c: it compares the draft with the old movie, which takes the best one's place.
bool improver_list_gains(Improver *improver, Error *error);
