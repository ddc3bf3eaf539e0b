#include "search/findings.h"

#include "base/file.h"
#include "base/output.h"

enum { PROFILE_FILE_LIMIT = 1 << 24 };

bool findings_hold(const SearchResult *result, uint32_t row, ByteFinding finding) {
    const uint8_t found = result->findings ? result->findings[row] : 0;
    return finding == BYTE_MAKES_TWINS ? found == BYTE_MAKES_TWINS : found & finding;
}

uint32_t findings_list(const SearchJob *job, ByteFinding finding, const char *quote, Buffer *text) {
    const Machine *machine = job->task.machine;
    const size_t start = text->size;
    uint32_t unnamed = 0;
    const Symbol *named = NULL;
    for (uint32_t row = 0; row < machine->batch.size; row++) {
        uint32_t first = 0;
        if (!findings_hold(&job->result, row, finding)) {
            continue;
        }
        if (!machine_address(machine, row, &first)) {
            unnamed++;
            continue;
        }
        // A program's addresses mean nothing to a reader, so there each variable is named, once.
        const Symbol *variable =
            job->profile->program && !*quote ? symbols_at(&job->profile->symbols, first) : NULL;
        if (variable) {
            if (variable != named) {
                buffer_format(text, "%s%s", text->size > start ? ", " : "", variable->name);
            }
            named = variable;
            continue;
        }
        uint32_t last = first;
        for (; machine_row(machine, last + 1) == (int32_t)row + 1 &&
               findings_hold(&job->result, row + 1, finding);
             row++) {
            last++;
        }
        buffer_format(text, "%s%s$%02X", text->size > start ? ", " : "", quote, first);
        if (last > first) {
            buffer_format(text, "-$%02X", last);
        }
        buffer_append_text(text, quote);
    }
    return unnamed;
}

static void add_field(const SearchJob *job, const char *name, Buffer *items, Buffer *lines, Buffer *added) {
    if (items->size > 0 && !script_field(job->profile->root, name)) {
        buffer_format(lines, "\n  %s = { %s },", name, buffer_text(items));
        buffer_format(added, "%s%s", added->size > 0 ? ", " : "", name);
    }
    lines->failed |= items->failed;
    buffer_free(items);
}

static void write_fields(const SearchJob *job, Buffer *lines, Buffer *added) {
    Buffer items = {0};
    for (size_t i = 0; job->found_position && i < job->profile->position_count; i++) {
        buffer_format(&items, "%s\"%s\"", i > 0 ? ", " : "", expr_text(job->profile->position[i]));
    }
    add_field(job, "position", &items, lines, added);
    findings_list(job, BYTE_MARKS_PROGRESS, "\"", &items);
    add_field(job, "progress", &items, lines, added);
    findings_list(job, BYTE_MAKES_TWINS, "\"", &items);
    add_field(job, "ignore", &items, lines, added);
}

// Just after the brace of the last `return {` that begins a line, or NULL.
static const char *table_start(const char *source) {
    static const char keyword[] = "return";
    const char *found = NULL;
    for (const char *at = source; (at = strstr(at, keyword)); at++) {
        const char *brace = at + strlen(keyword) + strspn(at + strlen(keyword), " \t\r\n");
        const bool begins_line =
            at == source || at[-1] == '\n' || (uint8_t)at[-1] == 0xBF; // or follows a BOM
        found = begins_line && *brace == '{' ? brace + 1 : found;
    }
    return found;
}

bool findings_update_profile(SearchJob *job, Buffer *added, Error *error) {
    const char *path = job->request.profile;
    Buffer lines = {0};
    Buffer old = {0};
    Buffer text = {0};
    write_fields(job, &lines, added);
    bool updated = buffer_ok(&lines, error) && buffer_ok(added, error);
    if (updated && lines.size > 0 && (updated = file_read(path, PROFILE_FILE_LIMIT, &old, error))) {
        const char *source = buffer_text(&old);
        const char *start = table_start(source);
        updated = start || FAIL(error, "%s: no line begins with `return {`; add these fields yourself:%s",
                                path, buffer_text(&lines));
        if (updated) {
            buffer_append(&text, source, (size_t)(start - source));
            for (const char *at = buffer_text(&lines); *at; at++) {
                buffer_append(&text, "\r", *at == '\n' && strchr(source, '\r'));
                buffer_append_byte(&text, (uint8_t)*at);
            }
            buffer_append_text(&text, start);
            updated = output_write(path, &text, &job->game->warnings, error);
        }
    }
    buffer_free(&lines);
    buffer_free(&old);
    buffer_free(&text);
    return updated;
}
