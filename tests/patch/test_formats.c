// The four formats, against patches spelt out by hand, other tools' patches, and random edits.
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "support/support.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/formats/envelope.h"
#include "workbench/patch/merge.h"

enum { EOF_OFFSET = 0x454F46, MIB = 1 << 20 };

#define BYTES(literal) ((Span){literal, sizeof(literal) - 1})

static Buffer copy_of(Span bytes) {
    Buffer buffer = {0};
    buffer_append(&buffer, bytes.start, bytes.length);
    return buffer;
}

static Span span_from(const Buffer *buffer) {
    return (Span){buffer_text(buffer), buffer->size};
}

static void assert_bytes(const Buffer *found, Span wanted) {
    assert_int_equal(found->size, wanted.length);
    assert_int_equal(memcmp(buffer_text(found), wanted.start, wanted.length), 0);
}

static PatchVerdict run(Span bytes, Buffer *file, Error *error) {
    Patch patch;
    return patch_parse(&patch, (const uint8_t *)bytes.start, bytes.length, error)
               ? patch_apply(&patch, file, error)
               : PATCH_BAD_INPUT;
}

static void assert_gives(Span patch, Span source, Span target) {
    Error error;
    Buffer file = copy_of(source);
    assert_ok(run(patch, &file, &error) == PATCH_DONE, error);
    assert_bytes(&file, target);
    buffer_free(&file);
}

static void assert_fails(Span patch, Span source, PatchVerdict verdict, const char *message) {
    Error error;
    Buffer file = copy_of(source);
    assert_int_equal(run(patch, &file, &error), verdict);
    assert_contains(error.text, message);
    buffer_free(&file);
}

static Buffer created(PatchFormat format, const Buffer *source, const Buffer *target) {
    Error error;
    Buffer patch = {0};
    assert_ok(patch_create(format, source, target, &patch, &error) == PATCH_DONE, error);
    assert_gives(span_from(&patch), span_from(source), span_from(target));
    return patch;
}

static size_t created_size(PatchFormat format, const Buffer *source, const Buffer *target) {
    Buffer patch = created(format, source, target);
    const size_t size = patch.size;
    buffer_free(&patch);
    return size;
}

static Buffer zeros(size_t size) {
    Error error;
    Buffer buffer = {0};
    assert_ok(bytes_resize(&buffer, size, &error), error);
    return buffer;
}

static void append_random(Buffer *buffer, size_t size, uint32_t kinds, Random *random) {
    uint8_t *room = buffer_extend(buffer, size);
    assert_present(room);
    for (size_t i = 0; i < size; i++) {
        room[i] = (uint8_t)random_below(random, kinds);
    }
}

// Adds the three checksums to the front part of a BPS or UPS patch.
static Span sealed(Span front, Span source, Span target) {
    Buffer parts[] = {copy_of(front), copy_of(source), copy_of(target)};
    envelope_end(&parts[0], &parts[1], &parts[2]);
    write_bytes("sealed", parts[0].data, parts[0].size);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_free(&parts[i]);
    }
    const Buffer kept = read_bytes("sealed");
    return span_from(&kept);
}

static void ips_has_records_and_runs(void **state) {
    (void)state;
    assert_gives(BYTES("PATCH\0\0\1\0\2XY\0\0\4\0\0\0\3zEOF"), BYTES("abcdefgh"), BYTES("aXYdzzzh"));
    assert_gives(BYTES("PATCHEOF"), BYTES(""), BYTES(""));
    assert_fails(BYTES("PATCH\0\0\4\0\0\0\0zEOF"), BYTES("abcdefgh"), PATCH_BAD_INPUT, "run of no bytes");
}

static void ips_applies_in_file_order_and_grows_with_zeros(void **state) {
    (void)state;
    assert_gives(BYTES("PATCH\0\0\2\0\2XX\0\0\1\0\2YYEOF"), BYTES("abcde"), BYTES("aYYXe"));
    assert_gives(BYTES("PATCH\0\0\5\0\1XEOF"), BYTES("ab"), BYTES("ab\0\0\0X"));
}

