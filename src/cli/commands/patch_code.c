#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/address.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/options/symbol.h"
#include "cli/workbench/patch_job.h"
#include "expr/token.h"
#include "workbench/code/banks.h"
#include "workbench/patch/code/block.h"

// The symbols of the call, and for an NES ROM the size of its banks.
typedef struct {
    CallNames names;
    uint32_t bank_size;
} Labels;

static bool read_labels(const PatchJob *job, Labels *labels, Error *error) {
    Rom rom = {0};
    const bool nes = call_flag(job->call, "symbols") &&
                     rom_parse(&rom, job->call->words[0], job->source.data, job->source.size, &(Error){""});
    labels->bank_size = nes ? banks_measure(&rom).size : 0;
    const bool read = call_names(job->call, nes ? &rom : NULL, &labels->names, error);
    rom_free(&rom);
    return read;
}

static bool read_address(const Call *call, const Labels *labels, const char *name, uint64_t *address,
                         int32_t *bank, Error *error) {
    const char *text = NULL;
    if (!call_require(call, name, &text, error)) {
        return false;
    }
    const Span first = token_first(text);
    if (!call_flag(call, "symbols") || !token_is_name(first)) {
        return block_read_address(span_of(text), address, bank, error) || FAIL_IN(error, "--%s", name);
    }
    char *stem = memory_format(error, "%.*s", SPAN_ARGS(first));
    const Symbol *label = stem ? symbols_find(&labels->names.symbols, stem) : NULL;
    free(stem);
    if (label && label->rom_offset != SYMBOL_NOWHERE && labels->bank_size > 0) {
        *bank = (int32_t)(label->rom_offset / labels->bank_size);
    }
    uint32_t value = 0;
    const bool read = expr_address(labels->names.symbol_scope, span_of(text), &value, error);
    *address = value;
    return read || FAIL_IN(error, "--%s", name);
}

static bool read_place(const Call *call, const Labels *labels, CodeBlock *block, Error *error) {
    uint64_t end = 0;
    int32_t end_bank = ANY_BANK;
    if (!read_address(call, labels, "at", &block->address, &block->bank, error) ||
        !read_address(call, labels, "end", &end, &end_bank, error)) {
        return false;
    }
    block->size = (size_t)(end - block->address);
    return (end > block->address && end - block->address <= BLOCK_SIZE_LIMIT &&
            (end_bank == ANY_BANK || block->bank == ANY_BANK || end_bank == block->bank)) ||
           FAIL(error,
                "--end is the first address after the block; it must lie 1 to %d bytes after --at, in the "
                "same bank",
                BLOCK_SIZE_LIMIT);
}

static bool read_defines(const Call *call, CodeBlock *block, Error *error) {
    for (const char *text = NULL; (text = call_nth(call, "define", block->define_count));
         block->define_count++) {
        if (block->define_count == ASSEMBLY_DEFINE_LIMIT || !strchr(text, '=')) {
            return FAIL(error, "--define takes NAME=VALUE, up to %d times", ASSEMBLY_DEFINE_LIMIT);
        }
        Span value = span_of(text);
        AsmDefine *define = &block->defines[block->define_count];
        define->name = span_trim(span_cut(&value, '='));
        if (!text_integer(value, -INT64_MAX, INT64_MAX, &define->value, error)) {
            return FAIL_IN(error, "--define %s", text);
        }
    }
    return true;
}

static PatchVerdict replace_block(PatchJob *job, const CodeBlock *block, Error *error) {
    BlockResult result;
    const PatchVerdict verdict = block_replace(block, &job->result, &result, &job->notes.warnings, error);
    if (verdict == PATCH_DONE) {
        buffer_format(&job->notes.text,
                      "%s\n%zu of %zu bytes used at offset 0x%zX, and %zu padded with NOPs\n",
                      buffer_text(&result.text), result.length, block->size, result.offset, result.padding);
    }
    if (verdict == PATCH_DONE || result.length > block->size) {
        json_object_set_new(job->fields, "offset", json_integer((json_int_t)result.offset));
        json_object_set_new(job->fields, "length", json_integer((json_int_t)result.length));
        json_object_set_new(job->fields, "padding", json_integer((json_int_t)result.padding));
        json_object_set_new(job->fields, "excess",
                            json_integer((json_int_t)(result.length + result.padding - block->size)));
    }
    buffer_free(&result.text);
    return verdict;
}

// Only the symbols that the code uses are defined, so that no other can clash with its labels.
static bool define_symbols(const Symbols *symbols, CodeBlock *block, Error *error) {
    const size_t given = block->define_count;
    for (const Symbol *symbol = symbols->items; symbol < symbols->items + symbols->count; symbol++) {
        bool wanted = symbol->address != SYMBOL_NOWHERE && source_needs_name(&block->code, symbol->name);
        for (size_t i = 0; wanted && i < given; i++) {
            wanted = !token_is(block->defines[i].name, symbol->name);
        }
        if (wanted && block->define_count == ASSEMBLY_DEFINE_LIMIT) {
            return FAIL(error, "%s: a block can use up to %d symbols", block->code.name,
                        ASSEMBLY_DEFINE_LIMIT);
        }
        if (wanted) {
            block->defines[block->define_count++] = (AsmDefine){span_of(symbol->name), symbol->address};
        }
    }
    return true;
}

static bool read_code(const Call *call, Buffer *text, AsmSource *code, Error *error) {
    const char *path = call_word(call, 1);
    if (!path == !call_flag(call, "code")) {
        return FAIL(error, "give the new code as a file or with --code%s", path ? ", not both" : "");
    }
    if (path && path_has_extension(path, ".lua")) {
        return FAIL(error, "%s: a recipe holds its own addresses; give it to `patch apply`", path);
    }
    const char *line = NULL;
    for (size_t i = 0; (line = call_nth(call, "code", i)); i++) {
        buffer_format(text, "%s\n", line);
    }
    const bool read = path ? file_read(path, ASSEMBLY_SOURCE_LIMIT, text, error) : buffer_ok(text, error);
    *code = (AsmSource){{buffer_text(text), text->size}, path ? path : "--code", path, .confined = false};
    return read;
}

