#include "explain/scan.h"

#include "base/text.h"
#include "explain/severity.h"
#include "explain/wrap.h"

#include <string.h>

enum { AWAITED_LINES = 4, OUTPUT_REACH = 8 };

#define COMPLAINT_SUMMARY "this line reads like a failure; no fix is known for it"

/* The findings that a later line can add to or withdraw. */
#define OPEN_FINDINGS(scan) \
    { \
        &(scan)->report.known, &(scan)->report.error, &(scan)->report.last_output, &(scan)->report.header, \
            &(scan)->certain, &(scan)->doubtful, &(scan)->vague, &(scan)->warned, &(scan)->suspect, \
            &(scan)->complaint, &(scan)->alarm, &(scan)->noise \
    }

static void clear_output(struct failure_report *report)
{
    /* A header of a known kind is its own best evidence. */
    if (report->known.position != report->header.position)
        excerpt_clear(&report->known);
    excerpt_clear(&report->error);
    excerpt_clear(&report->last_output);
}

static struct excerpt *best_of_report(struct failure_report *report)
{
    if (report->known.line)
        return &report->known;
    /* A header that ends in a colon has its message on the next line. */
    bool continued = text_ends(report->header.line, ":") && (report->error.line || report->last_output.line);
    if (report->header.role == ROLE_BAZEL_ERROR && !continued)
        return &report->header;
    if (report->error.line)
        return &report->error;
    if (report->last_output.line) {
        report->last_output.summary = "the last line that the failed step printed";
        return &report->last_output;
    }
    report->header.summary = "this step failed without a message";
    return &report->header;
}

/* Old versions of Bazel print an action's output before they report its failure. */
static struct excerpt *words_before(struct scan *scan, const struct excerpt *header)
{
    if (header->kind && header->certainty != GENERAL)
        return NULL;
    struct excerpt *earlier = scan->doubtful.line ? &scan->doubtful : &scan->suspect;
    /* An error that is not plainly a compiler's may be another action's, unless it comes just before. */
    uint64_t reach = earlier->role == ROLE_COMPILER_ERROR ? OUTPUT_REACH : 1;
    return earlier->line && earlier->position + reach >= header->position ? earlier : NULL;
}

/* Ends the output of an action, failed or finished. */
static void end_output(struct scan *scan)
{
    struct failure_report *report = &scan->report;
    scan->in_finished_action = false;
    if (!report->header.line)
        return;
    struct excerpt *best = best_of_report(report);
    if (best == &report->header && best->role == ROLE_FAILED_ACTION)
        best = words_before(scan, best) ?: best;
    if (best->number != report->header.number && report->header.role != ROLE_BAZEL_ERROR)
        best->action = excerpt_action_name(&report->header);
    /* Whatever a repository's rule says, the repository's name tells the family. */
    if (!best->kind && report->header.role == ROLE_FAILED_FETCH)
        best->kind = report->header.kind;
    excerpt_move(&scan->certain, best);
    clear_output(report);
    excerpt_clear(&report->known);
    excerpt_clear(&report->header);
}

static void acquit(struct scan *scan)
{
    excerpt_clear(&scan->doubtful);
    excerpt_clear(&scan->vague);
    excerpt_clear(&scan->warned);
    excerpt_clear(&scan->suspect);
    excerpt_clear(&scan->complaint);
    excerpt_clear(&scan->alarm);
    excerpt_clear(&scan->noise);
}

static void start_new_attempt(struct scan *scan, bool recovered)
{
    if (scan->certain.line)
        excerpt_move(&scan->earlier, &scan->certain);
    scan->recovered = recovered;
    scan->trailer_number = 0;
    acquit(scan);
}

/* Where a line belongs, or NULL when it tells nothing. */
static struct excerpt *place_for(struct scan *scan, const struct ruling *ruling)
{
    bool sure_of_kind = ruling->kind && ruling->certainty == SURE;
    bool general = ruling->kind && ruling->certainty == GENERAL;
    bool warned = ruling->kind && ruling->certainty == WARNED;
    bool compiler_error = ruling->role == ROLE_COMPILER_ERROR;
    bool error = ruling->role >= ROLE_COMPILER_ERROR;
    struct failure_report *report = &scan->report;

