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

// Drops the old links that none of the last `living` leads back to. Those stay the last, in the same order.
// A link comes after its anchor, so one pass back marks the living and one pass forward renumbers them.
static void drop_dead(History *history, uint32_t living) {
    HistoryLink *links = history->links;
    for (uint32_t i = history->old; i-- > 0;) {
        links[i].moved |= i >= history->old - living;
        if (links[i].moved && links[i].anchor != NO_ANCHOR) {
            links[links[i].anchor - 1].moved = 1;
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < history->old; i++) {
        if (links[i].moved) {
            links[i].moved = ++kept;
            links[i].anchor = links[i].anchor == NO_ANCHOR ? NO_ANCHOR : links[links[i].anchor - 1].moved;
        }
    }
    for (uint32_t i = 0; i < history->old; i++) {
        const HistoryLink link = links[i];
        if (link.moved) {
            links[link.moved - 1] = (HistoryLink){.trail = link.trail, .anchor = link.anchor};
        }
    }
    history->old = history->trimmed = kept;
}

static bool resize(History *history, size_t count, Error *error) {
    HistoryLink *links = realloc(history->links, MAX(count, 1) * sizeof *links);
    history->links = links ? links : history->links;
    return links || FAIL(error, "out of memory");
}

// A set of young links, and for each word of it how many the words before hold.
typedef struct {
    uint64_t *words;
    uint32_t *before;
} Marks;

static uint32_t marks_below(const Marks *marks, uint32_t index) {
    return marks->before[index / 64] + lanes_count(marks->words[index / 64] & lanes_first(index % 64));
}

// Marks the young links at which a node of any rank is anchored.
static void mark_living(const History *history, Cluster *cluster, const BeamNode *nodes, uint32_t count,
                        const Marks *marks) {
    const size_t words = history->young / 64 + 1;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = nodes[i].anchor - history->old - 1;
        marks->words[index / 64] |= (uint64_t)1 << index % 64;
    }
    cluster_reduce(cluster, marks->words, words, REDUCE_OR);
    for (size_t word = 1; word < words; word++) {
        marks->before[word] = marks->before[word - 1] + lanes_count(marks->words[word - 1]);
    }
}

static bool age_marked(History *history, Cluster *cluster, const Marks *marks, Error *error) {
    Buffer links = {0};
    for (uint32_t index = history->own_first; index < history->own_end; index++) {
        buffer_append(&links, history_young_link(history, index),
                      (marks->words[index / 64] >> index % 64 & 1) * sizeof(HistoryLink));
    }
    const uint32_t living = marks_below(marks, history->young);
    const bool aged =
        cluster_gather(cluster, &links, error) && resize(history, (size_t)history->old + living, error);
    if (aged) {
        memcpy(history->links + history->old, links.data, links.size);
        history->old += living;
    }
    if (aged && history->old / 2 >= history->trimmed) {
        drop_dead(history, living);
    }
    buffer_free(&links);
    return aged;
}

// Makes the young links that are still needed old, and renumbers the nodes' anchors.
static bool age(History *history, Cluster *cluster, BeamNode *nodes, uint32_t count, Error *error) {
    const uint32_t first_young = history->old + 1;
    const size_t words = history->young / 64 + 1;
    const Marks marks = {memory_new(words, sizeof *marks.words, error),
                         memory_new(words, sizeof *marks.before, error)};
    bool aged = marks.words && marks.before;
    if (aged) {
        mark_living(history, cluster, nodes, count, &marks);
        aged = age_marked(history, cluster, &marks, error);
    }
    const uint32_t first_aged = aged ? history->old - marks_below(&marks, history->young) + 1 : 0;
    for (uint32_t i = 0; aged && i < count; i++) {
        nodes[i].anchor = first_aged + marks_below(&marks, nodes[i].anchor - first_young);
    }
    free(marks.words);
    free(marks.before);
    return aged;
}

bool history_add_links(History *history, Cluster *cluster, BeamNode *nodes, uint32_t count, Error *error) {
    if ((history->young > 0 && !age(history, cluster, nodes, count, error)) ||
        !cluster_count_before(cluster, count, &history->own_first, error)) {
        return false;
    }
    const uint64_t young = cluster_sum(cluster, count);
    if (young > UINT32_MAX - history->old) {
        return FAIL(error, "out of memory");
    }
    history->young = (uint32_t)young;
    history->own_end = history->own_first + count;
    if (!resize(history, (size_t)history->old + count, error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        history->links[history->old + i] = (HistoryLink){.trail = nodes[i].trail, .anchor = nodes[i].anchor};
        nodes[i].anchor = history->old + history->own_first + i + 1;
    }
    return true;
}

// No link is anchored at a young one, and one is at the last of the old.
bool history_divide(History *history, const Cluster *cluster, uint32_t count, Error *error) {
    for (uint32_t i = 0; i < count; i++) {
        history->old = MAX(history->old, MIN(history->links[i].anchor, i));
    }
    history->young = count - history->old;
    history->own_first = (uint32_t)((uint64_t)history->young * cluster->rank / cluster->ranks);
    history->own_end = (uint32_t)((uint64_t)history->young * (cluster->rank + 1) / cluster->ranks);
    const size_t own = history->own_end - history->own_first;
    HistoryLink *young = history->links + history->old;
    memmove(young, young + history->own_first, own * sizeof *young);
    return resize(history, history->old + own, error);
}

uint64_t history_bytes(const History *history) {
    return (uint64_t)history->trimmed * 2 * sizeof(HistoryLink);
}

static HistoryLink find_link(const History *history, Cluster *cluster, uint32_t anchor) {
    if (anchor <= history->old) {
        return history->links[anchor - 1];
    }
    const uint32_t index = anchor - history->old - 1;
    const HistoryLink own = index >= history->own_first && index < history->own_end
                                ? *history_young_link(history, index)
                                : (HistoryLink){0};
    uint64_t words[] = {own.trail, own.anchor};
    cluster_reduce(cluster, words, COUNT_OF(words), REDUCE_OR);
    return (HistoryLink){.trail = words[0], .anchor = (uint32_t)words[1]};
}

void history_codes(const History *history, Cluster *cluster, const BeamNode *node, uint32_t depth,
                   uint16_t *codes) {
    uint32_t links = 0;
    for (uint32_t at = node->anchor; at != NO_ANCHOR; at = find_link(history, cluster, at).anchor) {
        links++;
    }
    HistoryLink link = {.trail = node->trail, .anchor = node->anchor};
    while (depth > 0) {
        if (depth == links * history->span) {
            link = find_link(history, cluster, link.anchor);
            links--;
        }
        codes[--depth] = (uint16_t)history_last_code(history, link.trail);
        link.trail >>= history->bits;
    }
}