static void ips_tells_apart_what_follows_eof(void **state) {
    (void)state;
    assert_gives(BYTES("PATCH\0\0\0\0\1XEOF\0\0\3"), BYTES("abcde"), BYTES("Xbc"));
    assert_gives(BYTES("PATCHEOF\0\0\7"), BYTES("abcde"), BYTES("abcde"));
    assert_gives(BYTES("PATCH\0\0\0\0\1XEOF{\"patcher\":\"EBPatcher\"}\n"), BYTES("ab"), BYTES("Xb"));
    assert_gives(BYTES("PATCH\0\0\0\0\1XEOF\x1A\x1A\x1A\x1A\x1A"), BYTES("ab"), BYTES("Xb"));
    assert_gives(BYTES("PATCH\0\0\0\0\1XEOF\r\nMade by Zo\xC3\xAB, 1999\r\n\x1A"), BYTES("ab"), BYTES("Xb"));
    assert_gives(BYTES("PATCH\0\0\0\0\1XEOFv1"), BYTES("ab"), BYTES("Xb"));
    assert_fails(BYTES("PATCH\0\0\0\0\1XEOF\0\2YZ"), BYTES("ab"), PATCH_BAD_INPUT, "after its end mark");

    Buffer target = zeros(EOF_OFFSET);
    buffer_append_text(&target, "YZ");
    assert_gives(BYTES("PATCHEOF\0\2YZEOF"), BYTES(""), span_from(&target));
    assert_gives(BYTES("PATCHEOF\0\2YZEOF{}"), BYTES(""), span_from(&target));
    buffer_free(&target);
}

// As the oldest patchers read: the first EOF where an offset belongs is the end.
static size_t first_eof(const Buffer *patch) {
    size_t at = 5;
    while (memcmp(patch->data + at, "EOF", 3) != 0) {
        const size_t length = (size_t)bytes_big(patch->data + at + 3, 2);
        at += 5 + (length > 0 ? length : 3);
    }
    return at;
}

static void ips_never_writes_the_offset_that_spells_eof(void **state) {
    (void)state;
    static const size_t starts[] = {EOF_OFFSET, EOF_OFFSET - 1, EOF_OFFSET - 0xFFFF, EOF_OFFSET - 2 * 0xFFFF};
    Buffer source = zeros(EOF_OFFSET + 0x20000);
    for (size_t i = 0; i < 2 * COUNT_OF(starts); i++) {
        Buffer target = zeros(source.size);
        for (size_t at = starts[i / 2]; at < target.size; at++) {
            target.data[at] = (uint8_t)(i % 2 ? 7 : 1 + at % 200); // runs, and plain records
        }
        Buffer patch = created(PATCH_IPS, &source, &target);
        assert_int_equal(first_eof(&patch), patch.size - 3);
        buffer_free(&patch);
        buffer_free(&target);
    }
    buffer_truncate(&source, 10);
    Buffer grown = zeros(EOF_OFFSET + 1);
    Buffer patch = created(PATCH_IPS, &source, &grown);
    assert_bytes(&patch, BYTES("PATCHEOE\0\2\0\0EOF"));
    buffer_free(&patch);
    buffer_free(&grown);
    buffer_free(&source);
}

static void ips_refuses_what_it_cannot_say(void **state) {
    (void)state;
    Buffer over = zeros(16 * MIB + 1);
    const Buffer exact = {.data = over.data, .size = 16 * MIB};
    const Buffer small = {.data = over.data, .size = 4};
    const struct {
        PatchFormat format;
        const Buffer *source;
        const Buffer *target;
    } cases[] = {{PATCH_IPS, &small, &over}, {PATCH_IPS, &over, &exact}, {PATCH_IPS32, &over, &small}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        Buffer patch = {0};
        assert_int_equal(patch_create(cases[i].format, cases[i].source, cases[i].target, &patch, &error),
                         PATCH_REFUSED);
        assert_contains(error.text, "use BPS");
        buffer_free(&patch);
    }
    assert_int_equal(created_size(PATCH_IPS, &small, &exact), 14); // only the last zero is written
    assert_int_equal(created_size(PATCH_IPS, &over, &small), 11);
    assert_int_equal(created_size(PATCH_IPS32, &small, &over), 16);
    buffer_free(&over);
}

