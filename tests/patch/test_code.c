// `patch where` and `patch asm` on PE, ELF and NES files.
#include <string.h>

#include "patch/executables.h"
#include "support/vectors.h"
#include "workbench/patch/code/image.h"

#define ASM "frameshave patch asm game code.s -o out "

// mov eax, 1 / inc eax / mov ecx, 2 / nop
#define BLOCK "B8 01 00 00 00  FF C0  B9 02 00 00 00  90"
#define PLACE "--at 0x485E20 --end 0x485E2D"

static void addresses_map_to_offsets_and_back(void **state) {
    (void)state;
    VECTORS_EACH("patch/vectors/sonicr-address.tsv", row) {
        write_pe("game",
                 (PeLayout){.base = (uint64_t)vector_number(row, "image_base"),
                            .rva = (uint32_t)vector_number(row, "section_rva"),
                            .offset = (uint32_t)vector_number(row, "raw_pointer"),
                            .size = (uint32_t)vector_number(row, "raw_size")},
                 NULL);
        const char *va = vector_text(row, "va");
        const char *offset = vector_text(row, "file_offset");
        if (strcmp(offset, "-") == 0) {
            assert_int_equal(shell("frameshave patch where game %s", va).status, 1);
            continue;
        }
        assert_int_equal(json_field(shell_json("frameshave patch where game %s --json", va), "offset"),
                         vector_number(row, "file_offset"));
        assert_int_equal(
            json_field(shell_json("frameshave patch where game --offset %s --json", offset), "address"),
            vector_number(row, "va"));
    }
}

static void code_is_padded_and_shown(void **state) {
    (void)state;
    write_pe("game", slope_layout, (Piece[]){{SLOPE_ADDRESS, BLOCK}, {0}});
    write_pe("wanted", slope_layout, (Piece[]){{SLOPE_ADDRESS, "B8 01 00 00 00  EB 06"}, {0}});
    write_text("code.s", "\xEF\xBB\xBFmov eax, One\r\njmp short 0x485E2D\r");
    const Outcome outcome = shell(ASM PLACE " -D One=1 --expect 'b8 ?? 0000'");
    assert_contains(
        outcome.out,
        "485E20  mov eax, 0x01    485E20  mov eax, 0x01\n485E25  inc eax        | 485E25  jmp 0x485E2D\n");
    assert_same_file("out", "wanted");
    assert_int_equal(
        shell(ASM PLACE " -D One=1 -o fix.bps && frameshave patch apply game fix.bps -o again").status, 0);
    assert_same_file("again", "wanted");
}

static void mistakes_are_refused(void **state) {
    (void)state;
    write_pe("game", slope_layout, (Piece[]){{SLOPE_ADDRESS, BLOCK}, {0}});
    write_text("code.s", "times 16 nop");
    assert_refused(1, "takes 16 bytes and the block has 13, so it is 3 too long", ASM PLACE);
    assert_contains(shell(ASM PLACE " --json").out, "\"excess\": 3");
    write_text("code.s", "nop");
    assert_refused(1, "at 0x485E21 is 01, where 02 is expected", ASM PLACE " --expect B802");
    assert_refused(2, "two hex digits", ASM PLACE " --expect B80");
    assert_refused(1, "end it at 0x485E27 or 0x485E2C", ASM "--at 0x485E20 --end 0x485E29");
    assert_refused(1, "begins inside the instruction at 0x485E25", ASM "--at 0x485E26 --end 0x485E2D");
    assert_refused(2, "first address after the block", ASM "--at 0x485E20 --end 0x485E20");
    assert_refused(2, "has no bytes in the file", ASM "--at 0x400000 --end 0x400001");
    assert_refused(2, "past the end of .text", ASM "--at 0x4FFFFF --end 0x500001");
    assert_refused(2, "cannot name a value", ASM PLACE " -D 'a b=1'");
    assert_refused(2, "install the package nasm", "PATH=" BUILD_DIR " " ASM PLACE);
    write_text("code.s", "nop\nbogus eax");
    assert_refused(2, "code.s:2: error", ASM PLACE);
}

static void a_short_jump_must_reach(void **state) {
    (void)state;
    write_pe("game", slope_layout, NULL);
    write_text("code.s",
               "top: jz short 0x485EA1 ; 127\nloop 0x485DA4\njz next\njmp short $+2\nnext: jmp SHORT next\n");
    assert_int_equal(json_field(shell_json(ASM PLACE " --json"), "length"), 10);
    write_text("code.s", "jz short Away");
    assert_refused(2, "code.s:1: a short jump reaches from -128 to 127 bytes, and this one needs 128",
                   ASM PLACE " -D Away=0x485EA2");
    write_text("code.s", "jz short 0x485E20\nloop 0x485DA3");
    assert_refused(2, "code.s:2: a short jump", ASM PLACE);
    write_text("code.s", "jz short 0x485E20\n\nbogus eax");
    assert_refused(2, "code.s:3: error", ASM PLACE);
}

