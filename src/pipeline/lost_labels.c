#include "pipeline/lost_labels.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/tree.h"
#include "base/units.h"
#include "pipeline/compile.h"
#include "pipeline/workspace.h"

#include <string.h>

#define NAMED_FILE "labels-named.xml"
#define FOUND_FILE "labels-found.txt"

/* Under --keep_going, Bazel's exit status when some of a query's targets do not load. */
enum { BAZEL_PARTIAL = 3, MOST_CANDIDATES = 5 };

static bool is_build_file(const char *path)
{
    return text_among(path_basename(path), WORDS("BUILD", "BUILD.bazel"));
}

static char *package_of(const char *build_file)
{
    auto_free char *folder = path_dirname(build_file);
    return xformat("//%s", text_equal(folder, ".") ? "" : folder);
}

/* A query for the rules in each BUILD file that the recipe copies in. */
static char *own_rules(const struct plan *plan)
{
    auto_free char *workspace = workspace_path(plan);

    struct strbuf query = {0};
    strbuf_add(&query, "set(");
    for_each (file, plan->spec.files) {
        const char *name = file->name;
        auto_free char *path = path_join(workspace, name);
        auto_free char *package = package_of(name);
        auto_strlist struct strlist builds = {0};
        fs_glob(path, "BUILD*", &builds);
        if (is_build_file(name))
            strbuf_addf(&query, " '%s:all'", package);
        else if (builds.count)
            strbuf_addf(&query, " '//%s/...'", name);
    }
    strbuf_add(&query, ")");
    return strbuf_take(&query);
}

static void add_built_labels(const struct plan *plan, struct strlist *labels)
{
    strlist_add_list(labels, &plan->labels);
    json_each (target, value, json_at(plan->recipe->json, "targets")) {
        json_auto_t *settings = variant_settings(plan->recipe, &(struct variant){target, plan->variant.platform});
        auto_spec struct spec spec = {0};
        spec_read(settings, &spec);
        for_each (library, spec.libraries)
            strlist_add_once(labels, library->value);
    }
}

static void add_query(const struct runner *runner, const char *const *words, const char *file, struct strbuf *script)
{
    auto_strlist struct strlist argv = {0};
    bazel_query_command(runner->plan, &runner->seen, &argv);
    strlist_add_array(&argv, words);
    auto_free char *line = shell_join(&argv);
    strbuf_addf(script, "supervise %s >\"$work/%s\"\n", line, file);
}

/* The first query reads what the rules name, and loads none of it. The second lists what of that exists. */
static char *query_script(const struct build *build, const struct strlist *built)
{
    auto_free char *rules = own_rules(build->plan);
    auto_free char *labels = strlist_join(built, "' '");
    auto_free char *existing = xformat("deps(%s, 1) + set('%s')", rules, labels);
    struct strbuf script = {0};
    compile_script_start(&build->runner, &script);
    add_query(&build->runner, WORDS("--output=xml", rules), NAMED_FILE, &script);
    add_query(&build->runner, WORDS("--keep_going", existing), FOUND_FILE, &script);
    return strbuf_take(&script);
}

static bool read_lines(const char *path, struct strlist *lines, struct error *err)
{
    auto_strbuf struct strbuf text = {0};
    if (!fs_read_text(path, 64 * MIB, &text, err))
        return false;
    strlist_split(lines, strbuf_text(&text), "\n");
    return true;
}

static bool add_named_labels(const char *xml_file, struct strlist *labels, struct error *err)
{
    auto_strlist struct strlist lines = {0};
    if (!read_lines(xml_file, &lines, err))
        return false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *start = text_after(lines.items[i] + strspn(lines.items[i], " "), "<rule-input name=\"");
        auto_free char *label = start ? xstrndup(start, strcspn(start, "\"")) : NULL;
        if (label)
            strlist_add_once(labels, label);
    }
    return true;
}

/* Bazel's own words, from "no such" on. A download that failed shows here. */
static char *reason_for(const char *label, const struct strlist *log)
{
    const char *bare = label + strspn(label, "@");
    const char *package = text_starts(label, "//") ? label + 2 : bare;
    auto_free char *about_target = xformat("%s'", bare);
    auto_free char *about_package = xformat("%.*s'", (int)strcspn(package, ":"), package);
    for (size_t i = 0; i < log->count; i++) {
        const char *start = strstr(log->items[i], "no such ");
        const char *subject = start ? strchr(start, '\'') : NULL;
        subject = subject ? subject + strspn(subject, "'@") : "";
        if (!start || !(text_starts(subject, about_target) || text_starts(subject, about_package)))
            continue;
        const char *end = strstr(start, " and referenced by");
        return xstrndup(start, end ? (size_t)(end - start) : strlen(start));
    }
    return xstrdup("its package does not load");
}

/* A target that moved usually keeps its name. */
static bool note_candidates(struct tree_entry *entry, void *lost, struct error *err)
{
    auto_strbuf struct strbuf text = {0};
    if (!S_ISREG(entry->status.st_mode) || !is_build_file(entry->name))
        return true;
    if (!fs_read(entry->path, 64 * MIB, &text, err))
        return false;
    auto_free char *package = package_of(entry->name);
    for (size_t i = 0; i < json_array_size(lost); i++) {
        const char *label = json_text(json_array_get(lost, i), "label");
        json_t *candidates = json_at(json_array_get(lost, i), "candidates");
        const char *name = strchr(label, ':') ? strchr(label, ':') + 1 : label;
        auto_free char *declaration = xformat("name = \"%s\"", name);
        auto_free char *candidate = xformat("%s:%s", package, name);
        if (strstr(strbuf_text(&text), declaration) && !text_equal(candidate, label) &&
            json_array_size(candidates) < MOST_CANDIDATES)
            json_array_append_new(candidates, json_from_text(candidate));
    }
    return true;
}

static bool compare(const struct build *build, struct strlist *named, json_t *lost, struct error *err)
{
    auto_free char *named_file = path_join(build->plan->slot.work, NAMED_FILE);
    auto_free char *found_file = path_join(build->plan->slot.work, FOUND_FILE);
    auto_free char *workspace = workspace_path(build->plan);
    auto_strlist struct strlist found = {0};
    auto_strlist struct strlist log = {0};
    if (!add_named_labels(named_file, named, err) || !read_lines(found_file, &found, err) ||
        !read_lines(build->log, &log, err))
        return false;
    strlist_sort(named);
    for (size_t i = 0; i < named->count; i++) {
        if (strlist_has(&found, named->items[i]))
            continue;
        auto_free char *reason = reason_for(named->items[i], &log);
        json_array_append_new(lost, json_pack("{so so s[]}", "label", json_from_text(named->items[i]), "reason",
                                              json_from_text(reason), "candidates"));
    }
    return !json_array_size(lost) || tree_walk(workspace, note_candidates, lost, err);
}

bool lost_labels_find(struct build *build, json_t *lost, struct error *err)
{
    auto_strlist struct strlist named = {0};
    add_built_labels(build->plan, &named);
    auto_free char *script = query_script(build, &named);
    auto_free char *found_file = path_join(build->plan->slot.work, FOUND_FILE);
    uint64_t offset = build_log_offset(build);
    int status = 0;
    if (!compile_run_script(build, script, &status, err))
        return false;
    bool answered = (status == 0 || status == BAZEL_PARTIAL) && fs_exists(found_file);
    if (answered && !compare(build, &named, lost, err))
        return false;
    return (answered && (status == 0 || json_array_size(lost))) ||
           build_fail(build, offset, "Bazel cannot load the recipe's packages at this revision", NULL, err);
}
