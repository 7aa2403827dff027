#include "explain/rules.h"

#include "base/embedded.h"
#include "base/json.h"
#include "base/text.h"

#include <string.h>

/* The machine's faults come first: a full disk also fails downloads and compilers. */
static const char *const rule_files[] = {"lines",  "archive_test", "machine",   "engines",   "downloads",
                                         "exla",   "apple",        "gpu_build", "toolchain", "linking",
                                         "nvidia", "rocm",         "loading",   "running"};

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

/* What a pattern's match means. */
struct meaning {
    enum { MEANS_SIGN, MEANS_OPENING, MEANS_LEAD_IN, MEANS_ROLE, MEANS_KIND } sort;
    sign_set sign;
    sign_set ends;
    enum line_role role;
    const struct failure_kind *kind;
    enum certainty certainty;
};

enum { MOST_SIGNS = 32 };

struct rules {
    json_t *json; /* owns the kinds' text */
    const char *signs[MOST_SIGNS];
    struct pattern patterns[MOST_PATTERNS];
    struct meaning meanings[MOST_PATTERNS];
    size_t count;
    struct pattern_index index;
};

/* Adds a sign's bit to `set`. A name gets its bit where it is first met. */
static bool add_sign(struct rules *rules, const char *name, sign_set *set, struct error *err)
{
    for (size_t i = 0; i < MOST_SIGNS; i++) {
        if (rules->signs[i] && !text_equal(rules->signs[i], name))
            continue;
        rules->signs[i] = name;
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
            return add_patterns(rules, json_at(rule, "match"),
                                (struct meaning){MEANS_ROLE, .role = (enum line_role)role}, err);
    return error_set(err, STATUS_FAILURE, "unknown role '%s'", json_text(rule, "role"));
}

static struct patterns compile_all(const json_t *sources)
{
    struct patterns patterns = {xcalloc(json_array_size(sources) + 1, sizeof(struct pattern))};
    for (; patterns.count < json_array_size(sources); patterns.count++)
        pattern_compile(json_string_value(json_array_get(sources, patterns.count)), &patterns.items[patterns.count]);
    return patterns;
}

static bool any_matches(const struct patterns *patterns, const char *line)
{
    struct pattern_match match;
    for_each (pattern, *patterns)
        if (pattern_find(pattern, line, &match))
            return true;
    return false;
}

static bool add_other_fixes(struct rules *rules, json_t *fixes, struct failure_kind *kind, struct error *err)
{
    kind->other_fixes = xcalloc(json_object_size(fixes) + 1, sizeof(struct other_fix));
    json_each (sign, text, fixes) {
        struct other_fix *fix = &kind->other_fixes[kind->other_fix_count++];
        fix->text = json_string_value(text);
        if (!add_sign(rules, sign, &fix->sign, err))
            return false;
    }
    return true;
}

static bool add_kind(struct rules *rules, const json_t *rule, struct error *err)
{
    struct failure_kind *kind = xmalloc(sizeof *kind);
    *kind = (struct failure_kind){
        .name = json_text(rule, "kind"),
        .summary = json_text(rule, "summary"),
        .fix = json_text(rule, "fix"),
        .out_of_memory = json_is_true(json_at(rule, "out_of_memory")),
        .unless = compile_all(json_at(rule, "unless")),
        .then = compile_all(json_at(rule, "then")),
    };
    if (!kind->name || !kind->summary || !kind->fix)
        return error_set(err, STATUS_FAILURE, "a rule lacks its kind, summary or fix");
    static const char *const keys[] = {[SURE] = "match", [DOUBTFUL] = "doubtful", [VAGUE] = "vague"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!add_patterns(rules, json_at(rule, keys[i]),
                          (struct meaning){MEANS_KIND, .kind = kind, .certainty = (enum certainty)i}, err))
            return false;
    return add_signs(rules, json_at(rule, "when"), &kind->when, err) &&
           add_other_fixes(rules, json_at(rule, "fix_when"), kind, err);
}

static bool add_rule(struct rules *rules, const json_t *rule, struct error *err)
{
    struct meaning sign = {MEANS_SIGN};
    if (json_text(rule, "sign"))
        return add_sign(rules, json_text(rule, "sign"), &sign.sign, err) &&
               add_signs(rules, json_at(rule, "ends"), &sign.ends, err) &&
               add_patterns(rules, json_at(rule, "match"), sign, err);
    if (json_at(rule, "openings"))
        return add_patterns(rules, json_at(rule, "openings"), (struct meaning){MEANS_OPENING}, err);
    if (json_at(rule, "lead_ins"))
        return add_patterns(rules, json_at(rule, "lead_ins"), (struct meaning){MEANS_LEAD_IN}, err);
    return (json_text(rule, "role") ? add_role : add_kind)(rules, rule, err);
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
        if (!add_rule(rules, rule, err))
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

/* The letter that starts XLA's own "E1027 15:11:27.18 32 file.cc:456] ", or the older "E file.cc:456] "; else 0. */
static char xla_severity(const char *text)
{
    if (!strchr("IWEF", *text) || !*text)
        return 0;
    size_t digits = strspn(text + 1, TEXT_DIGITS);
    const char *close = (digits == 0 || digits == 4) && text[1 + digits] == ' ' ? strchr(text, ']') : NULL;
    if (!close || !strchr(TEXT_DIGITS, close[-1]) || !memchr(text, ':', (size_t)(close - text)))
        return 0;
    return *text;
}

static void note_opening(const struct pattern *pattern, const char *text, struct ruling *ruling)
{
    struct pattern_match match;
    const char *start = strstr(text, pattern->literals.items[0]);
    if (start && pattern_find(pattern, start, &match) && (!ruling->opening || start < text + ruling->opening))
        ruling->opening = (size_t)(start - text);
}

/* Whether a match could change the ruling. */
static bool matters(const struct meaning *meaning, const struct ruling *ruling)
{
    switch (meaning->sort) {
    case MEANS_SIGN:
        return !(ruling->signs & meaning->sign);
    case MEANS_ROLE:
        return ruling->role == ROLE_PLAIN;
    case MEANS_KIND:
        return (ruling->signs & meaning->kind->when) == meaning->kind->when;
    default:
        return true;
    }
}

static void take_meaning(const struct meaning *meaning, const struct pattern *pattern, struct ruling *ruling)
{
    if (meaning->sort == MEANS_SIGN) {
        ruling->signs = (ruling->signs | meaning->sign) & ~meaning->ends;
    } else if (meaning->sort == MEANS_LEAD_IN) {
        ruling->leads_in = true;
    } else if (meaning->sort == MEANS_ROLE) {
        ruling->role = meaning->role;
        /* A line whose start is known has no prefix. Those of progress are too loosely known for that. */
        if (pattern->at_start && meaning->role != ROLE_STATUS && meaning->role != ROLE_PROGRESS)
            ruling->opening = 0;
    } else if (!meaning->kind->then.count) {
        ruling->kind = meaning->kind;
        ruling->certainty = meaning->certainty;
    } else if (ruling->awaited_count < MOST_AWAITED) {
        ruling->awaited[ruling->awaited_count++] = meaning->kind;
    }
}

static void weigh_severity(char severity, struct ruling *ruling)
{
    if (ruling->role < ROLE_PLAIN || !severity)
        return;
    bool is_error = severity == 'E' || severity == 'F';
    ruling->role = is_error ? ROLE_ERROR : ruling->kind ? ROLE_PLAIN : ROLE_HARMLESS;
    ruling->certainty = is_error ? ruling->certainty : WARNED;
}

void rules_judge(const struct rules *rules, const struct log_line *line, sign_set signs, struct ruling *ruling)
{
    *ruling = (struct ruling){.role = ROLE_PLAIN, .signs = signs};
    if (!line->continued && is_quoted_source(line->text)) {
        ruling->role = ROLE_DETAIL;
        /* Only a bar in the first column may be a prefix. */
        if (line->indent || *line->text != '|')
            return;
    }

    /* The patterns are in the order of a meaning's sorts. */
    struct pattern_bits candidates = pattern_index_search(&rules->index, line->text);
    for (size_t i = 0; !ruling->kind && (i = pattern_bits_take(&candidates)) < MOST_PATTERNS;) {
        const struct meaning *meaning = &rules->meanings[i];
        const struct pattern *pattern = &rules->patterns[i];
        if (meaning->sort >= MEANS_ROLE && ruling->role < ROLE_PLAIN)
            break;
        if ((line->continued && pattern->at_start) || !matters(meaning, ruling))
            continue;
        struct pattern_match match;
        if (meaning->sort == MEANS_OPENING)
            note_opening(pattern, line->text, ruling);
        else if (pattern_find(pattern, line->text, meaning->sort >= MEANS_ROLE ? &ruling->match : &match) &&
                 !(meaning->sort == MEANS_KIND && any_matches(&meaning->kind->unless, line->text)))
            take_meaning(meaning, pattern, ruling);
    }
    if (!line->continued)
        weigh_severity(xla_severity(line->text), ruling);
}

const char *failure_kind_fix(const struct failure_kind *kind, sign_set signs)
{
    for (size_t i = 0; i < kind->other_fix_count; i++)
        if (signs & kind->other_fixes[i].sign)
            return kind->other_fixes[i].text;
    return kind->fix;
}

bool failure_kind_confirmed(const struct failure_kind *kind, const char *later_line)
{
    return any_matches(&kind->then, later_line);
}
