#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/disk.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/system.h"

static size_t count_strings(const char *const *strings) {
    size_t count = 0;
    while (strings && strings[count]) {
        count++;
    }
    return count;
}

static const char **merge_environment(const char *const *extra, Error *error) {
    const size_t extras = count_strings(extra);
    const size_t ours = count_strings((const char *const *)environ);
    const char **merged = memory_new(extras + ours + 1, sizeof *merged, error);
    size_t count = 0;
    for (size_t i = 0; merged && i < extras + ours; i++) {
        const char *entry = i < extras ? extra[i] : environ[i - extras];
        bool replaced = false;
        for (size_t j = 0; j < MIN(i, extras); j++) {
            replaced = replaced || strncmp(entry, extra[j], strcspn(extra[j], "=") + 1) == 0;
        }
        if (!replaced) {
            merged[count++] = entry;
        }
    }
    return merged;
}

static bool spawn(const ChildRequest *request, int output, pid_t *child, Error *error) {
    const char **environment = merge_environment(request->environment, error);
    if (!environment) {
        return false;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    if (request->folder) {
        posix_spawn_file_actions_addchdir_np(&actions, request->folder);
    }
    const int cause = posix_spawnp(child, request->arguments[0], &actions, NULL,
                                   (char *const *)request->arguments, (char *const *)environment);
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    return cause == 0 || FAIL(error, "cannot run %s: %s", request->arguments[0], strerror(cause));
}

// Returns when the child closes its output or the time is up.
static void collect_output(int input, double deadline, Buffer *output) {
    for (double left; (left = deadline - system_seconds()) > 0;) {
        if (poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, (int)MIN(left * 1000 + 1, 1000)) <= 0) {
            continue;
        }
        char chunk[4096];
        const ssize_t got = read(input, chunk, sizeof chunk);
        if (got <= 0) {
            return;
        }
        buffer_append(output, chunk, MIN((size_t)got, CHILD_OUTPUT_LIMIT - output->size));
    }
}

static void await_exit(pid_t child, double deadline, ChildResult *result) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (!result->timed_out && system_seconds() >= deadline) {
            result->timed_out = true;
            kill(child, SIGKILL);
        }
        usleep(200);
    }
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void end_child(const void *child) {
    const pid_t id = *(const pid_t *)child;
    if (waitpid(id, NULL, WNOHANG) == 0) {
        kill(id, SIGKILL);
        waitpid(id, NULL, 0);
    }
}

bool child_run(const ChildRequest *request, ChildResult *result, Error *error) {
    *result = (ChildResult){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL(error, "cannot run %s: %s", request->arguments[0], strerror(errno));
    }
    pid_t child = 0;
    const bool started = spawn(request, ends[1], &child, error);
    close(ends[1]);
    if (started) {
        const double deadline = system_seconds() + request->seconds;
        interrupt_add_undo(end_child, &child);
        collect_output(ends[0], deadline, &result->output);
        await_exit(child, deadline, result);
        interrupt_drop_undo(&child);
    }
    close(ends[0]);
    return started;
}

char *scratch_folder_new(Error *error) {
    const char *parent = getenv("TMPDIR");
    parent = parent && parent[0] == '/' ? parent : "/tmp";
    char *folder = memory_format(error, "%s/frameshave-XXXXXX", parent);
    if (folder && !mkdtemp(folder)) {
        error_set(error, "%s: cannot make a scratch folder there: %s", parent, strerror(errno));
        free(folder);
        return NULL;
    }
    interrupt_add_undo(disk_remove_folder, folder);
    return folder;
}
