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
    LONGEST_STRIDE = 16, // beyond it, the camera could move out of reach between two shots
    SHORTEST_SCENE = 12,
    SCENE_LIMIT = 400,
    PICTURE_BUDGET = 1 << 20, // bytes of PNG in a page
    LEAP = 12,                // a move of this many usual ones is a door or a warp
};

// How much of the picture must stay for a scene to go on. After a leap, it must be nearly all.
static const double same_scene = 0.4;
static const double same_scene_after_leap = 0.85;

typedef struct {
    size_t first;
    size_t last;
    Panorama panorama;
    Place camera;
    Series camera_x;
    Series camera_y;
    // A glimpse is kept at every `glimpse_gap`th shot in which the player has moved.
    Glimpse glimpses[GLIMPSE_LIMIT];
    size_t glimpse_count;
    size_t glimpse_gap;
    size_t moves;
} Scene;

typedef struct {
    const Track *track;
    size_t first;
    size_t stride;
    int64_t speed;
    // The NES core is far faster when it does not draw, so a second machine borrows the state for each shot.
    // A libretro core is faster when it does not save, and is its own painter.
    Machine *painter;
    json_t *scenes;
    size_t picture_bytes;
    Camera *camera;
    uint32_t width;
    uint32_t height;
    Scene scene;
} Film;

static void forget_scene(Scene *scene) {
    panorama_free(&scene->panorama);
    buffer_free(&scene->camera_x.text);
    buffer_free(&scene->camera_y.text);
    for (size_t i = 0; i < scene->glimpse_count; i++) {
        free((void *)scene->glimpses[i].picture.pixels);
    }
    *scene = (Scene){0};
}

// The budget is spread over the movie, so that late scenes get their pictures too.
static bool encode_picture(Film *film, Picture picture, Buffer *text, Error *error) {
    const double played =
        (double)(film->scene.last - film->first) / (double)(film->track->run.frames - film->first);
    if ((double)film->picture_bytes > PICTURE_BUDGET * (1 + 3 * played) / 4) {
        return true;
    }
    Buffer png = {0};
    const bool encoded = png_encode(picture, &png, error);
    if (encoded && png.size <= PICTURE_BUDGET) {
        film->picture_bytes += png.size;
        base64_encode(png.data, png.size, text);
    }
    buffer_free(&png);
    return encoded && buffer_ok(text, error);
}

static json_t *placement_value(Placement placement) {
    return json_pack("{sbsbs[ff]s[ff]}", "found", placement.found, "onScreen", placement.on_screen, "scale",
                     placement.scale_x, placement.scale_y, "offset", placement.offset_x, placement.offset_y);
}

static json_t *scene_value(Film *film, Picture map, const char *png, Placement placement) {
    Scene *scene = &film->scene;
    const Place corner = scene->panorama.low;
    // The last shot of a movie may come a few frames before its end.
    const size_t frames = film->track->run.frames;
    const size_t last = scene->last + film->stride < frames ? scene->last : frames - 1;
    // clang-format off
    return json_pack("{sI sI sI s[iiii] so so ss so}",
                     "first", (json_int_t)(scene->first - film->first),
                     "last", (json_int_t)(last - film->first),
                     "stride", (json_int_t)film->stride,
                     "box", corner.x, corner.y, (int)map.width, (int)map.height,
                     "cameraX", series_take(&scene->camera_x),
                     "cameraY", series_take(&scene->camera_y),
                     "png", png,
                     "placement", placement_value(placement));
    // clang-format on
}

static bool publish_scene(Film *film, Error *error) {
    Scene *scene = &film->scene;
    Placement placement;
    if (!placement_find(&scene->panorama, scene->glimpses, scene->glimpse_count, &placement, error)) {
        return false;
    }
    const Picture map = panorama_finish(&scene->panorama);
    Buffer png = {0};
    const bool published =
        encode_picture(film, map, &png, error) &&
        (json_array_append_new(film->scenes, scene_value(film, map, buffer_text(&png), placement)) == 0 ||
         FAIL(error, "out of memory"));
    buffer_free(&png);
    return published;
}

// Flashes, fades and screens on which the player stands still are left out, unless there is nothing else.
static bool end_scene(Film *film, bool final, Error *error) {
    const Scene *scene = &film->scene;
    const size_t shortest = MAX((film->track->run.frames - film->first) / SCENE_LIMIT, SHORTEST_SCENE);
    const bool worth_it = scene->last - scene->first >= shortest && (scene->moves > 2 || film->speed == 0);
    const bool wanted = scene->panorama.cells && (worth_it || (final && json_array_size(film->scenes) == 0));
    const bool ended = !wanted || publish_scene(film, error);
    forget_scene(&film->scene);
    return ended;
}

