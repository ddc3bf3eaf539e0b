#include "live/children.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void allow_readers(int reader) {
    prctl(PR_SET_PTRACER, reader);
}

Child child_start(const char *line) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const int id = fork();
    assert_true(id >= 0);
    if (id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        allow_readers(getppid());
        dup2(ends[1], STDOUT_FILENO);
        close(ends[0]);
        execl("/bin/sh", "sh", "-c", line, NULL);
        _exit(127);
    }
    close(ends[1]);
    return (Child){id, fdopen(ends[0], "r")};
}

int child_end(Child *child, int signal_number) {
    int status = 0;
    kill(child->id, signal_number);
    assert_int_equal(waitpid(child->id, &status, 0), child->id);
    fclose(child->out);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

const char *child_line(const Child *child) {
    char line[512];
    assert_present(fgets(line, sizeof line, child->out));
    return format_text("%s", line);
}

int64_t json_item(const json_t *object, const char *name, size_t index) {
    const json_t *item = json_array_get(json_object_get(object, name), index);
    assert_true(json_is_integer(item));
    return json_integer_value(item);
}
