#include "workbench/patch/code/confine.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/disk.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

enum { LIST_LIMIT = 1 << 20 };

// The next name of a rule, without make's escapes. False at the rule's end.
static bool next_name(const char **at, Buffer *name) {
    const char *next = *at;
    while (isblank((unsigned char)*next) || (next[0] == '\\' && (next[1] == '\r' || next[1] == '\n'))) {
        next += *next == '\\' ? strcspn(next, "\n") + (strchr(next, '\n') != NULL) : 1;
    }
    buffer_truncate(name, 0);
    for (; *next && !isspace((unsigned char)*next); next++) {
        next += (next[0] == '\\' && (next[1] == ' ' || next[1] == '#')) || (next[0] == '$' && next[1] == '$');
        buffer_append_byte(name, (uint8_t)*next);
    }
    *at = next;
    return name->size > 0;
}

static bool lies_openly_in(const char *real, const char *folder) {
    char *root = disk_real_path(folder);
    const size_t length = root ? strlen(root) : 0;
    bool inside =
        root && strncmp(real, root, length) == 0 && real[length] && strchr(disk_separators, real[length]);
    for (const char *part = real + length; inside && (part = strpbrk(part, disk_separators)); part++) {
        inside = part[1] != '.';
    }
    free(root);
    return inside;
}

static bool check_file(const char *name, const char *folder, const char *scratch, Error *error) {
    char *path = disk_is_absolute(name) ? memory_format(error, "%s", name)
                                        : memory_format(error, "%s/%s", folder, name);
    char *real = path ? disk_real_path(path) : NULL;
    const bool allowed = real && (lies_openly_in(real, scratch) || lies_openly_in(real, folder));
    free(real);
    free(path);
    return allowed || FAIL(error,
                           "a recipe may include only files from its own folder, and no hidden ones; "
                           "this one includes %s",
                           name);
}

bool confine_check_includes(const char *list, const char *folder, const char *scratch, Error *error) {
    Buffer text = {0};
    Buffer name = {0};
    bool ok = file_read(list, LIST_LIMIT, &text, error);
    const char *at = buffer_text(&text);
    // The names up to the colon are the rule's target.
    while (next_name(&at, &name) && name.data[name.size - 1] != ':') {
    }
    while (ok && next_name(&at, &name)) {
        ok = check_file(buffer_text(&name), folder, scratch, error);
    }
    ok = ok && buffer_ok(&name, error);
    buffer_free(&name);
    buffer_free(&text);
    return ok;
}

const char **confine_blank_environment(Error *error) {
    static const char *const needed[] = {"PATH", "SystemRoot", "LD_LIBRARY_PATH", ""};
    size_t count = 0;
    size_t letters = 0;
    for (; environ[count]; count++) {
        letters += strcspn(environ[count], "=") + sizeof "=";
    }
    const char **blanks = memory_new((count + 1) * sizeof *blanks + letters, 1, error);
    char *text = blanks ? (char *)(blanks + count + 1) : NULL;
    for (size_t i = 0, used = 0; text && i < count; i++) {
        const Span name = {environ[i], strcspn(environ[i], "=")};
        if (!span_is_any(name, needed, COUNT_OF(needed))) {
            blanks[used++] = text;
            text += sprintf(text, "%.*s=", SPAN_ARGS(name)) + 1;
        }
    }
    return blanks;
}
