#include <inttypes.h>
#include <stdio.h>

#include "cli/options/code.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/workbench/trace_time.h"
#include "machine/nes_machine.h"
#include "workbench/code/trace.h"

enum { USUAL_LINES = 1000 };

static const Option frame_options[] = {
    {"lag", NULL, "list the lag frames and the late frames, in place of instructions", 0},
    {"cycles", "FRAME[..LAST]",
     "show how many cycles each routine took in this frame, in place of instructions", 0},
    {"from", "FRAME", "begin at this frame", 0},
    {"frames", "N", "end before frame N (default: the movie's end, or 600)", 0},
    {0},
};

static const Option step_options[] = {
    {"time", NULL, "add the cycle, the scanline and the dot to each line", 0},
    {"when", "EXPR", "show only the instructions for which this is true", 0},
    {"start", "EXPR", "show nothing until this is true", 0},
    {"stop", "EXPR", "end after the instruction for which this is true", 0},
    {"before", "N", "also show this many instructions before each", 'B'},
    {"after", "N", "also show this many instructions after each", 'A'},
    {"limit", "N", "end after showing this many (default 1000; 0 for no limit)", 0},
    {0},
};

typedef struct {
    CodeCall code;
    bool marks_chosen;
    bool shows_time;
    bool begun;
} Printer;

static InstructionText step_text(const CodeCall *code, const CodeStep *step) {
    const NesInstruction *cpu = &step->cpu;
    const uint16_t operand = instruction_operand(cpu->bytes, cpu->pc);
    // The banks may have changed since the step, but not the one that it ran in.
    const uint32_t size = code->map.banks.size;
    const bool same_bank = cpu->rom_offset != NOT_IN_ROM && operand / size == cpu->pc / size;
    const NesAccess *access = step_operand(step);
    int32_t target =
        same_bank ? cpu->rom_offset + operand - cpu->pc : banks_resolve_fixed(&code->map.banks, operand);
    if (access && access->rom_offset != NOT_IN_ROM && operand / size == access->address / size) {
        target = access->rom_offset + operand - access->address;
    }
    return code_names_instruction(&code->names, cpu->bytes, cpu->pc, target);
}

static bool print_line(void *context, const CodeStep *step, const NesAccess *access, bool chosen, bool gap) {
    const Printer *printer = context;
    const CodeCall *code = &printer->code;
    const NesInstruction *cpu = &step->cpu;
    const CodeName label = code_names_text(&code->names, cpu->pc, cpu->rom_offset);
    if (gap && printer->marks_chosen) {
        puts("...");
    }
    printf("%c%6zu  %s  %-24s A:%02X X:%02X Y:%02X P:%02X S:%02X",
           chosen && printer->marks_chosen ? '>' : ' ', step->frame,
           code_call_place_text(code, cpu->rom_offset, cpu->pc).text, step_text(code, step).text, cpu->a,
           cpu->x, cpu->y, cpu->p, cpu->s);
    if (printer->shows_time) {
        const BeamPlace beam = nes_machine_beam(step->machine, cpu);
        printf("  cycle:%-6" PRIu64 " line:%-3d dot:%-3d", cpu->cycle, beam.scanline, beam.dot);
    }
    if (access) {
        printf("  $%04X %s $%02X", access->address, access->write ? "<-" : "->", access->value);
    }
    printf(label.text[0] != '\0' ? "  ; %s\n" : "\n", label.text);
    return !ferror(stdout);
}

// A trace may be far larger than memory, so the object is written a step at a time.
static bool print_item(void *context, const CodeStep *step, const NesAccess *access, bool chosen, bool gap) {
    (void)gap;
    Printer *printer = context;
    const NesInstruction *cpu = &step->cpu;
    printf("%s{\"frame\": %zu, \"cycle\": %" PRIu64
           ", \"bank\": %d, \"pc\": %u, \"text\": \"%s\", \"a\": %u, \"x\": %u, "
           "\"y\": %u, \"p\": %u, \"s\": %u, \"chosen\": %s",
           printer->begun ? ", " : "{\"steps\": [", step->frame, cpu->cycle,
           step_bank(cpu->rom_offset, printer->code.map.banks.size), cpu->pc,
           step_text(&printer->code, step).text, cpu->a, cpu->x, cpu->y, cpu->p, cpu->s,
           chosen ? "true" : "false");
    const BeamPlace beam = nes_machine_beam(step->machine, cpu);
    printf(", \"scanline\": %d, \"dot\": %d", beam.scanline, beam.dot);
    if (access) {
        printf(", \"address\": %u, \"value\": %u, \"write\": %s", access->address, access->value,
               access->write ? "true" : "false");
    }
    putchar('}');
    printer->begun = true;
    return !ferror(stdout);
}

