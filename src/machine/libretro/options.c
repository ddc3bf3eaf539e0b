#include "machine/libretro/options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/names.h"

// Where we depart from a core's defaults.
static const struct {
    const char *name;
    const char *value;
    bool only_unseen;
} preferences[] = {
    {"mgba_allow_opposing_directions", "yes", false}, // a movie may hold Left and Right at once
    {"mgba_frameskip", "10", true},                   // its only way to draw less
    {"dosbox_pure_cycles", "2750", false},            // or it would go by the host's speed
};

static const CoreOption *find(const CoreOptions *options, Span name) {
    for (size_t i = 0; i < options->count; i++) {
        if (span_is(name, options->declared[i].name)) {
            return &options->declared[i];
        }
    }
    return NULL;
}

// The value as the core spells it; a NULL start if it is not on offer.
static Span find_choice(const char *choices, Span value) {
    for (Span rest = span_of(choices); rest.length > 0;) {
        const Span choice = span_cut(&rest, '|');
        if (choice.length == value.length && strncasecmp(choice.start, value.start, value.length) == 0) {
            return choice;
        }
    }
    return (Span){0};
}

static Span choose(const CoreOptions *options, const char *name, const char *choices) {
    Span wanted = span_of("");
    for (size_t i = 0; i < COUNT_OF(preferences); i++) {
        if (strcmp(preferences[i].name, name) == 0 && !(preferences[i].only_unseen && options->seen)) {
            wanted = span_of(preferences[i].value);
        }
    }
    for (Span rest = span_of(options->given); rest.length > 0;) {
        Span line = span_cut(&rest, '\n');
        if (span_is(span_cut(&line, '='), name)) {
            wanted = line;
        }
    }
    const Span choice = find_choice(choices, wanted);
    Span all = span_of(choices);
    return choice.start ? choice : span_cut(&all, '|');
}

bool core_options_declare(CoreOptions *options, const struct retro_variable *variables) {
    Error error;
    for (; variables && variables->key; variables++) {
        // The form is "Description; first|second|third".
        const char *after = variables->value ? strstr(variables->value, "; ") : NULL;
        if (!after || find(options, span_of(variables->key))) {
            continue;
        }
        const char *choices = after + strlen("; ");
        const Span value = choose(options, variables->key, choices);
        const CoreOption option = {strdup(variables->key), strdup(choices),
                                   memory_format(&error, "%.*s", SPAN_ARGS(value))};
        if (!option.name || !option.choices || !option.value ||
            !memory_reserve(&options->declared, &options->capacity, options->count + 1, sizeof option,
                            &error)) {
            free(option.name);
            free(option.choices);
            free(option.value);
            return false;
        }
        options->declared[options->count++] = option;
    }
    return true;
}

const char *core_options_value(const CoreOptions *options, const char *name) {
    const CoreOption *option = name ? find(options, span_of(name)) : NULL;
    return option ? option->value : NULL;
}

static bool refuse_name(const CoreOptions *options, Span name, Error *error) {
    const char **names = memory_new(options->count, sizeof *names, error);
    if (!names) {
        return false;
    }
    for (size_t i = 0; i < options->count; i++) {
        names[i] = options->declared[i].name;
    }
    const char *nearest = text_nearest(name, names, options->count);
    if (nearest) {
        error_set(error, "there is no option %.*s; did you mean %s?", SPAN_ARGS(name), nearest);
    } else {
        const NameList list = names_join(names, options->count);
        error_set(error, "there is no option %.*s; it has %s", SPAN_ARGS(name), names_text(&list));
    }
    free(names);
    return false;
}

bool core_options_check(const CoreOptions *options, Error *error) {
    for (Span rest = span_of(options->given); rest.length > 0;) {
        Span value = span_cut(&rest, '\n');
        const Span name = span_cut(&value, '=');
        const CoreOption *option = find(options, name);
        if (!option) {
            return refuse_name(options, name, error);
        }
        if (!find_choice(option->choices, value).start) {
            return FAIL(error, "the option %s cannot be \"%.*s\"; choose from %s", option->name,
                        SPAN_ARGS(value), option->choices);
        }
    }
    return true;
}
