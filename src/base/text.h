/* Small questions about strings, and text files as people save them. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

#define TEXT_DIGITS "0123456789"
#define TEXT_ALNUM TEXT_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* True when both are strings, and equal. */
bool text_equal(const char *left, const char *right);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* What follows `prefix`, or NULL when `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* True when `text` is not empty and has no other characters. */
bool text_only(const char *text, const char *characters);
/* Whether a NULL-terminated array holds `text`. */
bool text_among(const char *text, const char *const *choices);

NEVER_NULL char *text_trimmed(const char *text);
/* Folds ASCII in place, and returns `text`. */
char *text_lower(char *text);
NEVER_NULL char *text_replace(const char *text, const char *old, const char *replacement);

/* Compares dotted numbers: 6.4 equals 6.4.0 and is before 6.10. */
int version_compare(const char *left, const char *right);

/* A variable's value; NULL when it is unset or empty. */
const char *env_text(const char *name);

/* For text read in pieces: iconv's name for the UTF-16 that a BOM states, or NULL; and each piece as UTF-8. */
const char *text_marked_encoding(const void *start, size_t length);
void text_add_decoded(struct strbuf *out, const void *encoded, size_t length, const char *encoding);

/*
 * Appends saved text as UTF-8 with LF line ends. It drops a BOM, decodes UTF-16
 * of either byte order (BOM or not) and turns CRLF and CR into LF. Other bytes
 * pass unchanged. Text with a NUL in it is refused, with STATUS_USAGE.
 */
bool text_decode(const void *bytes, size_t length, struct strbuf *out, struct error *err);

/* Appends `text` without terminal escapes and control characters other than tab and LF. */
void text_add_plain(struct strbuf *out, const char *text, size_t length);
