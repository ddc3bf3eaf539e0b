// Goes past each limit of docs/limits.md through the program. Those that need a zip bomb, a live process or
// the library are tested with their own parts: see movie/test_files.c, libretro/test_host.c,
// live/test_search.c, live/test_hook.c, nes/test_sizes.c, report/test_page.c.
#include <string.h>

#include "search/cluster.h"
#include "support/expect.h"

#define MOCK_CORE BUILD_DIR "/tests/mock_libretro.so"

typedef struct {
    const char *line;
    const char *says;
} Refusal;

// Shell and Lua for making things that are too large: `again N TEXT`, `lua FILE CODE`, `many(n, item)`.
static const char helpers[] =
    "frameshave demo --files . >/dev/null\n"
    "again() { yes -- \"$2\" | head -n $1 | tr -d '\\n'; }\n"
    "lua() { printf '%s\\n' 'local function many(n, item) local t = {} for i = 1, n do"
    " t[i] = type(item) == \"function\" and item(i) or item end return t end' \"$2\" >$1; }\n"
    "change() { lua $1 \"local t = (function() $(cat $2)\nend)() $3 return t\"; }\n"
    "profile() { change big.lua demo.lua \"$1\"; shift; frameshave search big.lua -o out.fm2 \"$@\"; }\n"
    "moves() { change big.lua pool.lua \"local m = t.moves $1\"; frameshave search big.lua -o out.fm2; }\n"
    "shipped() { change big.lua '" SOURCE_DIR "'/games/$1.lua \"$2\"; }\n"
    "codec() { shipped bubble-bobble/password \"$1\"; frameshave password list big.lua; }\n"
    "loose() { lua a.lua \"return { alphabet = { symbols = '01', groups = { $1 } }, layers = { { kind = "
    "'fields', fields = { { name = 'x', at = '0' } } } } }\"; }\n"
    "hook() { shipped prince-of-persia/hook \"$1\"; frameshave scan --pid $$ --game big.lua; }\n"
    "game() { shipped prince-of-persia/rng \"$1\"; frameshave rng events big.lua; }\n"
    "event() { shipped prince-of-persia/rng \"t.events.big = { steps = { $1 } }\"; frameshave rng find "
    "big.lua big want=state; }\n"
    "recipe() { shipped sonic-r/recipe \"$1\"; frameshave patch apply demo.nes big.lua -o out.nes; }\n"
    "late() { echo late >a.mock; lua a.lua 'return { rom = \"a.mock\", core = \"" MOCK_CORE
    "\", inputs = { \"Right\" }, goal = \"u8[1] == 2\" }'; MOCK_LATE=$1 frameshave search a.lua "
    "--core " MOCK_CORE " -o $2; }\n"
    "rom() { printf '%s\\n' '.byte \"NES\", 26, 1, 0, 2;.res 9;.org $C000;reset: lda #$80;sta $2000' \"$1\" "
    "'.res $FFFA - *;.word nmi, reset, 0' | tr ';' '\\n' >rom.s; ca65 rom.s; ld65 -t none -D __STACKSIZE__=0 "
    "-S 0 rom.o -o rom.nes; }\n";

