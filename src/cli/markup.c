#include "cli/markup.h"

#include "base/strlist.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Prints `length` characters of prose, or of code. */
typedef void span_printer(const char *text, size_t length, bool is_code);

/* A quote that follows a letter is an apostrophe. */
static void print_prose(const char *prose, span_printer *print)
{
    const char *start = prose;
    for (const char *at = prose; *at; at++) {
        bool opens = *at == '\'' && (at == prose || !isalnum((unsigned char)at[-1]));
        const char *end = opens ? strchr(at + 1, '\'') : NULL;
        if (!end)
            continue;
        print(start, (size_t)(at - start), false);
        print(at + 1, (size_t)(end - at - 1), true);
        at = end;
        start = end + 1;
    }
    print(start, strlen(start), false);
}

static void print_paragraphs(const char *prose, void (*open)(void), span_printer *print)
{
    auto_strlist struct strlist paragraphs = strlist_pieces(prose, "\n");
    for (size_t i = 0; i < paragraphs.count; i++) {
        open();
        print_prose(paragraphs.items[i], print);
        putchar('\n');
    }
}

/* A heading opens a paragraph itself. */
static bool man_after_heading;

static void man_open_paragraph(void)
{
    if (!man_after_heading)
        puts(".PP");
    man_after_heading = false;
}

/* Unescaped, these would be typeset as other characters, which a shell would not take. */
static void man_text(const char *text, size_t length)
{
    static const char *const escapes[] = {
        ['-'] = "\\-",   ['\\'] = "\\e",  ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };
    if (length && *text == '.')
        fputs("\\&", stdout);
    for (size_t i = 0; i < length; i++) {
        unsigned char character = (unsigned char)text[i];
        if (character < COUNT_OF(escapes) && escapes[character])
            fputs(escapes[character], stdout);
        else
            putchar(character);
    }
}

static void man_span(const char *text, size_t length, bool is_code)
{
    fputs(is_code ? "\\fB" : "", stdout);
    man_text(text, length);
    fputs(is_code ? "\\fR" : "", stdout);
}

static void man_start(const char *summary)
{
    printf(".TH XLABUILD 1 \"\" \"xlabuild %s\" \"User Commands\"\n.nh\n.ad l\n", XLABUILD_VERSION);
    printf(".SH NAME\nxlabuild \\- %s\n", summary);
}

static void man_heading(int level, const char *text)
{
    fputs(level == 1 ? ".SH " : ".SS ", stdout);
    for (; *text; text++)
        putchar(level == 1 ? toupper((unsigned char)*text) : *text);
    putchar('\n');
    man_after_heading = true;
}

static void man_paragraphs(const char *prose)
{
    print_paragraphs(prose, man_open_paragraph, man_span);
}

static void man_code(const char *const *lines)
{
    man_open_paragraph();
    puts(".RS 4\n.nf");
    for (; *lines; lines++) {
        man_text(*lines, strlen(*lines));
        putchar('\n');
    }
    puts(".fi\n.RE");
}

static void man_definitions(const char *term_title, const char *prose_title, const char *const *cells)
{
    (void)term_title;
    (void)prose_title;
    man_after_heading = false;
    for (; *cells; cells += 2) {
        puts(".TP");
        man_span(cells[0], strlen(cells[0]), true);
        putchar('\n');
        print_prose(cells[1], man_span);
        putchar('\n');
    }
}

const struct markup markup_man = {man_start, man_heading, man_paragraphs, man_code, man_definitions};

static void markdown_span(const char *text, size_t length, bool is_code)
{
    fputs(is_code ? "`" : "", stdout);
    for (size_t i = 0; i < length; i++) {
        if (strchr(is_code ? "|" : "|\\`*<~", text[i]))
            putchar('\\');
        putchar(text[i]);
    }
    fputs(is_code ? "`" : "", stdout);
}

static void markdown_start(const char *summary)
{
    puts("<!-- Made from the option tables in src/cli by `./dev format`. Edit those, not this. -->\n");
    printf("# xlabuild: %s\n", summary);
}

static void markdown_heading(int level, const char *text)
{
    printf("\n%s %s\n", level == 1 ? "##" : "###", text);
}

static void markdown_open_paragraph(void)
{
    putchar('\n');
}

static void markdown_paragraphs(const char *prose)
{
    print_paragraphs(prose, markdown_open_paragraph, markdown_span);
}

static void markdown_code(const char *const *lines)
{
    puts("\n```text");
    for (; *lines; lines++)
        puts(*lines);
    puts("```");
}

static void markdown_definitions(const char *term_title, const char *prose_title, const char *const *cells)
{
    printf("\n| %s | %s |\n|---|---|\n", term_title, prose_title);
    for (; *cells; cells += 2) {
        fputs("| ", stdout);
        markdown_span(cells[0], strlen(cells[0]), true);
        fputs(" | ", stdout);
        print_prose(cells[1], markdown_span);
        puts(" |");
    }
}

const struct markup markup_markdown = {markdown_start, markdown_heading, markdown_paragraphs, markdown_code,
                                       markdown_definitions};
