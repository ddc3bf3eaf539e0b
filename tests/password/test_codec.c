// Decoding, encoding and listing must agree with one another, and with the games' algorithms written out.
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "support/expect.h"
#include "workbench/password/decode.h"
#include "workbench/password/encode.h"

static Codec *open_codec(const char *game, const char *revision) {
    Error error;
    Codec *codec = codec_load(game, revision, &error);
    assert_ok(codec, error);
    return codec;
}

static PasswordList list_all(const Codec *codec) {
    Error error;
    PasswordList list;
    const FieldSelection all = selection_of_all(codec);
    assert_ok(password_list(codec, &all, 0, &list, &error), error);
    return list;
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(left, right);
}

static bool is_listed(const PasswordList *list, const char *text) {
    return bsearch(text, list->texts.data, list->count, list->stride, compare_texts) != NULL;
}

static bool is_valid(const Codec *codec, const char *text) {
    Error error;
    DecodedPassword decoded;
    assert_ok(password_decode(codec, text, &decoded, &error), error);
    return decoded.valid;
}

// Tries every text of `length` symbols.
static void assert_list_is_all_that_decodes(const char *game, const char *symbols, size_t length) {
    Codec *codec = open_codec(game, NULL);
    PasswordList list = list_all(codec);
    const size_t base = strlen(symbols);
    size_t valid = 0;
    for (size_t number = 0;; number++) {
        char text[PASSWORD_TEXT_SIZE] = "";
        size_t rest = number;
        for (size_t i = 0; i < length; i++, rest /= base) {
            text[i] = symbols[rest % base];
        }
        if (rest > 0) {
            break;
        }
        valid += is_listed(&list, text);
        assert_int_equal(is_valid(codec, text), is_listed(&list, text));
    }
    assert_true(valid > 0);
    assert_int_equal(valid, list.count);
    buffer_free(&list.texts);
    codec_free(codec);
}

static void bubble_bobble_lists_the_published_passwords(void **state) {
    (void)state;
    const char *text = shell("frameshave password list bubble-bobble").out;
    char digest[SHA256_DIGEST_STRING_LENGTH];
    assert_string_equal(SHA256Data((const uint8_t *)text, strlen(text), digest),
                        "68acc7687f7b04df04ebfd49a7f292398420dc41db8c7db118854c59efbbc8ef");
    assert_list_is_all_that_decodes("bubble-bobble", "ABCDEFGHIJ", 5);
    assert_int_equal(
        strtol(shell("frameshave password list bubble-bobble --fields | cut -f 2-4 | sort -u | wc -l").out,
               NULL, 10),
        1718);
}

// Every kind of layer, with stray bits wherever they can arise.
static void a_users_codec_lists_all_that_decodes(void **state) {
    (void)state;
    write_text("mine.lua",
               "return { alphabet = { symbols = 'ABCDEF', groups = { 6 } }, layers = {\n"
               "  { kind = 'add_key', key = { 1, 4 }, modulo = 6 },\n"
               "  { kind = 'fields', fields = { { name = 'turn', at = '5.0-1' } } },\n"
               "  { kind = 'rotate', left = 'turn * 3', bits = 2, length = 10 },\n"
               "  { kind = 'xor_chain' },\n"
               "  { kind = 'add_key', key = { 5, 2, 3 }, xor = true },\n"
               "  { kind = 'regroup', from = 2, to = 4, order = 'little' },\n"
               "  { kind = 'checksum', at = '2.0-1', of = '0 1', plus = 'turn', xor = true, modulo = 4 },\n"
               "  { kind = 'fields', fields = { { name = 'x', at = '0 1.0-1@2', max = 13 } } } },\n"
               "  rules = { { test = 'x ~= 7', message = 'unlucky' } } }");
    assert_list_is_all_that_decodes("mine.lua", "ABCDEF", 6);
}

// With symbols 0 to 9, the password is x, y and then (x + y + PLUS) % 10.
static void write_digit_codec(const char *plus, const char *rule) {
    write_text("digits.lua",
               format_text("return { alphabet = { symbols = '0123456789', groups = { 3 } }, layers = {\n"
                           "  { kind = 'checksum', at = '2', of = '0 1', plus = '%s', modulo = 10 },\n"
                           "  { kind = 'fields', fields = { { name = 'x', at = '0', max = 9 },\n"
                           "    { name = 'y', at = '1', max = 5, flags = { 'a', 'b', 'c' } } } } },\n"
                           "  rules = { { test = '%s', message = 'unlucky \xA1' } } }",
                           plus, rule));
}

static void tests_see_the_checksum(void **state) {
    (void)state;
    write_digit_codec("0", "checksum ~= 7");
    assert_list_is_all_that_decodes("digits.lua", "0123456789", 3);
    assert_says(1, "unlucky", "frameshave password encode digits.lua x=3 y=4");
    assert_says(1, "unlucky \xC2\xA1", "frameshave password decode digits.lua 347 --json");
    assert_string_equal(shell("frameshave password list digits.lua y=1..2 --where 'checksum == 3'").out,
                        "123\n213\n");
}

static void negative_amounts_wrap(void **state) {
    (void)state;
    write_digit_codec("-5", "true");
    assert_string_equal(shell("frameshave password encode digits.lua x=1 y=2").out, "128\n");
    write_text("ring.lua", "return { alphabet = { symbols = '01', groups = { 7 } }, layers = {\n"
                           "  { kind = 'rotate', left = '-1' },\n"
                           "  { kind = 'fields', fields = { { name = 'x', at = '0-6' } } } } }");
    assert_string_equal(shell("frameshave password encode ring.lua x=2").out, "1000000\n");
}

