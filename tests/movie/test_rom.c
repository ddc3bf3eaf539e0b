// ROM headers, zips and hashes.
#include "machine/nes/rom_hash.h"
#include "movie/fixtures.h"

enum { KIB = 1024 };

// `header` is the 12 bytes after the magic. Each later byte is the number of its 256-byte block.
static void write_rom(const char *path, const char *header, size_t body) {
    Buffer file = {0};
    buffer_append(&file, "NES\x1A", 4);
    buffer_append(&file, header, 12);
    for (size_t i = 0; i < body; i++) {
        buffer_append_byte(&file, (uint8_t)(i >> 8));
    }
    write_bytes(path, file.data, file.size);
    buffer_free(&file);
}

static Rom rom_from(const char *path) {
    Rom rom;
    Error error;
    assert_ok(rom_load(&rom, path, &error), error);
    return rom;
}

static Rom rom_with(const char header[12], size_t body) {
    write_rom("game.nes", header, body);
    return rom_from("game.nes");
}

static void assert_refused(const char *path, const char *reason) {
    Rom rom;
    Error error;
    assert_false(rom_load(&rom, path, &error));
    assert_contains(error.text, reason);
}

#define HEADER(...) ((const char *)(const uint8_t[12]){__VA_ARGS__})

static void reads_ines(void **state) {
    (void)state;
    Rom rom = rom_with(HEADER(2, 0, 0x23, 0x40, 0, 1), 32 * KIB);
    assert_int_equal(rom.mapper, 66);
    assert_int_equal(rom.mirroring, MIRROR_VERTICAL);
    assert_int_equal(rom.region, REGION_PAL);
    assert_int_equal(rom.chr_ram_size, 8 * KIB);
    assert_int_equal(rom.prg_ram_size, 8 * KIB);
    assert_true(rom.battery && !rom.nes2 && rom.warnings.size == 0);
    rom_free(&rom);
    rom = rom_with(HEADER(0, 0, 0x20), 4096 * KIB);
    assert_int_equal(rom.prg_size, 4096 * KIB);
    rom_free(&rom);
}

static void trusts_only_byte_6_of_a_dirty_header(void **state) {
    (void)state;
    Rom rom = rom_with("\1\1\x10"
                       "DiskDude!",
                       24 * KIB);
    assert_int_equal(rom.mapper, 1);
    assert_int_equal(rom.region, REGION_NTSC);
    assert_contains(buffer_text(&rom.warnings), "junk");
    rom_free(&rom);
    rom = rom_with(HEADER(1, 1, 0x10, 0x40, 0, 0, 0, 0, 0, 0, 0, 1), 24 * KIB);
    assert_int_equal(rom.mapper, 1);
    rom_free(&rom);
}

static void reads_nes2(void **state) {
    (void)state;
    Rom rom = rom_with(HEADER(13 << 2, 13 << 2 | 1, 0x40, 0x18, 0x31, 0xFF, 0x70, 0, 3, 0, 0, 1), 32 * KIB);
    assert_true(rom.nes2 && rom.warnings.size == 0);
    assert_int_equal(rom.mapper, 0x114);
    assert_int_equal(rom.submapper, 3);
    assert_int_equal(rom.prg_size, 8 * KIB);
    assert_int_equal(rom.chr_size, 24 * KIB);
    assert_int_equal(rom.prg_ram_size, 8 * KIB);
    assert_int_equal(rom.chr_ram_size, 0);
    assert_int_equal(rom.region, REGION_DENDY);
    rom_free(&rom);
    write_rom("huge.nes", HEADER(0xFF, 0xFF, 0, 8, 0, 0xFF), 16 * KIB);
    assert_refused("huge.nes", "cut short");
    write_rom("none.nes", HEADER(0, 1, 0, 8), 8 * KIB);
    assert_refused("none.nes", "PRG");
}

static void mirrors_8_kib_of_prg(void **state) {
    (void)state;
    write_rom("small.nes", HEADER(13 << 2, 1, 0, 8, 0, 0x0F), 16 * KIB);
    const Outcome outcome =
        shell("frameshave play small.nes --frames 1 -w 'u8[$8300]' -w 'u8[$E300]' --json");
    assert_contains(outcome.out, "[3, 3]");
}

static void a_trainer_shifts_the_rest(void **state) {
    (void)state;
    Rom rom = rom_with(HEADER(1, 1, 4), 512 + 24 * KIB);
    assert_int_equal(rom.trainer[256], 1);
    assert_int_equal(rom.prg[0], 2);
    assert_int_equal(rom.chr[0], 66);
    rom_free(&rom);
    assert_contains(shell("frameshave play game.nes --frames 0 -w 'u8[$7100]'").out, "= 1 ");
}

static void warns_of_more_and_refuses_less(void **state) {
    (void)state;
    Rom rom = rom_with(HEADER(1, 1), 24 * KIB + 128);
    assert_contains(buffer_text(&rom.warnings), "game.nes: the last 128 bytes");
    rom_free(&rom);
    write_rom("cut.nes", HEADER(1, 1), 1000);
    assert_refused("cut.nes",
                   "cut.nes: the ROM is cut short: its header calls for 24592 bytes, but it has 1016");
    write_text("stub.nes", "NES\x1A");
    assert_refused("stub.nes", "inside its header");
    write_text("empty.nes", "");
    assert_refused("empty.nes", "not a NES ROM");
    write_text("disk.nes", "FDS\x1A");
    assert_refused("disk.nes", "Disk System");
    assert_refused("absent#1.nes", "absent#1.nes: cannot read");
}

