#include "report/panorama.h"

#include "base/memory.h"
#include "base/system.h"

// The first screen lies in the middle of a canvas whose pages cost nothing until painted.
enum { WIDTH = 16384, HEIGHT = 4096, AREA_LIMIT = 1 << 22, UNSEEN_COLOUR = 0x14171F };
enum { COLOUR = 0xFFFFFF, ONE_VOTE = 1 << 24, LEAD_LIMIT = 255 };

#define CANVAS_BYTES ((size_t)WIDTH * HEIGHT * sizeof(uint32_t))

static Panorama grown(Panorama panorama, Picture picture, ReportPoint corner) {
    panorama.low = (ReportPoint){MIN(panorama.low.x, corner.x), MIN(panorama.low.y, corner.y)};
    panorama.high = (ReportPoint){MAX(panorama.high.x, corner.x + (int32_t)picture.width),
                                  MAX(panorama.high.y, corner.y + (int32_t)picture.height)};
    return panorama;
}

bool panorama_fits(const Panorama *panorama, Picture picture, ReportPoint corner) {
    const Panorama after = grown(*panorama, picture, corner);
    return after.low.x >= -WIDTH / 2 && after.high.x <= WIDTH / 2 && after.low.y >= -HEIGHT / 2 &&
           after.high.y <= HEIGHT / 2 &&
           (after.high.x - after.low.x) * (after.high.y - after.low.y) <= AREA_LIMIT;
}

static uint32_t *cell_at(const Panorama *panorama, ReportPoint place) {
    return panorama->cells + (size_t)(place.y + HEIGHT / 2) * WIDTH + (size_t)(place.x + WIDTH / 2);
}

// Boyer and Moore's majority vote. A cell that has been painted always leads by 1 or more.
static void paint_line(uint32_t *restrict cells, const uint32_t *restrict colours, uint32_t width) {
    for (uint32_t x = 0; x < width; x++) {
        const uint32_t lead = cells[x] / ONE_VOTE;
        if (lead > 0 && (cells[x] & COLOUR) == colours[x]) {
            cells[x] += lead < LEAD_LIMIT ? ONE_VOTE : 0;
        } else {
            cells[x] = lead > 1 ? cells[x] - ONE_VOTE : colours[x] + ONE_VOTE;
        }
    }
}

bool panorama_paint(Panorama *panorama, Picture picture, ReportPoint corner, Error *error) {
    if (!panorama->cells && !(panorama->cells = pages_new(CANVAS_BYTES, error))) {
        return false;
    }
    *panorama = grown(*panorama, picture, corner);
    for (size_t y = 0; y < picture.height; y++) {
        paint_line(cell_at(panorama, corner) + y * WIDTH, picture.pixels + y * picture.width, picture.width);
    }
    return true;
}

const uint32_t *panorama_line(const Panorama *panorama, ReportPoint place) {
    return cell_at(panorama, place);
}

// The picture is packed in place: no pixel moves up in memory.
Picture panorama_finish(Panorama *panorama) {
    const uint32_t width = (uint32_t)(panorama->high.x - panorama->low.x);
    const uint32_t height = (uint32_t)(panorama->high.y - panorama->low.y);
    uint32_t *pixels = cell_at(panorama, panorama->low);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            const uint32_t cell = pixels[y * WIDTH + x];
            pixels[y * width + x] = cell >= ONE_VOTE ? cell & COLOUR : UNSEEN_COLOUR;
        }
    }
    return (Picture){width, height, pixels};
}

void panorama_free(Panorama *panorama) {
    pages_free(panorama->cells, CANVAS_BYTES);
    *panorama = (Panorama){0};
}
