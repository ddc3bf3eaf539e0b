#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/address.h"
#include "base/file.h"
#include "cli/workbench/patch_job.h"
#include "workbench/patch/code/block.h"

static bool read_address(const Call *call, const char *name, uint64_t *address, int32_t *bank, Error *error) {
    const char *text = NULL;
    return call_require(call, name, &text, error) &&
           (block_read_address(span_of(text), address, bank, error) || FAIL_IN(error, "--%s", name));
}

static bool read_place(const Call *call, CodeBlock *block, Error *error) {
    uint64_t end = 0;
    int32_t end_bank = ANY_BANK;
    if (!read_address(call, "at", &block->address, &block->bank, error) ||
        !read_address(call, "end", &end, &end_bank, error)) {
        return false;
    }
    block->size = (size_t)(end - block->address);
    return (end > block->address && end - block->address <= BLOCK_SIZE_LIMIT &&
            (end_bank == ANY_BANK || end_bank == block->bank)) ||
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

static PatchVerdict assemble(PatchJob *job, Error *error) {
    const Call *call = job->call;
    const char *path = call->words[1];
    CodeBlock block = {.expect = call_text(call, "expect"), .force = call_flag(call, "force")};
    Buffer source = {0};
    PatchVerdict verdict = PATCH_BAD_INPUT;
    if (path_has_extension(path, ".lua")) {
        error_set(error, "%s: a recipe holds its own addresses; give it to `patch apply`", path);
    } else if (read_place(call, &block, error) && read_defines(call, &block, error) &&
               file_read(path, ASSEMBLY_SOURCE_LIMIT, &source, error) && patch_job_begin_result(job, error)) {
        block.code = (AsmSource){{buffer_text(&source), source.size}, path, path, .confined = false};
        verdict = replace_block(job, &block, error);
    }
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
     .words = "FILE CODE --at ADDRESS --end ADDRESS -o OUT",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Replace a block of x86 or 6502 code in place",
     .example =
         "echo 'lda #3' >gems.s && frameshave patch asm demo.nes gems.s --at 0xC530 --end 0xC532 -o easy.nes",
     .options = {asm_options, patch_job_options},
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
