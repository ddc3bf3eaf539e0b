#include "report/search_log.h"

// Each sample but the newest is at least `spacing` after the one before.
static void keep(ReportLog *log, ReportSample sample) {
    const ReportSample *end = log->samples + log->count;
    log->count -= log->count >= 2 && end[-1].seconds <= end[-2].seconds + log->spacing;
    log->samples[log->count++] = sample;
}

void report_log_add(ReportLog *log, ReportSample sample) {
    if (log->count == REPORT_SAMPLE_LIMIT) {
        log->spacing = 2 * (sample.seconds - log->samples->seconds) / REPORT_SAMPLE_LIMIT;
        log->count = 0;
        for (size_t i = 0; i < REPORT_SAMPLE_LIMIT; i++) {
            keep(log, log->samples[i]);
        }
    }
    keep(log, sample);
}
