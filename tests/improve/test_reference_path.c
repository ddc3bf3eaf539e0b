// Progress along a path, on lines made of points alone.
#include <stdlib.h>
#include <string.h>

#include "search/improve/reference_path.h"
#include "support/support.h"

enum { SIDE = 20, LAP = 4 * SIDE };

typedef struct {
    Trajectory trajectory;
    ReferencePath path;
} Path;

static Path *path_open(Path *path, uint32_t frames, PathPoint (*point_at)(int32_t frame), PathStyle style) {
    Error error;
    *path = (Path){0};
    assert_ok(trajectory_reserve(&path->trajectory, frames, &error), error);
    path->trajectory.frames = frames;
    for (uint32_t frame = 0; frame <= frames; frame++) {
        path->trajectory.points[frame] = point_at((int32_t)frame);
    }
    memset(path->trajectory.inputs, 0, frames * sizeof(Input));
    assert_ok(path_build(&path->path, &path->trajectory, style, &error), error);
    return path;
}

static void path_close(Path *path) {
    path_free(&path->path);
    trajectory_free(&path->trajectory);
}

// Round a square, 3 units a frame across and 100 down.
static PathPoint square(int32_t frame) {
    const int32_t along = frame % SIDE;
    const int32_t across[] = {along, SIDE, SIDE - along, 0};
    const int32_t side = frame % LAP / SIDE;
    return (PathPoint){.x = 3 * across[side], .y = 100 * across[(side + 3) % 4]};
}

static void laps_are_told_apart(void **state) {
    (void)state;
    Path opened;
    const ReferencePath *path =
        &path_open(&opened, 3 * LAP, square, (PathStyle){.reach = 8, .look = 2})->path;
    for (uint32_t frame = 0; frame + 3 < 3 * LAP; frame++) {
        const PathPoint ahead = square((int32_t)frame + 3);
        const PathMatch match = path_locate(path, frame, &ahead);
        assert_int_equal(match.frame, frame + 3);
        assert_int_equal(path_follow(path, frame, 0, &(PathPoint){.x = 30, .y = 1000}), -1);
        assert_int_equal(path_follow(path, frame, 0, &opened.trajectory.points[frame + 1]), frame + 1);
        assert_int_equal(path_follow(path, frame, PAD_A, &opened.trajectory.points[frame + 1]), -1);
    }
    assert_int_equal(path_progress_at(path, LAP + 5) - path_progress_at(path, 5), LAP * PROGRESS_UNIT);
    path_close(&opened);
}

static void a_cut_corner_counts_for_what_it_saves(void **state) {
    (void)state;
    Path opened;
    const ReferencePath *path = &path_open(&opened, LAP, square, (PathStyle){.reach = 8, .look = 8})->path;
    const PathPoint inside = {.x = 3 * (SIDE - 1), .y = 100 * 3};
    const PathPoint outside = {.x = 3 * (SIDE + 1), .y = -100};
    assert_int_equal(path_locate(path, SIDE - 2, &inside).progress, (SIDE + 3) * PROGRESS_UNIT);
    assert_int_equal(path_locate(path, SIDE - 2, &outside).progress, (SIDE - 1) * PROGRESS_UNIT);
    path_close(&opened);
}

// Across room 0, a wait of 50 frames at its door, and across room 1.
static PathPoint rooms(int32_t frame) {
    return frame < 100   ? (PathPoint){.x = frame}
           : frame < 150 ? (PathPoint){.x = 100}
                         : (PathPoint){.x = frame - 150, .zone = 1};
}

static void waits_and_rooms_keep_their_order(void **state) {
    (void)state;
    Path opened;
    const ReferencePath *path = &path_open(&opened, 250, rooms, (PathStyle){.reach = 8, .look = 4})->path;
    for (uint32_t frame = 0; frame < 250; frame++) {
        assert_true(path_progress_at(path, frame) < path_progress_at(path, frame + 1));
    }
    assert_int_equal(path_locate(path, 100, &(PathPoint){.x = 2, .zone = 1}).frame, 152);
    assert_int_equal(path_locate(path, 10, &(PathPoint){.x = 40, .zone = 1}).frame, 190);
    const PathMatch lost = path_locate(path, 10, &(PathPoint){.x = 11, .zone = 7});
    assert_int_equal(lost.frame, 10);
    assert_true(lost.progress < path_progress_at(path, 10));
    path_close(&opened);
}

// Out to fetch something that scores, and back the same way.
static PathPoint errand(int32_t frame) {
    return (PathPoint){.x = frame < 40 ? frame : 80 - frame, .score = frame >= 40};
}

static void an_errand_that_scores_is_not_skipped(void **state) {
    (void)state;
    Path opened;
    const ReferencePath *path = &path_open(&opened, 80, errand, (PathStyle){.reach = 120})->path;
    assert_int_equal(path_locate(path, 30, &(PathPoint){.x = 20}).frame, 26);
    assert_int_equal(path_locate(path, 30, &(PathPoint){.x = 20, .score = 1}).frame, 60);
    path_close(&opened);
}

// A jump that rises above the screen, where a word of y wraps.
static PathPoint high_jump(int32_t frame) {
    return (PathPoint){.x = frame, .y = (uint16_t)(4 * abs(frame - 50) - 40)};
}

static void a_coordinate_that_wraps_is_no_leap(void **state) {
    (void)state;
    Path opened;
    const ReferencePath *path = &path_open(&opened, 100, high_jump, (PathStyle){.reach = 120})->path;
    assert_int_equal(path->segment_count, 1);
    assert_int_equal(path_locate(path, 38, &(PathPoint){.x = 39, .y = UINT16_MAX}).frame, 40);
    assert_int_equal(path_locate(path, 41, &(PathPoint){.x = 42, .y = 0}).frame, 41);
    path_close(&opened);
}

static PathPoint extremes(int32_t frame) {
    return (PathPoint){.x = frame == 50 ? INT32_MIN : frame, .y = frame == 50 ? INT32_MAX : 0};
}

static void any_coordinates_will_do(void **state) {
    (void)state;
    Path opened;
    const ReferencePath *path = &path_open(&opened, 100, extremes, (PathStyle){.reach = 8, .pull = 16})->path;
    const PathMatch far = path_locate(path, 49, &(PathPoint){.x = INT32_MAX, .y = INT32_MIN});
    assert_true(far.progress < 0);
    path_close(&opened);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(laps_are_told_apart),
        cmocka_unit_test(a_cut_corner_counts_for_what_it_saves),
        cmocka_unit_test(waits_and_rooms_keep_their_order),
        cmocka_unit_test(an_errand_that_scores_is_not_skipped),
        cmocka_unit_test(a_coordinate_that_wraps_is_no_leap),
        cmocka_unit_test(any_coordinates_will_do),
    };
    return RUN_TESTS(tests);
}
