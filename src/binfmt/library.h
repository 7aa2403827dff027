/*
 * What a loader would learn from a shared library, ELF or Mach-O, on any host.
 *
 * A file that is no library, or a damaged one, fails with STATUS_CHECK. Of a
 * 32-bit or big-endian library only `format`, `arch` and `os` are read.
 */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

#include <stdint.h>

enum library_format { LIBRARY_ELF, LIBRARY_MACHO };

enum {
    LIBRARY_MAX_LIST = 1024,         /* of dependencies, run paths or versions */
    LIBRARY_NAMED_SYMBOLS = 8,       /* kept for each version */
    LIBRARY_UNBOUND_BYTES = 1 << 20, /* of names in .unbound; later ones are dropped */
};

/* A symbol version, such as GLIBC_2.34, that is needed from one dependency. */
struct version_need {
    char *library;
    char *version;
    bool weak; /* the loader goes on without it */
    size_t symbol_count;
    struct strlist symbols; /* the first few */
};

/* Start from {0}. */
struct library_facts {
    enum library_format format;
    const char *arch; /* as in platform names, where it is one of those */
    const char *os;
    char *soname;          /* or the install name; NULL without one */
    struct strlist needed; /* NEEDED entries, or the dylibs that must load */
    struct strlist run_paths;
    bool executable_stack;
    struct strlist unbound; /* symbols that it needs, and that the linker tied to no dependency */
    size_t unbound_bytes;

    /* ELF */
    bool old_run_path; /* RPATH, which beats LD_LIBRARY_PATH and is inherited */
    bool no_dlopen;
    uint64_t static_tls; /* bytes of its thread-local data that must lie in the block that a thread starts with */
    struct version_need *needs;
    size_t need_count;
    struct strlist versions; /* that it defines */
    struct strlist gfx;      /* the AMD GPUs that it has code for */
    bool gfx_compressed;     /* there is GPU code whose targets cannot be seen */

    /* Mach-O */
    char *oldest_os; /* such as "11.0", or NULL */
    bool is_signed;
};

enum symbol_role {
    SYMBOL_EXPORTED,
    SYMBOL_EXPORTED_WEAK, /* as an inline function or a template is, by every library that uses it */
    SYMBOL_REQUIRED,
};

/* Start from {0}. */
struct library_query {
    const char *arch; /* the part to read of a universal binary; else its first */
    /* Gets each symbol that the library offers, or cannot load without. Names are as in C or mangled C++. */
    void (*visit)(void *context, const char *name, enum symbol_role role);
    void *context;
    /* After .visit, gets each required symbol that has a version, with the dependency that it is to come from. */
    void (*tie)(void *context, const char *name, const char *dependency);
};

/* In these, `query` may be NULL. */
bool library_read_file(const char *path, const struct library_query *query, struct library_facts *facts,
                       struct error *err);
/* The error does not name the file. */
bool library_read_fd(int fd, const struct library_query *query, struct library_facts *facts, struct error *err);

/* Whether any symbol version is needed from this NEEDED entry, which then cannot be dropped. */
bool library_needs_versions_from(const struct library_facts *facts, const char *needed);

void library_facts_clear(struct library_facts *facts);
#define auto_library_facts CLEANUP(library_facts_clear)
