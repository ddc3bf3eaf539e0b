#include "base/windows/win32.h"

#include <string.h>

#include "base/memory.h"

enum { KILLED = 128 + 9 };

Error win32_cause(void) {
    const DWORD code = GetLastError();
    Error cause;
    if (!FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, code, 0, cause.text,
                        sizeof cause.text, NULL)) {
        error_set(&cause, "Windows error %lu", code);
    }
    cause.text[strcspn(cause.text, ".\r\n")] = '\0';
    return cause;
}

DWORD win32_milliseconds(double seconds) {
    return (DWORD)MIN(MAX(seconds, 0) * 1000 + 1, INFINITE - 1);
}

HANDLE win32_launch(const Launch *launch) {
    HANDLE nowhere = CreateFileA("NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                 INHERITED, OPEN_EXISTING, 0, NULL);
    HANDLE output = launch->output ? launch->output : nowhere;
    STARTUPINFOA streams = {.cb = sizeof streams,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = nowhere,
                            .hStdOutput = output,
                            .hStdError = output};
    PROCESS_INFORMATION started = {0};
    if (CreateProcessA(launch->program, launch->line, NULL, NULL, TRUE, DETACHED_PROCESS, launch->environment,
                       launch->folder, &streams, &started)) {
        CloseHandle(started.hThread);
    }
    const DWORD cause = GetLastError();
    CloseHandle(nowhere);
    SetLastError(cause);
    return started.hProcess;
}

DWORD win32_reap(HANDLE process) {
    DWORD code = KILLED;
    TerminateProcess(process, KILLED);
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &code);
    CloseHandle(process);
    return code;
}
