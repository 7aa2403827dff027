#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

void out_of_memory(void)
{
    fputs("xlabuild: out of memory\n", stderr);
    abort();
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        return checked(NULL);
    return checked(realloc(old, total ? total : 1));
}

void *xgrow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    if (items && wanted <= *capacity)
        return items;
    size_t grown = *capacity + *capacity / 2 + 8;
    *capacity = grown > wanted ? grown : wanted;
    return xreallocarray(items, *capacity, size);
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *xvformat(const char *format, va_list args)
{
    char *text = NULL;
    return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xformat(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = xvformat(format, args);
    va_end(args);
    return text;
}

void replace_text(char **slot, char *owned)
{
    free(*slot);
    *slot = owned;
}

void free_pointer(void *address)
{
    free(*(void **)address);
}

void *steal_pointer(void *address)
{
    void **slot = address;
    void *value = *slot;
    *slot = NULL;
    return value;
}
