#include "report/png_file.h"

#include <png.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "report/palette.h"

static void spell_colours(const uint32_t *colours, size_t count, uint8_t *rgb) {
    for (size_t i = 0; i < 3 * count; i++) {
        rgb[i] = (uint8_t)(colours[i / 3] >> (16 - 8 * (i % 3)));
    }
}

static bool index_pixels(Picture picture, Palette *palette, uint8_t *indexes) {
    for (size_t i = 0; i < (size_t)picture.width * picture.height; i++) {
        const int index = palette_index(palette, picture.pixels[i]);
        if (index == PALETTE_FULL) {
            return false;
        }
        indexes[i] = (uint8_t)index;
    }
    return true;
}

bool png_encode(Picture picture, Buffer *bytes, Error *error) {
    const size_t count = (size_t)picture.width * picture.height;
    if (count == 0) {
        return FAIL(error, "there is no picture: the game has drawn nothing yet");
    }
    uint8_t *pixels = memory_new(count, 3, error);
    if (!pixels) {
        return false;
    }
    png_image image = {.version = PNG_IMAGE_VERSION, .width = picture.width, .height = picture.height};
    Palette palette = {0};
    uint8_t colours[3 * PALETTE_SIZE];
    if (index_pixels(picture, &palette, pixels)) {
        image.format = PNG_FORMAT_RGB_COLORMAP;
        image.colormap_entries = palette.count;
        spell_colours(palette.colours, palette.count, colours);
    } else {
        image.format = PNG_FORMAT_RGB;
        spell_colours(picture.pixels, count, pixels);
    }
    const size_t start = bytes->size;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *room = buffer_extend(bytes, size);
    const bool encoded = room && png_image_write_to_memory(&image, room, &size, 0, pixels, 0, colours);
    buffer_truncate(bytes, start + (encoded ? size : 0));
    free(pixels);
    return encoded || FAIL(error, "cannot make a PNG: %s", room ? image.message : "out of memory");
}

bool png_save(Picture picture, const char *path, Error *error) {
    Buffer bytes = {0};
    const bool saved = (png_encode(picture, &bytes, error) || FAIL_IN(error, "%s", path)) &&
                       file_write_buffer(path, &bytes, error);
    buffer_free(&bytes);
    return saved;
}
