#include "patch/executables.h"

#include <stdio.h>

#include "base/file.h"
#include "support/expect.h"
#include "workbench/patch/bytes.h"

const PeLayout slope_layout = {.base = 0x400000, .rva = 0x10000, .offset = 0x400, .size = 0xF0000};

static void put(uint8_t *at, uint64_t value, size_t width) {
    for (size_t i = 0; i < width; i++) {
        at[i] = (uint8_t)(value >> 8 * i);
    }
}

static void write_headers(uint8_t *file, PeLayout layout) {
    const size_t directories = layout.wide ? 112 : 96;
    uint8_t *optional = file + 0x58;
    uint8_t *section = optional + directories + 128;
    put(file, 'M' | 'Z' << 8, 2);
    put(file + 0x3C, 0x40, 4);
    put(file + 0x40, 'P' | 'E' << 8, 4);
    put(file + 0x44, layout.wide ? 0x8664 : 0x14C, 2);
    put(file + 0x46, 1, 2);
    put(file + 0x54, directories + 128, 2);
    put(optional, layout.wide ? 0x20B : 0x10B, 2);
    put(optional + 16, layout.rva, 4);
    put(optional + (layout.wide ? 24 : 28), layout.base, layout.wide ? 8 : 4);
    put(optional + directories - 4, 16, 4);
    put(optional + directories + 40, layout.relocations, 4);
    put(optional + directories + 44, layout.relocations_size, 4);
    memcpy(section, ".text", sizeof ".text");
    put(section + 8, layout.size, 4);
    put(section + 12, layout.rva, 4);
    put(section + 16, layout.size, 4);
    put(section + 20, layout.offset, 4);
    put(section + 36, 0x60000020, 4);
}

void write_pe(const char *path, PeLayout layout, const Piece *pieces) {
    Error error;
    Buffer file = {0};
    assert_ok(bytes_resize(&file, layout.offset + layout.size, &error), error);
    write_headers(file.data, layout);
    memset(file.data + layout.offset, 0x90, layout.size);
    for (; pieces && pieces->hex; pieces++) {
        Buffer bytes = {0};
        assert_ok(bytes_read_hex(pieces->hex, &bytes, NULL, &error), error);
        memcpy(file.data + layout.offset + (pieces->address - layout.base - layout.rva), bytes.data,
               bytes.size);
        buffer_free(&bytes);
    }
    write_bytes(path, file.data, file.size);
    buffer_free(&file);
}

void assert_same_file(const char *a, const char *b) {
    assert_string_equal(shell("cmp %s %s 2>&1", a, b).out, "");
}

void assert_refused(int status, const char *message, const char *line) {
    remove("out");
    assert_stderr(status, message, line);
    assert_false(file_exists("out"));
}
