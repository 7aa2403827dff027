#include "explain/excerpt.h"

#include "base/secrets.h"
#include "base/text.h"
#include "explain/advice.h"

#include <string.h>

enum { LINE_SHOWN = 480, HEAD_SHOWN = 140, DETAIL_SHOWN = 160, CAPTURE_SHOWN = 160, MOST_DETAILS = 4 };

/* Moves back to the start of a UTF-8 character. */
static size_t character_start(const char *text, size_t at)
{
    for (int i = 0; i < 3 && at && (text[at] & 0xC0) == 0x80; i++)
        at--;
    return at;
}

static void add_cut(struct strbuf *out, const char *text, size_t limit)
{
    size_t length = strnlen(text, limit + 1);
    strbuf_add_bytes(out, text, length > limit ? character_start(text, limit) : length);
    if (length > limit)
        strbuf_add(out, " ...");
}

/* A long line's start, and the part around `focus`. Secrets go first, since half of one is not recognised. */
static char *shortened(const char *line, size_t focus, size_t limit)
{
    auto_free char *text = secrets_hide(line);
    size_t length = strlen(text);
    struct strbuf out = {0};
    focus = focus < length ? focus : length;
    if (length <= limit || focus + HEAD_SHOWN < limit) {
        add_cut(&out, text, limit);
    } else {
        add_cut(&out, text, HEAD_SHOWN);
        strbuf_add_char(&out, ' ');
        add_cut(&out, text + character_start(text, focus - HEAD_SHOWN), limit - HEAD_SHOWN);
    }
    return strbuf_take(&out);
}

/* Without quotes of any kind, garbled ones too, and without the at signs before a repository's name. */
static char *bare_capture(const char *line, const struct pattern_match *match)
{
    auto_free char *whole = xstrndup(line + match->capture, match->capture_length);
    const char *kept = TEXT_ALNUM "_-+/.";
    char *start = whole + strcspn(whole, kept);
    if (strstr(start, "//") && start > whole && start[-1] == '@')
        start--;
    size_t length = strlen(start);
    while (length && !strchr(kept, start[length - 1]))
        length--;
    start[length] = '\0';
    return shortened(start, 0, CAPTURE_SHOWN);
}

void excerpt_set_kind(struct excerpt *excerpt, const char *text, const struct ruling *ruling)
{
    excerpt->kind = ruling->kind;
    excerpt->certainty = ruling->certainty;
    replace_text(&excerpt->capture, ruling->kind ? bare_capture(text, &ruling->match) : NULL);
}

void excerpt_set(struct excerpt *excerpt, const struct log_line *line, uint64_t position, const struct ruling *ruling)
{
    excerpt_clear(excerpt);
    excerpt->line = shortened(line->text, ruling->match.last_literal, LINE_SHOWN);
    excerpt->number = line->number;
    excerpt->position = position;
    excerpt->indent = line->indent;
    excerpt->role = ruling->role;
    excerpt->signs = ruling->signs;
    excerpt_set_kind(excerpt, line->text, ruling);
}

void excerpt_add_detail(struct excerpt *excerpt, const struct log_line *line, uint64_t position)
{
    size_t count = excerpt->details.count;
    if (!excerpt->line || count == MOST_DETAILS || position != excerpt->position + count + 1)
        return;
    size_t indent = line->indent > excerpt->indent ? line->indent - excerpt->indent : 0;
    auto_free char *text = shortened(line->text, 0, DETAIL_SHOWN);
    strlist_addf(&excerpt->details, "%*s%s", (int)(indent < DETAIL_SHOWN ? indent : DETAIL_SHOWN), "", text);
}

void excerpt_move(struct excerpt *to, struct excerpt *from)
{
    excerpt_clear(to);
    *to = *from;
    *from = (struct excerpt){0};
}

void excerpt_clear(struct excerpt *excerpt)
{
    if (!excerpt->line)
        return;
    free(excerpt->line);
    free(excerpt->capture);
    free(excerpt->action);
    strlist_clear(&excerpt->details);
    *excerpt = (struct excerpt){0};
}

char *excerpt_action_name(const struct excerpt *header)
{
    const char *repository = strstr(header->line, "during the fetch of repository ");
    if (repository) {
        repository = strstr(repository, "repository ");
        return xformat("Fetching %.*s", (int)strcspn(repository, ":"), repository);
    }
    const char *start = text_after(header->line, "ERROR: ");
    bool located = start && *start && (*start == '/' || text_starts(start + 1, ":/"));
    if (located && (start = strstr(start, ": ")))
        start += 2;
    const char *end = start ? strstr(start, " failed") : NULL;
    return end ? xstrndup(start, (size_t)(end - start)) : NULL;
}

static char *valid_utf8(const char *text)
{
    json_auto_t *json = json_from_text(text);
    return text ? xstrdup(json_string_value(json)) : NULL;
}

char *excerpt_text(const struct excerpt *excerpt)
{
    return valid_utf8(excerpt->line);
}

void excerpt_explain(const struct excerpt *excerpt, enum explain_outcome outcome, const struct rules *rules,
                     sign_set later_signs, struct explanation *result)
{
    result->outcome = outcome;
    result->line_number = excerpt->number;
    result->line = excerpt_text(excerpt);
    result->action = valid_utf8(excerpt->action);
    for (size_t i = 0; i < excerpt->details.count; i++)
        strlist_add_owned(&result->details, valid_utf8(excerpt->details.items[i]));

    const struct failure_kind *kind = excerpt->kind;
    if (!kind) {
        result->summary = xstrdup(excerpt->summary ? excerpt->summary : "the first error; no fix is known for it");
        return;
    }
    auto_free char *capture = valid_utf8(excerpt->capture ? excerpt->capture : "");
    result->kind = kind->name;
    auto_free char *summary = advice_summary(kind);
    result->summary = text_replace(summary, "{}", capture);
    auto_free char *fix = advice_fix(rules, kind, excerpt->signs | later_signs);
    result->fix = text_replace(fix, "{}", capture);
    result->out_of_memory = kind->out_of_memory && outcome == EXPLAIN_FAILED;
}
