// Each 8 x 8 patch on a grid over the new picture votes for every move that would bring its like there from
// the old one. Patches are compared by their edges, not their colours, so a fade is no change. Sprites and
// status bars are outvoted.
#include "report/camera.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { PATCH = 8, LEAST_EDGES = 6, TWIN_LIMIT = 6, TABLE_BITS = 14, SIDE = 2 * CAMERA_REACH + 1 };

// Patches with the same edges. Only a few of them vote, so that rare details count most.
typedef struct {
    uint64_t edges;
    uint32_t count;
    struct {
        uint16_t x, y;
    } corners[TWIN_LIMIT];
} EqualPatches;

struct Camera {
    uint32_t width;
    uint32_t height;
    // For each pixel, a bit for each of the 8 pixels that end there: whether it differs from its neighbour to
    // the left or above.
    uint8_t *edges;
    uint8_t *old_edges;
    uint64_t *windows; // one for each column
    uint32_t voters;
    uint32_t old_voters;
    ReportPoint last_move;
    uint32_t twins_count;
    uint16_t slots[1 << TABLE_BITS]; // 1 more than an index into `groups`
    EqualPatches groups[1 << (TABLE_BITS - 2)];
    uint16_t votes[SIDE][SIDE];
};

Camera *camera_new(uint32_t width, uint32_t height, Error *error) {
    Camera *camera = memory_new(1, sizeof *camera, error);
    if (!camera || !(camera->edges = memory_new(width, height, error)) ||
        !(camera->old_edges = memory_new(width, height, error)) ||
        !(camera->windows = memory_new(width, sizeof *camera->windows, error))) {
        camera_free(camera);
        return NULL;
    }
    camera->width = width;
    camera->height = height;
    return camera;
}

void camera_free(Camera *camera) {
    if (camera) {
        free(camera->edges);
        free(camera->old_edges);
        free(camera->windows);
        free(camera);
    }
}

static void find_edges(uint8_t *restrict edges, Picture picture) {
    for (size_t y = 1; y < picture.height; y++) {
        const uint32_t *line = picture.pixels + y * picture.width;
        const uint32_t *above = line - picture.width;
        uint32_t run = 0;
        for (size_t x = 1; x < picture.width; x++) {
            run = run << 1 | (((line[x] ^ line[x - 1]) | (line[x] ^ above[x])) != 0);
            edges[y * picture.width + x] = (uint8_t)run;
        }
    }
}

static uint16_t *slot_of(Camera *camera, uint64_t edges) {
    size_t slot = edges * 0x9E3779B97F4A7C15U >> (64 - TABLE_BITS);
    while (camera->slots[slot] != 0 && camera->groups[camera->slots[slot] - 1].edges != edges) {
        slot = (slot + 1) % COUNT_OF(camera->slots);
    }
    return &camera->slots[slot];
}

static void add_patch(Camera *camera, uint32_t x, uint32_t y) {
    uint64_t edges = 0;
    for (size_t line = y + 1 - PATCH; line <= y; line++) {
        edges = edges << PATCH | camera->edges[line * camera->width + x];
    }
    uint16_t *slot = slot_of(camera, edges);
    if (__builtin_popcountll(edges) < LEAST_EDGES ||
        (*slot == 0 && camera->twins_count == COUNT_OF(camera->groups))) {
        return;
    }
    if (*slot == 0) {
        camera->groups[camera->twins_count++] = (EqualPatches){.edges = edges};
        *slot = (uint16_t)camera->twins_count;
    }
    EqualPatches *groups = &camera->groups[*slot - 1];
    if (groups->count < TWIN_LIMIT) {
        groups->corners[groups->count].x = (uint16_t)x;
        groups->corners[groups->count++].y = (uint16_t)y;
        camera->voters++;
    }
}

static void vote(Camera *camera, const EqualPatches *groups, uint32_t old_x, uint32_t old_y) {
    for (uint32_t i = 0; i < groups->count; i++) {
        const uint32_t column = old_x - groups->corners[i].x + CAMERA_REACH;
        const uint32_t row = old_y - groups->corners[i].y + CAMERA_REACH;
        if (column < SIDE && row < SIDE) {
            camera->votes[row][column]++;
        }
    }
}

static void hold_vote(Camera *camera) {
    memset(camera->votes, 0, sizeof camera->votes);
    for (uint32_t y = 0; y < camera->height; y++) {
        for (uint32_t x = PATCH; x < camera->width; x++) {
            const uint64_t edges = camera->windows[x] << PATCH | camera->old_edges[y * camera->width + x];
            camera->windows[x] = edges;
            const uint16_t slot = edges != 0 && y >= PATCH ? *slot_of(camera, edges) : 0;
            if (slot != 0) {
                vote(camera, &camera->groups[slot - 1], x, y);
            }
        }
    }
}

// The voters whose patches were within the old picture, had the camera moved so.
static uint32_t voters_in_view(const Camera *camera, ReportPoint move) {
    uint32_t voters = 0;
    for (const EqualPatches *groups = camera->groups; groups < camera->groups + camera->twins_count;
         groups++) {
        for (uint32_t i = 0; i < groups->count; i++) {
            const ReportPoint old = {groups->corners[i].x + move.x, groups->corners[i].y + move.y};
            voters += old.x >= PATCH && old.x < (int32_t)camera->width && old.y >= PATCH &&
                      old.y < (int32_t)camera->height;
        }
    }
    return voters;
}

// Of moves with equal votes, the one most like the last wins.
static CameraMove count_votes(const Camera *camera) {
    ReportPoint best = {0};
    uint32_t most = MAX(camera->votes[CAMERA_REACH][CAMERA_REACH], 1);
    for (int32_t row = 0; row < SIDE; row++) {
        for (int32_t column = 0; column < SIDE; column++) {
            const uint32_t votes = camera->votes[row][column];
            const ReportPoint move = {column - CAMERA_REACH, row - CAMERA_REACH};
            if (votes > most || (votes == most && place_distance(move, camera->last_move) <
                                                      place_distance(best, camera->last_move))) {
                most = votes;
                best = move;
            }
        }
    }
    // What has just scrolled into view had nothing to match, but details that are gone do count against.
    const uint32_t gone = camera->old_voters > camera->voters ? camera->old_voters - camera->voters : 0;
    const double voters = MAX(voters_in_view(camera, best), camera->voters / 2) + gone / 2.0;
    return (CameraMove){best, most >= voters ? 1 : most / voters};
}

CameraMove camera_follow(Camera *camera, Picture picture) {
    uint8_t *spare = camera->old_edges;
    camera->old_edges = camera->edges;
    camera->edges = spare;
    find_edges(camera->edges, picture);
    camera->old_voters = camera->voters;
    camera->voters = camera->twins_count = 0;
    memset(camera->slots, 0, sizeof camera->slots);
    for (uint32_t y = PATCH; y < camera->height; y += PATCH) {
        for (uint32_t x = PATCH; x < camera->width; x += PATCH) {
            add_patch(camera, x, y);
        }
    }
    hold_vote(camera);
    const CameraMove found = count_votes(camera);
    camera->last_move = found.move;
    return found;
}
