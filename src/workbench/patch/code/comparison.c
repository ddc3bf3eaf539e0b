#include "workbench/patch/code/comparison.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

// Long blocks are lined up this many instructions at a time, so the time grows only with their length.
enum { WINDOW = 255 };

typedef struct {
    char text[sizeof(CodeLine) + 16];
} ListingCell;

static ListingCell cell_of(const CodeLine *line) {
    ListingCell cell = {""};
    if (line) {
        snprintf(cell.text, sizeof cell.text, "%04" PRIX64 "  %s", line->address, line->text);
    }
    return cell;
}

static bool same(const CodeLine *old, const CodeLine *new) {
    return strcmp(old->text, new->text) == 0;
}

static void write_row(const CodeLine *old, const CodeLine *new, int width, Buffer *text) {
    const char *mark = !old ? "> " : !new ? "<" : same(old, new) ? "  " : "| ";
    buffer_format(text, "%-*s  %s%s\n", width, cell_of(old).text, mark, cell_of(new).text);
}

static const CodeLine *take_line(CodeLines *lines) {
    lines->count--;
    return lines->lines++;
}

static void write_rows(CodeLines *old, size_t olds, CodeLines *new, size_t news, int width, Buffer *text) {
    for (size_t i = 0; i < MAX(olds, news); i++) {
        write_row(i < olds ? take_line(old) : NULL, i < news ? take_line(new) : NULL, width, text);
    }
}

// Writes at least one row, by the longest common subsequence of the next lines of both sides.
static void write_window(CodeLines *old, CodeLines *new, int width, Buffer *text) {
    const CodeLine *left = old->lines;
    const CodeLine *right = new->lines;
    const size_t lefts = MIN(old->count, WINDOW);
    const size_t rights = MIN(new->count, WINDOW);
    uint8_t common[WINDOW + 1][WINDOW + 1] = {0};
    for (size_t i = lefts; i-- > 0;) {
        for (size_t j = rights; j-- > 0;) {
            common[i][j] = same(left + i, right + j) ? (uint8_t)(common[i + 1][j + 1] + 1)
                                                     : MAX(common[i + 1][j], common[i][j + 1]);
        }
    }
    if (common[0][0] == 0) {
        write_rows(old, lefts, new, rights, width, text);
    }
    for (size_t i = 0, j = 0; common[i][j] > 0;) {
        if (same(left + i, right + j)) {
            write_rows(old, (size_t)(left + i++ - old->lines), new, (size_t)(right + j++ - new->lines), width,
                       text);
            write_rows(old, 1, new, 1, width, text);
        } else if (common[i + 1][j] >= common[i][j + 1]) {
            i++;
        } else {
            j++;
        }
    }
}

void comparison_write(const CodeLines *old, const CodeLines *new, Buffer *text) {
    int width = 0;
    for (size_t i = 0; i < old->count; i++) {
        width = MAX(width, (int)strlen(cell_of(&old->lines[i]).text));
    }
    buffer_format(text, "%-*s    new\n", width, "old");
    for (CodeLines left = *old, right = *new; left.count + right.count > 0;) {
        write_window(&left, &right, width, text);
    }
}