static void refuse_all(const Refusal *refusals, size_t count) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const Outcome outcome = shell("%s%s", helpers, refusals[i].line);
        if (outcome.status != 2 || !strstr(outcome.err, refusals[i].says) || shell("ls out.*").status == 0) {
            print_error("`%s` exits %d: %s", refusals[i].line, outcome.status, outcome.err);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void files(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"truncate -s 33M a.nes; frameshave play a.nes", "limit of 32 MiB"},
        {"truncate -s 1025M a.gb; frameshave play a.gb --core gambatte", "limit of 1024 MiB"},
        {"truncate -s 65M b.gb; cmake -E tar cf a.zip --format=zip b.gb; frameshave play a.zip#b.gb --core "
         "gambatte",
         "limit of 64 MiB"},
        {"late 1000 late.txt && late 1001 out.txt", "in its first 1000 frames"},
        {"frameshave play demo.nes --core " MOCK_CORE " --core-option mock_speed=$(again 16384 1)",
         "limit of 16383 bytes"},
        {"truncate -s 129M a.fm2; frameshave info a.fm2", "limit of 128 MiB"},
        {"truncate -s 5M a.lua; frameshave search a.lua -o out.fm2", "limit of 4 MiB"},
        {"truncate -s 65M a.mlb; frameshave ram demo.nes --symbols a.mlb", "limit of 64 MiB"},
        {"truncate -s 17M a.txt; frameshave moves pool.lua a.txt -o out.fm2", "limit of 16 MiB"},
        {"truncate -s 17M a.json; frameshave ram demo.nes demo.fm2 --saved a.json", "limit of 16 MiB"},
        {"truncate -s 129M a.cdl; frameshave disasm demo.nes --cdl a.cdl -o out.s", "limit of 128 MiB"},
        {"truncate -s 1025M a.csv; frameshave rng identify --log a.csv", "limit of 1024 MiB"},
        {"truncate -s 1025M a.bps; frameshave patch info a.bps", "limit of 1024 MiB"},
        {"truncate -s 1025M a.bin; frameshave patch create a.bin demo.nes -o out.bps", "limit of 1024 MiB"},
        {"truncate -s 5M a.s; frameshave patch asm demo.nes a.s --at 0xC52E --end 0xC532 -o out.nes",
         "limit of 4 MiB"},
        {"truncate -s 65M a.map; frameshave pack plan a.map --budget 9", "limit of 64 MiB"},
    };
    refuse_all(refusals, COUNT_OF(refusals));
}

static void movies(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"echo \"LogKey:#$(again 1025 'P1 A|')\" >a.txt; frameshave info a.txt", "more than 1024 columns"},
        {"printf 'LogKey:#%s\\n|%s|\\n' $(seq -f 'b%g|' -s '' 63) $(again 63 x) >a.txt; frameshave play "
         "demo.nes a.txt",
         "more than 62 different buttons"},
        {"frameshave convert demo.fm2 a.bk2; truncate -s 1025K MovieSaveRam.bin; cmake -E tar xf a.bk2;"
         "cmake -E tar cf a.bk2 --format=zip Header.txt 'Input Log.txt' MovieSaveRam.bin; frameshave info "
         "a.bk2",
         "limit of 1 MiB"},
        {"truncate -s 4097K Comments.txt; cmake -E tar cf a.bk2 --format=zip Header.txt 'Input Log.txt' "
         "Comments.txt;"
         "frameshave info a.bk2",
         "limit of 4 MiB"},
        {"(printf 'NES\\032\\001'; head -c 16395 /dev/zero) >deaf.nes; printf AB >a.r08; frameshave play "
         "deaf.nes a.r08",
         "stops reading its pads for more than 3600 frames"},
    };
    refuse_all(refusals, COUNT_OF(refusals));
}

