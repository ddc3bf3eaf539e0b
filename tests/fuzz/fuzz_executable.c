// PE, ELF and NES files: their maps, their relocations, and the search for ways into a block.
#include "base/memory.h"
#include "fuzz.h"
#include "machine/nes/rom.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/code/processor.h"

enum { BLOCK_SIZE = 16, CARTRIDGE_SIZE = 33 << 10 };

static void try_block(const ProgramImage *image, const ProgramSection *section) {
    const size_t within = section->size / 2;
    bool boundaries[BLOCK_SIZE];
    memset(boundaries, true, sizeof boundaries);
    const BlockSite site = {image, section, section->address + within,
                            MIN(BLOCK_SIZE, section->size - within), boundaries};
    const Processor *processor = image->processor == PROCESSOR_6502 ? &m6502_processor : &x86_processor;
    const CodeLine line =
        processor->decode(image, image->file->data + section->offset + within, site.size, site.start);
    assert(line.length >= 1 && line.length <= site.size);

    Error error;
    BlockReferences references = {0};
    uint64_t relocation = 0;
    image_find_relocation(image, site.start, site.start + site.size, &relocation);
    processor->references(&site, &references, &error);
    assert(!references.jump.kind || site_has_inside(&site, references.jump.to));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer file = {0};
    buffer_append(&file, data, size);
    while (size > ROM_HEADER_SIZE && data[0] == 'N' && file.size < CARTRIDGE_SIZE) {
        buffer_append(&file, data + ROM_HEADER_SIZE, size - ROM_HEADER_SIZE);
    }
    Error error;
    ProgramImage image;
    if (image_open(&image, &file, &error) && image.section_count > 0) {
        for (size_t i = 0; i < image.section_count; i++) {
            assert(image.sections[i].offset + image.sections[i].size <= file.size);
        }
        try_block(&image, &image.sections[0]);
    }
    image_close(&image);
    buffer_free(&file);
    return 0;
}