    if (report->header.line) {
        if (sure_of_kind || (compiler_error && report->header.role != ROLE_FAILED_FETCH))
            return &report->known;
        if ((ruling->kind && !warned && !general) || error)
            return &report->error;
        return ruling->role == ROLE_PLAIN ? &report->last_output : NULL;
    }
    if (scan->in_finished_action)
        return sure_of_kind ? &scan->doubtful : compiler_error ? &scan->suspect : NULL;
    struct excerpt *by_certainty[] = {[SURE] = &scan->certain, [DOUBTFUL] = &scan->doubtful, [VAGUE] = &scan->vague};
    if (ruling->kind && !warned && !general)
        return by_certainty[ruling->certainty];
    return compiler_error && !warned ? &scan->certain : error || general ? &scan->suspect : NULL;
}

/* An exception says more than an error that the program logged, and that more than a tool's summing up. */
static int gravity(enum line_role role)
{
    return role == ROLE_FATAL ? 2 : role >= ROLE_COMPILER_ERROR;
}

/* Whether a line takes the place of the one that is there. */
static bool says_more(const struct scan *scan, const struct excerpt *place, const struct ruling *ruling)
{
    if (place == &scan->report.last_output)
        return true;
    if (place == &scan->report.error) {
        if (place->kind && place->certainty != GENERAL)
            return false;
        if (ruling->kind && ruling->certainty == DOUBTFUL)
            return true;
    } else if (place != &scan->suspect) {
        return false;
    }
    /* A chain of exceptions often starts with a failed look-up that the program expected. */
    bool expected = !place->kind && ruling->role == ROLE_FATAL && text_starts(place->line, "KeyError: ");
    return expected || gravity(ruling->role) > gravity(place->role);
}

/* Keeps a line that is no cause, for a log that has nothing else to show. */
static void keep_aside(struct scan *scan, const struct log_line *line, const struct ruling *ruling)
{
    if (ruling->kind && ruling->certainty == NOISE) {
        if (!scan->noise.line)
            excerpt_set(&scan->noise, line, scan->position, ruling);
    } else if (ruling->complains && ruling->role == ROLE_HARMLESS && !scan->alarm.line && !scan->in_finished_action &&
               severity_is_alarming(line->text)) {
        excerpt_set(&scan->alarm, line, scan->position, ruling);
        scan->alarm.summary = COMPLAINT_SUMMARY;
    }
}

/* An error's own statement of its reason says more than the error, unless that was certain. */
static void give_way_to_reason(struct scan *scan)
{
    struct excerpt *findings[] = {&scan->doubtful, &scan->vague, &scan->suspect};
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        if (findings[i]->position + OUTPUT_REACH >= scan->position)
            excerpt_clear(findings[i]);
}

static void weigh(struct scan *scan, const struct log_line *line, const struct ruling *ruling)
{
    if (scan->certain.line)
        return;
    if (ruling->is_reason && ruling->kind && ruling->certainty <= VAGUE)
        give_way_to_reason(scan);
    struct excerpt *place = place_for(scan, ruling);
    if (place && (!place->line || says_more(scan, place, ruling))) {
        excerpt_set(place, line, scan->position, ruling);
        scan->unfinished = place;
        if (text_ends(line->text, ":")) {
            scan->under_heading = true;
            scan->heading_indent = line->indent;
        }
    }
    if (ruling->kind && ruling->certainty == WARNED && !scan->in_finished_action &&
        (!scan->warned.line || (scan->warned.kind->routine && !ruling->kind->routine)))
        excerpt_set(&scan->warned, line, scan->position, ruling);
    if (!place && !ruling->kind && ruling->complains && ruling->role == ROLE_PLAIN && !scan->trailer_number &&
        !scan->in_finished_action) {
        excerpt_set(&scan->complaint, line, scan->position, ruling);
        scan->complaint.summary = COMPLAINT_SUMMARY;
    }
    if (ruling->awaited_count) {
        excerpt_set(&scan->awaiting, line, scan->position, ruling);
        scan->awaiting_verdict = *ruling;
    }
}

