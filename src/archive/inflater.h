/*
 * Inflate gzip members, one after another, and check each one's trailer.
 *
 * This is zlib, with ISA-L doing the bulk at twice the speed where the build
 * found it (HAVE_ISAL).
 */
#pragma once

#include <stddef.h>

/* The bytes still to be read, or the room still to be filled. Less than 4 GiB. */
struct window {
    unsigned char *next;
    size_t left;
};

enum inflate_result {
    INFLATE_MORE,       /* `in` is empty or `out` is full */
    INFLATE_MEMBER_END, /* the next call starts another member */
    INFLATE_BAD_DATA,
    INFLATE_BAD_TRAILER,
};

struct inflater;

struct inflater *inflater_new(void);
void inflater_free(struct inflater *inflater);

/* Advances both windows. */
enum inflate_result inflater_run(struct inflater *inflater, struct window *in, struct window *out);
