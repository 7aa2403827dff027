#include "explain/rules.h"

#include "base/embedded.h"
#include "base/text.h"
#include "explain/rule_text.h"
#include "explain/table.h"

#include <string.h>

/* The machine's faults come first: a full disk also fails downloads and compilers. Families come last. */
static const char *const rule_files[] = {"lines",     "noise",     "archive_test", "machine", "engines", "apt",
                                         "downloads", "mix",       "packages",     "exla",    "apple",   "windows",
                                         "gpu_build", "toolchain", "bazel",        "linking", "nvidia",  "rocm",
                                         "tpu",       "loading",   "running",      "python",  "families"};

static const char *const role_names[] = {
    [ROLE_COMMAND] = "command",
    [ROLE_OWN] = "own",
    [ROLE_SUCCESS] = "success",
    [ROLE_PROGRESS] = "progress",
    [ROLE_FINISHED_ACTION] = "finished-action",
    [ROLE_STATUS] = "status",
    [ROLE_COMMAND_END] = "command-end",
    [ROLE_FRAME] = "frame",
    [ROLE_DETAIL] = "detail",
    [ROLE_QUOTED] = "quoted",
    [ROLE_HARMLESS] = "harmless",
    [ROLE_FAILED_ACTION] = "failed-action",
    [ROLE_FAILED_FETCH] = "failed-fetch",
    [ROLE_BAZEL_ERROR] = "bazel-error",
    [ROLE_TRAILER] = "trailer",
    [ROLE_WRAPPER] = "wrapper",
    [ROLE_COMPILER_ERROR] = "compiler-error",
    [ROLE_ERROR] = "error",
    [ROLE_FATAL] = "fatal",
};

/* Adds a sign's bit to `set`. A name gets its bit where it is first met. */
static bool add_sign(struct rules *rules, const char *name, sign_set *set, struct error *err)
{
    for (size_t i = 0; i < MOST_SIGNS; i++) {
        if (rules->signs[i] && !text_equal(rules->signs[i], name))
            continue;
        rules->signs[i] = rules->signs[i] ?: xstrdup(name);
        *set |= (sign_set)1 << i;
        return true;
    }
    return error_set(err, STATUS_FAILURE, "there are more than %d signs", MOST_SIGNS);
}

static bool add_signs(struct rules *rules, const json_t *names, sign_set *set, struct error *err)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!add_sign(rules, json_string_value(json_array_get(names, i)), set, err))
            return false;
    return true;
}

static struct patterns compile_all(const json_t *sources)
{
    struct patterns patterns = {sources ? xcalloc(json_array_size(sources) + 1, sizeof(struct pattern)) : NULL};
    for (; patterns.count < json_array_size(sources); patterns.count++)
        pattern_compile(json_string_value(json_array_get(sources, patterns.count)), &patterns.items[patterns.count]);
    return patterns;
}

/* Adds those under one key of the rule. */
static bool add_patterns(struct rules *rules, const json_t *rule, const char *key, struct meaning meaning,
                         struct error *err)
{
    struct meaning *kept = NULL;
    if (!add_signs(rules, json_at(rule, "when"), &meaning.when, err))
        return false;
    json_each_item (item, json_at(rule, key)) {
        const char *source = json_string_value(item) ?: "";
        size_t n = rules->index.count;
        if (n == MOST_PATTERNS)
            return error_set(err, STATUS_FAILURE, "there are more than %d patterns", MOST_PATTERNS);
        if (meaning.kind && strstr(json_text(rule, "summary"), "{}") && !strstr(source, "{}"))
            return error_set(err, STATUS_FAILURE, "'%s' captures nothing for the summary", source);
        if (!kept) {
            kept = xmalloc(sizeof *kept);
            *kept = meaning;
            kept->unless = compile_all(json_at(rule, "unless"));
        }
        rules->meanings[n] = kept;
        pattern_compile(source, &rules->patterns[n]);
        if (!pattern_index_add(&rules->index, &rules->patterns[n]))
            return error_set(err, STATUS_FAILURE, "'%s' has too little text to find", source);
    }
    return true;
}

static bool role_named(const char *name, enum line_role *role, struct error *err)
{
    for (*role = 0; *role < COUNT_OF(role_names); ++*role)
        if (text_equal(role_names[*role], name))
            return true;
    return error_set(err, STATUS_FAILURE, "unknown role '%s'", name);
}