static void takes_the_region_from_the_name_only_for_ines(void **state) {
    (void)state;
    write_rom("Game (Europe).nes", HEADER(1, 1), 24 * KIB);
    assert_stderr(0, "taken as PAL", "frameshave play 'Game (Europe).nes' --frames 1");
    assert_string_equal(shell("frameshave play 'Game (Europe).nes' --frames 0 --region ntsc").err, "");
    write_text("ntsc.sol", "|..|........|\n");
    assert_contains(shell("frameshave info 'Game (Europe).nes' ntsc.sol").out, "region: ntsc");
    write_rom("New (E).nes", HEADER(1, 1, 0, 8), 24 * KIB);
    assert_contains(shell("frameshave info 'New (E).nes'").out, "region: ntsc");
    write_rom("dendy.nes", HEADER(1, 1, 0, 8, 0, 0, 0, 0, 3), 24 * KIB);
    assert_stderr(2, "Dendy", "frameshave play dendy.nes");
}

static void overrides_correct_a_header(void **state) {
    (void)state;
    Rom rom = rom_with(HEADER(2, 0, 0x68), 32 * KIB);
    assert_int_equal(rom.mirroring, MIRROR_FOUR_SCREEN);
    rom_override(&rom, &(RomOverrides){.has_mapper = true, .mapper = 30});
    assert_int_equal(rom.mirroring, MIRROR_FIRST);
    assert_int_equal(rom.chr_ram_size, 32 * KIB);
    rom_override(&rom, &(RomOverrides){.has_mirroring = true, .mirroring = MIRROR_VERTICAL});
    assert_int_equal(rom.mirroring, MIRROR_VERTICAL);
    rom_free(&rom);
    assert_stderr(2, "mapper 6", "frameshave play game.nes");
    assert_int_equal(shell("frameshave play game.nes --mapper 2 --mirroring vertical --frames 1").status, 0);
    write_rom("arcade.nes", HEADER(1, 1, 0, 1), 24 * KIB);
    assert_stderr(2, "Vs. System", "frameshave play arcade.nes");
}

static void opens_zips_by_magic(void **state) {
    (void)state;
    Rom plain = rom_with(HEADER(1, 1), 24 * KIB);
    zip_file("misnamed.nes", "set/Inner.NES", "game.nes");
    Rom zipped = rom_from("misnamed.nes");
    assert_string_equal(zipped.name, "Inner");
    assert_int_equal(zipped.file.size, plain.file.size);
    assert_memory_equal(zipped.file.data, plain.file.data, plain.file.size);
    rom_free(&zipped);
    rom_free(&plain);

    write_zip("two.zip", "a.nes", "NES\x1A", "b.nes", "UNIF");
    assert_refused(
        "two.zip",
        "two.zip: the zip holds 2 .nes files; choose one by adding #NAME to its path: a.nes, b.nes");
    assert_refused("two.zip#B.nes", "UNIF");
    assert_refused("two.zip#c.nes", "holds no c.nes");
    write_zip("none.zip", "readme.txt", "");
    assert_refused("none.zip", "holds no .nes file");
}

static void refuses_damaged_zips(void **state) {
    (void)state;
    write_rom("game.nes", HEADER(1, 1), 24 * KIB);
    zip_file("good.zip", "game.nes", "game.nes");
    const Buffer zip = read_bytes("good.zip");
    write_bytes("cut.zip", zip.data, zip.size - 30);
    assert_refused("cut.zip", "cut.zip: the zip is damaged");
    zip.data[zip.size / 2] ^= 1;
    write_bytes("flipped.zip", zip.data, zip.size);
    assert_refused("flipped.zip", "damaged");
}

static void assert_hash(const Rom *rom, RomPart part, DigestKind kind, const char *command) {
    const Digest digest = rom_hash(rom, part, kind);
    assert_contains(shell("%s", command).out, digest_text(&digest).text);
    RomPart found;
    assert_true(rom_match(rom, &digest, &found));
    assert_int_equal(found, part);
}

static void hashes_as_each_emulator_does(void **state) {
    (void)state;
    Rom rom = rom_with(HEADER(1, 3, 0x34), 512 + 40 * KIB);
    assert_hash(&rom, ROM_PART_FILE, DIGEST_SHA1, "sha1sum game.nes");
    assert_hash(&rom, ROM_PART_DATA, DIGEST_MD5, "tail -c +529 game.nes | md5sum");
    assert_hash(&rom, ROM_PART_FCEUX, DIGEST_MD5,
                "(tail -c +529 game.nes; head -c 8192 /dev/zero | tr '\\0' '\\377') | md5sum");
    rom_free(&rom);
    const Digest check = digest_of(DIGEST_CRC32, (const uint8_t *)"123456789", 9);
    assert_string_equal(digest_text(&check).text, "cbf43926");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_ines),
        cmocka_unit_test(trusts_only_byte_6_of_a_dirty_header),
        cmocka_unit_test(reads_nes2),
        cmocka_unit_test(mirrors_8_kib_of_prg),
        cmocka_unit_test(a_trainer_shifts_the_rest),
        cmocka_unit_test(warns_of_more_and_refuses_less),
        cmocka_unit_test(takes_the_region_from_the_name_only_for_ines),
        cmocka_unit_test(overrides_correct_a_header),
        cmocka_unit_test(opens_zips_by_magic),
        cmocka_unit_test(refuses_damaged_zips),
        cmocka_unit_test(hashes_as_each_emulator_does),

    };
    return RUN_TESTS(tests);
}
