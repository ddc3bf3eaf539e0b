// What all formats share: round trips, safe writing, and limits. Also .sol and .r08 as files.
#include <string.h>
#include <zlib.h>

#include "base/file.h"
#include "base/random.h"
#include "movie/fixtures.h"

static void random_movies_survive_every_format(void **state) {
    (void)state;
    static const char *const paths[] = {"r.fm2", "r.bk2", "r.txt", "r.sol", "r.r08", "r.fm3", "r.tasproj"};
    static const Input pads[] = {0xFF, 0xFF00FF, 0xFFFFFFFF};
    Random random = {1};
    for (size_t round = 0; round < COUNT_OF(paths) * COUNT_OF(pads) * 2; round++) {
        const char *path = paths[round % COUNT_OF(paths)];
        const bool records = path_has_extension(path, ".r08");
        const Input buttons = pads[round % COUNT_OF(pads)];
        const Input mask = records ? buttons & pads[1] : buttons | INPUT_RESET | INPUT_POWER;
        Movie movie;
        movie_init(&movie);
        movie.setup.unplugged[1] = buttons == pads[0];
        movie.setup.four_score = buttons == pads[2];
        Error error;
        for (uint32_t left = 1 + random_below(&random, 200); left > 0; left--) {
            assert_ok(movie_append(&movie, &(Input){random_next(&random) & mask}, 1, &error), error);
        }
        assert_ok(movie_write(&movie, path, NULL, NULL, &movie.warnings, &error), error);
        Movie again = movie_from(path);
        check_inputs(&again, movie.inputs, movie.frames);
        assert_true(records || again.setup.unplugged[1] == movie.setup.unplugged[1]);
        movie_free(&again);
        movie_free(&movie);
    }
}

static void a_sol_has_exact_letters(void **state) {
    (void)state;
    Movie movie = movie_of_text("a.sol", "|..|....S...|\r\n\r\n|Pr|U....s.A|");
    assert_inputs(movie, PAD_START, INPUT_POWER | INPUT_RESET | PAD_UP | PAD_SELECT | PAD_A);
    movie_free(&movie);
    assert_stderr(0, "power-on is assumed", "frameshave convert a.sol b.sol");
    assert_string_equal(shell("cat b.sol").out, "|..|....S...|\n|Pr|U....s.A|\n");
    movie = movie_of_text("four.sol", "|..|........|.......A|........|........|\n");
    assert_inputs(movie, PAD_A << 8);
    movie_free(&movie);
    write_text("empty.sol", "\n");
    assert_unreadable("empty.sol", "no frames");
    write_text("bad.sol", "|..|........|\n|..|....T...|\n");
    assert_unreadable("bad.sol", "line 2: a NES frame must read |Pr|UDLRSsBA|");
}

static void a_sol_follows_its_prefix(void **state) {
    (void)state;
    write_text("first.sol", "|..|.......A|\n");
    write_text("rest.sol", "|..|......B.|\n");
    const Outcome outcome =
        shell("frameshave convert rest.sol all.sol --prefix first.sol >/dev/null && cat all.sol");
    assert_string_equal(outcome.out, "|..|.......A|\n|..|......B.|\n");
    assert_string_equal(outcome.err, "");
    write_text("first.fm2", FM2_HEAD);
    assert_stderr(2, "resync the prefix", "frameshave convert rest.sol all.sol --prefix first.fm2");
}

static void an_r08_has_a_in_its_top_bit(void **state) {
    (void)state;
    Movie movie = movie_of_text("a.r08", "\x80\x01\x10\x40");
    assert_inputs(movie, PAD_A | PAD_RIGHT << 16, PAD_START | PAD_B << 16);
    movie_free(&movie);
    assert_stderr(0, "will not sync", "frameshave convert a.r08 a.fm2");
    write_text("odd.r08", "\1\2\3");
    assert_unreadable("odd.r08", "two bytes a record");
    write_text("reset.fm2", FM2_HEAD "|0|........|||\n|1|........|||\n");
    assert_stderr(2, "frame 1 presses Reset", "frameshave convert reset.fm2 reset.r08");
    assert_false(file_exists("reset.r08"));
}

static void reads_a_zipped_movie(void **state) {
    (void)state;
    write_text("inner.fm2", FM2_HEAD "|0|.......A|||\n");
    assert_int_equal(shell("frameshave convert inner.fm2 inner.bk2").status, 0);
    zip_file("download.zip", "run.bk2", "inner.bk2");
    Movie movie = movie_from("download.zip");
    assert_inputs(movie, PAD_A);
    movie_free(&movie);
    assert_int_equal(json_field(shell_json("frameshave info download.zip --json"), "frames"), 1);
    write_text("inner.fm2", FM2_HEAD "|0|..A|||\n");
    zip_file("damaged.zip", "run.fm2", "inner.fm2");
    assert_stderr(2, "pad 1 has 3 columns", "frameshave info damaged.zip");
}

static bool reject(void *context, Movie *written, Error *error) {
    *(size_t *)context = written->frames;
    return FAIL(error, "not good enough");
}