static PatchVerdict assemble(PatchJob *job, Error *error) {
    const Call *call = job->call;
    CodeBlock block = {
        .bank = ANY_BANK, .expect = call_text(call, "expect"), .force = call_flag(call, "force")};
    Labels labels = {0};
    Buffer source = {0};
    const bool ready = read_code(call, &source, &block.code, error) && read_labels(job, &labels, error) &&
                       read_place(call, &labels, &block, error) && read_defines(call, &block, error) &&
                       define_symbols(&labels.names.symbols, &block, error) &&
                       patch_job_begin_result(job, error);
    const PatchVerdict verdict = ready ? replace_block(job, &block, error) : PATCH_BAD_INPUT;
    call_names_free(&labels.names);
    buffer_free(&source);
    return verdict;
}

static Status run_asm(const Call *call, Error *error) {
    return patch_job_run(call, assemble, error);
}

// Prints the row, or with --json adds it to `rows`.
static void show_place(const Call *call, const ProgramSection *section, size_t within, json_t *rows) {
    const uint64_t address = section->address + within;
    const size_t offset = section->offset + within;
    if (!call->json) {
        printf("address 0x%-10" PRIX64 " offset 0x%-8zX %8zu bytes to the end of %s\n", address, offset,
               section->size - within, section->name);
    }
    json_t *row = json_pack("{sIsIsIss}", "address", (json_int_t)address, "offset", (json_int_t)offset,
                            "size", (json_int_t)(section->size - within), "section", section->name);
    if (section->bank != ANY_BANK) {
        json_object_set_new(row, "bank", json_integer(section->bank));
    }
    json_array_append_new(rows, row);
}

static bool show_places(const Call *call, const ProgramImage *image, json_t *rows, Error *error) {
    uint64_t address = 0;
    int32_t bank = ANY_BANK;
    int64_t offset = -1;
    const bool by_address = call->word_count > 1;
    if ((by_address && !block_read_address(span_of(call->words[1]), &address, &bank, error)) ||
        (call_flag(call, "offset") &&
         !address_parse(span_of(call_text(call, "offset")), INT64_MAX, &offset, error))) {
        return false;
    }
    if (by_address && offset >= 0) {
        return FAIL(error, "give an address or --offset, not both");
    }
    for (const ProgramSection *section = image->sections; section < image->sections + image->section_count;
         section++) {
        const uint64_t within = by_address    ? address - section->address
                                : offset >= 0 ? (uint64_t)offset - section->offset
                                              : 0;
        if (within < section->size && (bank == ANY_BANK || bank == section->bank)) {
            show_place(call, section, (size_t)within, rows);
        }
    }
    return true;
}

// The first place also stands at the top of the JSON, since there is seldom a second.
static Status finish_where(const Call *call, const ProgramImage *image, json_t *rows, Error *error) {
    const bool found = json_array_size(rows) > 0;
    if (!found) {
        error_set(error, "%s: %s", call->words[0],
                  call->word_count > 1 ? "no byte of the file lies at that address"
                                       : "nothing is loaded from there");
    }
    const Status status = found ? STATUS_DONE : STATUS_NO;
    if (!call->json) {
        return status;
    }
    json_t *answer =
        json_pack("{sssbsO}", "kind", image_kind_names[image->kind], "found", found, "places", rows);
    json_object_update(answer, json_array_get(rows, 0));
    return print_json(answer, status, error);
}

static Status run_where(const Call *call, Error *error) {
    Buffer file = {0};
    ProgramImage image = {0};
    json_t *rows = json_array();
    const bool shown = patch_job_read(call, call->words[0], &file, error) &&
                       (image_open(&image, &file, error) || FAIL_IN(error, "%s", call->words[0])) &&
                       show_places(call, &image, rows, error);
    const Status status = shown ? finish_where(call, &image, rows, error) : STATUS_BAD_INPUT;
    json_decref(rows);
    image_close(&image);
    buffer_free(&file);
    return status;
}

static const Option asm_options[] = {
    {"at", "ADDRESS", "where the block begins; BANK:ADDRESS for a switched bank of an NES ROM", 0},
    {"end", "ADDRESS", "the first address after the block", 0},
    {"code", "LINE", "a line of the new code, in place of a file; may be repeated", 0},
    {"expect", "HEX", "the bytes that the block must begin with; ?? is any byte", 0},
    {"define", "NAME=VALUE", "a number for the code to use; may be repeated", 'D'},
    {"force", NULL, "replace the block even if it splits an instruction, or other code jumps into it", 0},
    {0},
};

static const Option where_options[] = {
    {"offset", "N", "find the address of this file offset", 0},
    {0},
};

const Command patch_code_commands[] = {
    {.name = "patch asm",
     .words = "FILE [CODE] --at ADDRESS --end ADDRESS -o OUT",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Replace a block of x86 or 6502 code in place",
     .example = "frameshave patch asm demo.nes --code 'lda #3' --at 0xC530 --end 0xC532 -o easy.nes",
     .options = {asm_options, patch_job_options, symbol_options},
     .run = run_asm},
    {.name = "patch where",
     .words = "FILE [ADDRESS]",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Map an address to a file offset or back, in a PE, ELF or NES file",
     .example = "frameshave patch where demo.nes 0xFFFC",
     .options = {where_options},
     .run = run_where},
    {0},
};
