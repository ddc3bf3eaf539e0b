#include "cli/workbench/patch_job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/archive.h"
#include "base/file.h"
#include "base/permission.h"
#include "cli/options/game.h"
#include "cli/outputs.h"
#include "cli/workbench/result_file.h"
#include "workbench/patch/header.h"

const Option patch_job_options[] = {
    {"output", "FILE",
     "a name that ends in .ips, .ips32, .bps or .ups gets a patch; any other, a patched copy", 'o'},
    {"format", "NAME", "write a patch, whatever the name: ips, ips32, bps or ups", 0},
    {"raw", NULL, "take a zip as it is, not the game inside it", 0},
    {0},
};

static bool is_game_name(const char *name) {
    static const char *const extras[] = {".txt", ".nfo", ".diz",  ".md",  ".pdf",
                                         ".png", ".jpg", ".html", ".url", "/"};
    PatchFormat format;
    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        if (path_has_extension(name, extras[i])) {
            return false;
        }
    }
    return !patch_format_of_path(name, &format);
}

static bool read_game(const Call *call, const char *path, Buffer *contents, bool *lacks_nes_header,
                      Error *error) {
    static const FileKind kind = {.noun = "game", .has_name = is_game_name, .limit = PATCH_FILE_LIMIT};
    if (call_flag(call, "raw")) {
        return file_read(path, PATCH_FILE_LIMIT, contents, error);
    }
    char *name = archive_load(path, &kind, contents, error);
    const bool read = name != NULL;
    *lacks_nes_header = header_is_missing(name, contents);
    free(name);
    return read;
}

bool patch_job_read(const Call *call, const char *path, Buffer *contents, Error *error) {
    return read_game(call, path, contents, &(bool){false}, error);
}

bool patch_job_begin_result(PatchJob *job, Error *error) {
    if (job->writes_patch) {
        buffer_append(&job->result, job->source.data, job->source.size);
    } else {
        job->result = job->source;
        job->source = (Buffer){0};
    }
    return buffer_ok(&job->result, error);
}

json_t *patch_job_crc(uint32_t crc) {
    return json_sprintf("%08X", crc);
}

static bool read_output(PatchJob *job, Error *error) {
    const Call *call = job->call;
    size_t format = PATCH_FORMAT_COUNT;
    if (!call_require(call, "output", &job->output, error) ||
        !call_choice(call, "format", patch_format_names, PATCH_FORMAT_COUNT, &format, error)) {
        return false;
    }
    job->format = (PatchFormat)format;
    job->writes_patch = format != PATCH_FORMAT_COUNT || patch_format_of_path(job->output, &job->format);
    return call_check_output(call, job->output, error);
}

static PatchVerdict write_patch(PatchJob *job, Error *error) {
    Buffer patch = {0};
    if (job->lacks_nes_header) {
        header_mark_missing(job->format, &job->source, &job->result);
    }
    PatchVerdict verdict = patch_create(job->format, &job->source, &job->result, &patch, error);
    verdict = verdict == PATCH_DONE ? patch_verdict(write_result_file(job->output, &patch, error)) : verdict;
    if (verdict == PATCH_DONE) {
        json_object_set_new(job->fields, "format", json_string(patch_format_names[job->format]));
        json_object_set_new(job->fields, "patch_size", json_integer((json_int_t)patch.size));
        buffer_format(&job->notes.text, "%s: %s patch of %zu bytes, which gives ", job->output,
                      patch_format_names[job->format], patch.size);
    }
    buffer_free(&patch);
    return verdict;
}

static PatchVerdict write_copy(PatchJob *job, Error *error) {
    if (!write_result_file(job->output, &job->result, error)) {
        return PATCH_BAD_INPUT;
    }
    permission_copy_run(job->call->words[0], job->output);
    buffer_format(&job->notes.text, "%s: ", job->output);
    return PATCH_DONE;
}

static PatchVerdict write_result(PatchJob *job, Error *error) {
    const PatchVerdict verdict = job->writes_patch ? write_patch(job, error) : write_copy(job, error);
    if (verdict == PATCH_DONE) {
        const PatchFingerprint result = patch_fingerprint(job->result.data, job->result.size);
        json_object_set_new(job->fields, "size", json_integer((json_int_t)result.size));
        json_object_set_new(job->fields, "crc32", patch_job_crc(result.crc));
        buffer_format(&job->notes.text, "%" PRIu64 " bytes with CRC32 %08X\n", result.size, result.crc);
    }
    return verdict;
}

static Status report(PatchJob *job, PatchVerdict verdict, Error *error) {
    print_warnings(&job->notes.warnings);
    if (verdict == PATCH_BAD_INPUT) {
        return STATUS_BAD_INPUT;
    }
    const Status status = verdict == PATCH_DONE ? STATUS_DONE : STATUS_NO;
    if (!job->call->json) {
        fputs(buffer_text(&job->notes.text), stdout);
        return status;
    }
    json_object_set_new(job->fields, "written", json_boolean(verdict == PATCH_DONE));
    return print_json(json_incref(job->fields), status, error);
}

Status patch_job_run(const Call *call, PatchVerdict (*change)(PatchJob *job, Error *error), Error *error) {
    PatchJob job = {.call = call, .fields = json_object()};
    PatchVerdict verdict =
        patch_verdict(read_output(&job, error) &&
                      read_game(call, call->words[0], &job.source, &job.lacks_nes_header, error));
    verdict = verdict == PATCH_DONE ? change(&job, error) : verdict;
    verdict = verdict == PATCH_DONE ? write_result(&job, error) : verdict;
    const Status status = report(&job, verdict, error);
    json_decref(job.fields);
    patch_notes_free(&job.notes);
    buffer_free(&job.source);
    buffer_free(&job.result);
    return status;
}