/* Gives the awaiting line its kind, whether it was kept under a broader one or not at all. */
static void settle_awaiting(struct scan *scan, const struct failure_kind *kind)
{
    struct excerpt *findings[] = OPEN_FINDINGS(scan);
    scan->awaiting.kind = kind;
    for (size_t i = 0; i < COUNT_OF(findings); i++) {
        struct excerpt *finding = findings[i];
        if (!finding->line || finding->position != scan->awaiting.position || (kind->general && finding->kind))
            continue;
        finding->kind = kind;
        finding->certainty = kind->general ? GENERAL : finding->certainty;
    }

    struct excerpt *place = place_for(scan, &(struct ruling){.role = ROLE_PLAIN, .kind = kind});
    if (!kind->general && !scan->certain.line && !place->line)
        excerpt_move(place, &scan->awaiting);
    excerpt_clear(&scan->awaiting);
}

static void check_awaiting(struct scan *scan, const char *text)
{
    if (scan->position > scan->awaiting.position + AWAITED_LINES)
        excerpt_clear(&scan->awaiting);
    for (size_t i = 0; scan->awaiting.line && i < scan->awaiting_verdict.awaited_count; i++)
        if (failure_kind_confirmed(scan->awaiting_verdict.awaited[i], text))
            settle_awaiting(scan, scan->awaiting_verdict.awaited[i]);
}

static void add_detail(struct scan *scan, const struct log_line *line)
{
    struct excerpt *findings[] = OPEN_FINDINGS(scan);
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        excerpt_add_detail(findings[i], line, scan->position);
}

/* Older compilers quote source bare, and only the carets under it give that away. */
static void withdraw_previous_line(struct scan *scan)
{
    struct excerpt *findings[] = OPEN_FINDINGS(scan);
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        if (findings[i] != &scan->report.header && findings[i]->position + 1 == scan->position)
            excerpt_clear(findings[i]);
}

/* Bazel's report of a failed action ends with the wrapper's name and the command. Neither is evidence. */
static bool cut_command(char *text)
{
    char *wrapper = text_starts(text, "ERROR: ") ? strstr(text, " failed: error executing ") : NULL;
    if (!wrapper)
        return false;
    *wrapper = '\0';
    char *status = strrchr(text, ')');
    if (status)
        status[1] = '\0';
    return true;
}

static void open_report(struct scan *scan, const struct log_line *line, const struct ruling *ruling)
{
    end_output(scan);
    if (scan->certain.line)
        return;
    excerpt_set(&scan->report.header, line, scan->position, ruling);
}

static void follow_role(struct scan *scan, const struct log_line *line, const struct ruling *ruling)
{
    const struct failure_report *report = &scan->report;
    switch (ruling->role) {
    case ROLE_COMMAND:
        end_output(scan);
        /* xlabuild tries again with fewer jobs, and what stops that attempt matters more. */
        if (scan->certain.kind && scan->certain.kind->out_of_memory)
            start_new_attempt(scan, false);
        break;
    case ROLE_SUCCESS:
        end_output(scan);
        start_new_attempt(scan, true);
        break;
    case ROLE_PROGRESS:
        end_output(scan);
        /* A step that failed is not mended by the start of another build. */
        if (scan->trailer_position && scan->trailer_position + 1 == scan->position && scan->doubtful.line &&
            !scan->certain.line)
            excerpt_move(&scan->certain, &scan->doubtful);
        acquit(scan);
        break;
    case ROLE_FINISHED_ACTION:
        end_output(scan);
        scan->in_finished_action = true;
        break;
    case ROLE_STATUS:
        /* A progress line can slip in between a failure and its error. */
        if (report->header.role != ROLE_FAILED_ACTION || report->known.line || report->error.line ||
            report->last_output.line)
            end_output(scan);
        break;
    case ROLE_COMMAND_END:
        clear_output(&scan->report);
        break;
    case ROLE_DETAIL:
        add_detail(scan, line);
        break;
    case ROLE_FAILED_ACTION:
    case ROLE_FAILED_FETCH:
    case ROLE_BAZEL_ERROR:
        open_report(scan, line, ruling);
        break;
    case ROLE_TRAILER:
        end_output(scan);
        scan->trailer_position = scan->position;
        /* fall through */
    case ROLE_WRAPPER:
        if (!scan->trailer_number) {
            scan->trailer_number = line->number;
            excerpt_set(&scan->trailer, line, scan->position, ruling);
        }
        break;
    default:
        break;
    }
}