static void doubtful_numbers_are_reported(void **state) {
    (void)state;
    write_pe("game", slope_layout, NULL);
    write_text("code.s", "cmp word [ebx+72h], 0 ; 0010\ncmp dword [ebx+44], 00020000\n");
    assert_refused(2, "code.s:2: 00020000 looks like hex", ASM PLACE);
    assert_refused(2, "line 2: 44 is read as decimal", ASM PLACE);
    write_text("code.s", "cmp dword [ebx+44], 0020h\ndb '0010', 00\n");
    assert_string_equal(shell(ASM PLACE).err, "");
}

static void ways_into_the_block_are_refused(void **state) {
    (void)state;
    static const struct {
        Piece piece;
        const char *message; // NULL if it is harmless
    } cases[] = {
        {{0x485E10, "74 13"}, "jump or call at 0x485E10 leads to 0x485E25"},
        {{0x485E30, "EB F4"}, "jump or call at 0x485E30 leads to 0x485E26"},
        {{0x420000, "E8 20 5E 06 00"}, "jump or call at 0x420000 leads to 0x485E25"},
        {{0x4F0000, "0F 85 21 5E F9 FF"}, "jump or call at 0x4F0000 leads to 0x485E27"},
        {{0x420000, "68 25 5E 48 00"}, "instruction at 0x420000"},
        {{0x420000, "25 5E 48 00"}, "pointer at 0x420000"},
        {{0x420000, "E8 1B 5E 06 00"}, NULL}, // to its start
        {{0x420000, "E8 28 5E 06 00"}, NULL}, // to its end
        {{0x485E10, "66 B8 74 11"}, NULL},    // a constant that looks like a jump
    };
    write_text("code.s", "nop");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_pe("game", slope_layout, (Piece[]){{SLOPE_ADDRESS, BLOCK}, cases[i].piece, {0}});
        if (cases[i].message) {
            assert_refused(1, cases[i].message, ASM PLACE);
        }
        assert_int_equal(shell(ASM PLACE " %s", cases[i].message ? "--force" : "").status, 0);
    }
}

static void pe_relocations_are_refused(void **state) {
    (void)state;
    PeLayout layout = slope_layout;
    layout.relocations = 0xF0000;
    layout.relocations_size = 12;
    write_pe("game", layout,
             (Piece[]){{SLOPE_ADDRESS, BLOCK}, {0x4F0000, "00500800 0C000000 283E 220E"}, {0}});
    write_text("code.s", "mov eax, 0x420000");
    assert_refused(1, "relocation at 0x485E28", ASM PLACE " --force");
    assert_contains(shell(ASM "--at 0x485E20 --end 0x485E27").err, "holds a fixed address");
}

static void wide_code_is_assembled_and_its_switches_are_followed(void **state) {
    (void)state;
    const PeLayout layout = {
        .base = 0x140000000, .rva = 0x1000, .offset = 0x400, .size = 0x1000, .wide = true};
    // cmp eax, 1 / lea rdx, [0x140001800], whose second entry leads to 0x140001105
    write_pe("game", layout,
             (Piece[]){{0x140001100, BLOCK},
                       {0x140001080, "83 F8 01  48 8D 15 76 07 00 00"},
                       {0x140001800, "00 F9 FF FF  05 F9 FF FF"},
                       {0}});
    write_text("code.s", "mov rax, [rel va(0x140001800)]");
    assert_refused(1, "jump table at 0x140001800 leads to 0x140001105",
                   ASM "--at 0x140001100 --end 0x14000110D");
    assert_contains(shell(ASM "--at 0x140001105 --end 0x14000110D").out, "mov rax, [0x140001800]");
}

static void elf_relocations_are_refused(void **state) {
    (void)state;
#ifndef __x86_64__
    skip(); // the linker knows only its own machine
#endif
    static const struct {
        const char *format;
        const char *linker;
        const char *data;
    } kinds[] = {
        {"elf32", "-m elf_i386", "dd"}, {"elf64", "", "dq"}, {"elf64", "-z pack-relative-relocs", "dq"}};
    write_text("code.s", "nop");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        write_text("lib.asm",
                   format_text("section .text\nhere: times 32 nop\n%s here, here, here\n", kinds[i].data));
        assert_int_equal(shell("nasm -f%s lib.asm && ld -shared -z notext -Ttext=0x8000 %s lib.o -o game",
                               kinds[i].format, kinds[i].linker)
                             .status,
                         0);
        assert_refused(1, "relocation at 0x8028", ASM "--at 0x8028 --end 0x8029 --force");
        assert_int_equal(shell(ASM "--at 0x8010 --end 0x8020").status, 0);
        assert_refused(2, "object file", "frameshave patch where lib.o");
    }
}

