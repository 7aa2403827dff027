#include "base/suggest.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 64 };

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

static bool alike(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* Edits between two words, where swapping neighbours is one edit and case is none. */
static size_t distance(const char *left, const char *right)
{
    size_t rows = strnlen(left, LONGEST_WORD);
    size_t columns = strnlen(right, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(cost[i - 1][j - 1] + !alike(left[i - 1], right[j - 1]),
                                 smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && alike(left[i - 1], right[j - 2]) && alike(left[i - 2], right[j - 1]))
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *suggest_nearest(const char *typed, const struct strlist *choices)
{
    size_t letters = strlen(typed + strspn(typed, "-"));
    size_t best = letters / 4 + 2;
    const char *nearest = NULL;
    for (size_t i = 0; i < choices->count; i++) {
        bool abbreviated = letters >= 2 && text_starts(choices->items[i], typed);
        size_t edits = abbreviated ? 1 : distance(typed, choices->items[i]);
        if (edits < best) {
            best = edits;
            nearest = choices->items[i];
        }
    }
    return nearest;
}

bool suggest_hint(struct error *err, const char *typed, const struct strlist *choices)
{
    const char *nearest = suggest_nearest(typed, choices);
    if (nearest)
        return error_hint(err, "did you mean '%s'?", nearest);
    auto_free char *all = strlist_join(choices, ", ");
    return error_hint(err, "choose from: %s", all);
}
