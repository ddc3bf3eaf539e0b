#include "workbench/patch/code/assembler.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/child.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/code/confine.h"

enum { SECONDS_LIMIT = 10, CODE_LIMIT = 16 << 20 };

typedef enum {
    FILE_MAIN,
    FILE_SOURCE,
    FILE_LAYOUT,
    FILE_OBJECT,
    FILE_CODE,
    FILE_INCLUDES,
    FILE_COUNT
} ScratchFile;

typedef struct {
    const Assembly *assembly;
    char *paths[FILE_COUNT];
    char *folder; // the assembler runs here, to find the user's includes
    const char **environment;
    Buffer *warnings;
} Job;

static bool write_and_free(const Job *job, ScratchFile file, Buffer *text, Error *error) {
    const bool written = file_write_buffer(job->paths[file], text, error);
    buffer_free(text);
    return written;
}

// NASM does not check the reach of a short jump to a plain address, and writes one that goes astray. So each
// is noted in a section that follows the code, as three words: its target, its own end, and its line.
enum { NOTE_WORD = 8, NOTE_SIZE = 3 * NOTE_WORD };

static void note_short_jump(Span target, size_t line, Buffer *text) {
    buffer_format(text,
                  "%%line %zu+0\n%%assign frameshave_end $ - $$\n[section .jumps]\n"
                  "dq %.*s, frameshave_end, %zu\n[section .text]\n%%line %zu+1\n",
                  line, SPAN_ARGS(target), line, line);
}

// Takes the notes, and their size which comes last, off the end of the code.
static bool check_short_jumps(const Assembly *assembly, Buffer *code, Error *error) {
    const size_t end = code->size - MIN(code->size, NOTE_WORD);
    const uint64_t size = code->size >= NOTE_WORD ? bytes_little(code->data + end, NOTE_WORD) : UINT64_MAX;
    if (size > end || size % NOTE_SIZE != 0) {
        return FAIL(error, "%s: the code must all be in one section", assembly->source.name);
    }
    for (const uint8_t *note = code->data + end - size; note < code->data + end; note += NOTE_SIZE) {
        const int64_t distance = (int64_t)(bytes_little(note, NOTE_WORD) - assembly->origin -
                                           bytes_little(note + NOTE_WORD, NOTE_WORD));
        if (distance < INT8_MIN || distance > INT8_MAX) {
            return FAIL(error,
                        "%s:%" PRIu64
                        ": a short jump reaches from -128 to 127 bytes, and this one needs %" PRId64,
                        assembly->source.name, bytes_little(note + 2 * NOTE_WORD, NOTE_WORD), distance);
        }
    }
    buffer_truncate(code, end - (size_t)size);
    return true;
}

// The assemblers take neither a BOM nor every line ending.
static bool write_source(const Job *job, Error *error) {
    const AsmSource *source = &job->assembly->source;
    Lines lines;
    if (!lines_open(&lines, source->text.start, source->text.length, error)) {
        return FAIL_IN(error, "%s", source->name);
    }
    Buffer text = {0};
    for (Span line; lines_next(&lines, &line);) {
        buffer_format(&text, "%.*s\n", SPAN_ARGS(line));
        const Span target = source_short_jump_target(line);
        if (target.length > 0 && job->assembly->processor != PROCESSOR_6502) {
            note_short_jump(target, lines.number, &text);
        }
    }
    return write_and_free(job, FILE_SOURCE, &text, error);
}

static bool check_names(const Assembly *assembly, Error *error) {
    for (size_t i = 0; i < assembly->define_count; i++) {
        const Span name = assembly->defines[i].name;
        bool sound = name.length > 0 && !isdigit((unsigned char)name.start[0]);
        for (size_t at = 0; at < name.length; at++) {
            sound = sound && (isalnum((unsigned char)name.start[at]) || name.start[at] == '_');
        }
        if (!sound) {
            return FAIL(error, "'%.*s' cannot name a value; use letters, digits and _", SPAN_ARGS(name));
        }
    }
    return true;
}

// Says where the code goes, defines the values, and includes the source, whose line numbers so stay true.
static bool write_main(const Job *job, Error *error) {
    const Assembly *assembly = job->assembly;
    const bool nasm = assembly->processor != PROCESSOR_6502;
    Buffer text = {0};
    if (nasm) {
        buffer_format(&text,
                      "bits %d\norg %" PRIu64 "\n%%define va(address) ($$ + (address) - %" PRIu64 ")\n",
                      assembly->processor == PROCESSOR_X86_64 ? 64 : 32, assembly->origin, assembly->origin);
    } else {
        buffer_format(&text, ".org %" PRIu64 "\n", assembly->origin);
    }
    for (size_t i = 0; i < assembly->define_count; i++) {
        buffer_format(&text, "%.*s %s %" PRId64 "\n", SPAN_ARGS(assembly->defines[i].name),
                      nasm ? "equ" : "=", assembly->defines[i].value);
    }
    if (nasm) {
        buffer_format(&text,
                      "[section .jumps follows=.text align=1]\n[section .text]\n%%include \"%s\"\n"
                      "[section .jumps]\ndq $ - $$\n",
                      job->paths[FILE_SOURCE]);
    } else {
        buffer_format(&text, ".include \"%s\"\n",
                      path_name(job->paths[FILE_SOURCE])); // it looks beside this file
    }
    return write_and_free(job, FILE_MAIN, &text, error);
}

