// The milestones that are votes: scenes and the ending. A vote lets a few of its bytes differ, because a
// faster movie may have another score, time or luck.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/milestone_finder.h"

enum {
    LOOK_EVERY = 16,      // frames
    HOLD_FRAMES = 48,     // for which a value must stay, to be a lasting one
    SCENE_VOTERS = 10,    // the fewest
    SHORTEST_ENDING = 32, // frames before the last input, from which the ending may begin
    LONGEST_ENDING = 2048,
};

typedef struct {
    MilestoneFinder *finder;
    uint8_t *lasting; // by row: the last value that stayed
    ByteTest *voters; // scratch
} SceneScan;

static bool note_change(void *context, uint32_t row, uint8_t before, uint8_t after) {
    const MilestoneFinder *finder = ((SceneScan *)context)->finder;
    ByteHistory *history = &finder->histories[row];
    history->seen[before / 8] |= 1 << before % 8;
    history->is_new = !byte_has_had(history, after);
    history->returns |= !history->is_new;
    history->leaps |= abs(count_step(before, after)) != 1 && !sets_one_bit(before, after);
    history->seen[after / 8] |= 1 << after % 8;
    history->changes++;
    history->changed_at = finder->greenzone->at;
    return true;
}

static ByteTest equals(uint32_t row, uint8_t value) {
    return (ByteTest){row, UINT8_MAX, value, value};
}

// Takes voters from all over memory, so that no single table decides.
static Milestone vote_of(const MilestoneFinder *finder, MilestoneKind kind, const ByteTest *voters,
                         uint32_t count) {
    Milestone vote = {.kind = kind, .test_count = (uint8_t)MIN(count, (uint32_t)MILESTONE_TEST_LIMIT)};
    for (uint32_t i = 0; i < vote.test_count; i++) {
        vote.tests[i] = voters[(uint64_t)i * count / vote.test_count];
        vote.frame = MAX(vote.frame, finder->histories[vote.tests[i].row].changed_at);
    }
    return vote;
}

static bool look_for_scene(void *context) {
    SceneScan *scan = context;
    MilestoneFinder *finder = scan->finder;
    const uint32_t now = finder->greenzone->at;
    const uint8_t *state = greenzone_state(finder->greenzone);
    uint32_t count = 0;
    for (uint32_t row = 0; now % LOOK_EVERY == 0 && row < finder->batch->size; row++) {
        if (state[row] != scan->lasting[row] && finder->watched[row] &&
            finder->histories[row].changed_at + HOLD_FRAMES <= now) {
            scan->lasting[row] = state[row];
            scan->voters[count] = equals(row, state[row]);
            count += finder_is_slow(finder, row);
        }
    }
    const Milestone scene = vote_of(finder, MILESTONE_SCENE, scan->voters, count);
    return count < SCENE_VOTERS || milestones_add(finder->milestones, &scene, finder->error);
}

// Only now is it known which bytes are slow throughout.
static bool confirm_scene(MilestoneFinder *finder, Milestone *scene) {
    uint8_t kept = 0;
    for (uint32_t i = 0; i < scene->test_count; i++) {
        scene->tests[kept] = scene->tests[i];
        kept += finder_is_slow(finder, scene->tests[i].row);
    }
    scene->test_count = kept;
    scene->is_break = true;
    const uint32_t earlier = scene->frame - MIN(scene->frame, (uint32_t)BREAK_FRAMES + LOOK_EVERY / 2);
    return kept >= SCENE_VOTERS && (finder_has_no_control(finder, scene->frame, BREAK_FRAMES) ||
                                    finder_has_no_control(finder, earlier, BREAK_FRAMES));
}

bool finder_add_scenes(MilestoneFinder *finder) {
    Milestones *milestones = finder->milestones;
    SceneScan scan = {finder, memory_new(finder->batch->size, 1, finder->error),
                      memory_new(finder->batch->size, sizeof(ByteTest), finder->error)};
    bool done = scan.lasting && scan.voters;
    if (done) {
        greenzone_seek(finder->greenzone, finder->first_input);
        batch_get(finder->batch, 0, scan.lasting);
        done = finder_play(finder, &(ChangeListener){note_change, look_for_scene, &scan});
    }
    free(scan.lasting);
    free(scan.voters);
    finder->scene_frames = done ? memory_new(milestones->count, sizeof(uint32_t), finder->error) : NULL;
    uint32_t kept = 0;
    for (uint32_t i = 0; finder->scene_frames && i < milestones->count && !finder_must_stop(finder); i++) {
        Milestone scene = milestones->items[i];
        if (confirm_scene(finder, &scene)) {
            finder->scene_frames[finder->scene_count++] = scene.frame;
            finder_drop_luck(finder, &scene, scene.frame - MIN(scene.frame, (uint32_t)LOOK_EVERY + 1));
            scene.needed = (uint8_t)((2 * scene.test_count + 2) / 3);
            // A later one may be only the death of a player who stands still. The ending has a better test.
            milestones->items[kept] = scene;
            kept += scene.frame <= finder->last_input;
        }
    }
    milestones->count = kept;
    return finder->scene_frames != NULL;
}

// The slow bytes that end otherwise if the player lets go of the pad at that frame.
static uint32_t list_outcomes(MilestoneFinder *finder, uint32_t frame, ByteTest *voters) {
    Greenzone *greenzone = finder->greenzone;
    finder_let_go(finder, frame, greenzone->frames, greenzone->frames);
    greenzone_seek(greenzone, greenzone->frames);
    const uint8_t *state = greenzone_state(greenzone);
    uint32_t count = 0;
    for (uint32_t row = 0; row < finder->batch->size; row++) {
        const ByteHistory *history = &finder->histories[row];
        voters[count] = equals(row, state[row]);
        count += history->changed_at > frame && history->changed_at + HOLD_FRAMES <= greenzone->frames &&
                 finder_is_slow(finder, row) && state[row] != finder->worker.machine->batch.rows[row];
    }
    return count;
}

static bool add_ending(MilestoneFinder *finder, ByteTest *voters) {
    const uint32_t last = finder->last_input;
    uint32_t count = 0;
    for (uint32_t span = SHORTEST_ENDING; count == 0 && span <= LONGEST_ENDING; span *= 2) {
        count = list_outcomes(finder, last - MIN(span, last), voters);
    }
    if (count < ENDING_VOTERS) { // too few to outvote a mistake, so only those with a value of their own
        const uint32_t listed = count;
        count = 0;
        for (uint32_t i = 0; i < listed; i++) {
            voters[count] = voters[i];
            count += finder->histories[voters[i].row].is_new;
        }
    }
    count = count > MILESTONE_TEST_LIMIT ? finder_sift_voters(finder, voters, count) : count;
    Milestone ending = vote_of(finder, MILESTONE_ENDING, voters, count);
    // The later the nudge, the less it changes besides luck.
    uint32_t first_change = ending.frame;
    for (uint32_t i = 0; i < ending.test_count; i++) {
        first_change = MIN(first_change, finder->histories[ending.tests[i].row].changed_at);
    }
    if (count > 0) {
        finder_drop_luck(finder, &ending, first_change - 1);
    }
    ending.needed = (uint8_t)((3 * ending.test_count + 3) / 4);
    return count == 0 || milestones_add(finder->milestones, &ending, finder->error);
}

bool finder_add_ending(MilestoneFinder *finder) {
    ByteTest *voters = memory_new(finder->batch->size, sizeof *voters, finder->error);
    const bool added = voters && (finder_must_stop(finder) || add_ending(finder, voters));
    free(voters);
    return added;
}
