#include "pipeline/outside.h"

#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"
#include "engine/container.h"
#include "pipeline/workspace.h"
#include "plan/user_flags.h"

#include <string.h>

/* Flags whose value is where Bazel finds sources. */
static const char *const source_flags[] = {"--inject_repository",
                                           "--override_module",
                                           "--override_repository",
                                           "--package_path",
                                           "--registry",
                                           "--vendor_dir",
                                           NULL};

static bool sees_this_machine(const struct plan *plan)
{
    return plan->options->on_host || container_flags_mount(&plan->engine_flags);
}

static bool leaves_workspace(const char *path)
{
    auto_free char *normal = path_normal(text_after(path, "%workspace%/") ?: path);
    return normal[0] == '/' || normal[0] == '~' || path_is_under(normal, "..");
}

/* A value such as "NAME=PATH", "PATH:PATH" or "file://PATH". */
static bool value_leaves(const char *value)
{
    auto_strlist struct strlist parts = {0};
    if (!strstr(value, "://") || strstr(value, "file://"))
        strlist_split(&parts, value, "=:");
    for (size_t i = 0; i < parts.count; i++)
        if (leaves_workspace(parts.items[i]))
            return true;
    return false;
}

/* The name of the first of source_flags that leads outside. */
static const char *source_flag_in(const struct strlist *words)
{
    for (size_t i = 0; i < words->count; i++) {
        for (const char *const *flag = source_flags; *flag; flag++) {
            const char *rest = text_after(words->items[i], *flag);
            const char *value = rest && !*rest ? words->items[i + 1] : rest;
            if (value && value_leaves(value))
                return *flag;
        }
    }
    return NULL;
}

static char *in_flags(const struct plan *plan)
{
    const char *flag = source_flag_in(&plan->user_flags) ?: source_flag_in(&plan->flags);
    if (flag)
        return xformat("the folder that %s names", flag);
    /* A recipe's other paths are those of its toolchain. A user's may be anything. */
    auto_strlist struct strlist significant = {0};
    user_flags_significant(&plan->user_flags, &significant);
    for (size_t i = 0; i < significant.count; i++) {
        const char *word = significant.items[i];
        const char *name = word[0] == '-' || !i ? word : significant.items[i - 1];
        if (user_flag_names_a_file(word))
            return xformat("the path in the flag %.*s", (int)strcspn(name, "="), name);
    }
    return NULL;
}

static bool rc_line_leaves(const char *line)
{
    auto_free char *unquoted = text_replace(line, "\"", "");
    auto_strlist struct strlist words = strlist_pieces(unquoted, " \t'");
    return source_flag_in(&words) || (words.count == 2 && text_among(words.items[0], WORDS("import", "try-import")) &&
                                      leaves_workspace(words.items[1]));
}

/* path = "...", as local_repository, new_local_repository and local_path_override take it. */
static bool starlark_line_leaves(const char *line)
{
    for (const char *key = strstr(line, "path"); key; key = strstr(key + 1, "path")) {
        const char *quote = key + strlen("path") + strspn(key + strlen("path"), " \t=");
        if ((key > line && !strchr(" \t(,", key[-1])) || (*quote != '"' && *quote != '\''))
            continue;
        auto_free char *path = xstrndup(quote + 1, strcspn(quote + 1, "\"'"));
        if (leaves_workspace(path))
            return true;
    }
    return false;
}

static char *in_settings_file(const char *root, const char *name)
{
    bool rc = text_ends(name, ".bazelrc");
    if (strchr(name, '/') ||
        !(rc || text_among(name, WORDS("WORKSPACE", "WORKSPACE.bazel", "WORKSPACE.bzlmod", "MODULE.bazel"))))
        return NULL;
    auto_free char *path = path_join(root, name);
    auto_error struct error unread = {0};
    auto_strbuf struct strbuf text = {0};
    auto_strlist struct strlist lines = {0};
    if (resource_read_text(path, &text, &unread))
        strlist_split(&lines, strbuf_text(&text), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *line = lines.items[i];
        line[strcspn(line, "#")] = '\0';
        if (rc ? rc_line_leaves(line) : starlark_line_leaves(line))
            return xformat("a path in the source's '%s'", name);
    }
    return NULL;
}

/* `link` is NULL for a file. */
static char *in_entry(const char *root, const char *name, const char *link)
{
    if (!link)
        return in_settings_file(root, name);
    auto_free char *folder = path_dirname(name);
    auto_free char *target = path_join(folder, link);
    return leaves_workspace(target) ? xformat("the target of the link '%s'", name) : in_settings_file(root, name);
}

char *outside_in_inputs(const struct plan *plan, const struct inputs *inputs)
{
    if (!sees_this_machine(plan))
        return NULL;
    const struct resource_listing *source = &inputs->source;
    char *found = in_flags(plan);
    for (size_t i = 0; !found && i < source->count; i++)
        found = in_entry(source->resource, source->files[i].name, source->files[i].link);
    return found;
}

struct search {
    const char *root;
    char *found;
};

static bool look_at(struct tree_entry *entry, void *context, struct error *err)
{
    (void)err;
    struct search *search = context;
    auto_free char *link = S_ISLNK(entry->status.st_mode) ? tree_link_text(entry->path) : NULL;
    search->found = in_entry(search->root, entry->name, link);
    return !search->found;
}

char *outside_in_workspace(const struct plan *plan)
{
    auto_free char *workspace = workspace_path(plan);
    auto_error struct error unread = {0};
    struct search search = {workspace};
    if (sees_this_machine(plan))
        tree_walk(workspace, look_at, &search, &unread);
    return search.found;
}
