#include "movie/movie_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/archive.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "machine/nes/buttons.h"
#include "movie/formats/formats.h"

static const MovieFormat formats[] = {
    {".fm2", EMULATOR_FCEUX, .has_header = true, .read = fm2_read, .write = fm2_write},
    {".fm3", EMULATOR_FCEUX, .has_header = true, .project = true, .read = fm2_read, .write = fm3_write},
    {".fcm", EMULATOR_FCEUX, .has_header = true, .read = fcm_read},
    {".bk2", EMULATOR_NESHAWK, .has_header = true, .any_system = true, .read = bk2_read, .write = bk2_write},
    {".tasproj", EMULATOR_NESHAWK, .has_header = true, .project = true, .any_system = true,
     .read = tasproj_read, .write = tasproj_write},
    {".txt", EMULATOR_NESHAWK, .any_system = true, .read = input_log_read, .write = input_log_write},
    {".sol", EMULATOR_QUICKNES, .for_programs = true, .read = sol_read, .write = sol_write},
    {".r08", EMULATOR_CONSOLE, .by_poll = true, .read = r08_read, .write = r08_write},
    {".p1r", EMULATOR_NESHAWK, .for_programs = true, .is_recording = true, .read = p1r_read,
     .write = p1r_write},
    {".csv", EMULATOR_NESHAWK, .for_programs = true, .read = table_read, .write = table_write},
};

const MovieFormat *movie_format_of(const char *path, Error *error) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (path_has_extension(path, formats[i].extension)) {
            return &formats[i];
        }
    }
    error_set(error, "%s: a movie's name must end in one of", path);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        error_set(error, "%s %s", error->text, formats[i].extension);
    }
    return NULL;
}

const MovieFormat *movie_output_format(const char *path, Error *error) {
    const MovieFormat *format = movie_format_of(path, error);
    if (!format || !format->write) {
        error_set(error,
                  "%s: a movie is written as .fm2, .fm3, .bk2, .tasproj, .txt, .sol, .r08, .p1r or .csv; end "
                  "the name in "
                  "one of those",
                  path);
        return NULL;
    }
    return format;
}

bool movie_format_serves(const MovieFormat *format, Emulator emulator) {
    // A .bk2 or .tasproj names one of two cores.
    return emulator == format->emulator ||
           (format->has_header && format->emulator == EMULATOR_NESHAWK && emulator == EMULATOR_QUICKNES);
}

bool movie_parse(Movie *movie, const MovieFormat *format, const char *path, const uint8_t *bytes, size_t size,
                 Error *error) {
    movie_init(movie);
    movie->format = format;
    movie->setup.emulator = format->emulator;
    movie->path = memory_format(error, "%s", path);
    // Without a header, a failed export would pass for a movie.
    if (!movie->path || !format->read(movie, bytes, size, error) ||
        !(format->has_header || movie->frames > 0 || FAIL(error, "it holds no frames"))) {
        movie_free(movie);
        return FAIL_IN(error, "%s", path);
    }
    return true;
}

// A .txt in a zip is more likely a read-me.
static bool is_movie_name(const char *name) {
    Error unused;
    return movie_format_of(name, &unused) && !path_has_extension(name, ".txt") &&
           !path_has_extension(name, ".csv");
}

// A project's greenzone can be far larger than the limit, and comes after all that is wanted.
static bool read_project(Movie *movie, const MovieFormat *format, const char *path, Error *error) {
    Buffer bytes = {0};
    const bool read = file_read_start(path, MOVIE_FILE_LIMIT, &bytes, error) &&
                      movie_parse(movie, format, path, bytes.data, bytes.size, error);
    buffer_free(&bytes);
    return read;
}

bool movie_read(Movie *movie, const char *path, Error *error) {
    static const FileKind kind = {"movie", is_movie_name, .may_be_zip = true, .limit = MOVIE_FILE_LIMIT};
    *movie = (Movie){0};
    const MovieFormat *named = movie_format_of(path, &(Error){""});
    if (named && named->project && file_exists(path)) {
        return read_project(movie, named, path, error);
    }
    Buffer bytes = {0};
    char *name = archive_load(path, &kind, &bytes, error);
    const MovieFormat *format = name ? movie_format_of(name, error) : NULL;
    const bool read = format && movie_parse(movie, format, path, bytes.data, bytes.size, error);
    free(name);
    buffer_free(&bytes);
    return read;
}

static bool read_and_warn(Movie *movie, const char *path, Buffer *warnings, Error *error) {
    if (!movie_read(movie, path, error)) {
        return false;
    }
    buffer_append(warnings, movie->warnings.data, movie->warnings.size);
    return true;
}

static bool join(Movie *movie, const Movie *rest, Error *error) {
    if (!movie_check_usable(movie, error) || !movie_check_usable(rest, error)) {
        return false;
    }
    if (!movie_is_nes(movie) || !movie_is_nes(rest) || movie->format->by_poll != rest->format->by_poll) {
        return FAIL(error, "%s: a prefix joins only two NES movies, of which both or neither must be an .r08",
                    rest->path);
    }
    if (movie->setup.emulator != rest->setup.emulator) {
        return FAIL(error, "%s: it has %s timing, but its prefix %s has %s timing; resync the prefix first",
                    rest->path, emulator_names[rest->setup.emulator], movie->path,
                    emulator_names[movie->setup.emulator]);
    }
    movie->setup.unplugged[1] &= rest->setup.unplugged[1];
    return movie_append(movie, rest->inputs, rest->frames, error) || FAIL_IN(error, "%s", rest->path);
}

