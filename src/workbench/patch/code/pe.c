// Windows executables and DLLs, 32-bit and 64-bit. Offsets are those of Microsoft's "PE PatchFormatOps".
#include <ctype.h>

#include "workbench/patch/bytes.h"
#include "workbench/patch/code/readers.h"

enum {
    DOS_HEADER_SIZE = 0x40,
    FILE_HEADER_SIZE = 24, // with the signature
    SECTION_HEADER_SIZE = 40,
    DIRECTORY_SIZE = 8,
    RELOCATION_DIRECTORY = 5,
    MAGIC_32 = 0x10B,
    MAGIC_64 = 0x20B,
    MACHINE_X86 = 0x14C,
    MACHINE_X86_64 = 0x8664,
    SECTION_IS_CODE = 0x20000020, // holds code, or may be run
};

static bool read_section(ProgramImage *image, const uint8_t *header, Error *error) {
    ProgramSection section = {.address = image->base + bytes_little(header + 12, 4),
                              .size = (size_t)bytes_little(header + 16, 4),
                              .offset = (size_t)bytes_little(header + 20, 4),
                              .bank = ANY_BANK,
                              .code = (bytes_little(header + 36, 4) & SECTION_IS_CODE) != 0};
    for (size_t i = 0; i < 8 && header[i] != 0; i++) {
        section.name[i] = (char)(isprint(header[i]) ? header[i] : '?');
    }
    // Watcom's linker gives uninitialised data a size, and no place in the file.
    return section.offset == 0 || image_add_section(image, &section, error);
}

static bool read_relocations(ProgramImage *image, const uint8_t *optional, size_t size, Error *error) {
    const size_t directories = image->pointer_size == 8 ? 112 : 96;
    const size_t entry = directories + RELOCATION_DIRECTORY * DIRECTORY_SIZE;
    if (size < entry + DIRECTORY_SIZE ||
        bytes_little(optional + directories - 4, 4) <= RELOCATION_DIRECTORY) {
        return true;
    }
    const uint64_t table_size = bytes_little(optional + entry + 4, 4);
    image->movable = table_size > 0;
    return image_add_relocations(image, RELOCATIONS_PE, image->base + bytes_little(optional + entry, 4),
                                 table_size, error);
}

bool image_read_pe(ProgramImage *image, Error *error) {
    const uint8_t *file = image->file->data;
    const uint64_t start = image_has(image, 0, DOS_HEADER_SIZE) ? bytes_little(file + 0x3C, 4) : 0;
    if (!image_has(image, start, FILE_HEADER_SIZE) || memcmp(file + start, "PE\0\0", 4) != 0) {
        return FAIL(error, "there is no PE header: the file is cut short, or is a DOS or 16-bit program");
    }
    const uint64_t machine = bytes_little(file + start + 4, 2);
    const size_t count = (size_t)bytes_little(file + start + 6, 2);
    const size_t optional_size = (size_t)bytes_little(file + start + 20, 2);
    const uint8_t *optional = file + start + FILE_HEADER_SIZE;
    if (optional_size < 32 || count > EXECUTABLE_SECTION_LIMIT ||
        !image_has(image, start + FILE_HEADER_SIZE, optional_size + count * SECTION_HEADER_SIZE)) {
        return FAIL(error, "the PE header is cut short, or has more than %d sections",
                    EXECUTABLE_SECTION_LIMIT);
    }
    const uint64_t magic = bytes_little(optional, 2);
    if (magic != MAGIC_32 && magic != MAGIC_64) {
        return FAIL(error, "the PE header is damaged: it is neither 32-bit nor 64-bit");
    }
    image->processor = machine == MACHINE_X86      ? PROCESSOR_X86
                       : machine == MACHINE_X86_64 ? PROCESSOR_X86_64
                                                   : PROCESSOR_OTHER;
    image->pointer_size = magic == MAGIC_64 ? 8 : 4;
    image->base = bytes_little(optional + 32 - image->pointer_size, image->pointer_size);
    image->entry = image->base + bytes_little(optional + 16, 4);
    for (size_t i = 0; i < count; i++) {
        if (!read_section(image, optional + optional_size + i * SECTION_HEADER_SIZE, error)) {
            return false;
        }
    }
    return read_relocations(image, optional, optional_size, error);
}