/* Corrects a role that depends on the line before. */
static void apply_context(struct scan *scan, const struct log_line *line, struct ruling *ruling)
{
    bool deeper = line->indent > scan->previous_indent;
    if (scan->previous_role == ROLE_STATUS && deeper && ruling->role == ROLE_PLAIN && !ruling->kind) {
        /* On a terminal, Bazel lists the running actions under its progress line. */
        ruling->role = ROLE_HARMLESS;
        return;
    }
    bool quoted_command = scan->in_command || text_starts(line->text, "(cd ");
    scan->in_command = quoted_command && text_ends(line->text, "\\");
    bool quoted_source = scan->in_frame && line->indent > scan->frame_indent && ruling->role != ROLE_FRAME;
    if (!quoted_source) {
        scan->in_frame = ruling->role == ROLE_FRAME;
        scan->frame_indent = line->indent;
    }
    if (quoted_command || quoted_source) {
        *ruling = (struct ruling){.role = ROLE_HARMLESS, .signs = scan->signs};
    } else if (text_only(line->text, "^~ \t") && strchr(line->text, '^')) {
        withdraw_previous_line(scan);
        ruling->role = ROLE_HARMLESS;
    } else if (scan->previous_role == ROLE_OWN && text_starts(line->text, "hint: ") && !scan->trailer_number) {
        /* Only xlabuild's errors have hints. */
        scan->trailer_number = line->number - 1;
    }
    if (scan->led_in && ruling->role == ROLE_PLAIN)
        ruling->role = ROLE_ERROR;
    scan->led_in = ruling->leads_in || (scan->led_in && ruling->role < ROLE_PLAIN && ruling->role != ROLE_STATUS);
    scan->previous_role = ruling->role;
    scan->previous_indent = line->indent;
}

static void judge(struct scan *scan, struct log_line *line, struct ruling *ruling)
{
    bool had_command = cut_command(line->text);
    rules_judge(scan->rules, line, scan->signs, ruling);
    ruling->role = had_command ? ROLE_FAILED_ACTION : ruling->role;
}

/* False for a line that is only a prefix. */
static bool judge_behind_prefix(struct scan *scan, struct log_line *line, struct ruling *ruling)
{
    struct log_line whole = *line;
    prefix_strip(&scan->prefix, line);
    if (!*line->text)
        return false;
    judge(scan, line, ruling);
    /* An exception may quote a traceback, and its name is no prefix. */
    if (!ruling->opening || (ruling->role == ROLE_DETAIL && line->indent) ||
        severity_of(line->text) == SEVERITY_FATAL ||
        !prefix_learn(&scan->prefix, &whole, (size_t)(line->text - whole.text) + ruling->opening))
        return true;
    *line = whole;
    prefix_strip(&scan->prefix, line);
    judge(scan, line, ruling);
    return true;
}

void scan_line(struct scan *scan, struct log_line *line)
{
    if (line->continued && scan->skipping_line)
        return;
    struct ruling ruling;
    if (line->continued) {
        rules_judge(scan->rules, line, scan->signs, &ruling);
    } else {
        if (!judge_behind_prefix(scan, line, &ruling))
            return;
        scan->position++;
        apply_context(scan, line, &ruling);
        check_awaiting(scan, line->text);
        if (scan->unfinished && !wrap_join(scan->rules, scan->unfinished, line, scan->position, &ruling))
            scan->unfinished = NULL;
        scan->under_heading = scan->under_heading && line->indent > scan->heading_indent;
        if (scan->under_heading)
            add_detail(scan, line);
        follow_role(scan, line, &ruling);
    }
    scan->signs = ruling.signs;
    scan->skipping_line = ruling.role < ROLE_PLAIN || ruling.role == ROLE_FAILED_ACTION;
    if (ruling.role >= ROLE_PLAIN)
        weigh(scan, line, &ruling);
    else
        keep_aside(scan, line, &ruling);
}

void scan_end(struct scan *scan)
{
    end_output(scan);
}

void scan_clear(struct scan *scan)
{
    struct excerpt *findings[] = OPEN_FINDINGS(scan);
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        excerpt_clear(findings[i]);
    excerpt_clear(&scan->awaiting);
    excerpt_clear(&scan->trailer);
    excerpt_clear(&scan->earlier);
}
