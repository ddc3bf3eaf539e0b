// The parts of the report that work things out, on made-up games whose answers are known.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "report/align.h"
#include "report/camera.h"
#include "report/placement.h"
#include "support/support.h"

enum { WIDTH = 160, HEIGHT = 120, TILE = 8, SPRITE = 12, SPRITE_COLOUR = 0xFF00FF, SHOTS = 24 };

// A world of 40 kinds of tile, a third of it empty sky.
static uint32_t scenery(uint64_t world, ReportPoint place) {
    const uint64_t x = (uint64_t)place.x + 4096;
    const uint64_t y = (uint64_t)place.y + 4096;
    const uint64_t tile = random_mix(world << 40 | x / TILE << 20 | y / TILE) % 60;
    return tile >= 40 ? 0x80C0FF
                      : (uint32_t)(random_mix(tile << 8 | x % TILE / 2 << 4 | y % TILE / 2) % 3 * 0x304020);
}

static Picture photograph(uint32_t *pixels, uint64_t world, ReportPoint camera, ReportPoint sprite) {
    for (int32_t y = 0; y < HEIGHT; y++) {
        for (int32_t x = 0; x < WIDTH; x++) {
            const ReportPoint place = {camera.x + x, camera.y + y};
            const bool covered = abs(place.x - sprite.x) < SPRITE / 2 && abs(place.y - sprite.y) < SPRITE / 2;
            pixels[y * WIDTH + x] = covered ? SPRITE_COLOUR : scenery(world, place);
        }
    }
    return (Picture){WIDTH, HEIGHT, pixels};
}

static void the_camera_is_followed_through_fades_and_not_through_cuts(void **state) {
    (void)state;
    static uint32_t pixels[WIDTH * HEIGHT];
    Error error;
    Camera *camera = camera_new(WIDTH, HEIGHT, &error);
    assert_ok(camera, error);
    Random random = {7};
    ReportPoint place = {0};
    camera_follow(camera, photograph(pixels, 1, place, place));
    for (uint32_t shot = 0; shot < 100; shot++) {
        const ReportPoint move = {(int32_t)random_below(&random, 81) - 40,
                                  (int32_t)random_below(&random, 41) - 20};
        place = (ReportPoint){place.x + move.x, place.y + move.y};
        const Picture picture = photograph(pixels, 1, place, (ReportPoint){place.x + 80, place.y + 60});
        for (size_t i = 0; i < COUNT_OF(pixels); i++) {
            pixels[i] += shot;
        }
        const CameraMove found = camera_follow(camera, picture);
        assert_int_equal(place_distance(found.move, move), 0);
        assert_true(found.agreement > 0.6);
    }
    assert_true(camera_follow(camera, photograph(pixels, 2, place, place)).agreement < 0.25);
    camera_free(camera);
}

// The game keeps its position as (pixels - origin) / scale.
static void check_placement(Placement truth, int32_t scroll) {
    static uint32_t pixels[SHOTS][WIDTH * HEIGHT];
    Error error;
    Screenshot screenshots[SHOTS];
    ReportPoint sprites[SHOTS];
    Panorama panorama = {0};
    for (int32_t i = 0; i < SHOTS; i++) {
        const ReportPoint camera = {i * scroll, 0};
        const ReportPoint shown = {20 + i * 5, 60 + (int32_t)(40 * sin(i * 0.7))};
        sprites[i] = (ReportPoint){camera.x + shown.x, shown.y};
        const ReportPoint kept = truth.on_screen ? shown : sprites[i];
        screenshots[i] = (Screenshot){photograph(pixels[i], 1, camera, sprites[i]),
                                      camera,
                                      {(int32_t)((kept.x - truth.offset_x) / truth.scale_x),
                                       (int32_t)((kept.y - truth.offset_y) / truth.scale_y)}};
        assert_ok(panorama_paint(&panorama, screenshots[i].picture, camera, &error), error);
    }
    Placement found;
    assert_ok(placement_find(&panorama, screenshots, SHOTS, &found, &error), error);
    assert_true(found.found && found.on_screen == truth.on_screen && found.scale_y == truth.scale_y);
    assert_true(fabs(found.offset_x - truth.offset_x) <= 4 && fabs(found.offset_y - truth.offset_y) <= 4);

    // The map is the scenery without the sprite, wherever that was seen often enough.
    const Picture map = panorama_finish(&panorama);
    assert_int_equal(map.width, WIDTH + (SHOTS - 1) * scroll);
    for (int32_t y = 0; y < HEIGHT; y++) {
        for (int32_t x = WIDTH / 2; x < (int32_t)map.width - WIDTH / 2 + 1; x++) {
            assert_int_equal(map.pixels[(size_t)y * map.width + (size_t)x], scenery(1, (ReportPoint){x, y}));
        }
    }
    panorama_free(&panorama);
}