static void lua_and_expressions(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"profile 'while true do end'", "runs for too long"},
        {"profile 'local s = (\"x\"):rep(1 << 20) while s:upper() do end'", "runs for too long"},
        {"profile 'local s = (\"x\"):rep(70 << 20)'", "more than 64 MiB"},
        {"profile 'table.move({}, 0, 4194305, 1)'", "the list is too long"},
        {"profile 't.goal = (\"a\"):rep(1000):find(\".*.*.*b\")'", "could take too long"},
        {"profile \"t.x = $(again 33 '{')$(again 33 '}')\"", "more than 32 deep"},
        {"profile 't.goal = (\"(\"):rep(401) .. 1 .. (\")\"):rep(401)'", "nests too deeply"},
        {"profile 't.vars.f0 = \"1\" for i = 1, 21 do t.vars[\"f\" .. i] = (\"f%d + f%d\"):format(i - 1, i - "
         "1) end'",
         "too long"},
        {"profile 't.goal = \"sum(i = 1, 9000, sum(j = 1, 9000, u8[i + j]))\"'",
         "more than 67108864 operations"},
        {"profile 't.goal = (\"sum(i = 0, 1, \"):rep(9) .. \"x\" .. (\")\"):rep(9)'", "more than 8 deep"},
        {"profile 't.vars.t = many(100000, 1) t.goal = \"t[x]\" .. (\" + t[y]\"):rep(42)'",
         "more than 4194304 numbers"},
        {"profile 't.vars.f0 = \"u8[x]\" for i = 1, 16 do t.vars[\"f\" .. i] = (\"f%d + f%d\"):format(i - 1, "
         "i - 1) end'",
         "too long; use sum()"},
        {"profile 't.vars[\"f(a, b, c, d, e, g, h, i, j)\"] = \"a\"'", "at most 8 parameters"},
        {"printf 'version\\tmajor=2,minor=0\\nseg\\tid=65536,start=0\\n' >a.dbg; frameshave ram demo.nes "
         "--symbols a.dbg",
         "65535"},
        {"profile 't.goal = \"max(x\" .. (\", y\"):rep(64) .. \")\"'", "at most 64"},
    };
    refuse_all(refusals, COUNT_OF(refusals));
}

static void searches(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"profile 't.inputs = many(4097, function(i) return { \"A\", when = \"x == \" .. i } end)'",
         "4096 inputs"},
        {"profile 't.inputs = many(4096, function(i) return { \"A\", when = \"x == \" .. i } end)'", "4095"},
        {"profile 't.stages = many(4097, { goal = \"x\" })'", "at most 4096"},
        {"profile 't.position = many(9, \"x\")'", "at most 8"},
        {"profile 't.ignore = many(65537, \"$10\")'", "at most 65536"},
        {"profile '' --width 1073741825", "1073741824"},
        {"profile 't.max_frames = 10000001'", "10000000"},
        {"profile 't.objective, t.coast = \"last_input\", 10000001'", "10000000"},
        {"profile '' --threads 1025", "1024"},
        {"frameshave improve demo.lua demo.fm2 -o out.fm2 --window 10001", "10000"},
        {"frameshave improve demo.lua demo.fm2 -o out.fm2 --passes 1000001", "1000000"},
        {"moves 'm.steps[1] = { steer = many(4, { \"angle\" }) }'", "at most 3"},
        {"moves 'm.parameters = many(9, m.parameters[1])'", "at most 8"},
        {"moves 'm.steps = many(65, { tap = \"B\" })'", "at most 64"},
        {"moves 'm.parameters[1].to = 1000000'", "limit of 4194304"},
        {"moves 'm.parameters[1].to = 100000000'", "more than 4294967295 combinations"},
        {"moves 'm.steps[1].costs = { delay = 1001 }'", "0 to 1000"},
        {"moves 'm.limit = 1048577'", "1048576"},
        {"moves 'm.lookahead = 5'", "1 to 4"},
        {"moves 'm.population = 4097'", "4096"},
        {"moves 'm.generations = 10001'", "10000"},
    };
    refuse_all(refusals, COUNT_OF(refusals));

    Error error;
    assert_ok(cluster_check_size(65535, &error), error);
    assert_false(cluster_check_size(65536, &error));
    assert_contains(error.text, "limit of 65535");
}

