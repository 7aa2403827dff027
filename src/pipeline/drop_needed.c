#include "pipeline/drop_needed.h"

#include "base/log.h"
#include "binfmt/library.h"
#include "pipeline/exports.h"

#include <fnmatch.h>

void drop_needed_script_check(const struct plan *plan, struct strbuf *script)
{
    if (plan->spec.drop_needed.count)
        script_add_words(script, WORDS("require_program", "patchelf", "contents.drop_needed"));
}

static bool is_unwanted(const struct plan *plan, const char *needed)
{
    for_each (pattern, plan->spec.drop_needed)
        if (fnmatch(*pattern, needed, 0) == 0)
            return true;
    return false;
}

static bool find_unwanted(const struct plan *plan, const char *name, struct strlist *unwanted, struct error *err)
{
    auto_free char *path = NULL;
    auto_library_facts struct library_facts facts = {0};
    if (!exports_library(plan, name, &path, err) || !library_read_file(path, NULL, &facts, err))
        return false;
    for (size_t i = 0; i < facts.needed.count; i++) {
        const char *needed = facts.needed.items[i];
        if (!is_unwanted(plan, needed))
            continue;
        if (library_needs_versions_from(&facts, needed))
            return error_set(err, STATUS_CHECK, "cannot drop '%s' from '%s', which needs a symbol version from it",
                             needed, name) ||
                   error_hint(err, "take it out of contents.drop_needed; the compiled work is kept");
        strlist_add(unwanted, needed);
    }
    return true;
}

static bool drop_from(const struct runner *runner, const char *name, struct error *err)
{
    auto_strlist struct strlist unwanted = {0};
    if (!find_unwanted(runner->plan, name, &unwanted, err))
        return false;
    if (!unwanted.count)
        return true;
    auto_free char *library = xformat("%s/" WORK_LIBRARY_PREFIX "%s", runner->seen.work, name);
    auto_strbuf struct strbuf script = {0};
    script_add_words(&script, WORDS("chmod", "u+w", library));
    for (size_t i = 0; i < unwanted.count; i++) {
        log_info("dropping the dependency of '%s' on '%s'", name, unwanted.items[i]);
        script_add_words(&script, WORDS("supervise", "patchelf", "--remove-needed", unwanted.items[i], library));
    }
    auto_strbuf struct strbuf said = {0};
    auto_strlist struct strlist left = {0};
    if (!runner_capture(runner, script.data, &said, err))
        return error_context(err, "cannot edit '%s'", name);
    return find_unwanted(runner->plan, name, &left, err) &&
           (!left.count || error_set(err, STATUS_CHECK, "patchelf left '%s' in '%s'", left.items[0], name));
}

bool drop_needed_run(const struct runner *runner, struct error *err)
{
    for_each (library, runner->plan->spec.libraries)
        if (runner->plan->spec.drop_needed.count && !drop_from(runner, library->name, err))
            return false;
    return true;
}
