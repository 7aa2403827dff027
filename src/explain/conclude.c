/* Chooses one of a scan's findings, in the order that scan.h gives. */
#include "explain/advice.h"
#include "explain/scan.h"

enum { COMPLAINT_REACH = 3 };

static void explain_no_cause(const struct scan *scan, struct explanation *result)
{
    *result = (struct explanation){.outcome = EXPLAIN_NO_CAUSE, .line_number = scan->trailer_number};
    if (scan->trailer.number == scan->trailer_number)
        strlist_add_owned(&result->details, excerpt_text(&scan->trailer));
}

static bool is_caused_by_warning(const struct scan *scan, const struct excerpt *error)
{
    return error->kind && scan->warned.line && scan->warned.position < error->position &&
           advice_explains(scan->warned.kind, error->kind);
}

void scan_conclude(struct scan *scan, struct explanation *result)
{
    scan_end(scan);
    result->empty = scan->position == 0;
    sign_set signs = scan->signs & rules_whole_log_signs(scan->rules);
    bool last_words = scan->trailer_number && scan->complaint.number + COMPLAINT_REACH >= scan->trailer_number;
    /* A logged error that programs survive is explained by the warning before it. */
    bool survivable = scan->suspect.kind && scan->suspect.certainty == WARNED && scan->suspect.role == ROLE_ERROR;
    bool warning_tells = scan->vague.line || (survivable && scan->warned.position <= scan->suspect.position);
    bool blames_warning = scan->trailer_number && scan->warned.line && !scan->warned.kind->routine;
    const struct excerpt *ranked[] = {&scan->certain,
                                      scan->recovered ? NULL : &scan->earlier,
                                      &scan->doubtful,
                                      warning_tells ? &scan->warned : NULL,
                                      &scan->vague,
                                      &scan->suspect,
                                      blames_warning ? &scan->warned : NULL,
                                      last_words ? &scan->complaint : NULL};
    for (size_t i = 0; i < COUNT_OF(ranked); i++) {
        if (ranked[i] && ranked[i]->line) {
            bool symptom = is_caused_by_warning(scan, ranked[i]);
            excerpt_explain(symptom ? &scan->warned : ranked[i], EXPLAIN_FAILED, scan->rules, signs, result);
            return;
        }
    }
    const struct excerpt *remark = scan->warned.line      ? &scan->warned
                                   : scan->complaint.line ? &scan->complaint
                                   : scan->alarm.line     ? &scan->alarm
                                                          : &scan->noise;
    if (scan->trailer_number)
        explain_no_cause(scan, result);
    else if (scan->earlier.line)
        excerpt_explain(&scan->earlier, EXPLAIN_RECOVERED, scan->rules, signs, result);
    else if (remark->line)
        excerpt_explain(remark, EXPLAIN_WARNED, scan->rules, signs, result);
}