static void looking_inside(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"frameshave ram demo.nes demo.fm2 $(again 1001 '--filter 1:new ')", "at most 1000 filters"},
        {"echo vast >a.mock; frameshave ram a.mock --core " MOCK_CORE " $(again 512 '--filter 0:new ')",
         "2048 KiB of RAM, which allows at most 511 filters"},
        {"frameshave ram demo.nes demo.fm2 $(again 4097 '--watch 1 ')", "at most 4096"},
        {"frameshave ram demo.nes demo.fm2 --to 4000000 $(again 68 '--watch 1 ')",
         "more than 268435456 values"},
        {"frameshave sweep gate.nes --call 0xC13F --set 0-64=1", "at most 64"},
        {"frameshave sweep gate.nes --call 0xC13F --set 0=1 $(again 65 '--show A ')", "at most 64"},
        {"frameshave sweep gate.nes --call 0xC13F --set 0=$(seq -s, 1 2 33)", "at most 16"},
        {"frameshave sweep gate.nes --call 0xC13F --set 0-5=0..255", "more than 2^40"},
        {"frameshave xref demo.nes 1 demo.fm2 --limit 1000001", "1000000"},
        {"frameshave trace demo.nes demo.fm2 --before 100001", "100000"},
        {"frameshave scan --pid $$ --pattern $(again 257 01)", "limit of 256 bytes"},
        {"frameshave scan --pid $$ --pattern 01 --limit 100001", "100000"},
        {"frameshave scan --pid $$ --game prince-of-persia --match 101", "1 to 100"},
        {"hook 't.values = many(257, t.values[1])'", "at most 256"},
        {"hook 't.values[1].path = many(17, 0)'", "at most 16"},
    };
    refuse_all(refusals, COUNT_OF(refusals));
}

static void passwords(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"codec 't.alphabet.groups = { 64, 1 }'", "at most 64 symbols"},
        {"codec 't.alphabet, t.grid = nil, { rows = 9, columns = 8 }'", "at most 64 cells"},
        {"codec 't.alphabet, t.grid = nil, { rows = 27, columns = 1 }'", "26"},
        {"codec 't.alphabet, t.grid = nil, { rows = 1, columns = 10 }'", "to 9"},
        {"codec 't.layers[3].fields[1].at = (\"0@0 \"):rep(129)'", "more than 128 pieces"},
        {"codec 't.derived = many(62, function(i) return { name = \"f\" .. i, equals = \"1\" } end)'",
         "at most 64 fields"},
        {"codec 't.layers[3].fields[1].at = \"0@31\"'", "at most 32 bits"},
        {"codec 't.layers = many(32, t.layers[1])'", "at most 31"},
        {"codec 't.rules = many(33, { test = \"1\", message = \"no\" })'", "at most 32"},
        {"codec 't.revisions, t.layers = many(9, { name = \"a\", layers = t.layers })'", "at most 8"},
        {"codec 't.special = many(257, { starts = \"A\", note = \"a\" })'", "at most 256"},
        {"frameshave password list metroid", "at most 4194304"},
        {"loose 28; frameshave password list a.lua", "27 bits that no field takes"},
    };
    refuse_all(refusals, COUNT_OF(refusals));
}

