#include "explain/pattern.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

void pattern_compile(const char *source, struct pattern *pattern)
{
    *pattern = (struct pattern){.at_start = *source == '^'};
    struct strbuf literal = {0};
    for (const char *at = source + pattern->at_start; *at; at++) {
        bool captures = text_starts(at, "{}");
        if (captures || *at == '*') {
            strlist_add_owned(&pattern->literals, strbuf_take(&literal));
            pattern->capture_before = captures ? pattern->literals.count : pattern->capture_before;
            at += captures;
        } else if (*at == '$' && !at[1]) {
            pattern->at_end = true;
        } else {
            at += *at == '\\' && at[1];
            strbuf_add_char(&literal, *at);
        }
    }
    strlist_add_owned(&pattern->literals, strbuf_take(&literal));
}

/* Where literal `i` lies in `rest`, which follows the literal before it. */
static const char *find_literal(const struct pattern *pattern, size_t i, const char *rest)
{
    const char *literal = pattern->literals.items[i];
    bool first = pattern->at_start && i == 0;
    if (pattern->at_end && i + 1 == pattern->literals.count) {
        size_t length = strlen(literal);
        size_t left = strlen(rest);
        if (left < length || (first && left > length))
            return NULL;
        const char *tail = rest + left - length;
        return (pattern->at_start ? strcmp(tail, literal) : strcasecmp(tail, literal)) == 0 ? tail : NULL;
    }
    if (first)
        return text_starts(rest, literal) ? rest : NULL;
    return pattern->at_start ? strstr(rest, literal) : strcasestr(rest, literal);
}

bool pattern_find(const struct pattern *pattern, const char *line, struct pattern_match *match)
{
    struct pattern_match found = {0};
    const char *rest = line;
    for (size_t i = 0; i < pattern->literals.count; i++) {
        const char *hit = find_literal(pattern, i, rest);
        if (!hit)
            return false;
        if (i && i == pattern->capture_before) {
            found.capture = (size_t)(rest - line);
            found.capture_length = (size_t)(hit - rest);
        }
        found.last_literal = (size_t)(hit - line);
        rest = hit + strlen(pattern->literals.items[i]);
    }
    *match = found;
    return true;
}

/* With a power of two, the search needs no multiplication. */
enum { BYTE_CLASSES = 64 };

_Static_assert(UINT16_MAX / KEY_LENGTH > MOST_PATTERNS, "a state's number fits in 16 bits");

struct key {
    unsigned char bytes[KEY_LENGTH + 1];
};

/* A short key keeps the automaton small enough for the processor's cache. */
static struct key key_of(const struct pattern *pattern)
{
    const char *longest = "";
    for (size_t i = 0; i < pattern->literals.count; i++)
        if (strlen(pattern->literals.items[i]) > strlen(longest))
            longest = pattern->literals.items[i];
    struct key key = {{0}};
    memcpy(key.bytes, longest, strnlen(longest, KEY_LENGTH));
    return key;
}

/*
 * Both cases of a letter share a class, and class 0 is every byte that no literal has. Once the classes run out, bytes
 * share them, which only adds candidates. Returns the keys' length.
 */
static size_t assign_classes(struct pattern_index *index, const struct pattern *patterns, size_t count)
{
    size_t length = 0;
    size_t given = 0;
    for (size_t i = 0; i < count; i++) {
        struct key key = key_of(&patterns[i]);
        for (const unsigned char *at = key.bytes; *at; at++, length++)
            if (!index->class_of[*at])
                index->class_of[tolower(*at)] = index->class_of[toupper(*at)] =
                    (uint8_t)(1 + given++ % (BYTE_CLASSES - 1));
    }
    return length;
}

static void add_bits(struct pattern_bits *to, const struct pattern_bits *from)
{
    for (size_t i = 0; i < COUNT_OF(to->words); i++)
        to->words[i] |= from->words[i];
}

static void build_trie(struct pattern_index *index, const struct pattern *patterns, size_t count)
{
    uint16_t states = 1;
    uint16_t entries = 1;
    for (size_t i = 0; i < count; i++) {
        uint16_t state = 0;
        struct key key = key_of(&patterns[i]);
        for (const unsigned char *at = key.bytes; *at; at++) {
            uint16_t *next = &index->next[(size_t)state * BYTE_CLASSES + index->class_of[*at]];
            if (!*next)
                *next = states++;
            state = *next;
        }
        if (!index->found[state])
            index->found[state] = entries++;
        index->bits[index->found[state]].words[i / 64] |= UINT64_C(1) << i % 64;
    }
}

/* Breadth first, each state inherits the missing moves and the finds of its longest proper suffix. */
static void link_suffixes(struct pattern_index *index, size_t states)
{
    auto_free uint16_t *suffix = xcalloc(states, sizeof *suffix);
    auto_free uint16_t *queue = xcalloc(states, sizeof *queue);
    for (size_t head = 0, tail = 1; head < tail; head++) {
        uint16_t state = queue[head];
        if (index->found[state])
            add_bits(&index->bits[index->found[state]], &index->bits[index->found[suffix[state]]]);
        else
            index->found[state] = index->found[suffix[state]];

        for (size_t symbol = 0; symbol < BYTE_CLASSES; symbol++) {
            uint16_t *next = &index->next[(size_t)state * BYTE_CLASSES + symbol];
            uint16_t inherited = state ? index->next[(size_t)suffix[state] * BYTE_CLASSES + symbol] : 0;
            if (*next) {
                suffix[*next] = inherited;
                queue[tail++] = *next;
            } else {
                *next = inherited;
            }
        }
    }
}

void pattern_index_build(struct pattern_index *index, const struct pattern *patterns, size_t count)
{
    *index = (struct pattern_index){0};
    size_t states = 1 + assign_classes(index, patterns, count);
    index->next = xcalloc(states * BYTE_CLASSES, sizeof *index->next);
    index->found = xcalloc(states, sizeof *index->found);
    index->bits = xcalloc(count + 1, sizeof *index->bits);
    build_trie(index, patterns, count);
    link_suffixes(index, states);
}

struct pattern_bits pattern_index_search(const struct pattern_index *index, const char *line)
{
    struct pattern_bits bits = {0};
    size_t state = 0;
    for (const unsigned char *at = (const unsigned char *)line; *at; at++) {
        state = index->next[state * BYTE_CLASSES + index->class_of[*at]];
        if (index->found[state])
            add_bits(&bits, &index->bits[index->found[state]]);
    }
    return bits;
}

size_t pattern_bits_take(struct pattern_bits *bits)
{
    for (size_t i = 0; i < COUNT_OF(bits->words); i++) {
        uint64_t word = bits->words[i];
        if (word) {
            bits->words[i] = word & (word - 1);
            return i * 64 + (size_t)__builtin_ctzll(word);
        }
    }
    return MOST_PATTERNS;
}
