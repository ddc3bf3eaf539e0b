// Watches as an SVG picture. Where frames outnumber pixels, each column of pixels shows its lowest and
// highest value, so that a spike of one frame is never lost and the file stays small.
#include <inttypes.h>

#include "base/markup.h"
#include "base/memory.h"
#include "workbench/ram/watch.h"

enum { LEFT = 90, WIDTH = 960, RIGHT = 30, TITLE = 30, HEIGHT = 90, STRIP = TITLE + HEIGHT, AXIS = 44 };

static double x_of(const Watches *watches, size_t row) {
    return LEFT + (double)row * WIDTH / (double)watches->frames;
}

static double y_of(int64_t value, int64_t low, int64_t high) {
    return TITLE + HEIGHT * (high > low ? (double)(high - value) / (double)(high - low) : 0.5);
}

// Steps, not slopes: a value holds for the whole of its frame.
static void draw_line(const Watches *watches, size_t column, int64_t low, int64_t high, Buffer *svg) {
    const size_t steps = MIN(watches->frames, WIDTH);
    int64_t level = watches_value(watches, 0, column);
    buffer_format(svg, "<path fill=\"none\" stroke=\"#1560bd\" d=\"M%d %.1f", LEFT, y_of(level, low, high));
    for (size_t step = 0; step < steps; step++) {
        const size_t first = step * watches->frames / steps;
        const size_t end = (step + 1) * watches->frames / steps;
        int64_t stops[] = {0, 0, watches_value(watches, end - 1, column)};
        watches_extremes(watches, column, first, end, &stops[0], &stops[1]);
        for (size_t i = 0; i < COUNT_OF(stops); i++) {
            if (stops[i] != level) {
                level = stops[i];
                buffer_format(svg, "H%.1fV%.1f", x_of(watches, first), y_of(level, low, high));
            }
        }
    }
    buffer_format(svg, "H%d\"/>\n", LEFT + WIDTH);
}

static void draw_strip(const Watches *watches, size_t column, Buffer *svg) {
    int64_t ends[2];
    watches_extremes(watches, column, 0, watches->frames, &ends[0], &ends[1]);
    buffer_format(svg, "<g transform=\"translate(0 %zu)\">\n", column * STRIP);
    buffer_format(svg, "<text x=\"%d\" y=\"%d\" font-weight=\"bold\">", LEFT, TITLE - 7);
    markup_append_text(svg, watches->items[column].name);
    buffer_format(svg, "</text>\n<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#00000008\"/>\n",
                  LEFT, TITLE, WIDTH, HEIGHT);
    for (size_t i = 0; i < (ends[0] < ends[1] ? 2U : 1U); i++) {
        buffer_format(svg, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%" PRId64 "</text>\n", LEFT - 6,
                      y_of(ends[i], ends[0], ends[1]) + 4, ends[i]);
    }
    draw_line(watches, column, ends[0], ends[1], svg);
    buffer_append_text(svg, "</g>\n");
}

// 1, 2 or 5 times a power of ten.
static size_t tick_step(size_t frames) {
    enum { MOST_TICKS = 12 };
    size_t power = 1;
    while (frames > 5 * power * MOST_TICKS) {
        power *= 10;
    }
    return power * (frames <= power * MOST_TICKS ? 1 : frames <= 2 * power * MOST_TICKS ? 2 : 5);
}

static void draw_axis(const Watches *watches, size_t bottom, Buffer *svg) {
    const size_t step = tick_step(watches->frames);
    for (size_t row = (step - watches->first_frame % step) % step; row < watches->frames; row += step) {
        const double x = x_of(watches, row);
        buffer_format(svg, "<path stroke=\"#ddd\" d=\"M%.1f %dV%zu\"/>", x, TITLE, bottom + 4);
        buffer_format(svg, "<text x=\"%.1f\" y=\"%zu\" text-anchor=\"middle\">%zu</text>\n", x, bottom + 18,
                      watches->first_frame + row);
    }
    buffer_format(svg, "<text x=\"%d\" y=\"%zu\" text-anchor=\"middle\">frame</text>\n", LEFT + WIDTH / 2,
                  bottom + 36);
}

void watches_plot(const Watches *watches, Buffer *svg) {
    const size_t bottom = watches->count * STRIP;
    buffer_format(
        svg,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" font-family=\"sans-serif\" "
        "font-size=\"12\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
        LEFT + WIDTH + RIGHT, bottom + AXIS);
    draw_axis(watches, bottom, svg);
    for (size_t column = 0; column < watches->count; column++) {
        draw_strip(watches, column, svg);
    }
    buffer_append_text(svg, "</svg>\n");
}
