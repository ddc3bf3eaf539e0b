#include "support/expect.h"

#define PASSWORD "frameshave password "

static void takes_passwords_as_people_type_them(void **state) {
    (void)state;
    assert_says(0, "JIAIJ: valid", PASSWORD "decode Bubble-Bobble ' j i a-i j\r'");
    assert_says(0, "005 737 5423: valid", PASSWORD "decode punch-out Oo5-737 5423");
    assert_says(0, "005 737 5423: valid",
                PASSWORD "decode punch-out '005\xC2\xA0"
                         "737\xC2\xA0"
                         "5423'");
    assert_says(0, "A5 B1 B2 B3 C4 D2 D3 E4 E5: valid",
                PASSWORD "decode mega-man-2 'e5,e4, d-3 d2c4 b3 b2 b1 a5'");
    assert_says(0, "255", PASSWORD "decode metroid 'JUSTIN BAILEY ------ ------'");
    assert_says(0, "JUSTIN BAILEY ______ ______: valid",
                PASSWORD "decode metroid 'JUSTIN BAILEY              '");
    assert_says(1, "not valid", PASSWORD "decode metroid 'JUSTIN BAILEy ------ ------'");
}

static void refuses_what_cannot_be_entered(void **state) {
    (void)state;
    assert_says(2, "symbol 3 is 'K'", PASSWORD "decode bubble-bobble ABKDE");
    assert_says(2, "symbol 1 is '\xC3\xA9'", PASSWORD "decode bubble-bobble '\xC3\xA9'");
    assert_says(2, "has 24 symbols, and this has 12; write a blank as _",
                PASSWORD "decode metroid JUSTIN BAILEY");
    assert_says(2, "this has 300", PASSWORD "decode punch-out %0300d", 0);
    assert_says(2, "there is no dot at 'F1'", PASSWORD "decode mega-man-2 A1 F1");
    assert_says(2, "there is no dot at 'B'", PASSWORD "decode mega-man-2 A1 B");
    assert_says(1, "exactly 9 dots", PASSWORD "decode mega-man-2 A1 B1");
    assert_says(2, "there is no game 'zelda'", PASSWORD "decode zelda A");
    assert_says(2, "the revisions are prg0, prg1", PASSWORD "fields kid-icarus --revision 2");
}

static void tells_of_special_passwords_and_revisions(void **state) {
    (void)state;
    assert_says(1, "Mike Tyson", PASSWORD "decode punch-out 007 373 5963");
    assert_says(0, "debug mode", PASSWORD "decode metroid NARPAS SWORD0 0000zz zzzzzz");
    assert_says(1, "valid with --revision prg1", PASSWORD "decode kid-icarus '0000!RqGn700uW0L04XAu0Oq'");
    assert_says(0, "2 passwords have these fields: BBBBB BBDDD", PASSWORD "decode bubble-bobble BBDDD");
}

static void encodes_or_says_why_not(void **state) {
    (void)state;
    assert_says(0, "DEBAB", PASSWORD "encode bubble-bobble level=159 extra='$1'");
    assert_says(0, "267 853 7538", PASSWORD "encode punch-out wins=13 KOS=13 circuit=machoman");
    assert_says(0, "A1 B2 B4 C1 C5 D1 D3 E3 E5", PASSWORD "encode mega-man-2 defeated=all");
    assert_says(0, "missiles          7\n  age               4294967295",
                PASSWORD "decode metroid -- \"$(" PASSWORD
                         "encode metroid --from JUSTINBAILEY------------ missiles=7)\"");
    assert_says(1, "no symbols that spell them", PASSWORD "encode bubble-bobble level=200");
    assert_says(1, "too many knock-outs", PASSWORD "encode punch-out wins=20 kos=21");
    assert_says(2, "level: 256 is out of range", PASSWORD "encode bubble-bobble level=256");
    assert_says(2, "did you mean 'level'", PASSWORD "encode bubble-bobble levle=2");
    assert_says(2, "level needs one value", PASSWORD "encode bubble-bobble level=1..3");
    assert_says(2, "there is no 'Ice'", PASSWORD "encode mega-man-2 defeated=Air,Ice");
    assert_says(2, "start is worked out", PASSWORD "encode bubble-bobble start=5");
}

