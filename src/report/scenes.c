#include "report/scenes.h"

#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "report/camera.h"
#include "report/placement.h"
#include "report/png_file.h"
#include "report/series.h"

enum {
    SHOTS_WANTED = 4000,
    SHORTEST_STRIDE = 2,
    LONGEST_STRIDE = 16, // beyond it, the camera could move out of reach between two pictures
    SHORTEST_SCENE = 12,
    SCENE_LIMIT = 400,
    PICTURE_BUDGET = 1 << 20, // bytes of PNG in a page
    GAIN_PICTURE_BUDGET = 8 << 20,
    WARP_MOVES = 12, // a move of this many usual ones is a door or a warp
};

// How much of the picture must stay for a scene to go on. After a warp, it must be nearly all.
static const double same_scene = 0.4;
static const double same_scene_after_warp = 0.85;

typedef struct {
    size_t first;
    size_t last;
    Panorama panorama;
    ReportPoint camera;
    ReportSeries camera_x;
    ReportSeries camera_y;
    // A screenshot is kept at every `screenshot_gap`th picture in which the player has moved.
    Screenshot screenshots[SCREENSHOT_LIMIT];
    size_t screenshot_count;
    size_t screenshot_gap;
    size_t moves;
} Scene;

typedef struct {
    const Report *report;
    const ReportTrack *track;
    size_t first;
    size_t stride;
    int64_t speed;
    // The NES core is far faster when it does not draw, so a second machine borrows the state for each
    // picture. A libretro core is faster when it does not save, and is its own painter.
    Machine *painter;
    json_t *scenes;
    size_t picture_bytes;
    Camera *camera;
    uint32_t width;
    uint32_t height;
    Scene scene;
} SceneFinder;

static void forget_scene(Scene *scene) {
    panorama_free(&scene->panorama);
    buffer_free(&scene->camera_x.text);
    buffer_free(&scene->camera_y.text);
    for (size_t i = 0; i < scene->screenshot_count; i++) {
        free((void *)scene->screenshots[i].picture.pixels);
    }
    *scene = (Scene){0};
}

static bool has_gain(const SceneFinder *finder) {
    bool found = false;
    for (size_t i = 0; i < finder->report->gain_count; i++) {
        const size_t frame = finder->report->gains[i].frame;
        found |= frame >= finder->scene.first && frame < finder->scene.last + finder->stride;
    }
    return found;
}

// The budget is spread over the movie, so that late scenes get their pictures too. Scenes with gains come
// first.
static bool encode_picture(SceneFinder *finder, Picture picture, Buffer *text, Error *error) {
    const double played =
        (double)(finder->scene.last - finder->first) / (double)(finder->track->run.frames - finder->first);
    if ((double)finder->picture_bytes >
        (has_gain(finder) ? GAIN_PICTURE_BUDGET : PICTURE_BUDGET * (1 + 3 * played) / 4)) {
        return true;
    }
    Buffer png = {0};
    const bool encoded = png_encode(picture, &png, error);
    if (encoded && png.size <= PICTURE_BUDGET) {
        finder->picture_bytes += png.size;
        base64_encode(png.data, png.size, text);
    }
    buffer_free(&png);
    return encoded && buffer_ok(text, error);
}

static json_t *placement_value(Placement placement) {
    return json_pack("{sbsbs[ff]s[ff]}", "found", placement.found, "onScreen", placement.on_screen, "scale",
                     placement.scale_x, placement.scale_y, "offset", placement.offset_x, placement.offset_y);
}

static json_t *scene_value(SceneFinder *finder, Picture map, const char *png, Placement placement) {
    Scene *scene = &finder->scene;
    const ReportPoint corner = scene->panorama.low;
    // The last picture of a movie may come a few frames before its end.
    const size_t frames = finder->track->run.frames;
    const size_t last = scene->last + finder->stride < frames ? scene->last : frames - 1;
    // clang-format off
    return json_pack("{sI sI sI s[iiii] so so ss so}",
                     "first", (json_int_t)(scene->first - finder->first),
                     "last", (json_int_t)(last - finder->first),
                     "stride", (json_int_t)finder->stride,
                     "box", corner.x, corner.y, (int)map.width, (int)map.height,
                     "cameraX", series_take(&scene->camera_x),
                     "cameraY", series_take(&scene->camera_y),
                     "png", png,
                     "placement", placement_value(placement));
    // clang-format on
}

static bool publish_scene(SceneFinder *finder, Error *error) {
    Scene *scene = &finder->scene;
    Placement placement;
    if (!placement_find(&scene->panorama, scene->screenshots, scene->screenshot_count, &placement, error)) {
        return false;
    }
    const Picture map = panorama_finish(&scene->panorama);
    Buffer png = {0};
    const bool published =
        encode_picture(finder, map, &png, error) &&
        (json_array_append_new(finder->scenes, scene_value(finder, map, buffer_text(&png), placement)) == 0 ||
         FAIL(error, "out of memory"));
    buffer_free(&png);
    return published;
}

