#include "base/names.h"

#include <stdio.h>
#include <string.h>

void names_add(NameList *list, const char *name) {
    static const char more[] = "...";
    const size_t room = sizeof list->text - list->length;
    if (room > 0) {
        const char *comma = list->length > 0 ? ", " : "";
        const int written = snprintf(list->text + list->length, room, "%s%s", comma, name);
        if ((size_t)written + strlen(", ") + sizeof more <= room) {
            list->length += (size_t)written;
        } else {
            snprintf(list->text + list->length, room, "%s%s", comma, more);
            list->length = sizeof list->text;
        }
    }
}

NameList names_join(const char *const *names, size_t count) {
    NameList list = {0};
    for (size_t i = 0; i < count; i++) {
        names_add(&list, names[i]);
    }
    return list;
}

const char *names_text(const NameList *list) {
    return list->length > 0 ? list->text : "none";
}
