// Recipes, and the Sonic R slope fix: against the vectors, and on a program that really runs.
#include <string.h>

#include "patch/executables.h"
#include "support/vectors.h"
#include "workbench/patch/recipe.h"

static const char *replace(const char *text, const char *old, const char *new) {
    const char *found = strstr(text, old);
    assert_present(found);
    return format_text("%.*s%s%s", (int)(found - text), text, new, found + strlen(old));
}

// The shipped listings, with the one change that each variant's name tells.
static const char *listing_of(const char *variant) {
    static const char *const changes[][3] = {
        {"new-near-jg", "jg short SlopeCheckSkip", "jg near SlopeCheckSkip"},
        {"new-decimal", "dword [ebx+0x44], 0x20000", "dword [ebx+44], 20000"},
        {"new-decimal-word", "dword [ebx+0x44], 0x20000", "word [ebx+44], 20000"},
        {"new-short-jle", "jle near", "jle short"},
    };
    Error error;
    Recipe recipe;
    assert_ok(recipe_load(&recipe, "sonic-r", &error), error);
    const AsmSource source = strcmp(variant, "old") == 0 ? recipe.blocks[0].old : recipe.blocks[0].code;
    const char *text = format_text("%.*s", SPAN_ARGS(source.text));
    recipe_free(&recipe);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        text = strcmp(variant, changes[i][0]) == 0 ? replace(text, changes[i][1], changes[i][2]) : text;
    }
    return text;
}

static void write_slope_game(const char *path, const char *block) {
    write_pe(path, slope_layout, (Piece[]){{SLOPE_ADDRESS, block}, {0}});
}

// Each set of rows begins with its old code.
static void every_variant_assembles_to_its_bytes(void **state) {
    (void)state;
    VECTORS_EACH("patch/vectors/sonicr-asm.tsv", row) {
        const char *variant = vector_text(row, "variant");
        if (strcmp(variant, "old") == 0) {
            write_slope_game("game", vector_text(row, "bytes"));
        }
        write_slope_game("wanted", vector_text(row, "bytes"));
        write_text("code.s", listing_of(variant));
        const char *line = format_text(
            "frameshave patch asm game code.s -D SlopeEnd=%s -D Input=%s -o out --json --at 0x485E20",
            vector_text(row, "slope_end"), vector_text(row, "input"));
        const bool fits = vector_number(row, "fits");
        if (!fits) {
            assert_refused(1, "3 too long", format_text("%s --end 0x485E69", line));
        }
        const json_t *result = shell_json("%s --end %s", line, fits ? "0x485E69" : "0x485E6C");
        assert_int_equal(json_field(result, "offset"), SLOPE_OFFSET);
        assert_int_equal(json_field(result, "length"), vector_number(row, "length"));
        assert_int_equal(json_field(result, "padding"), fits ? vector_number(row, "nops") : 0);
        assert_same_file("out", "wanted");
        if (strcmp(variant, "new") == 0) {
            assert_contains(shell("frameshave patch apply game sonic-r -o fixed").err,
                            "not been run on the real game");
            assert_same_file("fixed", "wanted");
            assert_refused(1, "already patched", "frameshave patch apply fixed sonic-r -o out");
        }
    }
}

static void values_that_disagree_are_refused(void **state) {
    (void)state;
    write_slope_game("game",
                     "66837B72000F849D0000008B83B4000000C1F8103D38F1FFFF0F8E880000008B4340C1F81085C0757F"
                     "F645E111743D8B8384000000C1F81085C07F308A75E0F6C6087405F6C6807523");
    assert_refused(1, "at 0x485E3B is 88, where 89 is expected",
                   "frameshave patch apply game sonic-r -o out");
}

// How much faster a character is after a second on a slope.
static int32_t speed_gained(const char *program, int32_t speed, int32_t steepness, bool grounded) {
    enum { SPEED = 0x44 / 4, GROUNDED = 0x70 / 4, STEEPNESS = 0xB4 / 4 };
    int32_t record[0x40] = {
        [SPEED] = speed, [GROUNDED] = grounded ? 0x10000 : 0, [STEEPNESS] = steepness * 0x10000};
    write_bytes("before", record, sizeof record);
    assert_int_equal(shell("./%s <before >after", program).status, 0);
    const Buffer after = read_bytes("after");
    assert_int_equal(after.size, sizeof record);
    memcpy(record, after.data, sizeof record);
    return record[SPEED] - speed;
}

