#include "base/system.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/page_hints.h"
#include "base/permission.h"
#include "base/windows/win32.h"

// The console outlives the program, so its code page is put back at exit.
static UINT old_code_page;

double system_seconds(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}

uint32_t system_cores(void) {
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? (uint32_t)__builtin_popcountll(allowed) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

uint64_t system_memory(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}

static HANDLE handle_of(FILE *stream) {
    return (HANDLE)_get_osfhandle(fileno(stream));
}

// isatty() would take NUL for one.
char *system_program_path(Error *error) {
    char path[MAX_PATH] = "";
    GetModuleFileNameA(NULL, path, sizeof path);
    return memory_format(error, "%s", path);
}

bool system_is_terminal(FILE *stream) {
    DWORD mode = 0;
    return GetConsoleMode(handle_of(stream), &mode);
}

static void restore_code_page(void) {
    fflush(NULL);
    SetConsoleOutputCP(old_code_page);
}

void system_prepare_streams(void) {
    _fmode = _O_BINARY;
    _setmode(fileno(stdin), _O_BINARY);
    FILE *const outputs[] = {stdout, stderr};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        DWORD mode = 0;
        _setmode(fileno(outputs[i]), _O_BINARY);
        if (GetConsoleMode(handle_of(outputs[i]), &mode)) {
            SetConsoleMode(handle_of(outputs[i]), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
        }
    }
    old_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) {
        atexit(restore_code_page);
    }
}

void *pages_new(size_t size, Error *error) {
    void *pages = VirtualAlloc(NULL, MAX(size, 1), MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!pages) {
        error_set(error, "out of memory");
    }
    return pages;
}

// Windows has another calling convention.
bool pages_allow_code(void *pages, size_t size) {
    (void)pages, (void)size;
    return false;
}

void pages_free(void *pages, size_t size) {
    (void)size;
    if (pages && !VirtualFree(pages, 0, MEM_RELEASE)) {
        UnmapViewOfFile(pages); // it came from shared_view()
    }
}

// Large pages take a privilege that users do not have.
void huge_pages_advise(void *block, size_t size) {
    (void)block, (void)size;
}

void pages_expect(void *block, size_t size) {
    (void)block, (void)size;
}

void pages_release(void *block, size_t size) {
    VirtualAlloc(block, size, MEM_RESET, PAGE_READWRITE);
}

// The name alone makes a file a program.
void permission_copy_run(const char *original, const char *copy) {
    (void)original, (void)copy;
}
