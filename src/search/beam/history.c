#include "search/beam/history.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void history_start(History *history, uint32_t highest_code) {
    const uint32_t bits = 32 - (uint32_t)__builtin_clz(highest_code | 1);
    history_free(history);
    *history = (History){.bits = bits, .span = 64 / bits};
}

void history_free(History *history) {
    free(history->links);
    *history = (History){0};
}

// A link comes after its anchor, so one pass back marks the living and one pass forward renumbers them.
static void drop_dead(History *history, uint32_t living) {
    Link *links = history->links;
    for (uint32_t i = history->count; i-- > 0;) {
        links[i].moved |= i >= history->count - living;
        if (links[i].moved && links[i].anchor != NO_ANCHOR) {
            links[links[i].anchor - 1].moved = 1;
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < history->count; i++) {
        if (links[i].moved) {
            links[i].moved = ++kept;
            links[i].anchor = links[i].anchor == NO_ANCHOR ? NO_ANCHOR : links[links[i].anchor - 1].moved;
        }
    }
    for (uint32_t i = 0; i < history->count; i++) {
        const Link link = links[i];
        if (link.moved) {
            links[link.moved - 1] = (Link){.trail = link.trail, .anchor = link.anchor};
        }
    }
    history->count = history->trimmed_count = kept;
}

static bool resize(History *history, size_t count, Error *error) {
    Link *links = count <= UINT32_MAX ? realloc(history->links, MAX(count, 1) * sizeof *links) : NULL;
    history->links = links ? links : history->links;
    return links || FAIL(error, "out of memory");
}

bool history_add(History *history, const Link *links, size_t count, Error *error) {
    if (!resize(history, history->count + count, error)) {
        return false;
    }
    memcpy(history->links + history->count, links, count * sizeof *links);
    history->count += (uint32_t)count;
    return true;
}

bool history_trim(History *history, uint32_t living, Error *error) {
    if (history->count / 2 < history->trimmed_count) {
        return true;
    }
    drop_dead(history, living);
    return resize(history, history->count, error);
}

uint64_t history_bytes(const History *history) {
    return (uint64_t)history->trimmed_count * 2 * sizeof(Link);
}

void history_codes(const History *history, const Node *node, uint32_t depth, uint16_t *codes) {
    uint32_t links = 0;
    for (uint32_t at = node->anchor; at != NO_ANCHOR; at = history->links[at - 1].anchor) {
        links++;
    }
    Link link = {.trail = node->trail, .anchor = node->anchor};
    while (depth > 0) {
        if (depth == links * history->span) {
            link = history->links[link.anchor - 1];
            links--;
        }
        codes[--depth] = (uint16_t)history_last_code(history, link.trail);
        link.trail >>= history->bits;
    }
}
