#include "audit/policy.h"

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
    json_each (name, group, json_at(policy->rules, rule))
        json_add_texts(list, group);
}
