#include "pipeline/system_files.h"

#include "base/atomic_file.h"
#include "base/embedded.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

#define LONGEST_LIST (256 * MIB)
#define LARGE_FILE (4 * MIB)

/* Both are commands of system.sh, with their arguments. */
struct search {
    struct strlist compilers;
    struct strlist places;
};

static void search_clear(struct search *search)
{
    strlist_clear(&search->compilers);
    strlist_clear(&search->places);
}

static void add_place(struct search *search, const char *kind, const char *path)
{
    /* Bazel sees what is in the workspace. */
    if (path[0] == '/' && !text_starts(path, "/xlabuild/") && !strchr(path, '\n'))
        strlist_addf(&search->places, "%s %s", kind, path);
}

/* One word for the compiler or the linker. A bare path may be the value of the word before it. */
static void read_option(struct search *search, const char *option, bool linking)
{
    static const char *const kinds[][2] = {{"-I", "headers"},       {"-isystem", "headers"}, {"-idirafter", "headers"},
                                           {"-iquote", "headers"},  {"-include", "headers"}, {"-L", "libraries"},
                                           {"-Wl,-L", "libraries"}, {"-B", "tree"},          {"--sysroot=", "tree"}};
    add_place(search, linking ? "libraries" : "headers", option);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_starts(option, kinds[i][0]))
            add_place(search, kinds[i][1], option + strlen(kinds[i][0]));
}

static void read_variable(struct search *search, const char *name, const char *value)
{
    auto_strlist struct strlist paths = {0};
    if (text_among(name, WORDS("CC", "CXX")) && *value)
        strlist_add_once(&search->compilers, value);
    if ((text_ends(name, "_PATH") || text_equal(name, "CPATH")) && !text_starts(name, "PYTHON") &&
        !text_ends(name, "LD_LIBRARY_PATH"))
        strlist_split(&paths, value, ":");
    for (size_t i = 0; i < paths.count; i++)
        add_place(search, "tree", paths.items[i]);
}

static void read_flags(struct search *search, const struct strlist *flags)
{
    for (size_t i = 0; i < flags->count; i++) {
        const char *value = strchr(flags->items[i], '=');
        if (!value)
            continue;
        value++;
        auto_free char *flag = xstrndup(flags->items[i], strcspn(flags->items[i], "="));
        auto_free char *name = xstrndup(value, strcspn(value, "="));
        if (text_ends(flag, "opt"))
            read_option(search, value, text_ends(flag, "linkopt"));
        else if (text_ends(flag, "_env") && strchr(value, '='))
            read_variable(search, name, strchr(value, '=') + 1);
    }
}

static bool names_compiler(const char *tool)
{
    const char *name = path_basename(tool);
    return strstr(name, "clang") || strstr(name, "gcc") || strstr(name, "++");
}

void system_files_script(const struct runner *runner, const char *name, struct strbuf *script)
{
    const struct plan *plan = runner->plan;
    CLEANUP(search_clear) struct search search = {0};
    auto_strlist struct strlist programs = {0};
    strlist_push(&search.compilers, "compiler_places", "cc", "gcc");
    strlist_push(&search.places, "printf", "%s\\n", "libraries /usr/local/lib");
    /* All that an image has there was put there for the build. */
    if (runner->engine)
        strlist_push(&search.places, "tree /opt", "tree /usr/local");
    strlist_push(&programs, "program_places", "c++", "g++", "as", "ld");
    for_each (tool, plan->spec.needs.toolchain)
        strlist_add_once(names_compiler(*tool) ? &search.compilers : &programs, *tool);
    read_flags(&search, &plan->flags);
    read_flags(&search, &plan->user_flags);
    for_each (variable, plan->spec.bazel.environment)
        read_variable(&search, variable->name, variable->value);

    strbuf_addf(script, "%s\n{\n", embedded_find("src/pipeline/system.sh")->data);
    script_add(script, &search.compilers);
    script_add(script, &programs);
    script_add(script, &search.places);
    strbuf_addf(script, "} | list_system >\"$work/%s\"\n", name);
}

/* A package gives its files the whole second at which it was made. A file that was written here has a finer time. */
static bool is_packaged(const char *path, const struct stat *status)
{
    bool systems_own =
        (path_is_under(path, "/usr") && !path_is_under(path, "/usr/local")) || path_is_under(path, "/lib");
    return fs_mtime(status) % 1000000000 == 0 && (systems_own || (uint64_t)status->st_size > LARGE_FILE);
}

static bool digest_contents(const struct strlist *paths, char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_sha256 struct sha256 hash = {0};
    log_detail("reading %zu of the system's headers and libraries", paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        auto_error struct error closed = {0};
        char contents[SHA256_HEX_SIZE];
        sha256_add_field(&hash, sha256_file(paths->items[i], contents, &closed) ? contents : "unreadable");
        if (!signals_check(err))
            return false;
    }
    sha256_finish(&hash, hex);
    return true;
}

/* `state` changes whenever one of the files does. */
static bool digest_contents_once(const struct plan *plan, const struct strlist *paths, const char *state,
                                 char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_free char *memo = cache_path(plan->slot.cache, CACHE_IMAGES, "host.%.32s", state);
    auto_free char *known = fs_read_line(memo);
    if (known && sha256_parse(known, hex)) {
        utimes(memo, NULL);
        return true;
    }
    return digest_contents(paths, hex, err) && atomic_file_write(memo, hex, strlen(hex), 0644, err);
}

bool system_files_digest(const struct plan *plan, const char *list, char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_strbuf struct strbuf paths = {0};
    if (!fs_read(list, LONGEST_LIST, &paths, err))
        return false;
    auto_free char *cache = realpath(plan->slot.cache, NULL);
    auto_strlist struct strlist to_read = {0};
    auto_sha256 struct sha256 system = {0};
    auto_sha256 struct sha256 state = {0};
    for (size_t at = 0; at < paths.length; at += strlen(paths.data + at) + 1) {
        const char *path = paths.data + at;
        struct stat status;
        if ((cache && path_is_under(path, cache)) || stat(path, &status) != 0)
            continue;
        char facts[128];
        bool packaged = is_packaged(path, &status);
        snprintf(facts, sizeof facts, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRIu64, (int64_t)status.st_size,
                 fs_mtime(&status), packaged ? 0 : fs_ctime(&status), packaged ? 0 : (uint64_t)status.st_ino);
        sha256_add_field(&system, path);
        sha256_add_field(packaged ? &system : &state, facts);
        if (!packaged)
            strlist_add(&to_read, path);
    }
    char state_hex[SHA256_HEX_SIZE];
    char contents[SHA256_HEX_SIZE];
    sha256_add_field(&state, "");
    sha256_finish(&state, state_hex);
    if (!digest_contents_once(plan, &to_read, state_hex, contents, err))
        return false;
    sha256_add_field(&system, contents);
    sha256_finish(&system, hex);
    return true;
}