static void ips32_has_wide_offsets_and_no_cut(void **state) {
    (void)state;
    assert_gives(BYTES("IPS32\0\0\0\1\0\1X\0\0\0\3\0\0\0\2zEEOF"), BYTES("abcde"), BYTES("aXczz"));
    assert_gives(BYTES("IPS32EEOF\0\0\0\2"), BYTES("abcde"), BYTES("abcde"));
    // The offset that spells EEOF is read as one, and lies past the limit, so it is never written either.
    assert_true(0x45454F46 > PATCH_FILE_LIMIT);
    assert_fails(BYTES("IPS32EEOF\0\1XEEOF"), BYTES(""), PATCH_BAD_INPUT, "a file of 1162170183 bytes");
    assert_fails(BYTES("IPS32\x20\0\0\0\0\1XEEOF"), BYTES(""), PATCH_BAD_INPUT, "256 MiB more");
}

static void numbers_are_not_leb128(void **state) {
    (void)state;
    const struct {
        uint64_t number;
        Span spelling;
    } cases[] = {{0, BYTES("\x80")},
                 {127, BYTES("\xFF")},
                 {128, BYTES("\0\x80")},
                 {16511, BYTES("\x7F\xFF")},
                 {16512, BYTES("\0\0\x80")}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer written = {0};
        envelope_write_number(&written, cases[i].number);
        assert_bytes(&written, cases[i].spelling);
        const uint8_t *at = written.data;
        uint64_t number = 0;
        assert_true(envelope_read_number(&at, at + written.size, &number));
        assert_int_equal(number, cases[i].number);
        buffer_free(&written);
    }
    const Span none = BYTES("");
    assert_fails(sealed(BYTES("BPS1\0\0\0\0\0\0\0\0\0\x82\x80\x80"), none, none), none, PATCH_BAD_INPUT,
                 "overflows");
}

static void the_patch_is_checked_before_the_source(void **state) {
    (void)state;
    const Span empty = BYTES("");
    assert_gives(BYTES("BPS1\x80\x80\x80\0\0\0\0\0\0\0\0\x93\x1F\xD8\x5E"), empty, empty);
    assert_fails(BYTES("BPS1\x80\x80\x80\0\0\0\0\0\0\0\0\x94\x1F\xD8\x5E"), BYTES("x"), PATCH_BAD_INPUT,
                 "damaged");
    assert_fails(sealed(BYTES("UPS1\x80\0\0\0\0\0\x81"), empty, empty), empty, PATCH_BAD_INPUT,
                 "the limit is");
    assert_fails(sealed(BYTES("BPS1\x80\x81\x80\x81x"), empty, BYTES("y")), empty, PATCH_BAD_INPUT,
                 "promises");
    const Span patch = sealed(BYTES("BPS1\x89\x81\x80\x81x"), BYTES("123456789"), BYTES("x"));
    assert_fails(patch, BYTES("a"), PATCH_REFUSED,
                 "CRC32 CBF43926, and this one has 1 bytes and CRC32 E8B7BE43");
    assert_fails(patch, BYTES("x"), PATCH_REFUSED, "already patched");
}

static void bps_keeps_two_cursors(void **state) {
    (void)state;
    const Span source = BYTES("abcdef");
    const Span target = BYTES("efefefebcf");
    // Source +4 for 2; target +0 for 5, over its own output; source -5 for 2; target -4 for 1.
    assert_gives(sealed(BYTES("BPS1\x86\x8A\x80\x86\x88\x93\x80\x86\x8B\x83\x89"), source, target), source,
                 target);

    const Span outside[] = {BYTES("BPS1\x86\x87\x80\x98"),     BYTES("BPS1\x86\x82\x80\x85x"),
                            BYTES("BPS1\x86\x81\x80\x82\x83"), BYTES("BPS1\x86\x82\x80\x86\x8A"),
                            BYTES("BPS1\x86\x81\x80\x83\x80"), BYTES("BPS1\x86\x81\x80\x84"),
                            BYTES("BPS1\x86\x83\x80\x84"),     BYTES("BPS1\x86\x80\x89x")};
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        assert_fails(sealed(outside[i], source, source), source, PATCH_BAD_INPUT, "damaged");
        assert_fails(sealed(outside[i], source, source), BYTES("wrong"), PATCH_BAD_INPUT, "damaged");
    }
}

