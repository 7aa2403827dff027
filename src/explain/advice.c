#include "explain/advice.h"

#include "base/text.h"
#include "explain/rule_text.h"

static json_t *rule_of(const struct failure_kind *kind)
{
    const char *at = kind->text;
    return rule_text_next(&at);
}

char *advice_summary(const struct failure_kind *kind)
{
    json_auto_t *rule = rule_of(kind);
    return xstrdup(json_text(rule, "summary"));
}

/* Each key of `fixes` is a list of signs. The first that has one of `signs` counts. */
static const char *fix_for(const struct rules *rules, const json_t *fixes, sign_set signs)
{
    json_each (key, text, fixes) {
        auto_strlist struct strlist names = strlist_pieces(key, ", ");
        for_each (name, names)
            if (rules_sign(rules, *name) & signs)
                return json_string_value(text);
    }
    return NULL;
}

char *advice_fix(const struct rules *rules, const struct failure_kind *kind, sign_set signs)
{
    json_auto_t *rule = rule_of(kind);
    const char *fix = json_text(rule, "fix");
    const char *replacement = fix_for(rules, json_at(rule, "fix_when"), signs);
    const char *addition = fix_for(rules, json_at(rule, "add_when"), signs);
    return addition && !replacement ? xformat("%s %s", fix, addition) : xstrdup(replacement ?: fix);
}

bool advice_explains(const struct failure_kind *cause, const struct failure_kind *symptom)
{
    json_auto_t *cause_rule = rule_of(cause);
    json_auto_t *symptom_rule = rule_of(symptom);
    auto_strlist struct strlist causes = json_texts(json_at(symptom_rule, "caused_by"));
    return strlist_has(&causes, json_text_or(cause_rule, "counts_as", cause->name));
}
