#include "workbench/patch/patch_file.h"

#include <stdlib.h>

#include "base/archive.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "workbench/patch/header.h"
#include "workbench/patch/recipe.h"

static bool is_patch_name(const char *name) {
    PatchFormat format;
    return patch_format_of_path(name, &format);
}

bool patch_file_load(const char *path, Buffer *contents, Patch *patch, Error *error) {
    static const FileKind kind = {.noun = "patch", .has_name = is_patch_name, .limit = PATCH_FILE_LIMIT};
    char *name = archive_load(path, &kind, contents, error);
    const bool loaded =
        name && (patch_parse(patch, contents->data, contents->size, error) || FAIL_IN(error, "%s", path));
    free(name);
    return loaded;
}

static void warn_of_ips(const char *path, const Patch *patch, size_t source_size, Buffer *warnings) {
    if (patch->ignored > 0) {
        warnings_add(warnings, path, "%zu bytes after the end mark are ignored", patch->ignored);
    }
    if (patch->cuts && patch->cut_size > MAX(source_size, patch->reach)) {
        warnings_add(warnings, path,
                     "it cuts the file to %u bytes, but the file is shorter; is it the right one?",
                     patch->cut_size);
    }
}

static bool fit_header(const char *path, const Patch *patch, PatchOptions options, Buffer *file,
                       HeaderChange *change, Buffer *warnings, Error *error) {
    Buffer note = {0};
    const PatchFingerprint wanted = options.backwards ? patch->target : patch->source;
    const bool fitted = patch_has_checksums(patch)
                            ? header_fit_checksum(change, file, wanted, &note, error)
                            : !options.lacks_nes_header || header_fit_ips(change, file, patch, &note, error);
    if (note.size > 0) {
        warnings_add(warnings, path, "%s", buffer_text(&note));
    }
    buffer_free(&note);
    return fitted;
}

static PatchVerdict run_patch(const char *path, PatchOptions options, Buffer *file, HeaderChange *change,
                              Buffer *warnings, Error *error) {
    Buffer contents = {0};
    Patch patch;
    PatchVerdict verdict = PATCH_BAD_INPUT;
    if (patch_file_load(path, &contents, &patch, error) &&
        (options.header_given || fit_header(path, &patch, options, file, change, warnings, error))) {
        warn_of_ips(path, &patch, file->size, warnings);
        verdict = options.backwards ? patch_undo(&patch, file, error) : patch_apply(&patch, file, error);
        if (verdict != PATCH_DONE) {
            error_prefix(error, "%s", path);
        }
    }
    buffer_free(&contents);
    return verdict;
}

static PatchVerdict run_recipe(const char *name, Buffer *file, PatchNotes *notes, Error *error) {
    Recipe recipe;
    PatchVerdict verdict = PATCH_BAD_INPUT;
    if (recipe_load(&recipe, name, error)) {
        verdict = recipe_apply(&recipe, file, &notes->text, &notes->warnings, error);
    }
    if (verdict == PATCH_DONE && recipe.notes[0] != '\0') {
        warnings_add(&notes->warnings, name, "%s", recipe.notes);
    }
    recipe_free(&recipe);
    return verdict;
}

PatchVerdict patch_file_run(const char *path, PatchOptions options, Buffer *file, PatchNotes *notes,
                            Error *error) {
    HeaderChange change = {0};
    PatchVerdict verdict = PATCH_BAD_INPUT;
    if (options.header == 0 || header_remove(&change, file, options.header, error)) {
        verdict = recipe_is_named(path) && !options.backwards
                      ? run_recipe(path, file, notes, error)
                      : run_patch(path, options, file, &change, &notes->warnings, error);
    }
    return header_restore(&change, file, error) ? verdict : PATCH_BAD_INPUT;
}

void patch_notes_free(PatchNotes *notes) {
    buffer_free(&notes->text);
    buffer_free(&notes->warnings);
}

PatchVerdict patch_file_merge(const char *const *paths, size_t count, PatchOptions options, PatchMerge *merge,
                              PatchNotes *notes, Error *error) {
    PatchVerdict verdict = PATCH_DONE;
    for (size_t i = 0; i < count && verdict == PATCH_DONE; i++) {
        Buffer patched = {0};
        buffer_append(&patched, merge->source->data, merge->source->size);
        verdict = buffer_ok(&patched, error) ? patch_file_run(paths[i], options, &patched, notes, error)
                                             : PATCH_BAD_INPUT;
        if (verdict == PATCH_DONE) {
            verdict = patch_verdict(merge_add(merge, &patched, error));
        }
        buffer_free(&patched);
    }
    return verdict;
}

bool patch_file_apply(const char *const *paths, size_t count, Buffer *file, Buffer *warnings, Error *error) {
    if (count == 0) {
        return true;
    }
    PatchMerge merge = {.source = file};
    PatchNotes notes = {0};
    const PatchClash *clash = merge.clashes;
    const bool merged =
        patch_file_merge(paths, count, (PatchOptions){0}, &merge, &notes, error) == PATCH_DONE &&
        (merge.clash_count == 0 ||
         FAIL(error, "%s and %s clash at offset 0x%zX; `patch merge` lists every clash", paths[clash->first],
              paths[clash->second], clash->offset));
    if (merged) {
        buffer_free(file);
        *file = merge.merged;
        merge.merged = (Buffer){0};
        buffer_append(warnings, notes.warnings.data, notes.warnings.size);
    }
    merge_free(&merge);
    patch_notes_free(&notes);
    return merged;
}