static void a_gentle_slope_acts_at_speed_and_not_at_rest(void **state) {
    (void)state;
#ifndef __x86_64__
    skip(); // it runs 32-bit x86 code
#endif
    enum { GENTLE = -4000, STEEP = -3000, FAST = 0x30000, THRESHOLD = 0x20000, PULL = 60 * 0x100 };
    assert_int_equal(
        shell("nasm -felf32 " SOURCE_DIR
              "/tests/patch/slope.asm -o slope.o && ld -m elf_i386 -Ttext=0x485000 slope.o -o slope")
            .status,
        0);
    assert_contains(shell("frameshave patch apply slope sonic-r -o fixed").out,
                    "Input = -0x34, from the old bytes\nSlopeEnd = 0x485EC0");
    assert_contains(
        shell("frameshave patch apply slope sonic-r -o fixed").out,
        "485E47  jnz 0x485EC0                    <\n485E49  test byte ptr [ebp-0x33], 0x11    485E48  test");
    if (shell("./slope").status == 126) {
        skip(); // this kernel runs no 32-bit programs
    }
    assert_int_equal(speed_gained("slope", FAST, GENTLE, true), 0);
    assert_int_equal(speed_gained("fixed", FAST, GENTLE, true), PULL);
    static const char *const programs[] = {"slope", "fixed"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        assert_int_equal(speed_gained(programs[i], 0, GENTLE, true), 0);
        assert_int_equal(speed_gained(programs[i], THRESHOLD, GENTLE, true), 0);
        assert_int_equal(speed_gained(programs[i], 0, STEEP, true), PULL);
        assert_int_equal(speed_gained(programs[i], FAST, STEEP, false), 0);
    }
}

// Every later release must still read this.
static void a_format_1_recipe_applies(void **state) {
    (void)state;
    write_slope_game("game", "B0 FE");
    write_pe("wanted", slope_layout, (Piece[]){{SLOPE_ADDRESS, "B0 FF"}, {SLOPE_ADDRESS + 8, "B3 07"}, {0}});
    assert_int_equal(shell("mkdir -p kept && echo 'mov bl, Lives' >kept/lives.inc").status, 0);
    write_text("kept/fix.lua",
               "return { format = 1, name = 'Two', blocks = {\n"
               "  { at = $485E20, size = 2, expect = 'B0 ?\?', code = 'mov al, N', old = 'mov al, N - 1',\n"
               "    values = { N = { offset = 1, type = 'u8', add = 1 } } },\n"
               "  { at = 0x485E28, size = 4, force = true, values = { Lives = 7 }, code = '%include "
               "\"lives.inc\"' },\n"
               "} }");
    assert_int_equal(json_field(shell_json("frameshave patch info kept/fix.lua --json"), "blocks"), 2);
    assert_int_equal(shell("frameshave patch apply game kept/fix.lua -o fix.ips && frameshave patch apply "
                           "game fix.ips -o new")
                         .status,
                     0);
    assert_same_file("new", "wanted");
}

static void faulty_recipes_are_explained(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"format = 2, future = 1", "needs a newer"},
        {"blocks = { { at = 00485020, size = 1, code = 'nop' } }", "could be hexadecimal"},
        {"blocks = { { at = 0x485E20, size = 1, cod = 'nop' } }", "code"},
        {"blocks = { { at = 0x485E20, size = 2, code = 'nop', values = { N = { offset = 1, type = 's16' } } "
         "} }",
         "N.offset"},
        {"blocks = { { at = 0x485E20, size = 2, code = 'nop' }, { at = 0x485E21, size = 1, code = 'nop' } }",
         "overlaps block 1"},
        {"blocks = { { at = 0x485E20, size = 2, code = 'mov al, Missing' } }", "blocks[1]: nasm failed"},
    };
    write_slope_game("game", "90");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("bad.lua", format_text("return { %s }", cases[i][0]));
        assert_refused(2, cases[i][1], "frameshave patch apply game bad.lua -o out");
    }
}

static void write_recipe(const char *at, const char *code) {
    write_text(
        "a mod/r.lua",
        format_text("return { blocks = { { at = %s, size = 4, force = true, code = [[%s]] } } }", at, code));
}

static void a_recipe_copies_nothing_private(void **state) {
    (void)state;
    write_slope_game("game", "90");
    shell("frameshave demo --files . && mkdir -p 'a mod' && printf key | tee private 'a mod/.hidden' 'a "
          "mod/own data' "
          "&& ln -s ../private 'a mod/link'");
    static const char *const targets[][3] = {{"game", "0x485E20", "incbin"},
                                             {"demo.nes", "0xC52E", ".incbin"}};
    static const char *const private[] = {"../private", ".hidden", "link"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const char *apply = format_text("frameshave patch apply %s 'a mod/r.lua' -o", targets[i][0]);
        write_recipe(targets[i][1], format_text("%s \"own data\"", targets[i][2]));
        assert_string_equal(shell("%s allowed%zu && grep -c key allowed%zu >&2", apply, i, i).err, "1\n");
        for (size_t n = 0; n < COUNT_OF(private); n++) {
            write_recipe(targets[i][1], format_text("%s \"%s\"", targets[i][2], private[n]));
            assert_refused(2, "only files from its own folder", format_text("%s out", apply));
        }
    }
    write_recipe("0x485E20", "%defstr text %!PRIVATE\ndb 'x', text");
    assert_int_equal(shell("PRIVATE=key frameshave patch apply game 'a mod/r.lua' -o blank").status, 0);
    assert_string_equal(shell("grep -c key blank").out, "0\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_assembles_to_its_bytes),
        cmocka_unit_test(values_that_disagree_are_refused),
        cmocka_unit_test(a_gentle_slope_acts_at_speed_and_not_at_rest),
        cmocka_unit_test(a_format_1_recipe_applies),
        cmocka_unit_test(faulty_recipes_are_explained),
        cmocka_unit_test(a_recipe_copies_nothing_private),
    };
    return RUN_TESTS(tests);
}
