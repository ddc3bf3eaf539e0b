#include "report/gif_file.h"

#include <errno.h>
#include <gif_lib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "report/palette.h"

// Delays are in hundredths of a second. Browsers stretch any that is shorter than 2.
enum { SHORTEST_DELAY = 2, LONGEST_DELAY = 0xFFFF };
// No pixel has this colour. It takes index 0 of each palette, which is the transparent one.
enum { UNCHANGED = 1 << 24 };

// A picture is held back until the next one differs, when its delay is known.
struct Gif {
    FileWriter writer;
    GifFileType *file;
    uint32_t width;
    uint32_t height;
    uint32_t *shown;
    uint32_t *held;
    uint32_t *incoming;
    uint8_t *indexes;
    double seconds;     // up to the end of the held picture
    int64_t hundredths; // up to its start
};

typedef struct {
    uint32_t left, top, right, bottom; // the last two are outside
} Box;

static int write_bytes(GifFileType *file, const GifByteType *bytes, int size) {
    return (int)fwrite(bytes, 1, (size_t)size, file->UserData);
}

static bool check_written(const Gif *gif, bool written, Error *error) {
    return written || FAIL(error, "%s: cannot write it: %s", gif->writer.path, strerror(errno));
}

Gif *gif_begin(const char *path, Error *error) {
    Gif *gif = memory_new(1, sizeof *gif, error);
    if (gif && file_begin(&gif->writer, path, error)) {
        gif->file = EGifOpen(gif->writer.stream, write_bytes, NULL);
        if (check_written(gif, gif->file, error)) {
            return gif;
        }
    }
    gif_free(gif);
    return NULL;
}

static bool start_screen(Gif *gif, Picture first, Error *error) {
    const size_t count = (size_t)first.width * first.height;
    gif->width = first.width;
    gif->height = first.height;
    gif->shown = memory_new(count, sizeof(uint32_t), error);
    gif->held = memory_new(count, sizeof(uint32_t), error);
    gif->incoming = memory_new(count, sizeof(uint32_t), error);
    gif->indexes = memory_new(count, 1, error);
    if (!gif->shown || !gif->held || !gif->incoming || !gif->indexes) {
        return false;
    }
    memset(gif->shown, 0xFF, count * sizeof(uint32_t));
    memcpy(gif->held, first.pixels, count * sizeof(uint32_t));
    EGifSetGifVersion(gif->file, true);
    return check_written(gif,
                         EGifPutScreenDesc(gif->file, (int)gif->width, (int)gif->height, 8, 0, NULL) &&
                             EGifPutExtensionLeader(gif->file, APPLICATION_EXT_FUNC_CODE) &&
                             EGifPutExtensionBlock(gif->file, 11, "NETSCAPE2.0") &&
                             EGifPutExtensionBlock(gif->file, 3, "\1\0\0") &&
                             EGifPutExtensionTrailer(gif->file),
                         error);
}

static Box changed_box(const Gif *gif) {
    Box box = {gif->width, gif->height, 0, 0};
    for (uint32_t y = 0; y < gif->height; y++) {
        const uint32_t *shown = gif->shown + (size_t)y * gif->width;
        const uint32_t *held = gif->held + (size_t)y * gif->width;
        if (memcmp(shown, held, gif->width * sizeof *held) == 0) {
            continue;
        }
        uint32_t left = 0;
        uint32_t right = gif->width;
        while (shown[left] == held[left]) {
            left++;
        }
        while (shown[right - 1] == held[right - 1]) {
            right--;
        }
        box = (Box){MIN(box.left, left), MIN(box.top, y), MAX(box.right, right), y + 1};
    }
    return box.bottom > 0 ? box : (Box){0, 0, 1, 1};
}

