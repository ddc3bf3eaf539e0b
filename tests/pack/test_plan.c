// `pack plan`: budgets, and maps in every format.

#include "base/file.h"
#include "support/support.h"
#include "support/vectors.h"

#define PLAN "frameshave pack plan --budget 54 "

// Two levels of 4 x 2 with sections of 2: the first two chests share one.
#define SMALL_MAP "C#.C\n.C..\n\n....\n..C#\n"

static void budgets_match_the_vectors(void **state) {
    (void)state;
    static const char *const fields[] = {"per_tile_bytes", "section_bytes", "section_fits", "rank_bytes",
                                         "rank_fits"};
    VECTORS_EACH("pack/vectors/penult-budget.tsv", row) {
        const json_t *plan = shell_json("frameshave pack plan --levels %s --width %s --height %s --section "
                                        "%s --budget %s --items %s --json",
                                        vector_text(row, "levels"), vector_text(row, "width"),
                                        vector_text(row, "height"), vector_text(row, "section"),
                                        vector_text(row, "free_bytes"), vector_text(row, "chests"));
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            assert_int_equal(json_field(plan, fields[i]), vector_number(row, fields[i]));
        }
        assert_int_equal(json_field(plan, "max_exact_items"), vector_number(row, "max_exact_chests"));
    }
}

static void an_exact_scheme_is_recommended_while_one_fits(void **state) {
    (void)state;
    const char *penult = PLAN "--levels 8 --width 16 --height 16";
    assert_contains(shell("%s --items 432", penult).out, "Recommended: rank");
    assert_contains(shell("%s --items 433", penult).out, "Recommended: section");
    assert_contains(shell("%s --items 433 --budget 256", penult).out, "Recommended: tile");
    assert_int_equal(shell("%s --items 433 --budget 47", penult).status, 1);
    assert_int_equal(shell("%s", penult).status, 2);
}

static void losable_chests_are_listed_and_drawn(void **state) {
    (void)state;
    write_text("map.txt", SMALL_MAP);
    const char *out = shell(PLAN "map.txt --section 2 --picture map.png").out;
    assert_contains(
        out, "can lose 2 chests, up to 1 when one is looted. They are at these x,y:\n  level 0: 0,0 1,1\n");
    assert_contains(out, "level 0       level 1\n!# .$         .. ..\n.! ..         .. $#\n");
    assert_memory_equal(read_bytes("map.png").data, "\x89PNG", 4);
    assert_contains(shell(PLAN "map.txt --section 1").out, "loses none");
}

static void every_format_gives_the_same_map(void **state) {
    (void)state;
    static const char *const maps[][3] = {
        {"a.txt", "\xEF\xBB\xBFLevel 0\r\nC#.C  \r\n.C..\r\nLEVEL 1\r\n....\r\n..C#", ""},
        {"b.txt", "\n\n$\xE2\x96\x88 c\n $\n    \n.\n  c#\n", "--chest '$' --chest c --width 4 --height 2"},
        {"c.txt", "C#.C\n.C..\n....\n..C#\n", "--levels 2"},
        {"e.csv", "5.0,1.0,0,5\n0,\"5\",0,0\n\n0,0,0,0\n0,0,5.0,1\n", "--chest 5"},
        {"d.csv", "5,1,0,5,\n0,5,0,0\n,,,\n0,0,0,0\n0,0,5,1\n", "--chest 5 --width 4"},
        {"e.CSV", "\"$05\"; 1;0;0x5\n0;05;0;0\n0;0;0;0\n0;0;5;-1\n", "--chest 0x5 --height 2"},
        {"f.tsv", "chest\twall\t\tchest\n\tchest\n\nfloor\n\t\tchest\n", "--chest chest --width 4"},
        {"excel.csv", "sep=;\n5;1;2;5\n2;5;2;2\n\n2;2;2;2\n2;2;5;1\n", "--chest 5"},
        {"g.bin", "\x51\x25\x25\x22\x22\x22\x22\x51", "--chest 5 --width 4 --height 2"},
        {"h.dat", "\x15\x52\x52\x22\x22\x22\x22\x15",
         "--chest 5 --width 4 --height 2 --format nibbles-low-first"},
    };
    write_text("map.txt", SMALL_MAP);
    const char *plan = shell(PLAN "map.txt --section 2 --json").out;
    assert_contains(plan, "\"losable\": [{\"tile\": 0, \"level\": 0, \"x\": 0, \"y\": 0}, {\"tile\": 5,");
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        write_text(maps[i][0], maps[i][1]);
        assert_string_equal(shell(PLAN "%s %s --section 2 --json", maps[i][0], maps[i][2]).out, plan);
    }
}

static void faulty_maps_are_explained(void **state) {
    (void)state;
    static const char *const maps[][4] = {
        {"a.txt", "C...\n...\n", "", "a.txt: line 2: this row has 3 tiles"},
        {"a.txt", "C.\n..\n\n..\n", "", "line 4: the level that ends here has 1 rows"},
        {"a.txt", "C.\n..\n..\n", "--height 2", "not a whole number of levels"},
        {"a.txt", "C.\n\n..\n", "--levels 3", "not the given number of levels"},
        {"a.txt", "..\n", "", "no tile is 'C'"},
        {"a.txt", "", "", "no tiles"},
        {"a.csv", "x,y\n5,0\n", "--chest 5", "line 1: 'x' is not a whole number"},
        {"a.csv", "5,\n0,\n", "--chest 5", "line 1: the row ends in an empty cell"},
        {"a.bin", "ab", "--chest 1", "needs --width"},
    };
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        write_text(maps[i][0], maps[i][1]);
        const Outcome outcome = shell(PLAN "%s %s", maps[i][0], maps[i][2]);
        assert_contains(outcome.err, maps[i][3]);
        assert_int_equal(outcome.status, 2);
    }
    write_text("wide.txt", format_text("%*s", 4097, "C"));
    assert_contains(shell(PLAN "wide.txt").err, "the limit is 4096");
}

static void code_is_written_only_if_it_fits(void **state) {
    (void)state;
    write_text("map.txt", SMALL_MAP);
    assert_int_equal(shell("frameshave pack code map.txt --budget 1 --scheme tile -o chests.s").status, 1);
    assert_false(file_exists("chests.s"));
    const json_t *result = shell_json("frameshave pack code map.txt --budget 1 -o chests.s --json");
    assert_string_equal(json_string_value(json_object_get(result, "scheme")), "rank");
    assert_int_equal(shell("ca65 chests.s").status, 0);
    assert_contains(shell("frameshave pack code map.txt --scheme section -o chests.s").err, "can lose 3");
    assert_int_equal(shell("frameshave pack code map.txt --scheme rank -o map.txt").status, 2);
    write_text("wide.txt", format_text("%*s", 257, "C"));
    assert_contains(shell("frameshave pack code wide.txt --scheme rank -o chests.s").err, "at most 256");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(budgets_match_the_vectors),
        cmocka_unit_test(an_exact_scheme_is_recommended_while_one_fits),
        cmocka_unit_test(losable_chests_are_listed_and_drawn),
        cmocka_unit_test(every_format_gives_the_same_map),
        cmocka_unit_test(faulty_maps_are_explained),
        cmocka_unit_test(code_is_written_only_if_it_fits),
    };
    return RUN_TESTS(tests);
}
