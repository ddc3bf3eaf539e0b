// Decides what the program may ask of the system. It reads files and writes none: what it would write goes to
// memory. It starts no other program, and reaches no network, screen or device.
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "machine/native/agent/agent.h"
#include "machine/native/agent/pages.h"

enum { HOST_LINE = 3, WRITING_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC };

static const int allowed[] = {
    SYS_mprotect, SYS_rt_sigreturn, SYS_write,       SYS_writev,     SYS_close,         SYS_lseek,
    SYS_madvise,  SYS_sigaltstack,  SYS_sched_yield, SYS_getuid,     SYS_geteuid,       SYS_getgid,
    SYS_getegid,  SYS_gettid,       SYS_access,      SYS_faccessat,  SYS_fcntl,         SYS_dup,
    SYS_chdir,    SYS_fchdir,       SYS_sendto,      SYS_ftruncate,  SYS_uname,         SYS_sysinfo,
    SYS_pipe2,    SYS_memfd_create, SYS_getrlimit,   SYS_faccessat2, SYS_rt_sigprocmask};

// These seem to succeed.
static const int ignored[] = {SYS_mkdir,  SYS_mkdirat,  SYS_unlink, SYS_unlinkat,     SYS_rmdir,
                              SYS_rename, SYS_renameat, SYS_chmod,  SYS_fchmod,       SYS_fsync,
                              SYS_flock,  SYS_prctl,    SYS_umask,  SYS_rt_sigaction, SYS_fdatasync};

// The kernel cannot write to a protected page, so the pages of a result are opened first.
typedef struct {
    int number;
    int pointer; // which argument it is
    int count;   // likewise; 0 if the size is fixed
    size_t size;
} Filler;

static const Filler fillers[] = {
    {SYS_read, 1, 2, 0},
    {SYS_pread64, 1, 2, 0},
    {SYS_getdents64, 1, 2, 0},
    {SYS_getcwd, 0, 1, 0},
    {SYS_readlink, 1, 2, 0},
    {SYS_stat, 1, 0, sizeof(struct stat)},
    {SYS_lstat, 1, 0, sizeof(struct stat)},
    {SYS_fstat, 1, 0, sizeof(struct stat)},
    {SYS_newfstatat, 2, 0, sizeof(struct stat)},
    {SYS_statx, 4, 0, sizeof(struct statx)},
};

static const int answered[] = {SYS_mmap,      SYS_munmap, SYS_mremap, SYS_brk,       SYS_futex,
                               SYS_getrandom, SYS_getpid, SYS_tgkill, SYS_exit_group};

static int last_file = -1;

extern const uint8_t system_call_return[] __attribute__((visibility("hidden")));

// The filter knows this one by its address.
__asm__(".text\n .globl system_call\n .hidden system_call\n"
        "system_call:\n"
        "mov %rdi, %rax\n mov %rsi, %rdi\n mov %rdx, %rsi\n mov %rcx, %rdx\n"
        "mov %r8, %r10\n mov %r9, %r8\n mov 8(%rsp), %r9\n syscall\n"
        "system_call_return:\n ret\n");

static long open_scratch_file(void) {
    system_call(SYS_close, last_file, 0, 0, 0, 0, 0);
    last_file = (int)system_call(SYS_memfd_create, (long)"scratch", 0, 0, 0, 0, 0);
    return system_call(SYS_dup, last_file, 0, 0, 0, 0, 0);
}

bool system_calls_last_file(uint8_t *bytes, uint32_t room, uint32_t *size) {
    const long got = system_call(SYS_pread64, last_file, (long)bytes, room, 0, 0, 0);
    *size = (uint32_t)got;
    return got > 0 && got < room;
}

static long wait_or_wake(const long *arguments) {
    enum { MILLISECOND = 1000000 };
    const long operation = arguments[1] & FUTEX_CMD_MASK;
    if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) {
        return 0;
    }
    if (!arguments[3]) {
        guest_abandon(
            "it waits for another thread, and a state can hold only one. Use a build or a setting of the "
            "game that plays on one thread");
    }
    outside_sleep(MILLISECOND);
    return -ETIMEDOUT;
}

