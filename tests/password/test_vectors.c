// The five shipped codecs against published and independently made passwords, through the program.
#include "support/expect.h"

static json_t *decode(const char *game, const json_t *row) {
    return shell_json("frameshave password decode %s --json -- '%s' 2>/dev/null; test $? -le 1", game,
                      vector_text(row, "password"));
}

static const json_t *fields_of(const json_t *result) {
    return json_object_get(result, "fields");
}

static void bubble_bobble_encodes(void **state) {
    (void)state;
    VECTORS_EACH("password/vectors/bubble-encode.tsv", row) {
        assert_columns(
            shell_json("frameshave password encode bubble-bobble level=%s super=%s extra=%s --json",
                       vector_text(row, "level"), vector_text(row, "super"), vector_text(row, "extra")),
            row, COLUMNS("password"));
    }
}

static void bubble_bobble_decodes(void **state) {
    (void)state;
    VECTORS_EACH("password/vectors/bubble-decode.tsv", row) {
        const json_t *result = decode("bubble-bobble", row);
        assert_columns(result, row, COLUMNS("valid"));
        if (vector_number(row, "valid")) {
            assert_columns(fields_of(result), row, COLUMNS("level", "super", "extra", "start"));
        }
    }
}

static void metroid_decodes(void **state) {
    (void)state;
    VECTORS_EACH("password/vectors/metroid.tsv", row) {
        const json_t *result = decode("metroid", row);
        assert_columns(result, row, COLUMNS("checksum_ok"));
        assert_int_equal(json_is_true(json_object_get(result, "valid")),
                         vector_number(row, "checksum_ok") || vector_number(row, "debug"));
        assert_columns(
            fields_of(result), row,
            COLUMNS("debug", "data", "shift", "checksum", "area", "suitless", "gear", "missiles", "age"));
    }
}

static void mega_man_decodes_and_encodes(void **state) {
    (void)state;
    VECTORS_EACH("password/vectors/megaman2.tsv", row) {
        const json_t *result = decode("mega-man-2", row);
        assert_columns(result, row, COLUMNS("valid"));
        if (vector_number(row, "valid")) {
            assert_columns(fields_of(result), row, COLUMNS("tanks", "defeated"));
            assert_columns(shell_json("frameshave password encode mega-man-2 tanks=%s defeated=%s --json",
                                      vector_text(row, "tanks"), vector_text(row, "defeated")),
                           row, COLUMNS("password"));
        }
    }
}

static void punch_out_decodes(void **state) {
    (void)state;
    VECTORS_EACH("password/vectors/punchout.tsv", row) {
        const json_t *result = decode("punch-out", row);
        assert_columns(result, row, COLUMNS("valid"));
        if (vector_number(row, "valid")) {
            assert_columns(result, row, COLUMNS("canonical"));
            assert_columns(fields_of(result), row, COLUMNS("wins", "losses", "kos", "circuit"));
        }
    }
}

static void kid_icarus_decodes(void **state) {
    (void)state;
    VECTORS_EACH("password/vectors/kidicarus.tsv", row) {
        const json_t *result = decode("kid-icarus", row);
        assert_columns(result, row, COLUMNS("valid_prg0", "valid_prg1"));
        assert_columns(fields_of(result), row,
                       COLUMNS("bytes", "score", "hearts", "debt", "strength", "endurance", "area",
                               "substage", "second_quest"));
        if (vector_number(row, "valid_prg1")) {
            assert_columns(
                shell_json("frameshave password encode kid-icarus --revision PRG1 --from '%s' --json",
                           vector_text(row, "password")),
                row, COLUMNS("password"));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bubble_bobble_encodes), cmocka_unit_test(bubble_bobble_decodes),
        cmocka_unit_test(metroid_decodes),       cmocka_unit_test(mega_man_decodes_and_encodes),
        cmocka_unit_test(punch_out_decodes),     cmocka_unit_test(kid_icarus_decodes),
    };
    return RUN_TESTS(tests);
}
