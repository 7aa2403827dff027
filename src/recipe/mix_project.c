#include "recipe/mix_project.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

#define PACKAGE "xla"

/* The nearest file of this name, here or above: an umbrella keeps one lock for all its applications. */
static char *find_upwards(const char *name)
{
    for (auto_free char *folder = path_absolute(".");; replace_text(&folder, path_dirname(folder))) {
        auto_free char *path = path_join(folder, name);
        if (fs_is_file(path))
            return steal(path);
        if (strlen(folder) <= 1)
            return NULL;
    }
}

/* The text in quotation marks that follows `lead` at once; or NULL. `text` may be NULL. */
static char *quoted_after(const char *text, const char *lead)
{
    const char *found = text ? strstr(text, lead) : NULL;
    const char *start = found ? text_after(found + strlen(lead), "\"") : NULL;
    return start && strchr(start, '"') ? xstrndup(start, strcspn(start, "\"")) : NULL;
}

/* Elixir's source without its white space, which a formatter may have put anywhere. */
static bool read_dense(const char *path, char **dense, struct error *err)
{
    auto_strbuf struct strbuf text = {0};
    auto_strlist struct strlist words = {0};
    if (!fs_read_text(path, 16 * MIB, &text, err))
        return error_context(err, "cannot read '%s'", path);
    strlist_split(&words, strbuf_text(&text), " \t\n");
    *dense = strlist_join(&words, "");
    return true;
}

/* A lock has no version of a dependency from git, but Mix has checked it out. */
static char *checked_out_version(const char *lock)
{
    auto_free char *project = path_dirname(lock);
    auto_free char *path = path_join(project, "deps/" PACKAGE "/mix.exs");
    auto_free char *text = NULL;
    auto_error struct error absent = {0};
    return read_dense(path, &text, &absent) ? quoted_after(text, "@version") ?: quoted_after(text, "version:") : NULL;
}

static bool locked_version(const char *lock, char **version, struct error *err)
{
    auto_free char *text = NULL;
    if (!read_dense(lock, &text, err))
        return false;
    const char *entry = strstr(text, "\"" PACKAGE "\":{") ?: strstr(text, "\"" PACKAGE "\"=>{");
    const char *hex = entry ? text_after(strchr(entry, '{'), "{:hex,") : NULL;
    if (hex && strstr(hex, "\"" PACKAGE "\":{"))
        return error_set(err, STATUS_USAGE, "'%s' locks the package " PACKAGE " twice", lock) ||
               error_hint(err,
                          "resolve the merge conflict in it, or run 'mix deps.unlock " PACKAGE "' and 'mix deps.get'");
    *version = hex ? quoted_after(hex, ",") : checked_out_version(lock);
    return true;
}

static bool refuse_project(const char *lock, struct error *err)
{
    auto_free char *project = find_upwards("mix.exs");
    if (lock)
        error_set(err, STATUS_USAGE, "'%s' states no version of the package " PACKAGE, lock);
    else
        error_set(err, STATUS_USAGE, "there is no mix.lock here or in a folder above");
    if (lock || project)
        return error_hint(err,
                          "add :exla to the deps in mix.exs and run 'mix deps.get', or name a recipe with --recipe");
    return error_hint(err, "run this in a Mix project; for Mix.install or Livebook, name a recipe with --recipe");
}

static bool find_builtin(const char *archive, const char *version, const char *lock, char **chosen, struct error *err)
{
    auto_strlist struct strlist names = {0};
    auto_strbuf struct strbuf known = {0};
    recipe_builtin_names(&names);
    for_each (name, names) {
        auto_recipe struct recipe recipe = {0};
        if (!recipe_load(*name, &recipe, err))
            return false;
        if (text_equal(recipe.archive, archive) && text_equal(recipe.version, version)) {
            log_info("'%s' has " PACKAGE " %s", lock, version);
            *chosen = xstrdup(*name);
            return true;
        }
        if (text_equal(recipe.archive, archive))
            strbuf_addf(&known, "%s%s", known.length ? ", " : "", recipe.version);
    }
    error_set(err, STATUS_USAGE, "'%s' has " PACKAGE " %.40s, and there are recipes only for %s", lock, version,
              strbuf_text(&known));
    return error_hint(err, "change to an EXLA that uses one of those, as with 'mix deps.update exla " PACKAGE
                           "', or write a recipe "
                           "with 'xlabuild init' and 'xlabuild bump'");
}

bool mix_project_choose(const char *choice, char **chosen, struct error *err)
{
    auto_free char *lock = find_upwards("mix.lock");
    auto_free char *version = NULL;
    auto_recipe struct recipe standard = {0};
    if ((lock && !locked_version(lock, &version, err)) || !recipe_load(RECIPE_DEFAULT, &standard, err))
        return false;
    if (!choice && !fs_exists(RECIPE_LOCAL_FILE))
        return version ? find_builtin(standard.archive, version, lock, chosen, err) : refuse_project(lock, err);
    auto_recipe struct recipe recipe = {0};
    if (!recipe_load_without_files(choice, &recipe, err))
        return false;
    *chosen = choice ? xstrdup(choice) : NULL;
    if (!version || !text_equal(recipe.archive, standard.archive) || text_equal(recipe.version, version))
        return true;
    error_set(err, STATUS_USAGE, "the recipe '%s' is for " PACKAGE " %s, but '%s' has %.40s", recipe.name,
              recipe.version, lock, version);
    return error_hint(err, "EXLA compiles only against the version that it locks, so use a recipe for that one");
}
