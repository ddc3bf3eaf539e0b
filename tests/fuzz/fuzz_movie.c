// Every movie format. What is read must be read the same after a rewrite.
//
// A fuzzer cannot get past a zip's CRCs, so the bytes are also zipped as the members of a .bk2, with a form
// feed between one member and the next.
#include <string.h>

#include "base/archive.h"
#include "base/bytes.h"
#include "fuzz.h"
#include "movie/facts.h"

enum { LONGEST_REWRITE = 1000, FCM_FRAMES = 12 };

static void check_rewrite(const Movie *movie, const char *path) {
    Error error;
    const MovieFormat *format = movie_format_of(path, &error);
    Buffer bytes = {0};
    Movie again;
    assert(format->write(movie, &bytes, &error));
    assert(movie_parse(&again, format, path, bytes.data, bytes.size, &error));
    assert(again.frames == movie->frames);
    assert(movie->frames == 0 || memcmp(again.inputs, movie->inputs, movie->frames * sizeof(Input)) == 0);
    movie_free(&again);
    buffer_free(&bytes);
}

static void try_movie(const char *path, const uint8_t *data, size_t size) {
    Error error;
    Movie movie;
    if (!movie_parse(&movie, movie_format_of(path, &error), path, data, size, &error)) {
        return;
    }
    if (movie.frames <= LONGEST_REWRITE) {
        json_t *facts = json_object();
        facts_of_movie(&movie, facts);
        json_decref(facts);
    }
    if (movie.frames <= LONGEST_REWRITE && movie_is_nes(&movie) && movie_check_usable(&movie, &error)) {
        check_rewrite(&movie, movie.notes.markers.size > 0 ? "again.fm3" : "again.fm2");
        // Zipping is slow, so only movies that came from a zip or a log go back into one.
        if (movie.format->any_system) {
            check_rewrite(&movie, "again.bk2");
        }
    }
    movie_free(&movie);
}

static void try_as_members(Span rest) {
    static const char *const names[] = {"Header.txt",   "Input Log.txt", "SyncSettings.json",
                                        "Comments.txt", "Subtitles.txt", "MovieSaveRam.bin"};
    Buffer contents[COUNT_OF(names)];
    ArchiveMember members[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Span text = span_cut(&rest, '\f');
        contents[i] = (Buffer){.data = (uint8_t *)text.start, .size = text.length};
        members[i] = (ArchiveMember){names[i], &contents[i]};
    }
    Buffer zip = {0};
    Error error;
    assert(archive_build(members, COUNT_OF(members), &zip, &error));
    try_movie("zipped.bk2", zip.data, zip.size);
    buffer_free(&zip);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const paths[] = {"a.fm2", "a.tasproj", "a.txt", "a.sol"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        try_movie(paths[i], data, size);
    }
    // A few bytes of .fcm can stand for millions of frames, which would take most of the time.
    if (size < FCM_FRAMES + 4 || bytes_little(data + FCM_FRAMES, 4) <= LONGEST_REWRITE) {
        try_movie("a.fcm", data, size);
    }
    if (size < 32) {
        try_movie("a.r08", data, size);
    }
    if (size > 0 && memchr(data, '\f', size)) {
        try_as_members((Span){(const char *)data, size});
    }
    return 0;
}