static void random_numbers(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"game 't.generator.bits = 65'", "to 64"},
        {"lua a.lua 'return { generator = { kind = \"lcg\", modulus = 70368744181907, multiplier = 5, "
         "increment = 0 } }';"
         "frameshave rng distance a.lua 1 123456789",
         "the limit is 2^44"},
        {"lua a.lua 'return { generator = { kind = \"xorshift\", bits = 32, shifts = many(17, 1) } }'; "
         "frameshave rng step a.lua 1",
         "at most 16"},
        {"game 't.events.big = { steps = many(257, function(i) return { draw = 1, into = \"v\" .. i } end) "
         "}'",
         "at most 256 variables"},
        {"game 't.events.room.keys.objects.choices = many(257, \"a\")'", "at most 256"},
        {"event '{ get = \"v\", from = { 1 }, at = many(5, 0) }'", "5 indexes"},
        {"event '{ times = 1048577, steps = {} }'", "0 to 1048576"},
        {"event '{ deal = 1, into = \"v\", from = many(65, 1) }'", "1 to 64 known items"},
        {"event '{ deal = 1, into = \"v\", from = many(33, tonumber) }'", "at most 32 different"},
        {"event 'table.unpack(many(33, function(i) return { deal = 2, into = \"v\", from = many(i + 1, "
         "function(n) return n % 2 end) } end))'",
         "at most 32 different tables"},
        {"frameshave timer prince-of-persia $(again 257 '59:1 ')", "256 runs"},
        {"shipped prince-of-persia/timer 'for i = 1, 9 do t.not_counted[\"k\" .. i] = \"\" end'; frameshave "
         "timer big.lua --frames 1",
         "at most 16"},
        {"game 'for i = 1, 256 do t.events[\"e\" .. i] = { steps = {} } end'", "at most 256 events"},
        {"game 't.events.big = { steps = many(4097, { draw = 1 }) }'", "at most 4096"},
        {"lua a.lua 'return { game = \"prince-of-persia\", events = many(100001, { \"draw\" }) }'; "
         "frameshave rng run a.lua --state 1",
         "at most 100000"},
        {"frameshave rng find prince-of-persia idle frames=1000000 per_frame=1000000 want=1",
         "more than 4194304 operations"},
        {"event '{ draw = 1, into = \"v\" }, { set = \"z\", to = 0 }, { times = 1000000, steps = many(70, { "
         "when = \"z\", steps = {} }) }'",
         "more than 134217728 calculations"},
        {"shipped prince-of-persia/rng 't.generator.multiplier, t.generator.increment, t.events.big = 1, 0, "
         "{ steps = { { deal = 2, into = \"v\", from = { 1, 2 } } } }'; frameshave rng run big.lua --state 0 "
         "big",
         "stuck: 1024 draws"},
        {"frameshave rng find prince-of-persia --state 1 $(again 5 'idle frames=0..1 ') want=state",
         "at most 4 ranges"},
        {"frameshave rng find prince-of-persia --state 1 $(again 4 'idle frames=0..99 ') want=state",
         "at most 67108864"},
        {"lua a.lua 'return { generator = { kind = \"lcg\", bits = 41, multiplier = 5, increment = 1 } }';"
         "frameshave rng find a.lua draw want='state == 1'",
         "2^40 states"},
        {"yes 1 | head -n 16777217 >a.csv; frameshave rng identify --log a.csv", "more than 16777216 values"},
        {"frameshave rng identify 1 2 --most-draws 100001", "100000"},
    };
    refuse_all(refusals, COUNT_OF(refusals));
}

static void patches_and_maps(void **state) {
    (void)state;
    static const Refusal refusals[] = {
        {"printf 'IPS32\\020\\001\\0\\0\\0\\001xEEOF' >a.ips32; frameshave patch apply demo.nes a.ips32 -o "
         "out.nes",
         "256 MiB more"},
        {"frameshave pack plan --levels 65537 --width 1 --height 1 --items 1 --budget 9", "65536"},
        {"frameshave pack plan --levels 1 --width 1 --height 1 --items 1 --budget 2G", "limit is 1G"},
        {"printf PATCHEOF >a.ips; frameshave patch merge demo.nes $(again 256 'a.ips ') -o out.nes",
         "255 patches"},
        {"cp /bin/sh a.elf; printf '\\001\\001' | dd of=a.elf bs=1 seek=56 conv=notrunc; frameshave patch "
         "where a.elf",
         "more than 256 segments"},
        {"recipe 't.blocks[1].size = 65537'", "65536"},
        {"recipe 'for i = 1, 63 do t.blocks[1].values[\"v\" .. i] = i end'", "limit is 64"},
        {"echo nop >b.s; frameshave patch asm demo.nes b.s --at 0xC52E --end 0xC532 -o out.nes $(again 65 "
         "'-D a=1 ')",
         "up to 64"},
        {"recipe 't.blocks = many(257, t.blocks[1])'", "at most 256"},
        {"again 4097 C >a.map; frameshave pack plan a.map --budget 9", "4096 tiles in a row"},
        {"truncate -s 9M c.bin; frameshave pack plan c.bin --width 8 --height 8 --chest 1 --budget 9",
         "16777216 tiles"},
        {"truncate -s 8M c.bin; frameshave pack plan c.bin --width 8 --height 8 --chest 0 --budget 9 "
         "--picture out.png",
         "16777216 tiles, with the gaps"},
        {"yes $(again 256 C) | head -n 9 >a.map; frameshave pack code a.map --scheme section --section 1 -o "
         "out.s",
         "at most 256 bytes"},
        {"frameshave pack plan a.map --budget 9 $(again 17 '--chest C ')", "up to 16 times"},
        {"yes $(again 256 C) | head -n 256 >a.map; frameshave pack code a.map --scheme rank -o out.s",
         "65535 tiles in all"},
        {"again 257 C >a.map; frameshave pack code a.map --scheme rank -o out.s", "at most 256"},
    };
    refuse_all(refusals, COUNT_OF(refusals));
    assert_says(1, "more than 16 MiB",
                "truncate -s 16M big; frameshave patch create big big -o big.ips && echo >>big && frameshave "
                "patch create demo.nes big -o out.ips");
}