bool movie_load(Movie *movie, const char *path, const char *prefix, Buffer *warnings, Error *error) {
    Movie rest = {0};
    const bool loaded =
        read_and_warn(movie, prefix ? prefix : path, warnings, error) &&
        (!prefix || (read_and_warn(&rest, path, warnings, error) && join(movie, &rest, error)));
    if (loaded && !prefix && movie->format->read == sol_read && movie_is_nes(movie)) {
        warnings_add(warnings, path,
                     "a .sol does not say where it starts, so power-on is assumed; if its .jaffar file names "
                     "an initial sequence, give that with --prefix");
    }
    if (!loaded) {
        movie_free(movie);
    }
    movie_free(&rest);
    return loaded;
}

// `written` must have the same buttons on the same bits.
static bool check_same_inputs(const Movie *movie, const Movie *written, Error *error) {
    for (size_t frame = 0; frame < MAX(movie->frames, written->frames); frame++) {
        const Input lost = movie_input(movie, frame) ^ movie_input(written, frame);
        if (lost) {
            return FAIL(error, "frame %zu presses %s, which a %s cannot hold with this movie's controllers",
                        frame, movie_button_name(movie, lost), written->format->extension);
        }
    }
    return true;
}

static bool has_hash(const Movie *movie) {
    return movie->md5.kind || movie->sha1.kind || movie->crc32.kind;
}

static void warn_of_losses(const Movie *movie, const Movie *written, Buffer *warnings) {
    const MovieSetup *before = &movie->setup;
    const MovieSetup *after = &written->setup;
    const MovieNotes *notes = &movie->notes;
    const struct {
        bool lost;
        const char *what;
    } losses[] = {
        {before->ram_fill != after->ram_fill, "the movie's power-on RAM"},
        {before->save_ram.size != after->save_ram.size, "the saved game that the movie starts with"},
        {before->region != after->region, "the movie's region"},
        {written->format->has_header && has_hash(movie) && !has_hash(written),
         "the kind of ROM hash that the movie has; give --rom"},
        {!written->format->has_header && notes->authors.size + notes->subtitles.size > 0,
         "authors, comments or subtitles"},
        {notes->markers.size > 0 && written->notes.markers.size == 0,
         "the project's markers; a .tasproj or an .fm3 can"},
        {notes->branch_count > written->notes.branch_count,
         "the project's branches, which need the same editor, core and controllers"},
        {movie->extras.name[0] && !written->extras.name[0], movie->extras.name},
        {before->plain_port[0] != after->plain_port[0] || before->plain_port[1] != after->plain_port[1],
         "a Four Score on one port"},
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        if (losses[i].lost) {
            warnings_add(warnings, written->path, "this file cannot hold %s", losses[i].what);
        }
    }
}

static bool read_back(const FileWriter *writer, const Buffer *sent, const MovieFormat *format,
                      const char *path, Movie *written, Error *error) {
    if (fwrite(buffer_text(sent), 1, sent->size, writer->stream) != sent->size ||
        fflush(writer->stream) != 0) {
        return FAIL(error, "%s: cannot write it: %s", path, strerror(errno));
    }
    // What went into a pipe or a device cannot be read again.
    Buffer stored = {0};
    const Buffer *bytes = writer->temporary ? &stored : sent;
    const bool read =
        (!writer->temporary || file_read(writer->temporary, MOVIE_FILE_LIMIT, &stored, error)) &&
        movie_parse(written, format, path, bytes->data, bytes->size, error);
    buffer_free(&stored);
    return read;
}

static bool encode(const Movie *movie, const MovieFormat *format, Buffer *bytes, Error *error) {
    const bool of_program = strcmp(movie->system, MOVIE_PROGRAM_SYSTEM) == 0;
    if (format->for_programs && (of_program || format->write != sol_write)) {
        return of_program ? format->write(movie, bytes, error)
                          : FAIL(error, "a %s holds only movies of native programs", format->extension);
    }
    if (!movie_is_nes(movie) || movie->extras.name[0]) {
        return format->any_system || movie_is_nes(movie)
                   ? format->write(movie, bytes, error)
                   : FAIL(error, "a %s holds only NES movies; write this %s movie as a .bk2",
                          format->extension, movie->system);
    }
    Movie usual;
    const bool encoded = movie_copy(&usual, movie, movie->frames, error) &&
                         movie_use_buttons(&usual, nes_button_names, error) &&
                         format->write(&usual, bytes, error);
    movie_free(&usual);
    return encoded;
}

bool movie_write(const Movie *movie, const char *path, MovieCheck *check, void *context, Buffer *warnings,
                 Error *error) {
    const MovieFormat *format = movie_output_format(path, error);
    if (!format) {
        return false;
    }
    Buffer bytes = {0};
    FileWriter writer = {0};
    Movie written = {0};
    bool good =
        ((encode(movie, format, &bytes, error) && buffer_ok(&bytes, error)) || FAIL_IN(error, "%s", path)) &&
        file_begin(&writer, path, error) && read_back(&writer, &bytes, format, path, &written, error) &&
        ((movie_use_buttons_of(&written, movie, error) && check_same_inputs(movie, &written, error)) ||
         FAIL_IN(error, "%s", path));
    if (good) {
        warn_of_losses(movie, &written, warnings);
    }
    good = good && (!check || check(context, &written, error)) && file_commit(&writer, error);
    file_abandon(&writer);
    movie_free(&written);
    buffer_free(&bytes);
    return good;
}