static void a_value_above_its_maximum_is_never_encoded(void **state) {
    (void)state;
    write_digit_codec("0", "true");
    assert_says(1, "larger than", "frameshave password encode digits.lua y=b,c");
    assert_says(1, "larger than", "frameshave password encode digits.lua --from 178 x=2");
}

// No symbol has bit 3 together with another, and 9^20 choices of unused cells come first.
static void encoding_says_when_it_gives_up(void **state) {
    (void)state;
    write_text("one.lua", "return { alphabet = { symbols = '012345678', groups = { 22 } }, layers = {\n"
                          "{ kind = 'fields', fields = { { name = 'x', at = '20.0 20.3' } } } } }");
    assert_says(2, "4194304 tries", "frameshave password encode one.lua x=3");
}

// The game's decoder, step for step.
static bool punch_out_accepts(const char *text) {
    static const int key[] = {6, 3, 5, 7, 9, 0, 1, 4, 2, 8};
    static const int rotations[3][3] = {{1, 2, 0}, {2, 0, 1}, {0, 1, 2}};
    int d[10];
    for (int i = 0; i < 10; i++) {
        d[i] = (text[i] - '0' + 10 - key[i]) % 10;
    }
    const int r = d[9] & 3;
    for (int turn = 0; turn < r; turn++) {
        const int carried = d[9] & 4;
        for (int i = 9; i >= 0; i--) {
            d[i] = d[i] >> 1 | (i > 0 ? (d[i - 1] & 1) << 2 : carried);
        }
    }
    int g[5];
    for (size_t i = 0; i < 5; i++) {
        g[i] = d[2 * i] << 3 | d[2 * i + 1];
    }
    const int w1 = (g[0] & 12) | (g[1] & 3);
    const int k0 = (g[1] & 12) | (g[0] & 3);
    const int k1 = (g[2] & 12) | (g[3] & 3);
    const int w0 = (g[3] & 12) | (g[2] & 3);
    const int losses = g[4] >> 4 & 3;
    const int circuit = g[4] >> 2 & 3;
    const int c = (g[0] & 48) | (g[1] >> 2 & 12) | (g[2] >> 4 & 3) | (g[3] << 2 & 192);
    const int a = w1 > 0 ? w1 : w0;
    return w1 < 10 && w0 < 10 && k1 < 10 && k0 < 10 && losses < 3 && circuit < 3 &&
           r == rotations[circuit][losses] && c == 255 - (w1 + w0 + k1 + k0 + losses) &&
           (w1 > 0 || w0 >= 3) && (a > k1 || (a == k1 && w0 >= k0));
}

static void punch_out_lists_the_published_number(void **state) {
    (void)state;
    Codec *codec = open_codec("punch-out", NULL);
    PasswordList list = list_all(codec);
    assert_int_equal(list.count, 853664);
    Random random = {1};
    for (size_t i = 0; i < list.count; i++) {
        assert_true(punch_out_accepts(password_list_at(&list, i)));
        assert_true(i == 0 || strcmp(password_list_at(&list, i - 1), password_list_at(&list, i)) < 0);
    }
    for (size_t i = 0; i < list.count; i += 17) {
        char near[11];
        memcpy(near, password_list_at(&list, i), sizeof near);
        near[random_below(&random, 10)] = (char)('0' + random_below(&random, 10));
        assert_int_equal(is_valid(codec, near), punch_out_accepts(near));
    }
    buffer_free(&list.texts);
    codec_free(codec);
}

static void assert_round_trips(const char *game, const char *revision) {
    Codec *codec = open_codec(game, revision);
    Random random = {2};
    size_t encoded = 0;
    for (int round = 0; round < 300; round++) {
        FieldValues values = {0};
        for (size_t i = 0; i < codec->field_count; i++) {
            values.at[i] = (uint32_t)(random_next(&random) % ((uint64_t)codec->fields[i].max + 1));
        }
        const FieldSelection selection = selection_of_one(codec, &values);
        Error error;
        PasswordCells cells;
        DecodedPassword decoded;
        bool found = false;
        assert_ok(password_encode(codec, &selection, &cells, &found, &error), error);
        assert_ok(!found ||
                      password_decode(codec, notation_write(codec, &cells, true).text, &decoded, &error),
                  error);
        for (size_t i = 0; found && i < codec->field_count; i++) {
            assert_true(decoded.valid);
            assert_true(codec->fields[i].role != FIELD_FREE || decoded.values.at[i] == values.at[i]);
        }
        encoded += found;
    }
    assert_true(encoded > 100);
    codec_free(codec);
}

static void decoding_undoes_encoding(void **state) {
    (void)state;
    assert_round_trips("bubble-bobble", NULL);
    assert_round_trips("metroid", NULL);
    assert_round_trips("mega-man-2", NULL);
    assert_round_trips("punch-out", NULL);
    assert_round_trips("kid-icarus", "prg0");
    assert_round_trips("kid-icarus", "prg1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bubble_bobble_lists_the_published_passwords),
        cmocka_unit_test(a_users_codec_lists_all_that_decodes),
        cmocka_unit_test(tests_see_the_checksum),
        cmocka_unit_test(negative_amounts_wrap),
        cmocka_unit_test(a_value_above_its_maximum_is_never_encoded),
        cmocka_unit_test(encoding_says_when_it_gives_up),
        cmocka_unit_test(punch_out_lists_the_published_number),
        cmocka_unit_test(decoding_undoes_encoding),
    };
    return RUN_TESTS(tests);
}
