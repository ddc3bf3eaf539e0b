// PNG and GIF, decoded again by their libraries.
#include <gif_lib.h>
#include <png.h>
#include <string.h>

#include "base/random.h"
#include "report/gif_file.h"
#include "report/png_file.h"
#include "support/support.h"

enum { WIDTH = 256, HEIGHT = 240, PIXELS = WIDTH * HEIGHT };

static uint32_t drawn[PIXELS];
static uint32_t decoded[PIXELS];

static void scribble(Random *random, uint32_t colours, uint32_t dots) {
    for (; dots > 0; dots--) {
        drawn[random_below(random, PIXELS)] = random_mix(random_below(random, colours)) & 0xFFFFFF;
    }
}

static void decode_png(const char *path) {
    static uint8_t rgb[3 * PIXELS];
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, path));
    assert_true(image.width == WIDTH && image.height == HEIGHT);
    image.format = PNG_FORMAT_RGB;
    assert_true(png_image_finish_read(&image, NULL, rgb, 0, NULL));
    for (size_t i = 0; i < PIXELS; i++) {
        decoded[i] = (uint32_t)(rgb[3 * i] << 16 | rgb[3 * i + 1] << 8 | rgb[3 * i + 2]);
    }
}

// Leaves the last picture in `decoded`. Returns the whole time, in hundredths of a second.
static int decode_gif(const char *path, int *pictures) {
    GifFileType *file = DGifOpenFileName(path, NULL);
    assert_present(file);
    assert_int_equal(DGifSlurp(file), GIF_OK);
    int time = 0;
    for (*pictures = 0; *pictures < file->ImageCount; ++*pictures) {
        GraphicsControlBlock control;
        assert_int_equal(DGifSavedExtensionToGCB(file, *pictures, &control), GIF_OK);
        assert_true(control.DelayTime >= 2);
        time += control.DelayTime;
        const GifImageDesc *box = &file->SavedImages[*pictures].ImageDesc;
        for (int i = 0; i < box->Width * box->Height; i++) {
            const int index = file->SavedImages[*pictures].RasterBits[i];
            const GifColorType colour = box->ColorMap->Colors[index];
            if (index != control.TransparentColor) {
                decoded[(box->Top + i / box->Width) * WIDTH + box->Left + i % box->Width] =
                    (uint32_t)(colour.Red << 16 | colour.Green << 8 | colour.Blue);
            }
        }
    }
    DGifCloseFile(file, NULL);
    return time;
}

static void a_png_loses_nothing(void **state) {
    (void)state;
    static const uint32_t colours[] = {1, 3, 20, 255, 5000};
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(colours); i++) {
        scribble(&random, colours[i], PIXELS);
        Error error;
        assert_ok(png_save((Picture){WIDTH, HEIGHT, drawn}, "a.png", &error), error);
        decode_png("a.png");
        assert_memory_equal(decoded, drawn, sizeof drawn);
    }
}

static int write_and_decode(uint32_t colours, int *pictures) {
    Random random = {2};
    memset(drawn, 0, sizeof drawn);
    Error error;
    Gif *gif = gif_begin("a.gif", &error);
    assert_ok(gif, error);
    for (uint32_t i = 0; i < 30; i++) {
        scribble(&random, colours, i % 3 ? 0 : 1 + i * i);
        assert_ok(gif_add(gif, (Picture){WIDTH, HEIGHT, drawn}, 1.0 / 30, &error), error);
    }
    assert_ok(gif_commit(gif, &error), error);
    gif_free(gif);
    return decode_gif("a.gif", pictures);
}

static void a_gif_keeps_time_and_merges_still_pictures(void **state) {
    (void)state;
    int pictures = 0;
    assert_int_equal(write_and_decode(200, &pictures), 100);
    assert_int_equal(pictures, 10);
    assert_memory_equal(decoded, drawn, sizeof drawn);
    write_and_decode(100000, &pictures);
    for (size_t i = 0; i < PIXELS; i++) {
        assert_int_equal(decoded[i] & 0xC0C0C0, drawn[i] & 0xC0C0C0);
    }
}

static void play_draws_the_same_however_it_is_asked(void **state) {
    (void)state;
    const Outcome outcome = shell(
        "frameshave demo --files . && frameshave play demo.nes demo.fm2 --frames 201 --screenshot end.png && "
        "frameshave play demo.nes demo.fm2 --frames 201 --gif run.gif --gif-from 80");
    assert_int_equal(outcome.status, 0);
    decode_png("end.png");
    memcpy(drawn, decoded, sizeof drawn);
    assert_memory_not_equal(drawn, drawn + 1, sizeof drawn - sizeof drawn[0]);
    memset(decoded, 0, sizeof decoded);
    int pictures = 0;
    // 121 frames, with the last stretched to the shortest delay.
    assert_int_equal(decode_gif("run.gif", &pictures), 202);
    assert_true(pictures > 20);
    assert_memory_equal(decoded, drawn, sizeof drawn);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_png_loses_nothing),
        cmocka_unit_test(a_gif_keeps_time_and_merges_still_pictures),
        cmocka_unit_test(play_draws_the_same_however_it_is_asked),

    };
    return RUN_TESTS(tests);
}
