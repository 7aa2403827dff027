/*
 * The few things that the manual is made of, printed on stdout as roff or as Markdown.
 *
 * All text is plain, and is escaped here. In prose, what stands in 'single
 * quotes' is set as code.
 */
#pragma once

struct markup {
    void (*start)(const char *summary);
    void (*heading)(int level, const char *text); /* 1 or 2 */
    void (*paragraphs)(const char *prose);        /* parted by empty lines */
    void (*code)(const char *const *lines);
    /* `cells` holds a term and its prose in turn, then NULL. */
    void (*definitions)(const char *term_title, const char *prose_title, const char *const *cells);
};

extern const struct markup markup_man;
extern const struct markup markup_markdown;
