#include "workbench/play/sheet.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum { GLYPH_WIDTH = 3, GLYPH_HEIGHT = 5, SCALE = 3, GAP = 4, CAPTION = GLYPH_HEIGHT * SCALE + 2 * GAP };
enum { WHITE = 0xFFFFFF, BACKGROUND = 0x303030 };

static void draw_digit(uint32_t *corner, size_t pitch, int digit) {
    // An octal digit for each row, from the top.
    static const uint16_t glyphs[] = {075557, 026227, 071747, 071717, 055711,
                                      074717, 074757, 071111, 075757, 075717};
    for (size_t y = 0; y < (size_t)GLYPH_HEIGHT * SCALE; y++) {
        for (size_t x = 0; x < (size_t)GLYPH_WIDTH * SCALE; x++) {
            const size_t bit = GLYPH_WIDTH * GLYPH_HEIGHT - 1 - (y / SCALE * GLYPH_WIDTH + x / SCALE);
            corner[y * pitch + x] = glyphs[digit] >> bit & 1 ? WHITE : BACKGROUND;
        }
    }
}

Picture sheet_picture(const Sheet *sheet) {
    const uint32_t rows = (uint32_t)((sheet->count + sheet->columns - 1) / sheet->columns);
    return (Picture){sheet->columns * (sheet->cell_width + GAP) + GAP,
                     rows * (sheet->cell_height + CAPTION) + GAP, sheet->pixels};
}

static bool begin(Sheet *sheet, Picture first, Error *error) {
    sheet->columns = (uint32_t)ceil(sqrt((double)sheet->count));
    sheet->cell_width = first.width;
    sheet->cell_height = first.height;
    const Picture whole = sheet_picture(sheet);
    const size_t size = (size_t)whole.width * whole.height;
    sheet->pixels = memory_new(size, sizeof *sheet->pixels, error);
    for (size_t i = 0; sheet->pixels && i < size; i++) {
        sheet->pixels[i] = BACKGROUND;
    }
    return sheet->pixels != NULL;
}

bool sheet_add(Sheet *sheet, Picture picture, size_t frame, Error *error) {
    if (!sheet->pixels && !begin(sheet, picture, error)) {
        return false;
    }
    const size_t pitch = sheet_picture(sheet).width;
    uint32_t *cell = sheet->pixels + sheet->added / sheet->columns * (sheet->cell_height + CAPTION) * pitch +
                     sheet->added % sheet->columns * (sheet->cell_width + GAP) + GAP;
    sheet->added++;
    char number[24];
    snprintf(number, sizeof number, "%zu", frame);
    const size_t advance = (size_t)(GLYPH_WIDTH + 1) * SCALE;
    for (size_t i = 0; i < MIN(strlen(number), sheet->cell_width / advance); i++) {
        draw_digit(cell + GAP * pitch + i * advance, pitch, number[i] - '0');
    }
    for (size_t y = 0; y < MIN(picture.height, sheet->cell_height); y++) {
        memcpy(cell + (CAPTION + y) * pitch, picture.pixels + y * picture.width,
               MIN(picture.width, sheet->cell_width) * sizeof *cell);
    }
    return true;
}
