#include "search/learn/study.h"

bool study_series(Series *series, Study *study, uint32_t count, uint32_t frames, Rows watched) {
    const size_t trace_size = (size_t)frames * watched.count;
    *series = (Series){lab_new(&study->lab, count, sizeof(Trial)),
                       lab_new(&study->lab, count, frames * sizeof(Input)), count, frames, watched};
    uint8_t *traces = lab_new(&study->lab, count, trace_size);
    if (!series->trials || !series->scripts || !traces) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        series->trials[i] = (Trial){.inputs = series_script(series, i), .trace = traces + i * trace_size};
    }
    return true;
}

uint32_t study_address(const Study *study, uint32_t row) {
    uint32_t address = 0;
    lab_address(study->lab.machine, row, &address);
    return address;
}
