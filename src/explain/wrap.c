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

/* A tool's name starts in lower case too, but has a colon after it. */
static bool starts_mid_sentence(const char *text)
{
    size_t word = strspn(text, "abcdefghijklmnopqrstuvwxyz");
    return word && strchr(" ,.", text[word]);
}

static bool is_particular(const struct ruling *ruling)
{
    return ruling->kind && ruling->certainty != GENERAL && ruling->certainty != NOISE;
}

bool wrap_join(const struct rules *rules, struct excerpt *excerpt, const struct log_line *line, uint64_t position,
               const struct ruling *alone)
{
    const struct strlist *earlier = &excerpt->details;
    if (!excerpt->line || excerpt->position + earlier->count + 1 != position || alone->role < ROLE_PLAIN ||
        severity_of(line->text) || !may_be_cut(earlier->count ? earlier->items[earlier->count - 1] : excerpt->line))
        return false;

    auto_strbuf struct strbuf whole = {0};
    strbuf_add(&whole, excerpt->line);
    for_each (detail, *earlier)
        strbuf_addf(&whole, " %s", *detail + strspn(*detail, " "));
    strbuf_addf(&whole, " %s", line->text);
    struct ruling ruling;
    rules_judge(rules, &(struct log_line){.text = whole.data}, excerpt->signs, &ruling);

    bool shows_more = is_particular(&ruling) && ruling.kind != excerpt->kind && ruling.kind != alone->kind &&
                      !(excerpt->kind && excerpt->kind->then.count);
    bool reads_on = alone->role == ROLE_PLAIN && !alone->kind && starts_mid_sentence(line->text);
    if (shows_more && (alone->role == ROLE_PLAIN || starts_mid_sentence(line->text)))
        excerpt_set_kind(excerpt, whole.data, &ruling);
    else if (!reads_on)
        return false;
    excerpt_add_detail(excerpt, line, position);
    return true;
}
