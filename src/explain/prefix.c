#include "explain/prefix.h"

#include <ctype.h>
#include <string.h>

/* A line in quotation marks is one that a program speaks of. */
static bool opens_quote(const char *text)
{
    bool open = false;
    for (; *text; text++)
        open ^= strchr("\"'`", *text) != NULL;
    return open;
}

bool prefix_learn(struct line_prefix *prefix, const struct log_line *line, size_t length)
{
    if (!length || length > PREFIX_MOST || !strchr(" \t]|>+", line->text[length - 1]))
        return false;
    struct line_prefix learnt = {0};
    memcpy(learnt.sample, line->text, length);
    while (length && isblank((unsigned char)learnt.sample[length - 1]))
        learnt.sample[--length] = '\0';
    if (opens_quote(learnt.sample))
        return false;
    *prefix = learnt;
    return true;
}

/* The length of the word at `text`, and whether it has a digit. */
static size_t word_length(const char *text, bool *numbered)
{
    size_t length = 0;
    for (*numbered = false; isalnum((unsigned char)text[length]); length++)
        *numbered |= isdigit((unsigned char)text[length]) != 0;
    return length;
}

/* What follows the prefix, or NULL when `text` has another shape. */
static const char *after_shape(const char *sample, const char *text)
{
    size_t alike = 0;
    size_t unlike = 0;
    while (*sample) {
        bool numbered[2];
        size_t ours = word_length(sample, &numbered[0]);
        size_t theirs = ours ? word_length(text, &numbered[1]) : 0;
        if (theirs) {
            bool same = (numbered[0] && numbered[1]) || (ours == theirs && memcmp(sample, text, ours) == 0);
            alike += same;
            unlike += !same;
        } else if (isblank((unsigned char)*sample) && isblank((unsigned char)*text)) {
            ours = strspn(sample, " \t");
            theirs = strspn(text, " \t");
        } else if (*sample == *text) {
            ours = theirs = 1;
        } else {
            return NULL;
        }
        sample += ours;
        text += theirs;
    }
    return !unlike || (unlike == 1 && alike >= 2) ? text : NULL;
}

void prefix_strip(const struct line_prefix *prefix, struct log_line *line)
{
    const char *rest = *prefix->sample ? after_shape(prefix->sample, line->text) : NULL;
    if (!rest)
        return;
    line->text += rest - line->text;
    line->text += *line->text == ' ';
    log_line_strip_prefixes(line);
}
