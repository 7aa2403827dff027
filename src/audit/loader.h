/*
 * Where glibc's loader on this machine would find a packed library's
 * dependencies, and theirs in turn. Nothing from the archive is run.
 */
#pragma once

#include "audit/contents.h"

struct loaded_object {
    char *needed;                        /* the name that it was asked for by */
    size_t parent;                       /* the object that asked first */
    char *path;                          /* on this machine or in the archive; NULL when it was not found */
    const struct packed_library *packed; /* set when it is in the archive */
    bool by_own_path;                    /* it was found on disk through $ORIGIN */
    struct library_facts own_facts;
};

/* Start from {0}. The first object is the library itself, and the rest follow in the order of loading. */
struct load_map {
    struct loaded_object *objects;
    size_t count;
    size_t capacity;
};

bool load_map_build(struct load_map *map, const struct contents *contents, const struct packed_library *library,
                    struct error *err);

/* Appends the lines of the loader's cache, for loader_find. */
void loader_read_cache(struct strlist *cached);
/* Where the loader finds a library for this machine that nothing has a run path to; or NULL. */
char *loader_find(const struct strlist *cached, const char *soname);

/* The object that answers to a NEEDED entry, or NULL. */
const struct loaded_object *load_map_find(const struct load_map *map, const char *needed);
const struct library_facts *loaded_facts(const struct loaded_object *object);

void load_map_clear(struct load_map *map);
#define auto_load_map CLEANUP(load_map_clear)