static void ups_skips_flips_and_runs_backwards(void **state) {
    (void)state;
    const Span source = BYTES("abcd");
    const Span target = BYTES("aBcD\0Z");
    const Span bytes = sealed(BYTES("UPS1\x84\x86\x81\x20\0\x80\x20\0\x80Z\0"), source, target);
    assert_gives(bytes, source, target);
    assert_fails(bytes, target, PATCH_REFUSED, "already patched");
    Error error;
    Patch patch;
    Buffer file = copy_of(target);
    assert_ok(patch_parse(&patch, (const uint8_t *)bytes.start, bytes.length, &error), error);
    assert_ok(patch_undo(&patch, &file, &error) == PATCH_DONE, error);
    assert_bytes(&file, source);
    buffer_free(&file);
    assert_fails(sealed(BYTES("UPS1\x84\x84\x81\x20"), source, source), source, PATCH_BAD_INPUT, "no end");
    assert_fails(sealed(BYTES("UPS1\x84\x84\x84\x20\0"), source, source), source, PATCH_BAD_INPUT,
                 "past the end");
}

static void other_tools_patches_apply(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob(corpus_path("patches/*.?ps"), 0, NULL, &found), 0);
    assert_true(found.gl_pathc >= 19);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const Buffer patch = read_bytes(path);
        if (strstr(path, "bad-magic")) {
            assert_fails(span_from(&patch), BYTES(""), PATCH_BAD_INPUT, "not an IPS");
            continue;
        }
        const Buffer source = read_bytes(format_text("%.*ssource", (int)strlen(path) - 3, path));
        const Buffer target = read_bytes(format_text("%.*starget", (int)strlen(path) - 3, path));
        assert_gives(span_from(&patch), span_from(&source), span_from(&target));
    }
    globfree(&found);
}

// Pieces of the source in place and moved, new bytes, and runs.
static Buffer edited(const Buffer *source, Random *random) {
    Buffer target = {0};
    for (uint32_t pieces = random_below(random, 12); pieces > 0; pieces--) {
        const size_t length = random_below(random, 1U << random_below(random, 11));
        const uint32_t kind = random_below(random, 4);
        const size_t anywhere = random_below(random, (uint32_t)source->size);
        const size_t from = kind == 0 ? MIN(target.size, source->size) : anywhere;
        if (kind < 2) {
            buffer_append(&target, buffer_text(source) + from, MIN(length, source->size - from));
        } else {
            append_random(&target, length, kind == 2 ? 256 : 1, random);
        }
    }
    return target;
}

static void create_then_apply_is_the_identity(void **state) {
    (void)state;
    Random random = {1};
    for (uint32_t round = 0; round < 1500; round++) {
        Buffer source = {0};
        append_random(&source, random_below(&random, 1U << round % 13), 2U << round % 8, &random);
        Buffer target = edited(&source, &random);
        for (PatchFormat format = 0; format < PATCH_FORMAT_COUNT; format++) {
            if (format != PATCH_IPS32 || target.size >= source.size) {
                assert_true(created_size(format, &source, &target) <= 2 * MAX(source.size, target.size) + 32);
            }
        }
        buffer_free(&source);
        buffer_free(&target);
    }
}

static void every_cut_patch_is_refused(void **state) {
    (void)state;
    Buffer source = copy_of(BYTES("the quick brown fox jumps over the lazy dog"));
    Buffer target =
        copy_of(BYTES("the QUICK brown fox jumps over the lazy dog zzzzzzzzzzzzzzzzzzzz quick brown"));
    for (PatchFormat format = 0; format < PATCH_FORMAT_COUNT; format++) {
        Buffer patch = created(format, &source, &target);
        for (size_t size = 0; size < patch.size; size++) {
            assert_fails((Span){buffer_text(&patch), size}, span_from(&source), PATCH_BAD_INPUT, "patch");
        }
        buffer_free(&patch);
    }
    buffer_free(&source);
    buffer_free(&target);
}