static bool add_role(struct rules *rules, const json_t *rule, struct error *err)
{
    struct meaning meaning = {MEANS_ROLE};
    return role_named(json_text(rule, "role"), &meaning.role, err) && add_patterns(rules, rule, "match", meaning, err);
}

/* `text` is where the rule was read. */
static bool add_kind(struct rules *rules, const json_t *rule, const char *text, struct error *err)
{
    if (!json_text(rule, "kind") || !json_text(rule, "summary") || !json_text(rule, "fix"))
        return error_set(err, STATUS_FAILURE, "a rule lacks its kind, summary or fix");
    struct failure_kind *kind = xmalloc(sizeof *kind);
    *kind = (struct failure_kind){
        .name = xstrdup(json_text(rule, "kind")),
        .text = text,
        .out_of_memory = json_is_true(json_at(rule, "out_of_memory")),
        .routine = json_is_true(json_at(rule, "routine")),
        .then = compile_all(json_at(rule, "then")),
        .general = json_at(rule, "general") != NULL,
    };
    static const char *const keys[] = {[SURE] = "match",     [DOUBTFUL] = "doubtful", [VAGUE] = "vague",
                                       [WARNED] = "warning", [NOISE] = "noise",       [GENERAL] = "general"};
    struct meaning meaning = {MEANS_KIND, .role = ROLE_PLAIN, .kind = kind};
    if (json_text(rule, "only") && !role_named(json_text(rule, "only"), &meaning.role, err))
        return false;
    for (meaning.certainty = 0; meaning.certainty < COUNT_OF(keys); meaning.certainty++)
        if (!add_patterns(rules, rule, keys[meaning.certainty], meaning, err))
            return false;
    return true;
}

static bool add_sign_rule(struct rules *rules, const json_t *rule, struct error *err)
{
    struct meaning sign = {MEANS_SIGN};
    if (!add_sign(rules, json_text(rule, "sign"), &sign.sign, err) ||
        !add_signs(rules, json_at(rule, "ends"), &sign.ends, err))
        return false;
    rules->whole_log_signs |= json_is_true(json_at(rule, "whole_log")) ? sign.sign : 0;
    return add_patterns(rules, rule, "match", sign, err);
}

static bool add_rule(struct rules *rules, const json_t *rule, const char *text, struct error *err)
{
    if (json_text(rule, "sign"))
        return add_sign_rule(rules, rule, err);
    if (json_at(rule, "openings"))
        return add_patterns(rules, rule, "openings", (struct meaning){MEANS_OPENING}, err);
    if (json_at(rule, "lead_ins"))
        return add_patterns(rules, rule, "lead_ins", (struct meaning){MEANS_LEAD_IN}, err);
    if (json_at(rule, "reasons"))
        return add_patterns(rules, rule, "reasons", (struct meaning){MEANS_REASON}, err);
    if (json_at(rule, "complaints"))
        return add_patterns(rules, rule, "complaints", (struct meaning){MEANS_COMPLAINT}, err);
    return json_text(rule, "role") ? add_role(rules, rule, err) : add_kind(rules, rule, text, err);
}

static bool add_file(struct rules *rules, const char *name, struct error *err)
{
    auto_free char *path = xformat("src/explain/rules/%s.json", name);
    const struct embedded_file *file = embedded_find(path);
    if (!file)
        return error_set(err, STATUS_FAILURE, "'%s' is not built in", path);
    const char *at = file->data;
    for (size_t number = 1; !rule_text_ended(at); number++) {
        const char *text = at;
        json_auto_t *rule = rule_text_next(&at);
        if (!(rule ? add_rule(rules, rule, text, err) : error_set(err, STATUS_FAILURE, "it is not valid JSON")))
            return error_context(err, "rule %zu of '%s'", number, path);
    }
    rule_text_release();
    return true;
}

bool rules_get(const struct rules **rules, struct error *err)
{
    static struct rules built_in;
    static size_t files_read;
    for (; files_read < COUNT_OF(rule_files); files_read++)
        if (!add_file(&built_in, rule_files[files_read], err))
            return false;
    *rules = &built_in;
    return true;
}

sign_set rules_sign(const struct rules *rules, const char *name)
{
    for (size_t i = 0; i < MOST_SIGNS; i++)
        if (text_equal(rules->signs[i], name))
            return (sign_set)1 << i;
    return 0;
}

sign_set rules_whole_log_signs(const struct rules *rules)
{
    return rules->whole_log_signs;
}
