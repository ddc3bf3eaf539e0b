#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "cli/workbench/patch_job.h"
#include "workbench/patch/header.h"
#include "workbench/patch/recipe.h"

static PatchVerdict apply(PatchJob *job, Error *error) {
    const char *nes_header = call_text(job->call, "nes-header");
    int64_t skip = 0;
    if (!patch_job_begin_result(job, error) ||
        (nes_header &&
         !(header_set_nes(&job->result, nes_header, error) || FAIL_IN(error, "--nes-header"))) ||
        !call_integer(job->call, "skip-header", 0, (int64_t)job->result.size, &skip, error)) {
        return PATCH_BAD_INPUT;
    }
    const PatchOptions options = {.backwards = call_flag(job->call, "reverse"),
                                  .lacks_nes_header = job->lacks_nes_header && !nes_header,
                                  .header_given = call_flag(job->call, "skip-header"),
                                  .header = (size_t)skip};
    return patch_file_run(job->call->words[1], options, &job->result, &job->notes, error);
}

static PatchVerdict create(PatchJob *job, Error *error) {
    if (!job->writes_patch) {
        return patch_verdict(
            FAIL(error, "%s: end the name in .ips, .ips32, .bps or .ups, or give --format", job->output));
    }
    return patch_verdict(patch_job_read(job->call, job->call->words[1], &job->result, error));
}

static void list_clashes(PatchJob *job, const PatchMerge *merge, const char *const *paths) {
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(merge->clash_count, MERGE_CLASHES_KEPT); i++) {
        const PatchClash *clash = &merge->clashes[i];
        buffer_format(&job->notes.text, "clash at 0x%06zX, length %zu: %s and %s\n", clash->offset,
                      clash->length, paths[clash->first], paths[clash->second]);
        json_array_append_new(list, json_pack("{sIsIssss}", "offset", (json_int_t)clash->offset, "length",
                                              (json_int_t)clash->length, "first", paths[clash->first],
                                              "second", paths[clash->second]));
    }
    if (merge->clash_count > MERGE_CLASHES_KEPT) {
        buffer_format(&job->notes.text, "and %zu more\n", merge->clash_count - MERGE_CLASHES_KEPT);
    }
    json_object_set_new(job->fields, "clash_count", json_integer((json_int_t)merge->clash_count));
    json_object_set_new(job->fields, "clashes", list);
}

static PatchVerdict merge_all(PatchJob *job, Error *error) {
    const char *const *paths = (const char *const *)job->call->words + 1;
    PatchMerge merge = {.source = &job->source};
    PatchVerdict verdict = patch_file_merge(paths, job->call->word_count - 1,
                                            (PatchOptions){.lacks_nes_header = job->lacks_nes_header}, &merge,
                                            &job->notes, error);
    if (verdict == PATCH_DONE) {
        list_clashes(job, &merge, paths);
    }
    if (verdict == PATCH_DONE && merge.clash_count > 0 && !call_flag(job->call, "last-wins")) {
        verdict = REFUSE(error, "the patches clash, so nothing is written; with --last-wins, the later patch "
                                "is used where they clash");
    }
    job->result = merge.merged;
    merge.merged = (Buffer){0};
    merge_free(&merge);
    return verdict;
}

static Status run_apply(const Call *call, Error *error) {
    return patch_job_run(call, apply, error);
}

static Status run_create(const Call *call, Error *error) {
    return patch_job_run(call, create, error);
}

static Status run_merge(const Call *call, Error *error) {
    return patch_job_run(call, merge_all, error);
}

// Metadata may be any bytes. What is not UTF-8 is shown as ASCII, and controls never reach the terminal.
static json_t *metadata_text(Span metadata) {
    json_t *whole = json_stringn(metadata.start, metadata.length);
    Buffer text = {0};
    for (size_t i = 0; i < metadata.length; i++) {
        const uint8_t byte = (uint8_t)metadata.start[i];
        buffer_append_byte(&text, isprint(byte) || (whole && byte > 0x7F) ? byte : isspace(byte) ? ' ' : '?');
    }
    json_t *shown = json_string(buffer_text(&text));
    json_decref(whole);
    buffer_free(&text);
    return shown;
}

