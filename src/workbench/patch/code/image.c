#include "workbench/patch/code/image.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/code/readers.h"

// Sections may share bytes, but not so many that a pass over them costs far more than one over the file.
enum { OVERLAP_LIMIT = 8 };

const char *const image_kind_names[IMAGE_NES + 1] = {"PE", "ELF", "NES"};

bool image_add_section(ProgramImage *image, const ProgramSection *section, Error *error) {
    if (section->size == 0) {
        return true;
    }
    if (!image_has(image, section->offset, section->size) ||
        section->address + section->size < section->address) {
        return FAIL(
            error,
            "the file is cut short or damaged: %s needs %zu bytes from offset 0x%zX, and the file has %zu",
            section->name, section->size, section->offset, image->file->size);
    }
    if (!memory_reserve(&image->sections, &image->section_capacity, image->section_count + 1,
                        sizeof *image->sections, error)) {
        return false;
    }
    image->sections[image->section_count++] = *section;
    return true;
}

bool image_add_relocations(ProgramImage *image, RelocationKind kind, uint64_t address, uint64_t size,
                           Error *error) {
    if (size == 0) {
        return true;
    }
    const uint8_t *bytes = image_bytes(image, address, size);
    image->relocations[image->relocation_count++] = (RelocationTable){kind, bytes, (size_t)size};
    return bytes || FAIL(error, "the file is damaged: its relocations lie outside its sections");
}

static bool check_overlap(const ProgramImage *image, Error *error) {
    uint64_t total = 0;
    for (size_t i = 0; i < image->section_count; i++) {
        total += image->sections[i].size;
    }
    return total <= OVERLAP_LIMIT * (uint64_t)image->file->size ||
           FAIL(error, "the file is damaged: its sections cover it more than %d times", OVERLAP_LIMIT);
}

bool image_open(ProgramImage *image, const Buffer *file, Error *error) {
    static const struct {
        const char *magic;
        bool (*read)(ProgramImage *image, Error *error);
    } readers[] = {[IMAGE_PE] = {"MZ", image_read_pe},
                   [IMAGE_ELF] = {"\177ELF", image_read_elf},
                   [IMAGE_NES] = {"NES\x1A", image_read_nes}};
    *image = (ProgramImage){.file = file};
    for (ImageKind kind = 0; kind < COUNT_OF(readers); kind++) {
        const size_t length = strlen(readers[kind].magic);
        if (file->size >= length && memcmp(file->data, readers[kind].magic, length) == 0) {
            image->kind = kind;
            return readers[kind].read(image, error) && check_overlap(image, error);
        }
    }
    return FAIL(error, "this is not a PE or ELF executable, or an NES ROM with a header");
}

void image_close(ProgramImage *image) {
    free(image->sections);
    *image = (ProgramImage){0};
}

// The first section that holds the address, in `bank` or in any; NULL if there is none.
static const ProgramSection *section_at(const ProgramImage *image, uint64_t address, int32_t bank) {
    for (size_t i = 0; i < image->section_count; i++) {
        const ProgramSection *section = &image->sections[i];
        if (section_holds(section, address) && (bank == ANY_BANK || bank == section->bank)) {
            return section;
        }
    }
    return NULL;
}

const ProgramSection *image_locate(const ProgramImage *image, uint64_t address, int32_t bank, Error *error) {
    const ProgramSection *found = section_at(image, address, bank);
    if (!found && bank != ANY_BANK) {
        error_set(error, "the file has no bank %d that can lie at 0x%" PRIX64, bank, address);
    } else if (!found) {
        error_set(error,
                  "the address 0x%" PRIX64 " has no bytes in the file; `patch where` lists those that do",
                  address);
    }
    for (size_t i = 0; found && bank == ANY_BANK && i < image->section_count; i++) {
        if (section_holds(&image->sections[i], address) && image->sections[i].bank != found->bank) {
            error_set(error, "several banks can lie at 0x%" PRIX64 "; name one, as in %d:0x%" PRIX64, address,
                      found->bank, address);
            return NULL;
        }
    }
    return found;
}

const uint8_t *image_bytes(const ProgramImage *image, uint64_t address, uint64_t size) {
    const ProgramSection *section = section_at(image, address, ANY_BANK);
    return section && size <= section->size - (address - section->address)
               ? image->file->data + section_offset(section, address)
               : NULL;
}
