#include "base/child.h"

#include <stdlib.h>
#include <string.h>

#include "base/disk.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/windows/win32.h"

// Quotes by the rules of CommandLineToArgvW: backslashes are doubled only before a quote.
static void append_argument(Buffer *line, const char *argument) {
    buffer_append_text(line, line->size > 0 ? " \"" : "\"");
    for (const char *at = argument; *at; at++) {
        const char after_backslashes = at[strspn(at, "\\")];
        if (after_backslashes == '"' || after_backslashes == '\0') {
            buffer_append_byte(line, '\\');
        }
        buffer_append_byte(line, (uint8_t)*at);
    }
    buffer_append_byte(line, '"');
}

static bool is_replaced(const char *entry, const char *const *extra) {
    for (; *extra; extra++) {
        if (_strnicmp(entry, *extra, strcspn(*extra, "=") + 1) == 0) {
            return true;
        }
    }
    return false;
}

static void merge_environment(const char *const *extra, Buffer *block) {
    for (char **entry = environ; *entry; entry++) {
        if (!is_replaced(*entry, extra)) {
            buffer_append(block, *entry, strlen(*entry) + 1);
        }
    }
    for (; *extra; extra++) {
        buffer_append(block, *extra, strlen(*extra) + 1);
    }
    buffer_append_byte(block, 0);
}

static HANDLE spawn(const ChildRequest *request, HANDLE output, Error *error) {
    Buffer line = {0};
    Buffer environment = {0};
    for (const char *const *argument = request->arguments; *argument; argument++) {
        append_argument(&line, *argument);
    }
    if (request->environment) {
        merge_environment(request->environment, &environment);
    }
    const Launch launch = {NULL, (char *)line.data, (char *)environment.data, request->folder, output};
    HANDLE child = NULL;
    if (buffer_ok(&line, error) && buffer_ok(&environment, error) && !(child = win32_launch(&launch))) {
        error_set(error, "cannot run %s: %s", request->arguments[0], win32_cause().text);
    }
    buffer_free(&line);
    buffer_free(&environment);
    return child;
}

// A pipe cannot be waited on, so this looks into it between short waits on the child. False at the deadline.
static bool collect_output(HANDLE child, HANDLE input, double deadline, Buffer *output) {
    for (bool ended = false; system_seconds() < deadline;) {
        char chunk[4096];
        DWORD got = 0;
        if (PeekNamedPipe(input, NULL, 0, NULL, &got, NULL) && got > 0 &&
            ReadFile(input, chunk, MIN(got, sizeof chunk), &got, NULL)) {
            buffer_append(output, chunk, MIN(got, CHILD_OUTPUT_LIMIT - output->size));
        } else if (ended) {
            return true;
        } else {
            ended = WaitForSingleObject(child, 10) == WAIT_OBJECT_0;
        }
    }
    return false;
}

static void end_child(const void *child) {
    TerminateProcess((HANDLE)child, EXIT_FAILURE);
    WaitForSingleObject((HANDLE)child, INFINITE);
}

bool child_run(const ChildRequest *request, ChildResult *result, Error *error) {
    *result = (ChildResult){0};
    HANDLE ours = NULL;
    HANDLE theirs = NULL;
    if (!CreatePipe(&ours, &theirs, INHERITED, CHILD_OUTPUT_LIMIT)) {
        return FAIL(error, "cannot run %s: %s", request->arguments[0], win32_cause().text);
    }
    HANDLE child = spawn(request, theirs, error);
    CloseHandle(theirs);
    if (child) {
        interrupt_add_undo(end_child, child);
        result->timed_out =
            !collect_output(child, ours, system_seconds() + request->seconds, &result->output);
        interrupt_drop_undo(child);
        result->status = (int)win32_reap(child);
    }
    CloseHandle(ours);
    return child;
}

char *scratch_folder_new(Error *error) {
    char parent[PATH_BYTES] = "";
    GetTempPathA(sizeof parent, parent);
    for (unsigned number = 0;; number++) {
        char *folder = memory_format(error, "%sframeshave-%lu-%u", parent, GetCurrentProcessId(), number);
        if (!folder || CreateDirectoryA(folder, NULL)) {
            interrupt_add_undo(disk_remove_folder, folder);
            return folder;
        }
        const bool taken = GetLastError() == ERROR_ALREADY_EXISTS;
        error_set(error, "%s: cannot make a scratch folder there: %s", parent, win32_cause().text);
        free(folder);
        if (!taken) {
            return NULL;
        }
    }
}
