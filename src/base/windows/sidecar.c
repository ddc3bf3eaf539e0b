// A sidecar inherits four handles, and finds their numbers on its command line: "ROLE = 1 2 3 4".
#include "base/sidecar.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/windows/win32.h"

enum { GIVEN_MEMORY, GIVEN_LINE, GIVEN_REPLY, GIVEN_PARENT };

// Only a mapping of a file can grow. A temporary file stays in memory while there is room.
bool shared_open(SharedMemory *memory, Error *error) {
    char folder[PATH_BYTES];
    char path[PATH_BYTES];
    HANDLE file = INVALID_HANDLE_VALUE;
    if (GetTempPathA(sizeof folder, folder) && GetTempFileNameA(folder, "fsh", 0, path)) {
        file = CreateFileA(path, GENERIC_READ | GENERIC_WRITE, 0, INHERITED, CREATE_ALWAYS,
                           FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    }
    memory->handle = file == INVALID_HANDLE_VALUE ? 0 : (intptr_t)file;
    return memory->handle || FAIL(error, "cannot make shared memory: %s", win32_cause().text);
}

void *shared_view(SharedMemory memory, size_t offset, size_t size, Error *error) {
    const uint64_t end = offset + size;
    HANDLE mapping =
        CreateFileMappingA((HANDLE)memory.handle, NULL, PAGE_READWRITE, (DWORD)(end >> 32), (DWORD)end, NULL);
    void *view =
        mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, (DWORD)(offset >> 32), (DWORD)offset, size) : NULL;
    if (!view) {
        error_set(error, "cannot share %zu KiB of memory: %s", size >> 10, win32_cause().text);
    }
    if (mapping) {
        CloseHandle(mapping);
    }
    return view;
}

void shared_close(SharedMemory *memory) {
    if (memory->handle) {
        CloseHandle((HANDLE)memory->handle);
    }
    *memory = (SharedMemory){0};
}

static void close_events(Sidecar *sidecar) {
    CloseHandle((HANDLE)sidecar->line);
    CloseHandle((HANDLE)sidecar->reply);
    *sidecar = (Sidecar){0};
}

bool sidecar_start(Sidecar *sidecar, const char *role, SharedMemory memory, bool talks, Error *error) {
    *sidecar = (Sidecar){.line = (intptr_t)CreateEventA(INHERITED, FALSE, FALSE, NULL),
                         .reply = (intptr_t)CreateEventA(INHERITED, FALSE, FALSE, NULL)};
    HANDLE parent = OpenProcess(SYNCHRONIZE, TRUE, GetCurrentProcessId());
    char program[PATH_BYTES];
    char line[256];
    snprintf(line, sizeof line, "%s = %lld %lld %lld %lld", role, memory.handle, sidecar->line,
             sidecar->reply, (intptr_t)parent);
    if (sidecar->line && sidecar->reply && parent && GetModuleFileNameA(NULL, program, sizeof program)) {
        const Launch launch = {program, line, .output = talks ? GetStdHandle(STD_ERROR_HANDLE) : NULL};
        sidecar->process = (intptr_t)win32_launch(&launch);
    }
    if (!sidecar->process) {
        error_set(error, "cannot start a process: %s", win32_cause().text);
        close_events(sidecar);
    }
    CloseHandle(parent);
    return sidecar->process;
}

static DWORD reap(Sidecar *sidecar) {
    const DWORD code = win32_reap((HANDLE)sidecar->process);
    close_events(sidecar);
    return code;
}

SidecarOutcome sidecar_call(Sidecar *sidecar, double seconds, Error *error) {
    const HANDLE awaited[] = {(HANDLE)sidecar->reply, (HANDLE)sidecar->process};
    SetEvent((HANDLE)sidecar->line);
    const DWORD first =
        WaitForMultipleObjects(COUNT_OF(awaited), awaited, FALSE, win32_milliseconds(seconds));
    if (first == WAIT_OBJECT_0) {
        return SIDECAR_ANSWERED;
    }
    const DWORD code = reap(sidecar);
    if (first == WAIT_TIMEOUT) {
        error_set(error, "gave no answer for %g s", seconds);
        return SIDECAR_HUNG;
    }
    error_set(error, "crashed (exit status 0x%lX)", code);
    return SIDECAR_DIED;
}

void sidecar_stop(Sidecar *sidecar) {
    if (sidecar->process) {
        reap(sidecar);
    }
}

bool sidecar_has_role(const char *role) {
    const char *line = GetCommandLineA();
    return strncmp(line, role, strlen(role)) == 0 && line[strlen(role)] == ' ';
}

static HANDLE given(int which) {
    char *at = strrchr(GetCommandLineA(), '=') + 1;
    intptr_t number = 0;
    for (int i = 0; i <= which; i++) {
        number = strtoll(at, &at, 10);
    }
    return (HANDLE)number;
}

SharedMemory sidecar_memory(void) {
    return (SharedMemory){(intptr_t)given(GIVEN_MEMORY)};
}

// A thread, because the main one may be hung when the parent dies.
static DWORD WINAPI end_with_parent(void *parent) {
    WaitForSingleObject(parent, INFINITE);
    return (DWORD)TerminateProcess(GetCurrentProcess(), EXIT_SUCCESS);
}

// No dialog and no debugger.
static LONG WINAPI end_quietly(EXCEPTION_POINTERS *crash) {
    TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

void sidecar_serve(void (*answer)(void *context), void *context) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(end_quietly);
    HANDLE line = given(GIVEN_LINE);
    HANDLE reply = given(GIVEN_REPLY);
    if (CreateThread(NULL, 0, end_with_parent, given(GIVEN_PARENT), 0, NULL)) {
        while (WaitForSingleObject(line, INFINITE) == WAIT_OBJECT_0) {
            answer(context);
            SetEvent(reply);
        }
    }
    _exit(EXIT_FAILURE);
}

void *library_load(const char *path, Error *error) {
    // With a full path, the libraries that it needs are looked for beside it.
    char *full = _fullpath(NULL, path, 0);
    HMODULE library = full ? LoadLibraryExA(full, NULL, LOAD_WITH_ALTERED_SEARCH_PATH) : NULL;
    if (!library) {
        error_set(error, "%s: %s", path, win32_cause().text);
    }
    free(full);
    return library;
}

void *library_symbol(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}