static void thin_glimpses(Scene *scene) {
    for (size_t i = 0; i < GLIMPSE_LIMIT / 2; i++) {
        free((void *)scene->glimpses[2 * i + 1].picture.pixels);
        scene->glimpses[i] = scene->glimpses[2 * i];
    }
    scene->glimpse_count = GLIMPSE_LIMIT / 2;
    scene->glimpse_gap *= 2;
}

static bool keep_glimpse(Scene *scene, Picture picture, Place player, Error *error) {
    if (scene->moves++ % scene->glimpse_gap != 0) {
        return true;
    }
    if (scene->glimpse_count == GLIMPSE_LIMIT) {
        thin_glimpses(scene);
    }
    const size_t size = (size_t)picture.width * picture.height * sizeof *picture.pixels;
    uint32_t *copy = memory_new(size, 1, error);
    if (copy) {
        picture.pixels = memcpy(copy, picture.pixels, size);
        scene->glimpses[scene->glimpse_count++] = (Glimpse){picture, scene->camera, player};
    }
    return copy;
}

static bool leapt(const Film *film, size_t frame) {
    const Place *places = film->track->places;
    for (size_t i = film->scene.last + 1; i <= frame; i++) {
        if (place_distance(places[i - 1], places[i]) > LEAP * film->speed) {
            return true;
        }
    }
    return false;
}

// Moves the camera to this picture, and says whether the scene goes on.
static bool follow(Film *film, Picture picture, size_t frame) {
    Scene *scene = &film->scene;
    const CameraMove found = camera_follow(film->camera, picture);
    scene->camera = (Place){scene->camera.x + found.move.x, scene->camera.y + found.move.y};
    return scene->panorama.cells &&
           found.agreement >= (leapt(film, frame) ? same_scene_after_leap : same_scene) &&
           panorama_fits(&scene->panorama, picture, scene->camera);
}

static bool change_size(Film *film, Picture picture, Error *error) {
    camera_free(film->camera);
    film->width = picture.width;
    film->height = picture.height;
    film->camera = camera_new(picture.width, picture.height, error);
    return film->camera && end_scene(film, false, error);
}

static bool take_shot(Film *film, Picture picture, size_t frame, Error *error) {
    Scene *scene = &film->scene;
    if ((picture.width != film->width || picture.height != film->height) &&
        !change_size(film, picture, error)) {
        return false;
    }
    if (!follow(film, picture, frame)) {
        if (!end_scene(film, false, error)) {
            return false;
        }
        *scene = (Scene){.first = frame, .last = frame, .glimpse_gap = 1};
    }
    const Place *places = film->track->places;
    const bool moved = place_distance(places[scene->last], places[frame]) > 0;
    scene->last = frame;
    series_add(&scene->camera_x, scene->camera.x);
    series_add(&scene->camera_y, scene->camera.y);
    // A picture shows what the game worked out in the frame before.
    return panorama_paint(&scene->panorama, picture, scene->camera, error) &&
           (!moved || keep_glimpse(scene, picture, places[frame - 1], error));
}

static bool is_shot(const Film *film, size_t frame) {
    return frame >= film->first && frame < film->track->run.frames &&
           (frame - film->first) % film->stride == 0;
}

static bool after_frame(void *context, Machine *player, size_t frame, StepResult result, Error *error) {
    (void)result;
    Film *film = context;
    if (is_shot(film, frame)) {
        if (film->painter != player) {
            machine_step(film->painter, &film->track->run.inputs[frame], 1);
        }
        if (!take_shot(film, machine_picture(film->painter), frame, error)) {
            return false;
        }
    }
    if (film->painter != player && is_shot(film, frame + 1)) {
        batch_fill(&film->painter->batch, player->batch.rows);
    }
    return true;
}

bool scenes_film(const MachineSpec *spec, Machine *machine, const Track *track, size_t first, json_t *scenes,
                 Error *error) {
    Film film = {.track = track,
                 .first = first,
                 .stride = MIN((track->run.frames - first) / SHOTS_WANTED + SHORTEST_STRIDE, LONGEST_STRIDE),
                 .speed = track_usual_speed(track, first),
                 .scenes = scenes,
                 .painter = spec->libretro ? machine : machine_open(spec, 1, error)};
    const bool filmed = film.painter && machine_start_drawing(film.painter, error) &&
                        report_replay(track->run, machine, after_frame, &film, error) &&
                        end_scene(&film, true, error);
    if (film.painter != machine) {
        machine_close(film.painter);
    }
    forget_scene(&film.scene);
    camera_free(film.camera);
    return filmed;
}
