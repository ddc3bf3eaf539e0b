#include "cli/workbench/scan_hook.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/csv.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output.h"
#include "cli/options/game.h"
#include "cli/options/process.h"
#include "cli/options/symbol.h"
#include "cli/outputs.h"
#include "workbench/live/csv_log.h"
#include "workbench/live/monitor.h"

enum { MATCHES_DESCRIBED = 8, COLUMN_WIDTH = 10 };

const Option scan_hook_options[] = {
    {"game", "GAME",
     "read a game's variables, or search from its hook: prince-of-persia, or your own hook file", 0},
    {"match", "N", "where its pattern is found several times, take the Nth, from 1", 0},
    {0},
};

const Option scan_watch_options[] = {
    {"show", "EXPR", "add a column with this value; may be repeated", 0},
    {"watch", NULL, "print a row for each change, until Ctrl-C", 'w'},
    {"csv", "FILE", "log a row for each change", 0},
    {"when", "EXPR", "keep only the rows for which this is true", 0},
    {"every", "TIME", "look this often (default 2ms)", 0},
    {"time", "TIME", "stop watching after this long", 0},
    {0},
};

typedef struct {
    CallNames names;
    Hook *hook;
    Expr *condition;
    Process process;
    HookProbe probe;
    Monitor monitor;
    CsvLog log;
    bool prints;
    bool warned;
    uint64_t rows;
    json_t *last_row;
} Session;

static bool load_hook(Session *session, const Call *call, Error *error) {
    if (!call_names(call, NULL, &session->names, error)) {
        return false;
    }
    session->hook = hook_load(call_text(call, "game"), session->names.scope, error);
    if (!session->hook) {
        return false;
    }
    const char *text = NULL;
    for (size_t i = 0; (text = call_nth(call, "show", i)); i++) {
        if (!hook_add_formula(session->hook, text, error)) {
            return FAIL_IN(error, "--show");
        }
    }
    text = call_text(call, "when");
    session->condition = text ? expr_compile(session->hook->scope, text, error) : NULL;
    return !text || session->condition || FAIL_IN(error, "--when");
}

static bool is_watching(const Call *call) {
    return call_flag(call, "watch") || call_flag(call, "csv") || call_flag(call, "time") ||
           call_flag(call, "when") || call_flag(call, "every") || call_flag(call, "limit");
}

// All that can be refused is, before a program is started.
static bool prepare_watch(Session *session, const Call *call, Error *error) {
    Monitor *monitor = &session->monitor;
    *monitor = (Monitor){&session->probe, session->condition, .interval = 0.002, .seconds = INFINITY,
                         .context = session};
    int64_t rows = 0;
    const char *path = call_text(call, "csv");
    session->prints = !call->json && (call_flag(call, "watch") || !path);
    const bool ready = call_seconds(call, "every", &monitor->interval, error) &&
                       call_seconds(call, "time", &monitor->seconds, error) &&
                       call_integer(call, "limit", 0, INT64_MAX, &rows, error) &&
                       call_check_output(call, path, error) && output_check_writable(path, error);
    monitor->most_rows = rows > 0 ? (uint64_t)rows : UINT64_MAX;
    return ready;
}

static Status refuse_several(HookProbe *probe, const ProbeMatches *matches, Error *error) {
    error_set(error,
              "several matches: the hook is in process %" PRId32 " %" PRIu64
              " times; choose one with --match",
              probe->process->id, matches->count);
    for (size_t i = 0; i < MIN(matches->count, MATCHES_DESCRIBED); i++) {
        HookSample sample;
        Error unused;
        probe->address = matches->addresses[i];
        const bool valid = probe_read(probe, &sample, &unused) && sample.valid;
        error_set(error, "%s\n  --match %zu: 0x%" PRIX64 "%s", error->text, i + 1, matches->addresses[i],
                  valid ? "" : ", where the values are not valid");
    }
    return STATUS_NO;
}

Status scan_find_hook(const Call *call, double wait, HookProbe *probe, Error *error) {
    int64_t match = 1;
    ProbeMatches matches;
    if (!call_integer(call, "match", 1, PROBE_MATCHES_LISTED, &match, error) ||
        !probe_await(probe->hook, probe->process, (uint64_t)match, wait, &matches, error)) {
        return STATUS_BAD_INPUT;
    }
    if (matches.count == 0) {
        error_set(error,
                  "no match: the hook of %s is not in process %" PRId32
                  ". Has the game loaded, and is it the version that the hook is for?",
                  call_text(call, "game"), probe->process->id);
        return STATUS_NO;
    }
    if (matches.count < (uint64_t)match) {
        error_set(error, "--match: there is no match %" PRId64 ", only %" PRIu64, match, matches.count);
        return STATUS_NO;
    }
    if (matches.count > 1 && !call_flag(call, "match")) {
        return refuse_several(probe, &matches, error);
    }
    probe->address = matches.addresses[match - 1];
    return STATUS_DONE;
}

typedef struct {
    char text[48];
} TableCell;

