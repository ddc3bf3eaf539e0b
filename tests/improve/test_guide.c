// Progress along a path, on lines made of points alone.
#include "search/improve/guide.h"
#include "support/support.h"

enum { SIDE = 20, LAP = 4 * SIDE };

typedef struct {
    Line line;
    Guide guide;
} Path;

static Path *path_open(Path *path, uint32_t frames, Point (*point_at)(int32_t frame), GuideStyle style) {
    Error error;
    *path = (Path){0};
    assert_ok(line_reserve(&path->line, frames, &error), error);
    path->line.frames = frames;
    for (uint32_t frame = 0; frame <= frames; frame++) {
        path->line.points[frame] = point_at((int32_t)frame);
    }
    assert_ok(guide_build(&path->guide, &path->line, style, &error), error);
    return path;
}

static void path_close(Path *path) {
    guide_free(&path->guide);
    line_free(&path->line);
}

// Round a square, 3 units a frame across and 100 down.
static Point square(int32_t frame) {
    const int32_t along = frame % SIDE;
    const int32_t across[] = {along, SIDE, SIDE - along, 0};
    const int32_t side = frame % LAP / SIDE;
    return (Point){.x = 3 * across[side], .y = 100 * across[(side + 3) % 4]};
}

static void laps_are_told_apart(void **state) {
    (void)state;
    Path path;
    const Guide *guide = &path_open(&path, 3 * LAP, square, (GuideStyle){.reach = 8, .look = 2})->guide;
    for (uint32_t frame = 0; frame + 3 < 3 * LAP; frame++) {
        const Point ahead = square((int32_t)frame + 3);
        const Bearing bearing = guide_locate(guide, frame, &ahead);
        assert_int_equal(bearing.frame, frame + 3);
        assert_false(bearing.follows);
        assert_true(guide_locate(guide, frame, &path.line.points[frame + 1]).follows);
    }
    assert_int_equal(guide_progress_at(guide, LAP + 5) - guide_progress_at(guide, 5), LAP * GUIDE_UNIT);
    path_close(&path);
}

static void a_cut_corner_counts_for_what_it_saves(void **state) {
    (void)state;
    Path path;
    const Guide *guide = &path_open(&path, LAP, square, (GuideStyle){.reach = 8, .look = 8})->guide;
    const Point inside = {.x = 3 * (SIDE - 1), .y = 100 * 3};
    const Point outside = {.x = 3 * (SIDE + 1), .y = -100};
    assert_int_equal(guide_locate(guide, SIDE - 2, &inside).progress, (SIDE + 3) * GUIDE_UNIT);
    assert_int_equal(guide_locate(guide, SIDE - 2, &outside).progress, (SIDE - 1) * GUIDE_UNIT);
    path_close(&path);
}

// Across room 0, a wait of 50 frames at its door, and across room 1.
static Point rooms(int32_t frame) {
    return frame < 100   ? (Point){.x = frame}
           : frame < 150 ? (Point){.x = 100}
                         : (Point){.x = frame - 150, .zone = 1};
}

static void waits_and_rooms_keep_their_order(void **state) {
    (void)state;
    Path path;
    const Guide *guide = &path_open(&path, 250, rooms, (GuideStyle){.reach = 8, .look = 4})->guide;
    for (uint32_t frame = 0; frame < 250; frame++) {
        assert_true(guide_progress_at(guide, frame) < guide_progress_at(guide, frame + 1));
    }
    assert_int_equal(guide_locate(guide, 100, &(Point){.x = 2, .zone = 1}).frame, 152);
    assert_int_equal(guide_locate(guide, 10, &(Point){.x = 40, .zone = 1}).frame, 190);
    const Bearing lost = guide_locate(guide, 10, &(Point){.x = 11, .zone = 7});
    assert_int_equal(lost.frame, 10);
    assert_true(lost.progress < guide_progress_at(guide, 10));
    path_close(&path);
}

// Out to fetch something that scores, and back the same way.
static Point errand(int32_t frame) {
    return (Point){.x = frame < 40 ? frame : 80 - frame, .score = frame >= 40};
}

static void an_errand_that_scores_is_not_skipped(void **state) {
    (void)state;
    Path path;
    const Guide *guide = &path_open(&path, 80, errand, (GuideStyle){.reach = 120})->guide;
    assert_int_equal(guide_locate(guide, 30, &(Point){.x = 20}).frame, 26);
    assert_int_equal(guide_locate(guide, 30, &(Point){.x = 20, .score = 1}).frame, 60);
    path_close(&path);
}

static Point extremes(int32_t frame) {
    return (Point){.x = frame == 50 ? INT32_MIN : frame, .y = frame == 50 ? INT32_MAX : 0};
}

static void any_coordinates_will_do(void **state) {
    (void)state;
    Path path;
    const Guide *guide = &path_open(&path, 100, extremes, (GuideStyle){.reach = 8, .pull = 16})->guide;
    const Bearing far = guide_locate(guide, 49, &(Point){.x = INT32_MAX, .y = INT32_MIN});
    assert_true(far.progress < 0);
    path_close(&path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(laps_are_told_apart),
        cmocka_unit_test(a_cut_corner_counts_for_what_it_saves),
        cmocka_unit_test(waits_and_rooms_keep_their_order),
        cmocka_unit_test(an_errand_that_scores_is_not_skipped),
        cmocka_unit_test(any_coordinates_will_do),
    };
    return RUN_TESTS(tests);
}
