/*
 * One pass over an archive, keeping what the checks need.
 *
 * A library's tables lie at both of its ends, so each library goes to a nameless
 * temporary file for as long as it is read.
 */
#pragma once

#include "audit/export_set.h"
#include "audit/policy.h"
#include "base/sha256.h"
#include "binfmt/library.h"

enum { CONTENTS_MAX_LIBRARIES = 100 };

/* A file whose name is a library's. */
struct packed_library {
    char *name;   /* its path in the archive */
    char *target; /* for a link, the path that it points at; nothing below is then set */
    char *damage; /* why it could not be read, or NULL */
    struct library_facts facts;
    struct export_set exports;
    struct strlist absent_symbols; /* of those that the policy expects */
    bool has_exports;              /* other than the linker's own */
    int fd;                        /* kept open when the policy checks the host, else -1 */
};

/* Entries of one kind: how many, and the first few. */
struct sample {
    size_t count;
    struct strlist names;
};

/* Start from {0}. */
struct contents {
    char sha256[SHA256_HEX_SIZE];
    size_t files;
    struct packed_library *libraries;
    size_t library_count;
    struct strlist absent_headers; /* of those that the policy expects, under include/ */
    struct strlist absent_bundled;
    struct sample strays; /* outside the top folder */
    struct sample hard_links;
    struct sample climbing_links; /* symlinks with a ".." */
    bool several_members;
    json_t *build_info; /* NULL when there is none; not an object when it is damaged */
};

/* Fails with STATUS_CHECK when the archive itself is damaged or unsafe. */
bool contents_read(const char *path, const struct audit_policy *policy, struct contents *contents, struct error *err);

/* The library at this path, after any links; or NULL. */
const struct packed_library *contents_find(const struct contents *contents, const char *name);

/* The library beside `user` that answers to one of its dependencies; or NULL. */
const struct packed_library *contents_find_needed(const struct contents *contents, const struct packed_library *user,
                                                  const char *needed);

void contents_clear(struct contents *contents);