static bool read_condition(const CodeCall *code, const Call *call, const char *name,
                           StepCondition **condition, Error *error) {
    return condition_compile(condition, code->scope, call_text(call, name), code->map.banks.size, error) ||
           FAIL_IN(error, "--%s", name);
}

static bool read_trace(const CodeCall *code, const Call *call, Trace *trace, Error *error) {
    trace->end_frame =
        call->word_count > 1 || call_flag(call, "frames") ? code->frames : FRAMES_WITH_NO_MOVIE;
    int64_t from = 0;
    int64_t before = 0;
    int64_t after = 0;
    int64_t limit = USUAL_LINES;
    const bool read = call_integer(call, "from", 0, (int64_t)trace->end_frame - 1, &from, error) &&
                      call_integer(call, "before", 0, TRACE_BEFORE_LIMIT, &before, error) &&
                      call_integer(call, "after", 0, UINT32_MAX, &after, error) &&
                      call_integer(call, "limit", 0, INT64_MAX, &limit, error) &&
                      read_condition(code, call, "when", &trace->when, error) &&
                      read_condition(code, call, "start", &trace->start, error) &&
                      read_condition(code, call, "stop", &trace->stop, error);
    trace->first_frame = (size_t)from;
    trace->before = (uint32_t)before;
    trace->after = (uint32_t)after;
    trace->most = limit > 0 ? (uint64_t)limit : UINT64_MAX;
    return read;
}

static Status conclude(const Printer *printer, const Call *call, const Trace *trace, uint64_t chosen,
                       Error *error) {
    if (call->json) {
        printf("%s], \"count\": %" PRIu64 ", \"limited\": %s}\n", printer->begun ? "" : "{\"steps\": [",
               chosen, chosen == trace->most ? "true" : "false");
    } else if (chosen == trace->most && !call_flag(call, "limit")) {
        fflush(stdout);
        fprintf(stderr, "stopped after %d instructions; see --limit\n", USUAL_LINES);
    }
    if (chosen == 0) {
        error_set(error, "no instruction met the conditions in %zu frames",
                  trace->end_frame - trace->first_frame);
    }
    return chosen > 0 ? STATUS_DONE : STATUS_NO;
}

static bool check_usage(const Call *call, Error *error) {
    const Option *stray = call_first_given(call, step_options);
    if (call_flag(call, "cycles") &&
        (call_flag(call, "lag") || call_flag(call, "from") || call_flag(call, "frames"))) {
        return FAIL(error, "--cycles names its own frames; leave out --lag, --from and --frames");
    }
    return !stray ||
           FAIL(error, "--%s is for a trace of instructions, not for --lag or --cycles", stray->name);
}

static Status run_summary(const Call *call, Error *error) {
    CodeCall code = {0};
    Trace trace = {0};
    Status status = STATUS_BAD_INPUT;
    if (check_usage(call, error) && code_call_open(&code, call, call_word(call, 1), error) &&
        read_trace(&code, call, &trace, error)) {
        status = call_flag(call, "lag") ? trace_lag(&code, call, trace.first_frame, trace.end_frame, error)
                                        : trace_cycles(&code, call, error);
    }
    code_call_close(&code);
    return status;
}

static Status run_trace(const Call *call, Error *error) {
    if (call_flag(call, "lag") || call_flag(call, "cycles")) {
        return run_summary(call, error);
    }
    Printer printer = {.shows_time = call_flag(call, "time"),
                       .marks_chosen = call_flag(call, "before") || call_flag(call, "after")};
    Trace trace = {.show = call->json ? print_item : print_line, .context = &printer};
    uint64_t chosen = 0;
    const bool ran = code_call_open(&printer.code, call, call_word(call, 1), error) &&
                     read_trace(&printer.code, call, &trace, error) &&
                     trace_run(printer.code.game, &trace, &chosen, error);
    const Status status = ran ? conclude(&printer, call, &trace, chosen, error) : STATUS_BAD_INPUT;
    condition_free(trace.when);
    condition_free(trace.start);
    condition_free(trace.stop);
    code_call_close(&printer.code);
    return status;
}

const Command trace_commands[] = {
    {.name = "trace",
     .words = "ROM [MOVIE]",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Show the instructions that a movie runs, its lag frames, or a frame's cycles by routine",
     .example =
         "frameshave trace demo.nes demo.fm2 --when 'address == $18 and write and value > 0' --before 5",
     .options = {step_options, frame_options, symbol_options, game_options},
     .run = run_trace},
    {0},
};
