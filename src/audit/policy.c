#include "audit/policy.h"

#include "base/suggest.h"

void audit_policy_clear(struct audit_policy *policy)
{
    free(policy->recipe);
    free(policy->version);
    free(policy->target);
    free(policy->top);
    free(policy->gfx);
    strlist_clear(&policy->built);
    strlist_clear(&policy->bundled);
    json_decref(policy->rules);
    *policy = (struct audit_policy){0};
}

void audit_policy_list(const struct audit_policy *policy, const char *rule, struct strlist *list)
{
    const char *name = NULL;
    json_t *group = NULL;
    json_object_foreach (json_at(policy->rules, rule), name, group)
        json_add_texts(list, group);
}

bool audit_rules_errors(const json_t *rules, struct strlist *kinds, struct error *err)
{
    auto_strlist struct strlist known = {0};
    strlist_push(&known, "gfx", "glibc", "glibcxx", "missing-header", "missing-symbol", "run-path", "soname", "symlink",
                 "undefined-symbol", "unexpected-dependency");
    json_add_texts(kinds, json_at(rules, "errors"));
    for (size_t i = 0; i < kinds->count; i++) {
        if (strlist_has(&known, kinds->items[i]))
            continue;
        error_set(err, STATUS_USAGE, "the recipe's audit.errors has '%s', which is no kind of warning",
                  kinds->items[i]);
        return suggest_hint(err, kinds->items[i], &known);
    }
    return true;
}