static void lists_only_what_is_small_enough(void **state) {
    (void)state;
    assert_says(2, "Still open: shift, area", PASSWORD "list metroid");
    assert_says(2, "fix some", PASSWORD "list kid-icarus area=3");
    assert_int_equal(json_field(shell_json(PASSWORD "list mega-man-2 --json"), "count"), 1280);
    assert_int_equal(
        json_field(shell_json(PASSWORD "list kid-icarus --defaults hearts=0..99 area=any --json"), "count"),
        1600);
    assert_int_equal(
        json_field(shell_json(PASSWORD "list mega-man-2 --where 'wily and tanks > 2' --json --fields"),
                   "count"),
        2);
    assert_says(0, "GJDJB\tlevel=100\tsuper=3\textra=0\tstart=boss",
                PASSWORD "list bubble-bobble level=100 start=boss --fields");
    assert_says(1, "no password has these fields", PASSWORD "list bubble-bobble level=160..255");
}

static void explains_each_layer(void **state) {
    (void)state;
    assert_says(
        0, "alphabet    4 2 1 2 4\nxor_chain   4 6 3 3 6\nchecksum    4 6 1 3 .\n            checksum = 14",
        PASSWORD "explain bubble-bobble JIAIJ");
    assert_says(1, "not valid: checksum is 0, but should be 1", PASSWORD "explain bubble-bobble BBAAA");
    assert_int_equal(json_array_size(json_object_get(
                         shell_json(PASSWORD "explain punch-out 0057375423 --json"), "layers")),
                     6);
    assert_says(0, "any of Bubble,Air", PASSWORD "fields mega-man-2");
}

static void refuse_layers(const char *layers, const char *message) {
    write_text(
        "bad.lua",
        format_text("return { alphabet = { symbols = 'ABCD', groups = { 4 } },\nlayers = { %s } }", layers));
    assert_says(2, message, PASSWORD "list bad.lua");
}

static void names_the_fault_in_a_codec(void **state) {
    (void)state;
    refuse_layers("{ kind = 'xor_chian' }",
                  "bad.lua:2: layers[1].kind: there is no choice 'xor_chian'; did you mean 'xor_chain'?");
    refuse_layers("{ kind = 'fields', fields = { { name = 'a', at = '4' } } }", "in '4': 4 is out of range");
    refuse_layers("{ kind = 'fields', fields = { { name = 'a', at = '0 0.1' } } }",
                  "bit 1 of cell 0 is already taken");
    refuse_layers("{ kind = 'fields', fields = { { name = 'a', at = '0@31' } } }", "at most 32 bits");
    refuse_layers("{ kind = 'fields', fields = { { name = 'a', at = '0', equals = 'a' } } }",
                  "worked out later");
    refuse_layers("{ kind = 'rotate', left = 'later' }", "later");
    refuse_layers("{ kind = 'add_key', key = { 1 }, modulo = 3 }", "'modulo' must be more");
    refuse_layers("{ kind = 'one_hot', groups = { '0-1' } }", "not a single bit");
    refuse_layers("{ kind = 'xor_chain' } }, special = { { starts = 'A B', note = '' }", "without gaps");
    write_text("new.lua", "return { format = 2 }");
    assert_says(2, "format: this file needs a newer", PASSWORD "list new.lua");
    write_text(
        "wide.lua",
        "return { alphabet = { symbols = 'ABCD', groups = { 40 } }, layers = { { kind = 'xor_chain' } } }");
    assert_says(2, "bits that no field takes", PASSWORD "list wide.lua");
}

static void a_field_of_32_bits_is_never_negative(void **state) {
    (void)state;
    assert_string_equal(
        shell(PASSWORD "list metroid --defaults age=4294967294..4294967295 --where 'age > 9' --fields | "
                       "grep -o 'age=[0-9]*' | sort -u")
            .out,
        "age=4294967294\nage=4294967295\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_passwords_as_people_type_them),
        cmocka_unit_test(refuses_what_cannot_be_entered),
        cmocka_unit_test(tells_of_special_passwords_and_revisions),
        cmocka_unit_test(encodes_or_says_why_not),
        cmocka_unit_test(lists_only_what_is_small_enough),
        cmocka_unit_test(explains_each_layer),
        cmocka_unit_test(names_the_fault_in_a_codec),
        cmocka_unit_test(a_field_of_32_bits_is_never_negative),
    };
    return RUN_TESTS(tests);
}