// Flashes, fades and screens on which the player stands still are left out, unless there is nothing else. A
// menu stays if time is gained in it.
static bool end_scene(SceneFinder *finder, bool final, Error *error) {
    const Scene *scene = &finder->scene;
    const size_t shortest = MAX((finder->track->run.frames - finder->first) / SCENE_LIMIT, SHORTEST_SCENE);
    const size_t length = scene->last - scene->first;
    const bool worth_it = (length >= shortest && (scene->moves > 2 || finder->speed == 0)) ||
                          (length >= SHORTEST_SCENE && has_gain(finder));
    const bool wanted =
        scene->panorama.cells && (worth_it || (final && json_array_size(finder->scenes) == 0));
    const bool ended = !wanted || publish_scene(finder, error);
    forget_scene(&finder->scene);
    return ended;
}

static void thin_screenshots(Scene *scene) {
    for (size_t i = 0; i < SCREENSHOT_LIMIT / 2; i++) {
        free((void *)scene->screenshots[2 * i + 1].picture.pixels);
        scene->screenshots[i] = scene->screenshots[2 * i];
    }
    scene->screenshot_count = SCREENSHOT_LIMIT / 2;
    scene->screenshot_gap *= 2;
}

static bool keep_screenshot(Scene *scene, Picture picture, ReportPoint player, Error *error) {
    if (scene->moves++ % scene->screenshot_gap != 0) {
        return true;
    }
    if (scene->screenshot_count == SCREENSHOT_LIMIT) {
        thin_screenshots(scene);
    }
    const size_t size = (size_t)picture.width * picture.height * sizeof *picture.pixels;
    uint32_t *copy = memory_new(size, 1, error);
    if (copy) {
        picture.pixels = memcpy(copy, picture.pixels, size);
        scene->screenshots[scene->screenshot_count++] = (Screenshot){picture, scene->camera, player};
    }
    return copy;
}

static bool has_warped(const SceneFinder *finder, size_t frame) {
    const ReportPoint *places = finder->track->places;
    for (size_t i = finder->scene.last + 1; i <= frame; i++) {
        if (place_distance(places[i - 1], places[i]) > WARP_MOVES * finder->speed) {
            return true;
        }
    }
    return false;
}

// Moves the camera to this picture, and says whether the scene goes on.
static bool follow(SceneFinder *finder, Picture picture, size_t frame) {
    Scene *scene = &finder->scene;
    const CameraMove found = camera_follow(finder->camera, picture);
    scene->camera = (ReportPoint){scene->camera.x + found.move.x, scene->camera.y + found.move.y};
    return scene->panorama.cells &&
           found.agreement >= (has_warped(finder, frame) ? same_scene_after_warp : same_scene) &&
           panorama_fits(&scene->panorama, picture, scene->camera);
}

static bool change_size(SceneFinder *finder, Picture picture, Error *error) {
    camera_free(finder->camera);
    finder->width = picture.width;
    finder->height = picture.height;
    finder->camera = camera_new(picture.width, picture.height, error);
    return finder->camera && end_scene(finder, false, error);
}

static bool take_picture(SceneFinder *finder, Picture picture, size_t frame, Error *error) {
    Scene *scene = &finder->scene;
    if ((picture.width != finder->width || picture.height != finder->height) &&
        !change_size(finder, picture, error)) {
        return false;
    }
    if (!follow(finder, picture, frame)) {
        if (!end_scene(finder, false, error)) {
            return false;
        }
        *scene = (Scene){.first = frame, .last = frame, .screenshot_gap = 1};
    }
    const ReportPoint *places = finder->track->places;
    const bool moved = place_distance(places[scene->last], places[frame]) > 0;
    scene->last = frame;
    series_add(&scene->camera_x, scene->camera.x);
    series_add(&scene->camera_y, scene->camera.y);
    // A picture shows what the game worked out in the frame before.
    return panorama_paint(&scene->panorama, picture, scene->camera, error) &&
           (!moved || keep_screenshot(scene, picture, places[frame - 1], error));
}

static bool is_pictured(const SceneFinder *finder, size_t frame) {
    return frame >= finder->first && frame < finder->track->run.frames &&
           (frame - finder->first) % finder->stride == 0;
}

static bool after_frame(void *context, Machine *player, size_t frame, StepResult result, Error *error) {
    (void)result;
    SceneFinder *finder = context;
    if (is_pictured(finder, frame)) {
        if (finder->painter != player) {
            machine_step(finder->painter, &finder->track->run.inputs[frame], 1);
        }
        if (!take_picture(finder, machine_picture(finder->painter), frame, error)) {
            return false;
        }
    }
    if (finder->painter != player && is_pictured(finder, frame + 1)) {
        batch_fill(&finder->painter->batch, player->batch.rows);
    }
    return true;
}

bool scenes_find(const Report *report, Machine *machine, const ReportTrack *track, size_t first,
                 json_t *scenes, Error *error) {
    SceneFinder finder = {
        .report = report,
        .track = track,
        .first = first,
        .stride = MIN((track->run.frames - first) / SHOTS_WANTED + SHORTEST_STRIDE, LONGEST_STRIDE),
        .speed = track_usual_speed(track, first),
        .scenes = scenes,
        .painter = machine->traits.opaque_states ? machine : machine_open(report->spec, 1, error)};
    const bool filmed = finder.painter && machine_start_drawing(finder.painter, error) &&
                        report_replay(track->run, machine, after_frame, &finder, error) &&
                        end_scene(&finder, true, error);
    if (finder.painter != machine) {
        machine_close(finder.painter);
    }
    forget_scene(&finder.scene);
    camera_free(finder.camera);
    return filmed;
}
