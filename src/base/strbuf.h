/* A growing run of bytes that is always NUL-terminated. Start from {0}. */
#pragma once

#include "base/memory.h"

struct strbuf {
    char *data; /* NULL until something is added; see strbuf_text */
    size_t length;
    size_t capacity;
};

void strbuf_add(struct strbuf *buffer, const char *text);
void strbuf_add_bytes(struct strbuf *buffer, const void *bytes, size_t length);
void strbuf_add_char(struct strbuf *buffer, char character);
void strbuf_addf(struct strbuf *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void strbuf_truncate(struct strbuf *buffer, size_t length);

/* The contents, "" when empty. */
NEVER_NULL const char *strbuf_text(const struct strbuf *buffer);
/* Hands over the contents and leaves the buffer empty. */
NEVER_NULL char *strbuf_take(struct strbuf *buffer);

void strbuf_clear(struct strbuf *buffer);
#define auto_strbuf CLEANUP(strbuf_clear)