static bool index_changes(Gif *gif, Box box, uint32_t mask, Palette *palette) {
    *palette = (Palette){0};
    palette_index(palette, UNCHANGED);
    uint8_t *out = gif->indexes;
    for (size_t y = box.top; y < box.bottom; y++) {
        for (size_t at = y * gif->width + box.left; at < y * gif->width + box.right; at++) {
            const int index =
                gif->held[at] == gif->shown[at] ? 0 : palette_index(palette, gif->held[at] & mask);
            if (index == PALETTE_FULL) {
                return false;
            }
            *out++ = (uint8_t)index;
        }
    }
    return true;
}

static bool write_held(Gif *gif, Error *error) {
    const Box box = changed_box(gif);
    // Too many colours lose their low bits until they fit. The last mask leaves 128.
    static const uint32_t masks[] = {0xFFFFFF, 0xF0F0F0, 0xE0E0E0, 0xC0E0C0};
    Palette palette;
    for (size_t i = 0; !index_changes(gif, box, masks[i], &palette);) {
        i++;
    }
    GifColorType colours[PALETTE_SIZE];
    for (size_t i = 0; i < PALETTE_SIZE; i++) {
        const uint32_t colour = palette.colours[i];
        colours[i] = (GifColorType){(uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour};
    }
    const int bits = GifBitSize((int)palette.count);
    const ColorMapObject map = {.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = colours};
    const int64_t delay =
        MIN(MAX(llround(gif->seconds * 100) - gif->hundredths, SHORTEST_DELAY), LONGEST_DELAY);
    gif->hundredths += delay;
    GifByteType control[4];
    EGifGCBToExtension(&(GraphicsControlBlock){.DisposalMode = DISPOSE_DO_NOT, .DelayTime = (int)delay},
                       control);
    const int width = (int)(box.right - box.left);
    const int height = (int)(box.bottom - box.top);
    return check_written(
        gif,
        EGifPutExtension(gif->file, GRAPHICS_EXT_FUNC_CODE, sizeof control, control) &&
            EGifPutImageDesc(gif->file, (int)box.left, (int)box.top, width, height, false, &map) &&
            EGifPutLine(gif->file, gif->indexes, width * height),
        error);
}

static void take_picture(Gif *gif, Picture picture) {
    for (size_t y = 0; y < gif->height; y++) {
        const uint32_t *from = picture.pixels + y * picture.height / gif->height * picture.width;
        uint32_t *to = gif->incoming + y * gif->width;
        if (picture.width == gif->width) {
            memcpy(to, from, gif->width * sizeof *to);
            continue;
        }
        for (size_t x = 0; x < gif->width; x++) {
            to[x] = from[x * picture.width / gif->width];
        }
    }
}

bool gif_add(Gif *gif, Picture picture, double seconds, Error *error) {
    // A libretro core has no picture until it first draws.
    if (picture.width > 0 && picture.height > 0) {
        if (!gif->held && !start_screen(gif, picture, error)) {
            return false;
        }
        take_picture(gif, picture);
        if (memcmp(gif->incoming, gif->held, (size_t)gif->width * gif->height * sizeof(uint32_t)) != 0) {
            if (!write_held(gif, error)) {
                return false;
            }
            uint32_t *spare = gif->shown;
            gif->shown = gif->held;
            gif->held = gif->incoming;
            gif->incoming = spare;
        }
    }
    gif->seconds += seconds;
    return true;
}

static void close_file(Gif *gif) {
    if (gif->file) {
        EGifCloseFile(gif->file, NULL);
    }
    gif->file = NULL;
}

bool gif_commit(Gif *gif, Error *error) {
    if (!gif->held) {
        return FAIL(error, "%s: there is no picture to put in it", gif->writer.path);
    }
    if (!write_held(gif, error)) {
        return false;
    }
    close_file(gif);
    return file_commit(&gif->writer, error);
}

void gif_free(Gif *gif) {
    if (gif) {
        close_file(gif);
        file_abandon(&gif->writer);
        free(gif->shown);
        free(gif->held);
        free(gif->incoming);
        free(gif->indexes);
        free(gif);
    }
}