static const char *printed(const char *line) {
    return shell("%s%s", helpers, line).out;
}

// It sets 1,001 bytes, no two of them neighbours.
static void write_scattered_ips(const char *path, uint8_t value) {
    Buffer patch = {0};
    buffer_append_text(&patch, "PATCH");
    for (uint32_t at = 0; at <= 4000; at += 4) {
        buffer_append(&patch, (uint8_t[]){0, (uint8_t)(at >> 8), (uint8_t)at, 0, 1, value}, 6);
    }
    buffer_append_text(&patch, "EOF");
    write_bytes(path, patch.data, patch.size);
    buffer_free(&patch);
}

static void what_is_cut_short(void **state) {
    (void)state;
    assert_string_equal(printed("frameshave ram demo.nes --watch 'n=sum(i = 1, 1000 + frame, 1)' --csv"),
                        "frame,n\n0,256\n");
    assert_string_equal(printed("echo \"al 10 .$(again 201 z)\" >a.labels; frameshave ram demo.nes --symbols "
                                "a.labels --csv | tr -cd z | wc -c"),
                        "200\n");
    assert_string_equal(printed("printf 'LogKey:#%s|\\n|z|\\n' $(again 48 z) >a.txt; frameshave convert "
                                "a.txt b.txt >&2; grep LogKey b.txt | tr -cd z | wc -c"),
                        "47\n");

    // Past 64 MiB, the movie's hash is not compared.
    assert_string_equal(
        printed("cp demo.nes a.sfc; truncate -s 64M a.sfc; for more in 0 1; do truncate -s +$more a.sfc;"
                "frameshave play a.sfc demo.fm2 --frames 0 --core " MOCK_CORE
                " 2>&1 | grep -c 'another ROM'; done"),
        "1\n0\n");

    assert_string_equal(
        printed("echo \"al C52E .$(again 91 z)\" >a.labels; frameshave disasm demo.nes --symbols a.labels -o "
                "a.s >&2; grep -o -m 1 'zz*_[0-9]*:' a.s | tr -cd z | wc -c"),
        "90\n");

    const json_t *decoded =
        shell_json("%sloose 11; frameshave password decode a.lua 00000000000 --json", helpers);
    assert_int_equal(json_array_size(json_object_get(decoded, "equivalents")), 1000);
    assert_true(json_is_true(json_object_get(decoded, "more_equivalents")));

    write_scattered_ips("1.ips", 1);
    write_scattered_ips("2.ips", 2);
    const json_t *merge = shell_json(
        "truncate -s 8K zeros; frameshave patch merge zeros 1.ips 2.ips -o merged --last-wins --json");
    assert_int_equal(json_field(merge, "clash_count"), 1001);
    assert_int_equal(json_array_size(json_object_get(merge, "clashes")), 1000);
}

static void what_a_core_shows_is_cut_short(void **state) {
    (void)state;
    assert_string_equal(printed("echo banks >a.mock; frameshave ram a.mock --core " MOCK_CORE
                                " --in 0-40 --filter '0: new >= 0' --json | cut -d ']' -f 1"),
                        "{\"addresses\": [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30\n");
    assert_contains(printed("frameshave play a.mock --core " MOCK_CORE " --frames 5 --watch 'u8[32]'"),
                    "= 5");

    // A PNG's width is at byte 16.
    assert_string_equal(printed("echo vast >a.mock; frameshave play a.mock --core " MOCK_CORE
                                " --frames 1 --screenshot a.png >&2; od -An -j16 -N4 -tx1 a.png"),
                        " 00 00 08 00\n");
}

