#include "cli/dispatch.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/vectors.h"
#include "cli/catalog.h"
#include "cli/help.h"

enum { MOST_OPTIONS = 64, FIRST_LONG_CODE = 256, PLAIN_WORD = 1 };

typedef struct {
    struct option longs[MOST_OPTIONS + 1];
    const char *names[MOST_OPTIONS];
    char shorts[2 * MOST_OPTIONS + 3];
    size_t count;
} Grammar;

static void describe_options(const Command *command, Grammar *grammar) {
    // The dash keeps words in order among the options; the colon tells a missing value from an unknown name.
    *grammar = (Grammar){.shorts = "-:"};
    char *next = grammar->shorts + 2;
    for (const Option *option = NULL; (option = catalog_option(command, grammar->count)); grammar->count++) {
        assert(grammar->count < MOST_OPTIONS);
        const int code = option->letter ? option->letter : FIRST_LONG_CODE + (int)grammar->count;
        grammar->longs[grammar->count] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL, code};
        grammar->names[grammar->count] = option->name;
        if (option->letter) {
            *next++ = option->letter;
        }
        if (option->letter && option->value) {
            *next++ = ':';
        }
    }
}

static bool refuse_option(const Grammar *grammar, const char *typed, Error *error) {
    Span rest = span_of(typed + strspn(typed, "-"));
    const char *nearest = text_nearest(span_cut(&rest, '='), grammar->names, grammar->count);
    if (nearest) {
        return FAIL(error, "cannot use the option %s; did you mean --%s?", typed, nearest);
    }
    return FAIL(error, "there is no option %s; see --help, and put -- before a word that starts with a dash",
                typed);
}

static bool parse(const Command *command, int argc, char **argv, char **words, Call *call, Error *error) {
    Grammar grammar;
    describe_options(command, &grammar);
    for (int at = optind, code = 0;
         (code = getopt_long(argc, argv, grammar.shorts, grammar.longs, NULL)) != -1; at = optind) {
        if (code == ':') {
            return FAIL(error, "%s needs a value", argv[at]);
        }
        if (code == '?') {
            return refuse_option(&grammar, argv[at], error);
        }
        if (code == PLAIN_WORD) {
            words[call->word_count++] = optarg;
        }
        for (size_t i = 0; i < grammar.count && call->given_count < (size_t)argc; i++) {
            if (grammar.longs[i].val == code) {
                call->given[call->given_count++] =
                    (GivenOption){catalog_option(command, i), optarg ? optarg : ""};
            }
        }
    }
    while (optind < argc) {
        words[call->word_count++] = argv[optind++];
    }
    return true;
}

static Status run(const Command *command, int argc, char **argv, Error *error) {
    char **words = memory_new((size_t)argc, sizeof *words, error);
    Call call = {.given = memory_new((size_t)argc, sizeof *call.given, error)};
    Status status = STATUS_BAD_INPUT;
    if (words && call.given && parse(command, argc, argv, words, &call, error)) {
        const size_t name_words = MIN(call.word_count, strchr(command->name, ' ') ? 2U : 1U);
        call.words = words + name_words;
        call.word_count -= name_words;
        call.json = call_flag(&call, "json");
        if (call_flag(&call, "help")) {
            help_command(command);
            status = STATUS_DONE;
        } else if (call.word_count < command->fewest_words || call.word_count > command->most_words) {
            error_set(error, "usage: frameshave %s %s\nexample: %s", command->name, command->words,
                      command->example);
        } else {
            status = command->run(&call, error);
        }
    }
    free(call.given);
    free(words);
    return status;
}

static bool is_among(const char *word, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], word) == 0) {
            return true;
        }
    }
    return false;
}

// Whether the first plain words are the command's name, when the options are read as this command's.
static bool is_named(const Command *command, int argc, char **argv) {
    Span name = span_of(command->name);
    for (int i = 1; i < argc && name.length > 0; i++) {
        if (argv[i][0] != '-' && !span_is(span_cut(&name, ' '), argv[i])) {
            return false;
        }
        const char *word = argv[i];
        const Option *option = NULL;
        for (size_t n = 0; word[0] == '-' && word[1] != '\0' && (option = catalog_option(command, n)); n++) {
            const bool same = word[1] == '-' ? strcmp(word + 2, option->name) == 0
                                             : word[1] == option->letter && word[2] == '\0';
            i += same && option->value ? 1 : 0;
        }
    }
    return name.length == 0;
}

static Status choose_and_run(int argc, char **argv, Error *error) {
    const Command *chosen = NULL;
    const Command *command = NULL;
    const char *group = NULL;
    static char help_option[] = "--help";
    const bool asks_help = argc > 1 && strcmp(argv[1], "help") == 0;
    const char *first = argc > 1 + asks_help ? argv[1 + asks_help] : "";
    if (asks_help) {
        argv[1] = help_option;
    }
    for (size_t i = 0; (command = catalog_command(i)); i++) {
        if (is_named(command, argc, argv) && (!chosen || strlen(command->name) > strlen(chosen->name))) {
            chosen = command;
        }
        group = catalog_in_group(command, first) ? first : group;
    }
    if (chosen) {
        return run(chosen, argc, argv, error);
    }
    if (is_among("--version", argc, argv)) {
        puts("frameshave " FRAMESHAVE_VERSION);
        return STATUS_DONE;
    }
    if (is_among("--help", argc, argv) || is_among("-h", argc, argv)) {
        help_list(stdout, group);
        return STATUS_DONE;
    }
    help_list(stderr, group);
    if (argc > (group ? 2 : 1)) {
        error_set(error, "there is no command '%s%s%s'", argv[1], group ? " " : "", group ? argv[2] : "");
    }
    return STATUS_BAD_INPUT;
}

Status dispatch(int argc, char **argv) {
    interrupt_guard();
    Error error = {""};
    Status status = vectors_check(&error) ? choose_and_run(argc, argv, &error) : STATUS_BAD_INPUT;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        error_set(&error, "cannot write to standard output: %s", strerror(errno));
        status = STATUS_BAD_INPUT;
    }
    if (status != STATUS_DONE && error.text[0] != '\0') {
        fprintf(stderr, "frameshave: %s\n", error.text);
    }
    return status;
}