static void every_cut_executable_is_refused(void **state) {
    (void)state;
    write_pe("game", (PeLayout){.base = 0x400000, .rva = 0x1000, .offset = 0x200, .size = 0x200}, NULL);
    static const char *const paths[] = {"game", BUILD_DIR "/frameshave"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const Buffer whole = read_bytes(paths[i]);
        for (size_t size = 0; size < 0x400; size++) {
            Error error;
            ProgramImage image;
            Buffer cut = {0};
            buffer_append(&cut, whole.data, size);
            assert_false(image_open(&image, &cut, &error));
            image_close(&image);
            buffer_free(&cut);
        }
    }
}

// UxROM: three switched banks at $8000 and a fixed one at $C000, behind a trainer.
static void write_banked_rom(void) {
    enum { BANK = 0x4000, PRG = 16 + 512 };
    static uint8_t rom[PRG + 4 * BANK] = {'N', 'E', 'S', 0x1A, 4, 0, 0x24};
    // lda #1 / loop: sta $10 / inc $11 / jsr $8002 / jmp loop
    static const uint8_t fixed[] = {0xA9, 1, 0x85, 0x10, 0xE6, 0x11, 0x20, 0x02, 0x80, 0x4C, 0x02, 0xC0};
    static const uint8_t switched[] = {0xA2, 0, 0xA0, 0, 0x60};
    static const uint8_t vectors[] = {0, 0xC0, 0, 0xC0, 0, 0xC0};
    memcpy(rom + PRG + BANK, switched, sizeof switched);
    memcpy(rom + PRG + 3 * BANK, fixed, sizeof fixed);
    memcpy(rom + sizeof rom - sizeof vectors, vectors, sizeof vectors);
    write_bytes("game", rom, sizeof rom);
}

static void nes_banks_map_to_offsets_and_back(void **state) {
    (void)state;
    write_banked_rom();
    assert_int_equal(json_field(shell_json("frameshave patch where game '$C001' --json"), "offset"), 0xC211);
    assert_int_equal(json_field(shell_json("frameshave patch where game 2:0x8001 --json"), "offset"), 0x8211);
    assert_int_equal(
        json_array_size(json_object_get(shell_json("frameshave patch where game 0x8001 --json"), "places")),
        3);
    const json_t *place = shell_json("frameshave patch where game --offset 0x4213 --json");
    assert_int_equal(json_field(place, "bank"), 1);
    assert_int_equal(json_field(place, "address"), 0x8003);
    assert_int_equal(shell("frameshave patch where game --offset 4").status, 1);
    assert_int_equal(shell("frameshave patch where game 0:0xC000").status, 1);
}

static void nes_code_is_replaced(void **state) {
    (void)state;
    write_banked_rom();
    write_text("code.s", "here: bne here\n.word here + Two");
    const json_t *result = shell_json(ASM "--at 0xC002 --end 0xC009 -D Two=2 --json");
    assert_int_equal(json_field(result, "padding"), 3);
    assert_memory_equal(read_bytes("out").data + json_field(result, "offset"),
                        "\xD0\xFE\x04\xC0\xEA\xEA\xEA\x4C", 8);
    write_text("code.s", "nop");
    assert_contains(shell(ASM "--at 1:0x8002 --end 0x8004").out, "8002  ldy #$00  | 8002  nop");
    assert_refused(1, "instruction at 0xC009 in bank 3 leads to 0xC002", ASM "--at 0xC000 --end 0xC004");
    assert_refused(1, "instruction at 0xC006 in bank 3 leads to 0x8002", ASM "--at 1:0x8000 --end 0x8004");
    assert_refused(1, "ends inside the instruction `jsr $8002`", ASM "--at 0xC004 --end 0xC007");
    assert_refused(1, "begins inside the instruction at 0xC006", ASM "--at 0xC008 --end 0xC009");
    assert_refused(2, "several banks", ASM "--at 0x8002 --end 0x8004");
    write_text("code.s", "nop\nbne $D000");
    assert_refused(2, "code.s(2)", ASM "--at 0xC002 --end 0xC009");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_map_to_offsets_and_back),
        cmocka_unit_test(code_is_padded_and_shown),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(a_short_jump_must_reach),
        cmocka_unit_test(doubtful_numbers_are_reported),
        cmocka_unit_test(ways_into_the_block_are_refused),
        cmocka_unit_test(pe_relocations_are_refused),
        cmocka_unit_test(wide_code_is_assembled_and_its_switches_are_followed),
        cmocka_unit_test(elf_relocations_are_refused),
        cmocka_unit_test(every_cut_executable_is_refused),
        cmocka_unit_test(nes_banks_map_to_offsets_and_back),
        cmocka_unit_test(nes_code_is_replaced),
    };
    return RUN_TESTS(tests);
}