static json_t *describe_patch(const Patch *patch, uint64_t records) {
    json_t *facts =
        json_pack("{sssI}", "format", patch_format_names[patch->format], "records", (json_int_t)records);
    if (patch_has_checksums(patch)) {
        json_object_set_new(facts, "source_size", json_integer((json_int_t)patch->source.size));
        json_object_set_new(facts, "source_crc32", patch_job_crc(patch->source.crc));
        json_object_set_new(facts, "target_size", json_integer((json_int_t)patch->target.size));
        json_object_set_new(facts, "target_crc32", patch_job_crc(patch->target.crc));
    } else {
        json_object_set_new(facts, "writes_up_to", json_integer((json_int_t)patch->reach));
    }
    if (patch->cuts) {
        json_object_set_new(facts, "cuts_to", json_integer(patch->cut_size));
    }
    if (patch->ignored > 0) {
        json_object_set_new(facts, "ignored_bytes", json_integer((json_int_t)patch->ignored));
    }
    if (patch->metadata.length > 0) {
        json_object_set_new(facts, "metadata", metadata_text(patch->metadata));
    }
    return facts;
}

static bool describe(const char *path, json_t **facts, Error *error) {
    bool loaded = false;
    if (recipe_is_named(path)) {
        Recipe recipe;
        loaded = recipe_load(&recipe, path, error);
        *facts =
            loaded ? json_pack("{sssosIso}", "format", "recipe", "name", metadata_text(span_of(recipe.name)),
                               "blocks", (json_int_t)recipe.block_count, "notes",
                               metadata_text(span_of(recipe.notes)))
                   : NULL;
        recipe_free(&recipe);
    } else {
        Buffer contents = {0};
        Patch patch;
        uint64_t records = 0;
        loaded = patch_file_load(path, &contents, &patch, error) &&
                 (patch_check(&patch, &records, error) || FAIL_IN(error, "%s", path));
        *facts = loaded ? describe_patch(&patch, records) : NULL;
        buffer_free(&contents);
    }
    return loaded;
}

static Status run_info(const Call *call, Error *error) {
    json_t *facts = NULL;
    if (!describe(call->words[0], &facts, error)) {
        return STATUS_BAD_INPUT;
    }
    if (call->json) {
        return print_json(facts, STATUS_DONE, error);
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(facts, name, value) {
        if (json_is_integer(value)) {
            printf("%-14s%" PRId64 "\n", name, (int64_t)json_integer_value(value));
        } else {
            printf("%-14s%s\n", name, json_string_value(value));
        }
    }
    json_decref(facts);
    return STATUS_DONE;
}

static const Option apply_options[] = {
    {"reverse", NULL, "undo a UPS patch", 0},
    {"skip-header", "BYTES",
     "keep this many bytes at the start as they are, and patch what follows (default: found from the patch)",
     0},
    {"nes-header", "HEX", "give the ROM this 16-byte NES header before patching", 0},
    {0},
};

static const Option merge_options[] = {
    {"last-wins", NULL, "where two patches change the same byte, use the later one", 0},
    {0},
};

const Command patch_commands[] = {
    {.name = "patch apply",
     .words = "SOURCE PATCH -o OUT",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Apply an IPS, BPS or UPS patch, or a recipe, to a copy of a file",
     .example = "frameshave patch create demo.nes pool.nes -o swap.bps && frameshave patch apply demo.nes "
                "swap.bps -o new.nes",
     .options = {patch_job_options, apply_options},
     .run = run_apply},
    {.name = "patch create",
     .words = "SOURCE TARGET -o PATCH",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Make a patch that turns one file into another",
     .example = "frameshave patch create demo.nes pool.nes -o swap.bps",
     .options = {patch_job_options},
     .run = run_create},
    {.name = "patch info",
     .words = "PATCH",
     .fewest_words = 1,
     .most_words = 1,
     .summary = "Check a patch or a recipe, and say what it is for",
     .example = "frameshave patch info sonic-r",
     .run = run_info},
    {.name = "patch merge",
     .words = "SOURCE PATCH... -o OUT",
     .fewest_words = 2,
     .most_words = ANY_NUMBER,
     .summary = "Combine patches that were made for the same file, and list their clashes",
     .example = "frameshave patch create demo.nes pool.nes -o swap.ips && frameshave patch merge demo.nes "
                "swap.ips swap.ips -o both.bps",
     .options = {patch_job_options, merge_options},
     .run = run_merge},
    {0},
};
