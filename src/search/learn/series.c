#include "search/learn/series.h"

bool series_open(TrialSeries *series, TrialRunner *runner, uint32_t count, uint32_t frames, RowList watched) {
    const size_t trace_size = (size_t)frames * watched.count;
    *series = (TrialSeries){trials_alloc(runner, count, sizeof(TrialRun)),
                            trials_alloc(runner, count, frames * sizeof(Input)), count, frames, watched};
    uint8_t *traces = trials_alloc(runner, count, trace_size);
    if (!series->trials || !series->scripts || !traces) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        series->trials[i] = (TrialRun){.inputs = series_script(series, i), .trace = traces + i * trace_size};
    }
    return true;
}
