#include "pipeline/summary.h"

#include "base/actions.h"
#include "base/log.h"
#include "base/path.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>

enum { WIDEST_BAR = 40, BEFORE_BAR = 22 };

/* The top folder that EXLA looks for. `env` is of no use with any other archive. */
static const char exla_archive[] = "xla_extension";

static double total_seconds(const struct build_report *report)
{
    double total = 0;
    for (size_t i = 0; i < report->stage_count; i++)
        total += report->stages[i].seconds;
    return total;
}

static void add_bars(struct strbuf *out, const struct build_report *report)
{
    int room = (log_is_terminal() ? log_columns() : 80) - BEFORE_BAR;
    double scale = (room < WIDEST_BAR ? room : WIDEST_BAR) / (total_seconds(report) + 1e-9);
    for (size_t i = 0; i < report->stage_count; i++) {
        strbuf_addf(out, "  %-10s %6s", report->stages[i].name, format_duration(report->stages[i].seconds).text);
        for (int cell = 0; cell + 0.5 <= report->stages[i].seconds * scale; cell++)
            strbuf_add(out, cell ? "#" : "  #");
        strbuf_add_char(out, '\n');
    }
}

/* The options that lead `env` and `release upload` to this archive. */
static void add_finding_options(const struct plan *plan, struct strlist *words)
{
    const struct build_options *options = plan->options;
    if (options->recipe)
        strlist_push(words, "--recipe", options->recipe);
    if (options->store.output_dir)
        strlist_push(words, "--output-dir", options->store.output_dir);
}

static char *next_step(const struct plan *plan)
{
    auto_strlist struct strlist words = {0};
    struct platform host = platform_host();
    if (!text_equal(plan->recipe->archive, exla_archive) || !platform_equal(&host, &plan->variant.platform)) {
        /* Not the current folder, where the top folder's name may be the source's. */
        auto_free char *folder = slot_file(&plan->slot, SLOT_UNPACKED);
        strlist_push(&words, "xlabuild", "extract", plan->slot.archive, "-C", folder);
        return shell_join(&words);
    }
    strlist_push(&words, "xlabuild", "env", plan->variant.target);
    add_finding_options(plan, &words);
    if (plan->options->gpu.rocm_version)
        strlist_push(&words, "--rocm-version", plan->options->gpu.rocm_version);
    if (!text_equal(plan->mode, "opt"))
        strlist_push(&words, "--mode", plan->mode);
    auto_free char *command = shell_join(&words);
    return xformat("eval \"$(%s)\"", command);
}

static char *describe_actions(const struct build_report *report)
{
    const struct action_counts *actions = &report->actions;
    struct strbuf text = {0};
    strbuf_addf(&text, "%" PRIu64 " compiled", actions->executed);
    if (actions->remote)
        strbuf_addf(&text, " (%" PRIu64 " remotely)", actions->remote);
    strbuf_addf(&text, ", %" PRIu64 " from a cache", actions->cached);
    if (report->imported)
        strbuf_addf(&text, ", to which packs had added %" PRIu64, report->imported);
    return strbuf_take(&text);
}

static void write_step_summary(const struct plan *plan, const struct build_report *report, const char *actions)
{
    auto_free char *name = actions_markdown(path_basename(plan->slot.archive));
    auto_strbuf struct strbuf page = {0};
    strbuf_addf(&page, "### %s\n\n| | |\n|---|---|\n| Size | %s |\n| SHA-256 | `%s` |\n| Actions | %s |\n", name,
                format_size(report->record.size).text, report->record.sha256, actions);
    for (size_t i = 0; i < report->stage_count; i++)
        strbuf_addf(&page, "| %s | %s |\n", report->stages[i].name, format_duration(report->stages[i].seconds).text);
    actions_summary(page.data);
}

void summary_show(const struct plan *plan, const struct build_report *report)
{
    struct short_text took = format_duration(total_seconds(report));
    if (report->outcome == OUTCOME_ANALYZED) {
        log_info("'%s' passed Bazel's analysis in %s; nothing was compiled", plan->slot.name, took.text);
        return;
    }
    auto_free char *actions = describe_actions(report);
    if (report->outcome == OUTCOME_SHARD) {
        log_info("shard %s of '%s' is in the cache after %s: %s", plan->options->shard, plan->slot.name, took.text,
                 actions);
        return;
    }
    if (report->outcome == OUTCOME_UNCHANGED) {
        log_info("'%s' is up to date; --force builds it again", plan->slot.name);
    } else {

        auto_free char *next = next_step(plan);
        auto_strbuf struct strbuf text = {0};
        add_bars(&text, report);
        strbuf_addf(&text, "  actions    %s\n  size       %s\n  sha256     %s\n  next       %s\n", actions,
                    format_size(report->record.size).text, report->record.sha256, next);
        log_info("built '%s' in %s", plan->slot.name, took.text);
        log_text(LOG_NORMAL, text.data);
        write_step_summary(plan, report, actions);
    }
    for (size_t i = 0; i < plan->run_env.count; i++)
        log_info("programs that use this archive need %s", plan->run_env.items[i]);
}

json_t *summary_json(const struct plan *plan, const struct build_report *report)
{
    static const char *const outcomes[] = {[OUTCOME_BUILT] = "built",
                                           [OUTCOME_UNCHANGED] = "unchanged",
                                           [OUTCOME_ANALYZED] = "analyzed",
                                           [OUTCOME_SHARD] = "shard",
                                           [OUTCOME_STOPPED] = "stopped"};
    json_t *seconds = json_object();
    for (size_t i = 0; i < report->stage_count; i++)
        json_object_set_new(seconds, report->stages[i].name, json_real(report->stages[i].seconds));
    json_t *result =
        json_pack("{ss ss ss ss so s{sI sI sI} sI so}", "target", plan->variant.target, "platform",
                  plan->variant.platform.name, "slot", plan->slot.name, "outcome", outcomes[report->outcome], "seconds",
                  seconds, "actions", "compiled", (json_int_t)report->actions.executed, "cached",
                  (json_int_t)report->actions.cached, "remote", (json_int_t)report->actions.remote, "imported",
                  (json_int_t)report->imported, "run_env", json_from_list(&plan->run_env));
    auto_free char *log = slot_file(&plan->slot, SLOT_LOG);
    json_set_text(result, "log", log);
    if (report->outcome == OUTCOME_BUILT || report->outcome == OUTCOME_UNCHANGED) {
        json_set_text(result, "archive", plan->slot.archive);
        json_set_text(result, "sha256", report->record.sha256);
        json_object_set_new(result, "size", json_integer((json_int_t)report->record.size));
        json_set_text(result, "fingerprint", report->record.fingerprint);
    }
    return result;
}
