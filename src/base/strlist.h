/*
 * A list of owned strings. Start from {0}.
 *
 * Once it holds anything, items[count] is NULL, so `items` is an argument vector.
 */
#pragma once

#include "base/memory.h"

struct strlist {
    char **items;
    size_t count;
    size_t capacity;
};

void strlist_add(struct strlist *list, const char *text);
void strlist_add_owned(struct strlist *list, char *text);
void strlist_addf(struct strlist *list, const char *format, ...) PRINTF_LIKE(2, 3);
void strlist_add_once(struct strlist *list, const char *text);
void strlist_add_list(struct strlist *list, const struct strlist *more);
/* Adds each string of a NULL-terminated array. */
void strlist_add_array(struct strlist *list, const char *const *more);
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define strlist_push(list, ...) strlist_add_array(list, WORDS(__VA_ARGS__))

/* Adds the non-empty pieces of `text` between any of the separator characters. */
void strlist_split(struct strlist *list, const char *text, const char *separators);

/* The same two as new lists. */
struct strlist strlist_from(const char *const *words);
#define strlist_of(...) strlist_from(WORDS(__VA_ARGS__))
struct strlist strlist_pieces(const char *text, const char *separators);

bool strlist_has(const struct strlist *list, const char *text);
/* Sorts by byte value, whatever the locale. */
void strlist_sort(struct strlist *list);
NEVER_NULL char *strlist_join(const struct strlist *list, const char *separator);

void strlist_clear(struct strlist *list);
#define auto_strlist CLEANUP(strlist_clear)
