#include "base/sidecar.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

// Where a sidecar finds its two descriptors.
enum { LINE = 3, MEMORY = 4 };

// Moves a descriptor above those that a sidecar is given, so that setting one up cannot close another.
static int lift(int descriptor) {
    if (descriptor < 0) {
        return descriptor;
    }
    const int lifted = fcntl(descriptor, F_DUPFD_CLOEXEC, MEMORY + 1);
    close(descriptor);
    return lifted;
}

bool shared_open(SharedMemory *memory, Error *error) {
    const int descriptor = lift(memfd_create("frameshave", MFD_CLOEXEC));
    memory->handle = MAX(descriptor, 0);
    return descriptor >= 0 || FAIL(error, "cannot make shared memory: %s", strerror(errno));
}

void *shared_view(SharedMemory memory, size_t offset, size_t size, Error *error) {
    const int descriptor = (int)memory.handle;
    const off_t end = (off_t)(offset + size);
    struct stat status;
    void *view = MAP_FAILED;
    if (fstat(descriptor, &status) == 0 && (status.st_size >= end || ftruncate(descriptor, end) == 0)) {
        view = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
    }
    if (view == MAP_FAILED) {
        error_set(error, "cannot share %zu KiB of memory: %s", size >> 10, strerror(errno));
        return NULL;
    }
    return view;
}

void shared_close(SharedMemory *memory) {
    if (memory->handle) {
        close((int)memory->handle);
    }
    *memory = (SharedMemory){0};
}

// Returns 0 or an errno.
static int spawn(pid_t *process, const char *role, int line, int memory, bool talks) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!talks) {
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, line, LINE);
    posix_spawn_file_actions_adddup2(&files, memory, MEMORY);
    // A process group of its own keeps the terminal's signals from it, from its first instruction on.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char *const arguments[] = {(char *)role, NULL};
    const int problem = posix_spawn(process, "/proc/self/exe", &files, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return problem;
}

bool sidecar_start(Sidecar *sidecar, const char *role, SharedMemory memory, bool talks, Error *error) {
    // A copy that missed its role runs main(), and would go on starting copies without end.
    if (strncmp(program_invocation_name, SIDECAR_ROLE_PREFIX, strlen(SIDECAR_ROLE_PREFIX)) == 0) {
        return FAIL(error, "a worker process cannot start another");
    }
    assert(strncmp(role, SIDECAR_ROLE_PREFIX, strlen(SIDECAR_ROLE_PREFIX)) == 0);
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    const int theirs = lift(ends[1]);
    pid_t process = 0;
    const int problem = theirs < 0 ? errno : spawn(&process, role, theirs, (int)memory.handle, talks);
    close(theirs);
    if (problem != 0) {
        close(ends[0]);
        return FAIL(error, "cannot start a process: %s", strerror(problem));
    }
    *sidecar = (Sidecar){process, ends[0], .patience = -1};
    return true;
}

// Returns the sidecar's wait status.
static int reap(Sidecar *sidecar) {
    int status = 0;
    kill((pid_t)sidecar->process, SIGKILL);
    while (waitpid((pid_t)sidecar->process, &status, 0) < 0 && errno == EINTR) {
    }
    close((int)sidecar->line);
    *sidecar = (Sidecar){0};
    return status;
}

static void set_patience(Sidecar *sidecar, double seconds) {
    if (sidecar->patience != seconds) {
        const int64_t microseconds = (int64_t)MIN(seconds * 1e6 + 1, 1e15);
        const struct timeval limit = {microseconds / 1000000, microseconds % 1000000};
        setsockopt((int)sidecar->line, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
        sidecar->patience = seconds;
    }
}

SidecarOutcome sidecar_call(Sidecar *sidecar, double seconds, Error *error) {
    const int line = (int)sidecar->line;
    char token = 0;
    set_patience(sidecar, seconds);
    ssize_t got = send(line, &token, 1, MSG_NOSIGNAL);
    // Stopping and resuming the job interrupts the wait, which then begins anew: that is no hang.
    for (bool waiting = got == 1; waiting; waiting = got < 0 && errno == EINTR) {
        got = read(line, &token, 1);
    }
    if (got == 1) {
        return SIDECAR_ANSWERED;
    }
    if (got < 0 && errno == EAGAIN) {
        reap(sidecar);
        error_set(error, "gave no answer for %g s", seconds);
        return SIDECAR_HUNG;
    }
    const int status = reap(sidecar);
    if (WIFSIGNALED(status)) {
        error_set(error, "crashed (%s)", strsignal(WTERMSIG(status)));
    } else {
        error_set(error, "crashed (exit status %d)", WEXITSTATUS(status));
    }
    return SIDECAR_DIED;
}

void sidecar_stop(Sidecar *sidecar) {
    if (sidecar->process) {
        reap(sidecar);
    }
}

bool sidecar_has_role(const char *role) {
    return strcmp(program_invocation_name, role) == 0;
}

SharedMemory sidecar_memory(void) {
    return (SharedMemory){MEMORY};
}

// A thread, because the main one may be hung when the parent dies. PR_SET_PDEATHSIG would not do: it fires
// when the thread that started us ends.
static void *end_with_parent(void *unused) {
    (void)unused;
    struct pollfd watched = {.fd = LINE};
    while (poll(&watched, 1, -1) <= 0) {
    }
    _exit(EXIT_SUCCESS);
}

void sidecar_serve(void (*answer)(void *context), void *context) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    // Job schedulers signal every process of a job. The parent decides what to do about it.
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, end_with_parent, NULL) != 0) {
        _exit(EXIT_FAILURE);
    }
    for (char token;;) {
        const ssize_t got = read(LINE, &token, 1);
        if (got == 1) {
            answer(context);
            send(LINE, &token, 1, MSG_NOSIGNAL);
        } else if (got == 0 || errno != EINTR) {
            _exit(EXIT_SUCCESS);
        }
    }
}

void *library_load(const char *path, Error *error) {
    // With no slash in it, a path would be looked for among the system's libraries.
    char *explicit = memory_format(error, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = explicit ? dlopen(explicit, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (explicit && !library) {
        error_set(error, "%s", dlerror());
    }
    free(explicit);
    return library;
}

void *library_symbol(void *library, const char *name) {
    return dlsym(library, name);
}
