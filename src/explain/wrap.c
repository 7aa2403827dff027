#include "explain/wrap.h"

#include "base/text.h"
#include "explain/severity.h"

#include <string.h>

/* Nothing wraps a line that is shorter than the first, or leaves one that is longer than the second. */
enum { LEAST_WIDTH = 50, MOST_WIDTH = 160 };

static bool may_be_cut(const char *text)
{
    size_t length = strlen(text);
    return length >= LEAST_WIDTH && length <= MOST_WIDTH && text[length - 1] != '.';
}

/* A tool's name is in lower case too, but has a colon or an option after it. */
static bool starts_mid_sentence(const char *text)
{
    size_t word = strspn(text, "abcdefghijklmnopqrstuvwxyz");
    return word && strchr(" ,.", text[word]) && !text_starts(text + word, " -");
}

static bool is_particular(const struct failure_kind *kind, enum certainty certainty)
{
    return kind && certainty != GENERAL && certainty != NOISE;
}

/* The excerpt's lines and then `next`, with `gap` before that. */
static char *judge_joined(const struct rules *rules, const struct excerpt *excerpt, const char *gap, const char *next,
                          struct ruling *ruling)
{
    struct strbuf whole = {0};
    strbuf_add(&whole, excerpt->line);
    for_each (detail, excerpt->details)
        strbuf_addf(&whole, " %s", *detail + strspn(*detail, " "));
    strbuf_addf(&whole, "%s%s", gap, next);
    rules_judge(rules, &(struct log_line){.text = whole.data}, excerpt->signs, ruling);
    return strbuf_take(&whole);
}

/* A wildcard would reach into any next line, so only a break within a pattern's own words overrules a known kind. */
static bool breaks_words_of(const struct rules *rules, const struct excerpt *excerpt, const char *next,
                            const struct failure_kind *kind)
{
    struct ruling apart;
    free(judge_joined(rules, excerpt, " \n ", next, &apart));
    return apart.kind != kind;
}

bool wrap_join(const struct rules *rules, struct excerpt *excerpt, const struct log_line *line, uint64_t position,
               const struct ruling *alone)
{
    const struct strlist *earlier = &excerpt->details;
    if (!excerpt->line || excerpt->position + earlier->count + 1 != position || alone->role < ROLE_PLAIN ||
        severity_of(line->text))
        return false;
    const char *last = earlier->count ? earlier->items[earlier->count - 1] : excerpt->line;
    bool announces = text_ends(last, ":");
    if (!announces && !may_be_cut(last))
        return false;

    struct ruling ruling;
    auto_free char *whole = judge_joined(rules, excerpt, " ", line->text, &ruling);
    bool reads_on = announces || starts_mid_sentence(line->text);
    bool known = is_particular(excerpt->kind, excerpt->certainty);
    bool narrower = excerpt->kind ? is_particular(ruling.kind, ruling.certainty) && !excerpt->kind->then.count
                                  : ruling.kind && ruling.certainty != NOISE;
    bool shows_more = narrower && ruling.kind != excerpt->kind && !is_particular(alone->kind, alone->certainty);
    if (shows_more && (!known || breaks_words_of(rules, excerpt, line->text, ruling.kind)))
        excerpt_set_kind(excerpt, whole, &ruling);
    else if (!reads_on || alone->role != ROLE_PLAIN || alone->kind)
        return false;
    excerpt_add_detail(excerpt, line, position);
    return true;
}
