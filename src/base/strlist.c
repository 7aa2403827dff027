#include "base/strlist.h"

#include "base/strbuf.h"

#include <string.h>

void strlist_add_owned(struct strlist *list, char *text)
{
    list->items = xgrow(list->items, &list->capacity, list->count + 2, sizeof(char *));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strlist_add(struct strlist *list, const char *text)
{
    strlist_add_owned(list, xstrdup(text));
}

void strlist_addf(struct strlist *list, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    strlist_add_owned(list, xvformat(format, args));
    va_end(args);
}

void strlist_add_once(struct strlist *list, const char *text)
{
    if (!strlist_has(list, text))
        strlist_add(list, text);
}

void strlist_add_list(struct strlist *list, const struct strlist *more)
{
    for (size_t i = 0; i < more->count; i++)
        strlist_add(list, more->items[i]);
}

void strlist_add_array(struct strlist *list, const char *const *more)
{
    for (; *more; more++)
        strlist_add(list, *more);
}

void strlist_split(struct strlist *list, const char *text, const char *separators)
{
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        strlist_add_owned(list, xstrndup(text, length));
        text += length;
    }
}

struct strlist strlist_from(const char *const *words)
{
    struct strlist list = {0};
    strlist_add_array(&list, words);
    return list;
}

struct strlist strlist_pieces(const char *text, const char *separators)
{
    struct strlist list = {0};
    strlist_split(&list, text, separators);
    return list;
}

bool strlist_has(const struct strlist *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

static int compare_items(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void strlist_sort(struct strlist *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(char *), compare_items);
}

char *strlist_join(const struct strlist *list, const char *separator)
{
    struct strbuf joined = {0};
    for (size_t i = 0; i < list->count; i++)
        strbuf_addf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return strbuf_take(&joined);
}

void strlist_clear(struct strlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strlist){0};
}