static void a_bad_movie_never_replaces_a_good_one(void **state) {
    (void)state;
    Movie movie = movie_of_text("in.fm2", FM2_HEAD "|0|.......A|||\n");
    assert_int_equal(shell("mkdir out && echo good > out/kept.fm2").status, 0);
    size_t seen = 0;
    Error error;
    assert_false(movie_write(&movie, "out/kept.fm2", reject, &seen, &movie.warnings, &error));
    assert_int_equal(seen, 1);
    movie.inputs[0] = PAD_A << 16;
    assert_false(movie_write(&movie, "out/kept.fm2", NULL, NULL, &movie.warnings, &error));
    assert_contains(error.text, "frame 0 presses P2 A");
    movie_free(&movie);
    write_random_fm2("long.fm2", "", 1000);
    assert_stderr(2, "out/kept.fm2: cannot write",
                  "trap '' XFSZ; ulimit -f 1; frameshave convert long.fm2 out/kept.fm2");
    assert_string_equal(shell("cat out/*").out, "good\n");
    assert_stderr(2, "would replace the input", "frameshave convert in.fm2 ./in.fm2");
    assert_stderr(2, "is written as", "frameshave convert in.fm2 out.fcm");
}

// ASan reserves terabytes of address space.
#if defined(__SANITIZE_ADDRESS__) || defined(__clang__)
#define CAPPED "frameshave "
#else
#define CAPPED "ulimit -v 200000; frameshave "
#endif

static void append_little(Buffer *zip, uint64_t value, size_t width) {
    for (size_t i = 0; i < width; i++) {
        buffer_append_byte(zip, (uint8_t)(value >> 8 * i));
    }
}

// A member that inflates to 2 GiB of zeros, whatever size it claims.
static void write_bomb(const char *path, const char *name, uint32_t claimed) {
    static uint8_t zeros[1 << 20];
    uint8_t block[2048];
    z_stream stream = {
        .next_in = zeros, .avail_in = sizeof zeros, .next_out = block, .avail_out = sizeof block};
    assert_int_equal(deflateInit2(&stream, 9, Z_DEFLATED, -15, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FULL_FLUSH), Z_OK);
    const size_t size = stream.total_out;
    deflateEnd(&stream);
    Buffer zip = {0};
    size_t directory = 0;
    for (int central = 0; central < 2; central++) {
        directory = zip.size;
        buffer_append(&zip, central ? "PK\1\2\24\0" : "PK\3\4", central ? 6 : 4);
        buffer_append(&zip, "\24\0\0\0\10\0\0\0\0\0\0\0\0\0", 14);
        append_little(&zip, 2048 * size + ((uint64_t)claimed << 32), 8);
        append_little(&zip, strlen(name), 4);
        buffer_append(&zip, zeros, central ? 14 : 0);
        buffer_append_text(&zip, name);
        for (int copy = 0; !central && copy < 2048; copy++) {
            buffer_append(&zip, block, size);
        }
    }
    const size_t end = zip.size;
    buffer_append(&zip, "PK\5\6\0\0\0\0\1\0\1\0", 12);
    append_little(&zip, end - directory + ((uint64_t)directory << 32), 8);
    append_little(&zip, 0, 2);
    write_bytes(path, zip.data, zip.size);
    buffer_free(&zip);
}

static void refuses_bombs_under_a_memory_cap(void **state) {
    (void)state;
    write_bomb("bomb.zip", "game.nes", 1U << 31);
    assert_stderr(2, "bomb.zip: game.nes: it unpacks to more than the limit", CAPPED "play bomb.zip");
    write_bomb("liar.zip", "game.nes", 24592);
    assert_stderr(2, "liar.zip: game.nes: it is damaged", CAPPED "play liar.zip");
    write_bomb("bomb.bk2", "Input Log.txt", 1U << 31);
    assert_stderr(2, "bomb.bk2: Input Log.txt: it unpacks to more than the limit", CAPPED "info bomb.bk2");
    assert_int_equal(
        shell("yes \"$(printf 'PK\\1\\2')\" | head -n 70000 | (printf 'PK\\3\\4'; cat) > many.zip").status,
        0);
    assert_stderr(2, "limit of 65536 files", CAPPED "play many.zip");
}

static void refuses_huge_files_under_a_memory_cap(void **state) {
    (void)state;
    assert_int_equal(shell("truncate -s 8G huge.fm2 huge.nes; truncate -s 9M long.r08; "
                           "yes 'comment again' | head -c 5000000 > wordy.fm2")
                         .status,
                     0);
    assert_stderr(2, "huge.fm2: the file is larger than the limit", CAPPED "info huge.fm2");
    assert_stderr(2, "huge.nes: the file is larger than the limit", CAPPED "play huge.nes");
    assert_stderr(2, "longer than the limit of 4194304 frames", CAPPED "info long.r08");
    assert_stderr(2, "the header is larger than the limit", CAPPED "info wordy.fm2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_movies_survive_every_format),
        cmocka_unit_test(a_sol_has_exact_letters),
        cmocka_unit_test(a_sol_follows_its_prefix),
        cmocka_unit_test(an_r08_has_a_in_its_top_bit),
        cmocka_unit_test(reads_a_zipped_movie),
        cmocka_unit_test(a_bad_movie_never_replaces_a_good_one),
        cmocka_unit_test(refuses_bombs_under_a_memory_cap),
        cmocka_unit_test(refuses_huge_files_under_a_memory_cap),

    };
    return RUN_TESTS(tests);
}
