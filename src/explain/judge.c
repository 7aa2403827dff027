#include "base/text.h"
#include "explain/severity.h"
#include "explain/table.h"

#include <string.h>

static bool any_matches(const struct patterns *patterns, const char *line)
{
    struct pattern_match match;
    for_each (pattern, *patterns)
        if (pattern_find(pattern, line, &match))
            return true;
    return false;
}

/* Compilers quote source as "  12 | code", and draw carets under it. */
static bool is_quoted_source(const char *text)
{
    text += strspn(text, TEXT_DIGITS " +");
    return *text == '|';
}

/* A notebook's traceback quotes it as "     12 code", and the line that failed as "---> 13 code". */
static bool is_notebook_source(const struct log_line *line)
{
    size_t dashes = strspn(line->text, "-");
    const char *number = dashes ? text_after(line->text + dashes, "> ") : line->indent > 1 ? line->text : NULL;
    size_t digits = number ? strspn(number, TEXT_DIGITS) : 0;
    return digits && number[digits] == ' ';
}

static void note_opening(const struct pattern *pattern, const char *text, struct ruling *ruling)
{
    struct pattern_match match;
    const char *start = strstr(text, pattern->literals);
    if (start && pattern_find(pattern, start, &match) && (!ruling->opening || start < text + ruling->opening))
        ruling->opening = (size_t)(start - text);
}

/* Whether a match could change the ruling. */
static bool matters(const struct meaning *meaning, enum line_severity severity, const struct ruling *ruling)
{
    if ((ruling->signs & meaning->when) != meaning->when)
        return false;
    switch (meaning->sort) {
    case MEANS_SIGN:
        return !(ruling->signs & meaning->sign);
    case MEANS_COMPLAINT:
        return !ruling->complains;
    case MEANS_ROLE:
        return ruling->role == ROLE_PLAIN;
    case MEANS_KIND:
        if (meaning->role != ROLE_PLAIN && (meaning->role != ruling->role || severity))
            return false;
        if (ruling->role < ROLE_PLAIN)
            return meaning->certainty == WARNED || meaning->certainty == NOISE;
        return !ruling->kind || meaning->certainty != GENERAL;
    default:
        return true;
    }
}

static void take_meaning(const struct meaning *meaning, const struct pattern *pattern,
                         const struct pattern_match *match, struct ruling *ruling)
{
    if (meaning->sort >= MEANS_ROLE)
        ruling->match = *match;
    if (meaning->sort == MEANS_SIGN) {
        ruling->signs = (ruling->signs | meaning->sign) & ~meaning->ends;
    } else if (meaning->sort == MEANS_LEAD_IN) {
        ruling->leads_in = true;
    } else if (meaning->sort == MEANS_REASON) {
        ruling->is_reason = true;
    } else if (meaning->sort == MEANS_COMPLAINT) {
        ruling->complains = true;
    } else if (meaning->sort == MEANS_ROLE) {
        ruling->role = meaning->role;
        /* A line whose start is known has no prefix. Those of progress are too loosely known for that. */
        if (pattern->at_start && meaning->role != ROLE_STATUS && meaning->role != ROLE_PROGRESS)
            ruling->opening = 0;
    } else if (!meaning->kind->then.count) {
        ruling->kind = meaning->kind;
        ruling->certainty = meaning->certainty;
        if (meaning->certainty == NOISE)
            ruling->role = ROLE_HARMLESS;
        else if (ruling->role <= ROLE_PLAIN)
            ruling->role = meaning->certainty == GENERAL ? ROLE_ERROR : ROLE_PLAIN;
    } else if (ruling->awaited_count < MOST_AWAITED) {
        ruling->awaited[ruling->awaited_count++] = meaning->kind;
    }
}

static void weigh_severity(enum line_severity severity, struct ruling *ruling)
{
    if (!severity || ruling->role == ROLE_TRAILER || ruling->role == ROLE_WRAPPER)
        return;
    if (severity == SEVERITY_MILD) {
        bool telling = ruling->kind && ruling->certainty != GENERAL;
        ruling->role = telling ? ROLE_PLAIN : ROLE_HARMLESS;
        ruling->certainty = WARNED;
    } else if (severity == SEVERITY_FATAL) {
        ruling->role = ROLE_FATAL;
        ruling->certainty = ruling->certainty == WARNED ? DOUBTFUL : ruling->certainty;
    } else {
        ruling->role = ROLE_ERROR;
    }
}

void rules_judge(const struct rules *rules, const struct log_line *line, sign_set signs, struct ruling *ruling)
{
    *ruling = (struct ruling){.role = ROLE_PLAIN, .signs = signs};
    if (!line->continued && is_quoted_source(line->text)) {
        ruling->role = ROLE_DETAIL;
        return;
    }
    if (!line->continued && is_notebook_source(line))
        ruling->role = ROLE_QUOTED;

    /* The patterns are in the order of a meaning's sorts. */
    struct pattern_bits candidates;
    pattern_index_search(&rules->index, line->text, &candidates);
    enum line_severity severity = line->continued ? SEVERITY_UNSTATED : severity_of(line->text);
    for (size_t i = 0; (i = pattern_bits_take(&candidates)) < MOST_PATTERNS;) {
        const struct meaning *meaning = rules->meanings[i];
        const struct pattern *pattern = &rules->patterns[i];
        /* A family gives way to a particular kind that comes after it. */
        bool settled = ruling->role < ROLE_HARMLESS || (ruling->kind && ruling->certainty != GENERAL);
        if (meaning->sort >= MEANS_ROLE && settled)
            break;
        if ((line->continued && pattern->at_start) || !matters(meaning, severity, ruling))
            continue;
        struct pattern_match match;
        if (meaning->sort == MEANS_OPENING)
            note_opening(pattern, line->text, ruling);
        else if (pattern_find(pattern, line->text, &match) && !any_matches(&meaning->unless, line->text))
            take_meaning(meaning, pattern, &match, ruling);
    }
    if (!severity && ruling->kind && ruling->role == ROLE_PLAIN && severity_has_mild_label(line->text))
        severity = SEVERITY_MILD;
    if (ruling->role >= ROLE_PLAIN)
        weigh_severity(severity, ruling);
}

bool failure_kind_confirmed(const struct failure_kind *kind, const char *later_line)
{
    return any_matches(&kind->then, later_line);
}
