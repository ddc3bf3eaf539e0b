#include "workbench/patch/code/block.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/address.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/code/comparison.h"

typedef struct {
    const CodeBlock *block;
    Buffer *file;
    BlockResult *result;
    Buffer *warnings;
    ProgramImage image;
    const Processor *processor;
    BlockSite site;
    uint8_t *bytes; // of the block, in the file
    AsmDefine defines[ASSEMBLY_DEFINE_LIMIT];
    bool *boundaries;
    CodeLines old;
    CodeLines new;
    Buffer code;
} Work;

bool block_read_address(Span text, uint64_t *address, int32_t *bank, Error *error) {
    int64_t bank_number = ANY_BANK;
    int64_t number = 0;
    if ((memchr(text.start, ':', text.length) &&
         !text_integer(span_cut(&text, ':'), 0, INT16_MAX, &bank_number, error)) ||
        !address_parse(text, INT64_MAX, &number, error)) {
        return false;
    }
    *bank = (int32_t)bank_number;
    *address = (uint64_t)number;
    return true;
}

static PatchVerdict find_site(Work *work, Error *error) {
    const CodeBlock *block = work->block;
    if (!image_open(&work->image, work->file, error) ||
        !(work->image.processor != PROCESSOR_OTHER ||
          FAIL(error, "the code in this file is not x86 or 6502"))) {
        return PATCH_BAD_INPUT;
    }
    const ProgramSection *section = image_locate(&work->image, block->address, block->bank, error);
    if (!section) {
        return PATCH_BAD_INPUT;
    }
    if (!section_holds(section, block->address + block->size - 1)) {
        return patch_verdict(FAIL(error, "the block runs past the end of %s, at 0x%" PRIX64, section->name,
                                  section->address + section->size));
    }
    work->processor = work->image.processor == PROCESSOR_6502 ? &m6502_processor : &x86_processor;
    work->result->offset = section_offset(section, block->address);
    work->bytes = work->file->data + work->result->offset;
    work->boundaries = memory_new(block->size, sizeof *work->boundaries, error);
    work->site = (BlockSite){&work->image, section, block->address, block->size, work->boundaries};
    return patch_verdict(work->boundaries != NULL);
}

// `known` is 0 for each byte that may be anything; it may be NULL.
static PatchVerdict compare_bytes(const Work *work, const Buffer *wanted, const uint8_t *known,
                                  Error *error) {
    if (wanted->size > work->block->size) {
        return patch_verdict(FAIL(error, "%zu bytes are expected, and the block has only %zu", wanted->size,
                                  work->block->size));
    }
    for (size_t i = 0; i < wanted->size; i++) {
        if ((!known || known[i]) && work->bytes[i] != wanted->data[i]) {
            return REFUSE(error,
                          "the byte at 0x%" PRIX64 " is %02X, where %02X is expected; this is another "
                          "version of the file, or it is already patched",
                          work->block->address + i, work->bytes[i], wanted->data[i]);
        }
    }
    return PATCH_DONE;
}

static PatchVerdict check_expected(Work *work, Error *error) {
    Buffer wanted = {0};
    Buffer known = {0};
    const PatchVerdict verdict =
        bytes_read_hex(work->block->expect ? work->block->expect : "", &wanted, &known, error)
            ? compare_bytes(work, &wanted, known.data, error)
            : PATCH_BAD_INPUT;
    buffer_free(&wanted);
    buffer_free(&known);
    return verdict;
}

static PatchVerdict read_values(Work *work, Error *error) {
    (void)error;
    for (size_t i = 0; i < work->block->define_count; i++) {
        const OldOperand operand = work->block->old_operands[i];
        AsmDefine *define = &work->defines[i];
        *define = work->block->defines[i];
        if (operand.type.size > 0) {
            define->value +=
                expr_type_widen(operand.type, expr_type_decode(operand.type, work->bytes + operand.offset));
            buffer_format(&work->result->text, "%.*s = %s0x%" PRIX64 ", from the old bytes\n",
                          SPAN_ARGS(define->name), define->value < 0 ? "-" : "",
                          (uint64_t)llabs(define->value));
        }
    }
    return PATCH_DONE;
}

static bool assemble(const Work *work, AsmSource source, Buffer *code, Error *error) {
    const Assembly assembly = {work->image.processor, work->block->address, source, work->defines,
                               work->block->define_count};
    return assembler_run(&assembly, code, work->warnings, error);
}

static PatchVerdict check_old_source(Work *work, Error *error) {
    if (work->block->old.text.length == 0) {
        return PATCH_DONE;
    }
    Buffer wanted = {0};
    const PatchVerdict verdict = assemble(work, work->block->old, &wanted, error)
                                     ? compare_bytes(work, &wanted, NULL, error)
                                     : PATCH_BAD_INPUT;
    buffer_free(&wanted);
    return verdict;
}

// The last instruction may go on past `size`, as far as `readable`.
static bool decode_lines(const Work *work, const uint8_t *bytes, size_t size, size_t readable,
                         CodeLines *lines, Error *error) {
    for (size_t at = 0; at < size; at += lines->lines[lines->count++].length) {
        if (!memory_reserve(&lines->lines, &lines->capacity, lines->count + 1, sizeof *lines->lines, error)) {
            return false;
        }
        lines->lines[lines->count] =
            work->processor->decode(&work->image, bytes + at, readable - at, work->block->address + at);
    }
    return true;
}

