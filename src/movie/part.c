#include "movie/part.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "movie/formats/bk2.h"
#include "movie/movie_file.h"

static bool check_frames(const Movie *movie, Buffer *warnings, Error *error) {
    buffer_append(warnings, movie->warnings.data, movie->warnings.size);
    if (movie->obstacle.text[0] || movie->extras.port_bits[0] || movie->extras.port_bits[1]) {
        warnings_add(warnings, movie->path, "only its buttons are taken, and not %s", movie->extras.name);
    }
    return !movie->format->by_poll ||
           FAIL(error, "%s: an .r08 has no lines for lag frames; `convert` it with --rom first", movie->path);
}

bool movie_load_frames(Movie *movie, const char *path, Buffer *warnings, Error *error) {
    return movie_read(movie, path, error) && check_frames(movie, warnings, error);
}

// Without a header, the log does not say which system it is for, or how its core numbers the pads.
static bool read_log_as(Movie *part, const char *path, const Movie *host, Error *error) {
    movie_init(part);
    part->path = memory_format(error, "%s", path);
    part->setup = host->setup;
    part->setup.ram_pattern = part->setup.save_ram = (Buffer){0};
    movie_name_set(part->system, span_of(host->system));
    Buffer text = {0};
    const bool read = part->path && file_read(path, MOVIE_FILE_LIMIT, &text, error) &&
                      (bk2_log_read(part, text.data, text.size, bk2_ports_of(&host->setup), error) ||
                       FAIL_IN(error, "%s", path));
    buffer_free(&text);
    return read &&
           (part->frames > 0 || FAIL(error, "%s: it has no frames, which are lines that begin with |", path));
}

static bool hashes_differ(const Digest *a, const Digest *b) {
    return a->kind && b->kind && !digest_equal(a, b);
}

static void warn_of_differences(const Movie *part, const Movie *host, Buffer *warnings) {
    if (hashes_differ(&host->md5, &part->md5) || hashes_differ(&host->sha1, &part->sha1)) {
        warnings_add(warnings, part->path, "it was made for another ROM than %s", host->path);
    }
    if (host->setup.emulator != part->setup.emulator) {
        warnings_add(warnings, part->path, "it has %s timing, but %s has %s timing",
                     emulator_names[part->setup.emulator], host->path, emulator_names[host->setup.emulator]);
    }
    if (host->setup.region != part->setup.region) {
        warnings_add(warnings, part->path, "it is for another region than %s", host->path);
    }
}

static bool share_buttons(Movie *part, Movie *host, Error *error) {
    Input pressed = movie_is_nes(host) ? 0 : movie_pressed(part) & ~(INPUT_RESET | INPUT_POWER);
    for (size_t bit = 0; pressed; pressed &= pressed - 1) {
        const Span name = span_of(movie_button_name(part, pressed));
        while (bit < INPUT_BUTTON_BITS && host->buttons[bit][0]) {
            bit++;
        }
        if (bit < INPUT_BUTTON_BITS && !movie_button(host, name)) {
            movie_name_set(host->buttons[bit], name);
        }
    }
    return movie_use_buttons_of(part, host, error) || FAIL_IN(error, "%s", part->path);
}

bool movie_load_beside(Movie *part, const char *path, Movie *host, Buffer *warnings, Error *error) {
    const MovieFormat *format = movie_format_of(path, &(Error){""});
    const bool is_log = format && format->read == input_log_read;
    if (!(is_log ? read_log_as(part, path, host, error) : movie_read(part, path, error))) {
        return false;
    }
    part->format = is_log ? format : part->format;
    if (movie_is_nes(part) != movie_is_nes(host)) {
        return FAIL(error, "%s is a %s movie, but %s is a %s movie", path, part->system, host->path,
                    host->system);
    }
    warn_of_differences(part, host, warnings);
    return check_frames(part, warnings, error) && share_buttons(part, host, error);
}
