#include "explain/rules.h"

#include "base/embedded.h"
#include "base/json.h"
#include "base/text.h"

#include <string.h>

/* The machine's faults come first: a full disk also fails downloads and compilers. */
static const char *const rule_files[] = {"lines", "archive_test", "machine", "downloads", "toolchain", "loading"};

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
    [ROLE_HARMLESS] = "harmless",
    [ROLE_FAILED_ACTION] = "failed-action",
    [ROLE_FAILED_FETCH] = "failed-fetch",
    [ROLE_BAZEL_ERROR] = "bazel-error",
    [ROLE_TRAILER] = "trailer",
    [ROLE_WRAPPER] = "wrapper",
    [ROLE_COMPILER_ERROR] = "compiler-error",
    [ROLE_ERROR] = "error",
};

/* What a pattern's match means: a kind, or else a role. */
struct meaning {
    const struct failure_kind *kind;
    enum line_role role;
    bool doubtful;
};

struct rules {
    json_t *json; /* owns the kinds' text */
    struct pattern patterns[MOST_PATTERNS];
    struct meaning meanings[MOST_PATTERNS];
    size_t count;
    struct pattern_index index;
};

static bool add_patterns(struct rules *rules, const json_t *sources, struct meaning meaning, struct error *err)
{
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const char *source = json_string_value(json_array_get(sources, i));
        if (!source || !source[strspn(source, "^*{}$")])
            return error_set(err, STATUS_FAILURE, "a pattern has no text to find");
        if (rules->count == MOST_PATTERNS)
            return error_set(err, STATUS_FAILURE, "there are more than %d patterns", MOST_PATTERNS);
        if (meaning.kind && strstr(meaning.kind->summary, "{}") && !strstr(source, "{}"))
            return error_set(err, STATUS_FAILURE, "'%s' captures nothing for the summary", source);
        pattern_compile(source, &rules->patterns[rules->count]);
        rules->meanings[rules->count++] = meaning;
    }
    return true;
}

static bool add_role(struct rules *rules, const json_t *rule, struct error *err)
{
    for (size_t role = 0; role < COUNT_OF(role_names); role++)
        if (text_equal(role_names[role], json_text(rule, "role")))
            return add_patterns(rules, json_at(rule, "match"), (struct meaning){.role = (enum line_role)role}, err);
    return error_set(err, STATUS_FAILURE, "unknown role '%s'", json_text(rule, "role"));
}

static bool add_kind(struct rules *rules, const json_t *rule, struct error *err)
{
    auto_strlist struct strlist then = {0};
    json_add_texts(&then, json_at(rule, "then"));
    struct failure_kind *kind = xmalloc(sizeof *kind);
    *kind = (struct failure_kind){
        .name = json_text(rule, "kind"),
        .summary = json_text(rule, "summary"),
        .fix = json_text(rule, "fix"),
        .out_of_memory = json_is_true(json_at(rule, "out_of_memory")),
        .then = xcalloc(then.count + 1, sizeof(struct pattern)),
        .then_count = then.count,
    };
    if (!kind->name || !kind->summary || !kind->fix)
        return error_set(err, STATUS_FAILURE, "a rule lacks its kind, summary or fix");
    for (size_t i = 0; i < then.count; i++)
        pattern_compile(then.items[i], &kind->then[i]);
    return add_patterns(rules, json_at(rule, "match"), (struct meaning){.kind = kind}, err) &&
           add_patterns(rules, json_at(rule, "doubtful"), (struct meaning){.kind = kind, .doubtful = true}, err);
}

static bool add_file(struct rules *rules, const char *name, struct error *err)
{
    auto_free char *path = xformat("src/explain/rules/%s.json", name);
    const struct embedded_file *file = embedded_find(path);
    json_t *list = NULL;
    if (!json_parse(file ? file->data : "", path, &list, err))
        return false;
    json_array_append_new(rules->json, list);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *rule = json_array_get(list, i);
        if (!(json_text(rule, "role") ? add_role : add_kind)(rules, rule, err))
            return error_context(err, "rule %zu of '%s'", i + 1, path);
    }
    return true;
}

bool rules_get(const struct rules **rules, struct error *err)
{
    static struct rules built_in;
    if (!built_in.index.next) {
        built_in = (struct rules){.json = json_array()};
        for (size_t i = 0; i < COUNT_OF(rule_files); i++)
            if (!add_file(&built_in, rule_files[i], err))
                return false;
        pattern_index_build(&built_in.index, built_in.patterns, built_in.count);
    }
    *rules = &built_in;
    return true;
}

/* Compilers quote source as "  12 | code", and draw carets under it. */
static bool is_quoted_source(const char *text)
{
    text += strspn(text, TEXT_DIGITS " +");
    return *text == '|';
}

void rules_judge(const struct rules *rules, const struct log_line *line, struct ruling *ruling)
{
    *ruling = (struct ruling){.role = ROLE_PLAIN};
    if (!line->continued && is_quoted_source(line->text)) {
        ruling->role = ROLE_DETAIL;
        return;
    }

    /* The roles' patterns come before the kinds'. */
    struct pattern_bits candidates = pattern_index_search(&rules->index, line->text);
    while (!ruling->kind && ruling->role >= ROLE_PLAIN) {
        size_t i = pattern_bits_take(&candidates);
        if (i == MOST_PATTERNS)
            return;
        const struct meaning *meaning = &rules->meanings[i];
        if ((!meaning->kind && ruling->role != ROLE_PLAIN) || (line->continued && rules->patterns[i].at_start) ||
            !pattern_find(&rules->patterns[i], line->text, &ruling->match))
            continue;

        if (!meaning->kind) {
            ruling->role = meaning->role;
        } else if (!meaning->kind->then_count) {
            ruling->kind = meaning->kind;
            ruling->doubtful = meaning->doubtful;
        } else if (ruling->awaited_count < MOST_AWAITED) {
            ruling->awaited[ruling->awaited_count++] = meaning->kind;
        }
    }
}

bool failure_kind_confirmed(const struct failure_kind *kind, const char *later_line)
{
    struct pattern_match match;
    for (size_t i = 0; i < kind->then_count; i++)
        if (pattern_find(&kind->then[i], later_line, &match))
            return true;
    return false;
}