static PatchVerdict decode_old(Work *work, Error *error) {
    const BlockSite *site = &work->site;
    const size_t readable = site->section->offset + site->section->size - work->result->offset;
    const bool decoded = decode_lines(work, work->bytes, site->size, readable, &work->old, error);
    for (size_t i = 0; i < work->old.count; i++) {
        work->boundaries[work->old.lines[i].address - site->start] = true;
    }
    return patch_verdict(decoded);
}

static PatchVerdict check_relocations(Work *work, Error *error) {
    uint64_t address = 0;
    if (image_find_relocation(&work->image, work->site.start, work->site.start + work->site.size, &address)) {
        return REFUSE(error,
                      "the block holds a relocation at 0x%" PRIX64 ", so the loader could write over the "
                      "new code; leave that instruction out of the block",
                      address);
    }
    return PATCH_DONE;
}

static bool stands_alone(const Work *work, const BlockReferences *references, Error *error) {
    const CodeLine *last = &work->old.lines[work->old.count - 1];
    const JumpIntoBlock *jump = &references->jump;
    if (references->cut_instruction != 0) {
        return FAIL(error, "the block begins inside the instruction at 0x%" PRIX64,
                    references->cut_instruction);
    }
    if (last->address + last->length > work->site.start + work->site.size) {
        return FAIL(error,
                    "the block ends inside the instruction `%s`; end it at 0x%" PRIX64 " or 0x%" PRIX64,
                    last->text, last->address, last->address + last->length);
    }
    char bank[24] = "";
    if (jump->bank != ANY_BANK) {
        snprintf(bank, sizeof bank, " in bank %d", jump->bank);
    }
    return !jump->kind || FAIL(error,
                               "other code jumps into the block: the %s at 0x%" PRIX64
                               "%s leads to 0x%" PRIX64 "; end the block there, or begin it there",
                               jump->kind, jump->from, bank, jump->to);
}

// These checks rest on reading bytes as code, which can be mistaken, so they can be overruled.
static PatchVerdict check_surroundings(Work *work, Error *error) {
    BlockReferences references = {0};
    Error fault;
    if (!work->processor->references(&work->site, &references, error)) {
        return PATCH_BAD_INPUT;
    }
    if (stands_alone(work, &references, &fault)) {
        return PATCH_DONE;
    }
    if (!work->block->force) {
        return REFUSE(error, "%s", fault.text);
    }
    warnings_add(work->warnings, "forced", "%s", fault.text);
    return PATCH_DONE;
}

static PatchVerdict assemble_new(Work *work, Error *error) {
    const size_t size = work->block->size;
    if (!assemble(work, work->block->code, &work->code, error)) {
        return PATCH_BAD_INPUT;
    }
    const size_t length = work->result->length = work->code.size;
    if (length > size) {
        return REFUSE(
            error, "the code does not fit: it takes %zu bytes and the block has %zu, so it is %zu too long",
            length, size, length - size);
    }
    if (length == 0) {
        warnings_add(work->warnings, work->block->code.name,
                     "it holds no code, so the whole block becomes NOPs");
    }
    work->result->padding = size - length;
    for (size_t i = length; i < size; i++) {
        buffer_append_byte(&work->code, work->processor->nop);
    }
    return patch_verdict(buffer_ok(&work->code, error) &&
                         decode_lines(work, work->code.data, size, size, &work->new, error));
}

static PatchVerdict write_new(Work *work, Error *error) {
    for (const CodeLine *line = work->new.lines; line < work->new.lines + work->new.count; line++) {
        if (work->image.movable && line->absolute > UINT16_MAX &&
            image_bytes(&work->image, line->absolute, 1)) {
            warnings_add(work->warnings, work->block->code.name,
                         "`%s` holds a fixed address, which is wrong whenever the loader moves this file",
                         line->text);
        }
    }
    comparison_write(&work->old, &work->new, &work->result->text);
    if (!buffer_ok(&work->result->text, error)) {
        return PATCH_BAD_INPUT;
    }
    memcpy(work->bytes, work->code.data, work->code.size);
    return PATCH_DONE;
}

PatchVerdict block_replace(const CodeBlock *block, Buffer *file, BlockResult *result, Buffer *warnings,
                           Error *error) {
    static PatchVerdict (*const steps[])(Work *, Error *) = {
        find_site,         check_expected,     read_values,  check_old_source, decode_old,
        check_relocations, check_surroundings, assemble_new, write_new};
    *result = (BlockResult){0};
    Work work = {.block = block, .file = file, .result = result, .warnings = warnings};
    PatchVerdict verdict = PATCH_DONE;
    for (size_t i = 0; i < COUNT_OF(steps) && verdict == PATCH_DONE; i++) {
        verdict = steps[i](&work, error);
    }
    image_close(&work.image);
    free(work.boundaries);
    free(work.old.lines);
    free(work.new.lines);
    buffer_free(&work.code);
    return verdict;
}