// The tool's lines, with the user's name for the source in place of ours.
static void translate_messages(const Job *job, const Buffer *output, Buffer *messages) {
    const char *ours = job->paths[FILE_SOURCE];
    const char *at = buffer_text(output);
    for (const char *found = NULL; (found = strstr(at, ours)); at = found + strlen(ours)) {
        buffer_append(messages, at, (size_t)(found - at));
        buffer_append_text(messages, job->assembly->source.name);
    }
    buffer_append_text(messages, at);
}

static bool run_tool(const Job *job, const char *const *arguments, const char *package, Error *error) {
    ChildResult result;
    if (!child_run(&(ChildRequest){arguments, job->environment, job->folder, SECONDS_LIMIT}, &result,
                   error)) {
        return FAIL(error, "%s; install the package %s", error->text, package);
    }
    Buffer messages = {0};
    translate_messages(job, &result.output, &messages);
    const Span said = span_trim(span_of(buffer_text(&messages)));
    if (result.timed_out) {
        error_set(error, "%s: %s did not finish in %d seconds", job->assembly->source.name, arguments[0],
                  SECONDS_LIMIT);
    } else if (result.status != 0) {
        error_set(error, "%s failed:\n%.*s", arguments[0], SPAN_ARGS(said));
    } else if (said.length > 0) {
        warnings_add(job->warnings, arguments[0], "%.*s", SPAN_ARGS(said));
    }
    buffer_free(&messages);
    buffer_free(&result.output);
    return result.status == 0;
}

// A number that does not fit would be cut down with only a warning.
static bool run_nasm(const Job *job, Error *error) {
    const char *const arguments[] = {"nasm",
                                     "-fbin",
                                     "-w+error=number-overflow",
                                     "-MD",
                                     job->paths[FILE_INCLUDES],
                                     "-o",
                                     job->paths[FILE_CODE],
                                     job->paths[FILE_MAIN],
                                     NULL};
    return run_tool(job, arguments, "nasm", error);
}

static bool run_ca65(const Job *job, Error *error) {
    const char *const assemble[] = {"ca65",
                                    "--cpu",
                                    "6502X",
                                    "-I",
                                    ".",
                                    "--bin-include-dir",
                                    ".",
                                    "--create-dep",
                                    job->paths[FILE_INCLUDES],
                                    "-o",
                                    job->paths[FILE_OBJECT],
                                    job->paths[FILE_MAIN],
                                    NULL};
    const char *const link[] = {
        "ld65", "-C", job->paths[FILE_LAYOUT], "-o", job->paths[FILE_CODE], job->paths[FILE_OBJECT], NULL};
    Buffer layout = {0};
    buffer_format(&layout,
                  "MEMORY { BLOCK: start = %" PRIu64 ", size = $10000; }\nSEGMENTS { CODE: load = BLOCK; }\n",
                  job->assembly->origin);
    return write_and_free(job, FILE_LAYOUT, &layout, error) && run_tool(job, assemble, "cc65", error) &&
           run_tool(job, link, "cc65", error);
}

static bool run_job(const Job *job, Buffer *code, Error *error) {
    const Assembly *assembly = job->assembly;
    const bool nasm = assembly->processor != PROCESSOR_6502;
    return check_names(assembly, error) && write_source(job, error) &&
           source_check_numbers(&assembly->source, job->warnings, error) && write_main(job, error) &&
           (nasm ? run_nasm(job, error) : run_ca65(job, error)) &&
           (file_read(job->paths[FILE_CODE], CODE_LIMIT, code, error) ||
            FAIL(error, "%s: it assembles to more than %d MiB", assembly->source.name, CODE_LIMIT >> 20)) &&
           (!nasm || check_short_jumps(assembly, code, error));
}

bool assembler_run(const Assembly *assembly, Buffer *code, Buffer *warnings, Error *error) {
    static const char *const names[FILE_COUNT] = {
        "frameshave-main.s", "frameshave-source.s", "layout.cfg", "code.o", "code.bin", "includes.d"};
    char *scratch = scratch_folder_new(error);
    Job job = {.assembly = assembly,
               .folder = path_beside(assembly->source.beside ? assembly->source.beside : "", ".", error),
               .warnings = warnings};
    bool done = scratch && job.folder;
    for (size_t i = 0; i < FILE_COUNT && done; i++) {
        job.paths[i] = memory_format(error, "%s/%s", scratch, names[i]);
        done = job.paths[i] != NULL;
    }
    const bool confined = assembly->source.confined;
    done = done && (!confined || (job.environment = confine_blank_environment(error))) &&
           run_job(&job, code, error) &&
           (!confined || confine_check_includes(job.paths[FILE_INCLUDES], job.folder, scratch, error));
    for (size_t i = 0; i < FILE_COUNT; i++) {
        free(job.paths[i]);
    }
    free(job.environment);
    free(job.folder);
    scratch_folder_remove(scratch);
    return done;
}
