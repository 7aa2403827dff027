/* The repository's data files, compiled in by cmake/embed.cmake. */
#pragma once

#include <stddef.h>

struct embedded_file {
    const char *path; /* from the repository's root, such as "builds/demo.json" */
    const char *data; /* followed by a NUL */
    size_t size;
};

/* Sorted by path, and ended by an entry without one. */
extern const struct embedded_file embedded_files[];

/* NULL when there is no such file. */
const struct embedded_file *embedded_find(const char *path);
