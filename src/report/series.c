#include "report/series.h"

static void write_number(Buffer *text, uint64_t number) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; number >= 32; number /= 32) {
        buffer_append_byte(text, (uint8_t)digits[32 + number % 32]);
    }
    buffer_append_byte(text, (uint8_t)digits[number]);
}

// Bit 0 says that a count follows, and bit 1 is the sign.
static void flush(ReportSeries *series) {
    if (series->repeats > 0) {
        const uint64_t size = (uint64_t)(series->step < 0 ? -series->step : series->step);
        write_number(&series->text, size << 2 | (uint64_t)(series->step < 0) << 1 | (series->repeats > 1));
    }
    if (series->repeats > 1) {
        write_number(&series->text, series->repeats);
    }
    series->repeats = 0;
}

void series_add(ReportSeries *series, int64_t value) {
    if (value - series->last != series->step) {
        flush(series);
        series->step = value - series->last;
    }
    series->repeats++;
    series->last = value;
}

json_t *series_take(ReportSeries *series) {
    flush(series);
    json_t *string = series->text.failed ? NULL : json_string(buffer_text(&series->text));
    buffer_free(&series->text);
    *series = (ReportSeries){0};
    return string;
}
