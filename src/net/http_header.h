/*
 * The reply headers that xlabuild acts on, read one line at a time.
 *
 * Start from {0}. A status line forgets what came before it, since
 * one transfer can hold several replies (a proxy's, "100 Continue", the real
 * one). A malformed value counts as absent.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Numbers are -1, and strings NULL, when absent. */
struct http_headers {
    int status;
    int64_t range_start;     /* Content-Range: where the body begins */
    int64_t date;            /* the server's clock, in seconds since 1970 */
    int64_t retry_after;     /* seconds */
    int64_t retry_at;        /* Retry-After given as a date */
    int64_t limit_remaining; /* X-RateLimit-Remaining */
    int64_t limit_reset;     /* X-RateLimit-Reset, in seconds since 1970 */
    char *location;
    char *next_page; /* Link with rel="next" */
};

void http_headers_add_line(struct http_headers *headers, const char *line, size_t length);

/* Frees the strings and marks every header absent. */
void http_headers_clear(struct http_headers *headers);

/*
 * The seconds that the server asks us to wait, or -1 if it does not say.
 * Moments are measured on the server's clock if it sent one, else against `now`.
 */
int64_t http_headers_wait(const struct http_headers *headers, int64_t now);
