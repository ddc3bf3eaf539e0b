#include "base/process.h"

#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

enum { PROC_FILE_LIMIT = 256 << 20, START_TIME_FIELD = 22, FIELDS_BEFORE_NAME = 3 };

static bool fail_gone(const Process *process, Error *error) {
    return FAIL(error, "process %" PRId32 " has gone", process->id);
}

static bool fail_denied(const Process *process, Error *error) {
    return FAIL(
        error,
        "no permission to read process %" PRId32 ". It must belong to you, and "
        "/proc/sys/kernel/yama/ptrace_scope must allow it: 0 allows all your processes, 1 (the usual) "
        "only those that frameshave starts, 2 only a reader with CAP_SYS_PTRACE, 3 nobody. "
        "Put the game's command line after -- in place of --pid, or run frameshave as root",
        process->id);
}

static bool read_proc_file(int32_t id, const char *name, Buffer *text, Error *error) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRId32 "/%s", id, name);
    return file_read(path, PROC_FILE_LIMIT, text, error);
}

// False if there is no such process, or only what is left of one.
static bool read_start_time(int32_t id, uint64_t *started) {
    Error unused;
    Buffer status = {0};
    // The second field is the program's name in brackets, and may hold anything.
    const char *bracket =
        read_proc_file(id, "stat", &status, &unused) ? strrchr(buffer_text(&status), ')') : NULL;
    const bool running = bracket && bracket[1] == ' ' && !strchr("ZX", bracket[2]);
    if (running) {
        Span rest = span_of(bracket);
        for (int field = 2; field < START_TIME_FIELD; field++) {
            span_cut(&rest, ' ');
        }
        *started = strtoull(rest.start, NULL, 10);
    }
    buffer_free(&status);
    return running;
}

bool process_running(const Process *process) {
    uint64_t started = 0;
    return read_start_time(process->id, &started) && started == process->started;
}

bool process_read(const Process *process, uint64_t address, void *bytes, size_t size, size_t *got,
                  Error *error) {
    const struct iovec here = {bytes, size};
    const struct iovec there = {(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)
    const ssize_t result = process_vm_readv(process->id, &here, 1, &there, 1, 0);
    *got = result > 0 ? (size_t)result : 0;
    if (result >= 0 || errno == EFAULT) {
        return true;
    }
    if (errno == ESRCH) {
        return fail_gone(process, error);
    }
    if (errno == EPERM) {
        return fail_denied(process, error);
    }
    return FAIL(error, "cannot read process %" PRId32 ": %s", process->id, strerror(errno));
}

bool process_open(Process *process, int32_t id, Error *error) {
    *process = (Process){.id = id};
    if (!read_start_time(id, &process->started)) {
        return FAIL(error, "there is no process %" PRId32 ": it has gone, or the number is wrong", id);
    }
    // Permission is checked before the address is.
    uint8_t byte = 0;
    size_t got = 0;
    return process_read(process, 0, &byte, 1, &got, error);
}

bool process_launch(Process *process, char *const *words, size_t count, Error *error) {
    char **arguments = memory_new(count + 1, sizeof *arguments, error);
    if (!arguments) {
        return false;
    }
    memcpy(arguments, words, count * sizeof *arguments);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    // In a session of its own, the game survives the Ctrl-C that ends a watch.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t id = 0;
    const int failure = posix_spawnp(&id, words[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(arguments);
    if (failure != 0) {
        return FAIL(error, "cannot start %s: %s", words[0], strerror(failure));
    }
    return process_open(process, id, error);
}

// "start-end permissions offset device inode name". The name runs to the end of the line, spaces and all.
static ProcessRegion parse_region(char *line, bool *readable) {
    ProcessRegion region = {.start = strtoull(line, &line, 16)};
    region.end = strtoull(line + 1, &line, 16);
    *readable = line[1] == 'r';
    region.writable = line[2] == 'w';
    for (int field = 0; field <= FIELDS_BEFORE_NAME; field++) {
        line += strspn(line, " ");
        line += strcspn(line, " ");
    }
    region.name = path_name(line + strspn(line, " "));
    region.module_base = region.start;
    return region;
}

bool process_map(const Process *process, ProcessMap *map, Error *error) {
    *map = (ProcessMap){0};
    if (!read_proc_file(process->id, "maps", &map->text, error) || map->text.size == 0) {
        process_map_free(map);
        return process_running(process) ? fail_denied(process, error) : fail_gone(process, error);
    }
    size_t capacity = 0;
    ProcessRegion previous = {.name = ""};
    char *rest = NULL;
    for (char *line = strtok_r((char *)map->text.data, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        bool readable = false;
        const ProcessRegion listed = parse_region(line, &readable);
        ProcessRegion region = listed;
        const bool after_module = previous.name[0] != '\0' && previous.name[0] != '[';
        // A module's .bss is the nameless mapping that touches its data.
        const bool bss = region.name[0] == '\0' && previous.writable && previous.end == region.start;
        if (after_module && (bss || strcmp(region.name, previous.name) == 0)) {
            region.name = previous.name;
            region.module_base = previous.module_base;
        }
        previous = region;
        previous.name = listed.name;
        if (!memory_reserve(&map->regions, &capacity, map->count + 1, sizeof region, error)) {
            process_map_free(map);
            return false;
        }
        if (readable) {
            map->regions[map->count++] = region;
        }
    }
    return true;
}