static TableCell cell_of(const json_t *value, const char *blank) {
    TableCell cell;
    if (json_is_integer(value)) {
        snprintf(cell.text, sizeof cell.text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        snprintf(cell.text, sizeof cell.text, "%.9g", json_real_value(value));
    } else {
        snprintf(cell.text, sizeof cell.text, "%s", json_is_string(value) ? json_string_value(value) : blank);
    }
    return cell;
}

static Buffer format_line(bool as_csv, const char *first, json_t *row, bool is_header) {
    Buffer line = {0};
    const char *name = NULL;
    const json_t *value = NULL;
    buffer_format(&line, "%*s", as_csv ? 0 : COLUMN_WIDTH, first);
    json_object_foreach(row, name, value) {
        const TableCell cell = cell_of(value, as_csv ? "" : "-");
        if (!as_csv) {
            buffer_format(&line, "  %*s", (int)MAX(strlen(name), COLUMN_WIDTH), is_header ? name : cell.text);
        } else if (is_header) {
            buffer_append_byte(&line, ',');
            csv_append_text(&line, name);
        } else {
            buffer_format(&line, ",%s", cell.text);
        }
    }
    buffer_append_byte(&line, '\n');
    return line;
}

static void write_lines(Session *session, const char *first, json_t *row, bool is_header) {
    if (session->prints) {
        Buffer line = format_line(false, first, row, is_header);
        fputs(buffer_text(&line), stdout);
        fflush(stdout);
        buffer_free(&line);
    }
    if (session->log.stream) {
        Buffer line = format_line(true, first, row, is_header);
        csv_log_add(&session->log, &line);
        buffer_free(&line);
    }
}

static void warn_once(Session *session, bool valid) {
    if (!valid && !session->warned) {
        session->warned = true;
        print_warning("the values are not valid: the game may still be loading, or the hook may be for "
                      "another version");
    }
}

static bool show_row(void *context, double seconds, json_t *row, bool valid) {
    Session *session = context;
    TableCell time;
    snprintf(time.text, sizeof time.text, "%.3f", seconds);
    write_lines(session, time.text, row, false);
    warn_once(session, valid);
    session->rows++;
    json_decref(session->last_row);
    session->last_row = json_incref(row);
    return !ferror(stdout) && session->log.failure == 0;
}

static Status print_summary(const Session *session, Status status, Error *error) {
    return print_json(json_pack("{si sI sO? sb sI}", "pid", session->process.id, "hook",
                                (json_int_t)session->probe.address, "values", session->last_row, "valid",
                                !session->warned, "rows", (json_int_t)session->rows),
                      status, error);
}

static bool open_log(Session *session, const char *path, Error *error) {
    Buffer warnings = {0};
    const bool opened = !path || csv_log_open(&session->log, path, &warnings, error);
    print_warnings(&warnings);
    buffer_free(&warnings);
    return opened;
}

static Status watch(Session *session, const Call *call, Error *error) {
    if (!open_log(session, call_text(call, "csv"), error)) {
        return STATUS_BAD_INPUT;
    }
    json_t *blank = monitor_row(session->hook, &(HookSample){0}, &(MonitorHistory){0});
    write_lines(session, "seconds", blank, true);
    json_decref(blank);
    session->monitor.show = show_row;
    const bool lasted = monitor_run(&session->monitor, error);
    if (!csv_log_close(&session->log, error)) {
        return STATUS_BAD_INPUT;
    }
    const Status status = lasted ? STATUS_DONE : STATUS_NO;
    if (!call->json && !session->prints) {
        printf("%s: %" PRIu64 " rows\n", call_text(call, "csv"), session->rows);
    }
    return call->json ? print_summary(session, status, error) : status;
}

static Status read_once(Session *session, const Call *call, Error *error) {
    HookSample sample;
    if (!probe_read(&session->probe, &sample, error)) {
        return STATUS_BAD_INPUT;
    }
    warn_once(session, sample.valid);
    session->last_row = monitor_row(session->hook, &sample, NULL);
    session->rows = 1;
    if (call->json) {
        return print_summary(session, STATUS_DONE, error);
    }
    const char *name = NULL;
    const json_t *value = NULL;
    printf("%-14s 0x%" PRIX64 "\n", "hook", session->probe.address);
    json_object_foreach(session->last_row, name, value) {
        printf("%-14s %s\n", name, cell_of(value, "-").text);
    }
    return STATUS_DONE;
}

Status scan_hook(const Call *call, Error *error) {
    Session session = {0};
    interrupt_catch();
    double wait = 0;
    const bool opened = load_hook(&session, call, error) && prepare_watch(&session, call, error) &&
                        call_integer(call, "match", 1, PROBE_MATCHES_LISTED, &(int64_t){0}, error) &&
                        call_open_process(call, &session.process, &wait, error);
    session.probe = (HookProbe){session.hook, &session.process, 0};
    Status status = opened ? scan_find_hook(call, wait, &session.probe, error) : STATUS_BAD_INPUT;
    if (status == STATUS_DONE) {
        status = (is_watching(call) ? watch : read_once)(&session, call, error);
    }
    json_decref(session.last_row);
    expr_free(session.condition);
    hook_free(session.hook);
    call_names_free(&session.names);
    return status;
}