static void bps_finds_moved_data(void **state) {
    (void)state;
    static const uint32_t alphabets[] = {256, 2};
    Random random = {2};
    for (size_t i = 0; i < COUNT_OF(alphabets); i++) {
        Buffer source = {0};
        Buffer target = {0};
        append_random(&source, 16 * MIB, alphabets[i], &random);
        const size_t place = random_below(&random, 8 * MIB);
        buffer_append(&target, source.data, place);
        append_random(&target, 100, 256, &random);
        buffer_append(&target, source.data + place, source.size - place);
        assert_in_range(created_size(PATCH_BPS, &source, &target), 100, 1023);
        buffer_free(&source);
        buffer_free(&target);
    }
}

static void merging_finds_clashes(void **state) {
    (void)state;
    static const struct {
        const char *first;
        const char *second;
        const char *merged;
        size_t clashes;
        size_t offset; // of the first clash
        size_t length;
    } cases[] = {
        {"Xbcdef", "abcdeY", "XbcdeY", 0, 0, 0},
        {"aXXdef", "abXXef", "aXXXef", 0, 0, 0},
        {"aXXXeX", "abYYeY", "aXYYeY", 2, 2, 2},
        {"Xbcdef", "abcdefgh", "Xbcdefgh", 0, 0, 0},
        {"abcdefgh", "abcdefgX", "abcdefgX", 1, 7, 1},
        {"abcd", "Xbcdef", "Xbcd", 0, 0, 0},
        {"abcd", "abc", "abc", 0, 0, 0},
        {"abcdeX", "abcd", "abcd", 1, 5, 1},
        {"abcd", "abcdeX", "abcdeX", 1, 5, 1},
        {"abcd", "abcdefg", "abcdefg", 1, 6, 1},
        {"abcdefg", "abcd", "abcd", 1, 6, 1},
        {"abcdefg", "Xbcdef", "Xbcdefg", 0, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        Buffer files[] = {copy_of(BYTES("abcdef")), copy_of(span_of(cases[i].first)),
                          copy_of(span_of(cases[i].second))};
        PatchMerge merge = {.source = &files[0]};
        assert_ok(merge_add(&merge, &files[1], &error) && merge_add(&merge, &files[2], &error), error);
        assert_string_equal(buffer_text(&merge.merged), cases[i].merged);
        assert_int_equal(merge.clash_count, cases[i].clashes);
        assert_int_equal(merge.clashes[0].offset, cases[i].offset);
        assert_int_equal(merge.clashes[0].length, cases[i].length);
        merge_free(&merge);
        for (size_t file = 0; file < COUNT_OF(files); file++) {
            buffer_free(&files[file]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ips_has_records_and_runs),
        cmocka_unit_test(ips_applies_in_file_order_and_grows_with_zeros),
        cmocka_unit_test(ips_tells_apart_what_follows_eof),
        cmocka_unit_test(ips_never_writes_the_offset_that_spells_eof),
        cmocka_unit_test(ips_refuses_what_it_cannot_say),
        cmocka_unit_test(ips32_has_wide_offsets_and_no_cut),
        cmocka_unit_test(numbers_are_not_leb128),
        cmocka_unit_test(the_patch_is_checked_before_the_source),
        cmocka_unit_test(bps_keeps_two_cursors),
        cmocka_unit_test(ups_skips_flips_and_runs_backwards),
        cmocka_unit_test(other_tools_patches_apply),
        cmocka_unit_test(create_then_apply_is_the_identity),
        cmocka_unit_test(every_cut_patch_is_refused),
        cmocka_unit_test(bps_finds_moved_data),
        cmocka_unit_test(merging_finds_clashes),
    };
    return RUN_TESTS(tests);
}
