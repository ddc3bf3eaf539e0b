#include "cli/options/frames.h"

bool call_frames(const Call *call, const Movie *movie, FrameRange *range, Error *error) {
    int64_t first = 0;
    int64_t last = (int64_t)movie->frames - 1;
    if (movie->frames == 0) {
        return FAIL(error, "%s: it has no frames", movie->path);
    }
    if (!call_integer(call, "from", 0, last, &first, error) ||
        !call_integer(call, "to", first, last, &last, error)) {
        return FAIL(error, "%s; %s has frames 0 to %zu", error->text, movie->path, movie->frames - 1);
    }
    *range = (FrameRange){(size_t)first, (size_t)(last - first + 1)};
    return true;
}