static void the_player_is_found_in_any_units(void **state) {
    (void)state;
    check_placement((Placement){1, 1, 8, -12, false, true}, 0);
    check_placement((Placement){1.0 / 16, 1.0 / 16, -500, 30, false, true}, 7);
    check_placement((Placement){1.0 / 256, -1.0 / 256, 0, 200, false, true}, 3);
    check_placement((Placement){1, 1, 4, 4, true, true}, 7);
}

static void a_panorama_has_bounds(void **state) {
    (void)state;
    const Picture picture = {WIDTH, HEIGHT, NULL};
    assert_true(panorama_fits(&(Panorama){0}, picture, (ReportPoint){8000, 0}));
    assert_false(panorama_fits(&(Panorama){0}, picture, (ReportPoint){8100, 0}));
    assert_false(panorama_fits(&(Panorama){0}, picture, (ReportPoint){0, -2049}));
    assert_false(panorama_fits(&(Panorama){0}, picture, (ReportPoint){4000, 1500}));
}

// Laps of a circle, on which the old run stands still for `pause` frames at a third and at two thirds.
static ReportTrack laps(size_t frames, size_t pause) {
    Error error;
    ReportTrack track = {{memory_new(frames + 2 * pause, sizeof(Input), &error), frames + 2 * pause},
                         memory_new(frames + 2 * pause, sizeof(ReportPoint), &error)};
    assert_ok(track.places && track.run.inputs, error);
    for (size_t frame = 0, at = 0; frame < frames; frame++) {
        for (size_t i = 0; i <= (frame == frames / 3 || frame == 2 * frames / 3 ? pause : 0); i++) {
            track.places[at++] = (ReportPoint){(int32_t)(900 * cos((double)frame / 50)),
                                               (int32_t)(900 * sin((double)frame / 50))};
        }
    }
    return track;
}

static void check_leads(size_t frames, size_t pause, int32_t tolerance) {
    Error error;
    ReportTrack tracks[] = {laps(frames, 0), laps(frames, pause)};
    int32_t *leads = memory_new(frames + 2 * pause, sizeof *leads, &error);
    assert_ok(leads && align_tracks(&tracks[0], &tracks[1], 0, leads, &error), error);
    for (size_t part = 0; part < 3; part++) {
        assert_true(abs(leads[frames * (2 * part + 1) / 6] - (int32_t)(part * pause)) <= tolerance);
    }
    assert_ok(align_tracks(&tracks[1], &tracks[0], 0, leads, &error), error);
    assert_true(abs(leads[frames / 2 + pause] + (int32_t)pause) <= tolerance);
    free(leads);
    for (size_t i = 0; i < COUNT_OF(tracks); i++) {
        free((void *)tracks[i].run.inputs);
        track_free(&tracks[i]);
    }
}

static void gains_are_read_off_two_routes(void **state) {
    (void)state;
    check_leads(1500, 0, 0);
    check_leads(1500, 1, 0);
    check_leads(1500, 400, 0);
    check_leads(40000, 1001, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_camera_is_followed_through_fades_and_not_through_cuts),
        cmocka_unit_test(the_player_is_found_in_any_units),
        cmocka_unit_test(a_panorama_has_bounds),
        cmocka_unit_test(gains_are_read_off_two_routes),
    };
    return RUN_TESTS(tests);
}
