// ELF executables and shared libraries, read as the loader does: by their program headers, which a stripped
// file keeps. Offsets are those of the System V ABI.
#include <stdio.h>

#include "workbench/patch/bytes.h"
#include "workbench/patch/code/readers.h"

enum { TYPE_SHARED = 3, MACHINE_X86 = 3, MACHINE_X86_64 = 62, SEGMENT_LOAD = 1, SEGMENT_DYNAMIC = 2 };

// Tags of the dynamic segment.
enum {
    TAG_END = 0,
    TAG_PLT_SIZE = 2,
    TAG_RELA = 7,
    TAG_RELA_SIZE = 8,
    TAG_REL = 17,
    TAG_REL_SIZE = 18,
    TAG_PLT_KIND = 20,
    TAG_PLT = 23,
    TAG_RELR_SIZE = 35,
    TAG_RELR = 36,
    TAG_COUNT,
};

typedef struct {
    ProgramImage *image;
    size_t word;
    bool big_endian;
} Reader;

static uint64_t field(const Reader *reader, uint64_t offset, size_t width) {
    const uint8_t *bytes = reader->image->file->data + offset;
    return reader->big_endian ? bytes_big(bytes, width) : bytes_little(bytes, width);
}

static ProgramSection read_segment(const Reader *reader, uint64_t header, size_t number) {
    const size_t word = reader->word;
    ProgramSection segment = {.offset = (size_t)field(reader, header + word, word),
                              .address = field(reader, header + 2 * word, word),
                              .size = (size_t)field(reader, header + 4 * word, word),
                              .bank = ANY_BANK,
                              .code = field(reader, header + (word == 8 ? 4 : 24), 4) & 1};
    snprintf(segment.name, sizeof segment.name, "segment %u", (uint16_t)number);
    return segment;
}

static bool read_relocations(const Reader *reader, const ProgramSection *dynamic, Error *error) {
    ProgramImage *image = reader->image;
    if (!image_has(image, dynamic->offset, dynamic->size)) {
        return FAIL(error, "the file is cut short or damaged: its dynamic segment lies past its end");
    }
    uint64_t values[TAG_COUNT] = {0};
    for (size_t at = 0; at + 2 * reader->word <= dynamic->size; at += 2 * reader->word) {
        const uint64_t tag = field(reader, dynamic->offset + at, reader->word);
        if (tag == TAG_END) {
            break;
        }
        if (tag < TAG_COUNT) {
            values[tag] = field(reader, dynamic->offset + at + reader->word, reader->word);
        }
    }
    const RelocationKind plt = values[TAG_PLT_KIND] == TAG_RELA ? RELOCATIONS_RELA : RELOCATIONS_REL;
    return image_add_relocations(image, RELOCATIONS_REL, values[TAG_REL], values[TAG_REL_SIZE], error) &&
           image_add_relocations(image, RELOCATIONS_RELA, values[TAG_RELA], values[TAG_RELA_SIZE], error) &&
           image_add_relocations(image, RELOCATIONS_RELR, values[TAG_RELR], values[TAG_RELR_SIZE], error) &&
           image_add_relocations(image, plt, values[TAG_PLT], values[TAG_PLT_SIZE], error);
}

static bool read_segments(const Reader *reader, Error *error) {
    const size_t word = reader->word;
    const uint64_t table = field(reader, 24 + word, word);
    const uint64_t entry_size = field(reader, 30 + 3 * word, 2);
    const uint64_t count = field(reader, 32 + 3 * word, 2);
    if (count == 0) {
        return FAIL(error,
                    "this ELF file has no segments; an object file has no addresses until it is linked");
    }
    if (entry_size < 8 + 6 * word || count > EXECUTABLE_SECTION_LIMIT ||
        !image_has(reader->image, table, count * entry_size)) {
        return FAIL(error, "the ELF header is cut short, or has more than %d segments",
                    EXECUTABLE_SECTION_LIMIT);
    }
    ProgramSection dynamic = {0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t type = field(reader, table + i * entry_size, 4);
        const ProgramSection segment = read_segment(reader, table + i * entry_size, i);
        if (type == SEGMENT_DYNAMIC) {
            dynamic = segment;
        } else if (type == SEGMENT_LOAD && !image_add_section(reader->image, &segment, error)) {
            return false;
        }
    }
    return read_relocations(reader, &dynamic, error);
}

bool image_read_elf(ProgramImage *image, Error *error) {
    enum { LONGEST_HEADER = 64 };
    const uint8_t *file = image->file->data;
    if (!image_has(image, 0, LONGEST_HEADER) || (file[4] != 1 && file[4] != 2)) {
        return FAIL(error, "the ELF header is cut short or damaged");
    }
    const Reader reader = {image, file[4] == 2 ? 8 : 4, file[5] == 2};
    const uint64_t machine = field(&reader, 18, 2);
    image->processor = machine == MACHINE_X86      ? PROCESSOR_X86
                       : machine == MACHINE_X86_64 ? PROCESSOR_X86_64
                                                   : PROCESSOR_OTHER;
    image->pointer_size = reader.word;
    image->movable = field(&reader, 16, 2) == TYPE_SHARED;
    image->entry = field(&reader, 24, reader.word);
    return read_segments(&reader, error);
}
