/*
 * The patterns of explain's rules, and an index that tries hundreds of them in one pass.
 *
 * A pattern is text to find anywhere in a line, in either case. `*` stands for any text, and `{}`
 * does too but captures it. A leading `^` ties it to the line's start and makes case count; a
 * final `$` ties it to the end. A backslash quotes the next character. Matching never backtracks.
 */
#pragma once

#include "base/strlist.h"

#include <stdint.h>

struct pattern {
    struct strlist literals; /* the text between wildcards */
    size_t capture_before;   /* the literal that follows `{}`; 0 when there is none */
    bool at_start;
    bool at_end;
};

/* Offsets into the line. */
struct pattern_match {
    size_t last_literal;
    size_t capture;
    size_t capture_length;
};

void pattern_compile(const char *source, struct pattern *pattern);
bool pattern_find(const struct pattern *pattern, const char *line, struct pattern_match *match);

enum { MOST_PATTERNS = 1024, KEY_LENGTH = 11 };

/* Bit n stands for pattern n. */
struct pattern_bits {
    uint64_t words[MOST_PATTERNS / 64];
};

/* An Aho-Corasick automaton over the first KEY_LENGTH bytes of each pattern's longest literal. */
struct pattern_index {
    uint8_t class_of[256];
    uint16_t *next;  /* by state and class */
    uint16_t *found; /* by state: an entry of .bits, where entry 0 is empty */
    struct pattern_bits *bits;
};

/* Each pattern has a literal that is not empty, and there are at most MOST_PATTERNS. */
void pattern_index_build(struct pattern_index *index, const struct pattern *patterns, size_t count);
/* The patterns that may match `line`. No other does. */
struct pattern_bits pattern_index_search(const struct pattern_index *index, const char *line);
/* Removes and returns the lowest pattern, or MOST_PATTERNS when there is none. */
size_t pattern_bits_take(struct pattern_bits *bits);