static long answer(int number, const long *arguments) {
    enum { PROCESS_ID = 1000 };
    switch (number) {
    case SYS_open:
    case SYS_openat:
        return open_scratch_file();
    case SYS_getpid:
        return PROCESS_ID;
    case SYS_getrandom:
        outside_random(memory_at((uint64_t)arguments[0]), (size_t)arguments[1]);
        return arguments[1];
    case SYS_futex:
        return wait_or_wake(arguments);
    case SYS_tgkill:
        guest_abandon("it crashed (it aborted)");
    case SYS_exit_group:
        guest_abandon("it quit, with status %ld", arguments[0]);
    default:
        break;
    }
    for (const Filler *filler = fillers; filler < fillers + COUNT_OF(fillers); filler++) {
        if (filler->number == number) {
            pages_open_range(memory_at((uint64_t)arguments[filler->pointer]),
                             filler->count ? (size_t)arguments[filler->count] : filler->size);
            return system_call(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                               0);
        }
    }
    if (pages_are_tracked()) {
        guest_abandon("it maps or unmaps memory in play, which a state cannot hold; name a `frame` function "
                      "that it calls only after it has loaded");
    }
    return system_call(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                       arguments[5]);
}

static void on_system_call(int signal, siginfo_t *about, void *context) {
    (void)signal;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const long with[] = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                         registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
    registers[REG_RAX] = guest_is_running() ? answer(about->si_syscall, with)
                                            : system_call(about->si_syscall, with[0], with[1], with[2],
                                                          with[3], with[4], with[5]);
}

void system_calls_catch(int number, void (*handler)(int, siginfo_t *, void *)) {
    sigaction(number,
              &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER},
              NULL);
}

typedef struct {
    struct sock_filter steps[512];
    uint16_t count;
} Filter;

static void add(Filter *filter, uint16_t code, uint32_t value, uint8_t if_true, uint8_t if_false) {
    filter->steps[filter->count++] = (struct sock_filter){code, if_true, if_false, value};
}

static void load_field(Filter *filter, size_t offset) {
    add(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static void decide(Filter *filter, int number, uint32_t verdict) {
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)number, 0, 1);
    add(filter, BPF_RET | BPF_K, verdict, 0, 0);
}

static void trap_writing(Filter *filter, int number, size_t flags) {
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)number, 0, 4);
    load_field(filter, offsetof(struct seccomp_data, args) + flags * sizeof(uint64_t));
    add(filter, BPF_JMP | BPF_JSET | BPF_K, WRITING_FLAGS, 0, 1);
    add(filter, BPF_RET | BPF_K, SECCOMP_RET_TRAP, 0, 0);
    add(filter, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
}

static void trap_unless_own(Filter *filter, int number) {
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)number, 0, 4);
    load_field(filter, offsetof(struct seccomp_data, instruction_pointer));
    decide(filter, (int)(uint64_t)system_call_return, SECCOMP_RET_ALLOW);
    add(filter, BPF_RET | BPF_K, SECCOMP_RET_TRAP, 0, 0);
}

bool system_calls_filter(Error *error) {
    static Filter filter;
    load_field(&filter, offsetof(struct seccomp_data, arch));
    add(&filter, BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0);
    add(&filter, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS, 0, 0);
    load_field(&filter, offsetof(struct seccomp_data, nr));
    // The agent reads the host's line once for each request, so that must be quick.
    add(&filter, BPF_JMP | BPF_JEQ | BPF_K, SYS_read, 0, 4);
    load_field(&filter, offsetof(struct seccomp_data, args));
    decide(&filter, HOST_LINE, SECCOMP_RET_ALLOW);
    load_field(&filter, offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < COUNT_OF(allowed); i++) {
        decide(&filter, allowed[i], SECCOMP_RET_ALLOW);
    }
    for (size_t i = 0; i < COUNT_OF(ignored); i++) {
        decide(&filter, ignored[i], SECCOMP_RET_ERRNO);
    }
    trap_writing(&filter, SYS_open, 1);
    trap_writing(&filter, SYS_openat, 2);
    for (size_t i = 0; i < COUNT_OF(fillers); i++) {
        trap_unless_own(&filter, fillers[i].number);
    }
    for (size_t i = 0; i < COUNT_OF(answered); i++) {
        trap_unless_own(&filter, answered[i]);
    }
    add(&filter, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM, 0, 0);
    system_calls_catch(SIGSYS, on_system_call);
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){filter.count, filter.steps}) ==
               0 ||
           FAIL(error, "this system has no seccomp filters, which keep a program from changing your files");
}