// The game counts frames outside the key, and then sets the goal's byte.
static const char *search_after_wait(int frames) {
    return printed(format_text("rom 'lda #0;sta 0;sta 1;sta 2;:jmp :-;nmi: inc 0;bne :+;inc 1;:lda 0;cmp "
                               "#<%d;bne :+;lda 1;cmp #>%d;bne :+;inc 2;:rti';"
                               "lua a.lua 'return { rom = \"rom.nes\", inputs = { \"\", \"A\" }, state = { "
                               "\"2\" }, goal = \"u8[2]\" }'; frameshave search a.lua -o a.fm2",
                               frames - 1, frames - 1));
}

static void searches_are_cut_short(void **state) {
    (void)state;
    assert_contains(search_after_wait(1200), "1201 frames");
    assert_contains(search_after_wait(1201), "no route");
    assert_string_equal(
        printed("lua a.lua 'return { rom = \"demo.nes\", goal = \"u8[$10] > 60\", width = 1, moves = {"
                " parameters = { { name = \"n\", from = 1, to = 2 } }, opening = { { frames = 8 } },"
                " steps = { { hold = \"Right\", frames = \"n\" } }, gain = \"u8[$10] - start(u8[$10])\" } }';"
                "frameshave search a.lua -o a.fm2 --report a.html | grep -c 'move 9:'; grep -o '\"Move "
                "[0-9]*' a.html | tail -n 1"),
        "1\n\"Move 8\n");
}

// So many pages of cartridge RAM keep changing, and 13 clocks lie above them.
static const char *clocks_above(int pages) {
    return json_as_cell(json_object_get(
        shell_json(
            "%srom 'main: lda $7800;and #$20;:;.repeat %d, n;sta $6000 + n * 256,x;.endrepeat;inx;bne :-;jmp "
            "main;nmi:;.repeat 13, n;inc $7800 + n;.endrepeat;rti'; frameshave learn rom.nes --json",
            helpers, pages),
        "counters"));
}

static void learning_is_cut_short(void **state) {
    (void)state;
    assert_string_equal(clocks_above(15),
                        "30720,30721,30722,30723,30724,30725,30726,30727,30728,30729,30730,30731");
    assert_string_equal(clocks_above(16), "-");
}

// It takes ten idle seconds, so it runs beside the other tests.
static void an_assembler_hangs(void **state) {
    (void)state;
    assert_says(0, "",
                "mkdir hang && cd hang && frameshave demo --files . && echo nop >a.s && printf "
                "'#!/bin/sh\\nexec sleep 60' >ca65 && chmod +x ca65 &&"
                "{ (PATH=$PWD:$PATH frameshave patch asm demo.nes a.s --at 0xC52E --end 0xC532 -o out.nes; "
                "echo $? >status) >said 2>&1 & }");
}

static void the_assembler_is_stopped(void **state) {
    (void)state;
    assert_says(
        2, "ca65 did not finish in 10 seconds",
        "cd hang; until test -s status; do sleep 0.1; done; cat said; test -e out.nes || exit $(cat status)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_assembler_hangs),
        cmocka_unit_test(files),
        cmocka_unit_test(movies),
        cmocka_unit_test(lua_and_expressions),
        cmocka_unit_test(searches),
        cmocka_unit_test(looking_inside),
        cmocka_unit_test(passwords),
        cmocka_unit_test(random_numbers),
        cmocka_unit_test(patches_and_maps),
        cmocka_unit_test(what_is_cut_short),
        cmocka_unit_test(what_a_core_shows_is_cut_short),
        cmocka_unit_test(searches_are_cut_short),
        cmocka_unit_test(learning_is_cut_short),
        cmocka_unit_test(the_assembler_is_stopped),
    };
    return RUN_TESTS(tests);
}
