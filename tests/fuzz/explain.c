/* Any log gets a short answer of plain text, and the same one however its bytes arrive. */
#include "explain/scan.h"
#include "fuzz.h"

#include <string.h>

static void take_line(void *scan, struct log_line *line)
{
    scan_line(scan, line);
}

static char *explain_in_pieces(const char *log, size_t size, size_t piece)
{
    auto_error struct error err = {0};
    auto_scan struct scan scan = {0};
    if (!rules_get(&scan.rules, &err))
        abort();
    auto_line_splitter struct line_splitter splitter = {.take = take_line, .context = &scan};
    for (size_t at = 0; at < size; at += piece)
        line_splitter_feed(&splitter, log + at, size - at < piece ? size - at : piece);
    line_splitter_end(&splitter);

    auto_explanation struct explanation result = {0};
    scan_conclude(&scan, &result);
    return explain_text(&result, "log");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *whole = explain_in_pieces((const char *)data, size, size);
    auto_free char *pieces = explain_in_pieces((const char *)data, size, 7);
    json_auto_t *utf8 = json_string(whole);
    size_t lines = 0;
    for (const char *at = whole; *at; at++)
        lines += *at == '\n';
    if (strcmp(whole, pieces) != 0 || !utf8 || lines > 12 || strpbrk(whole, "\033\r"))
        abort();
    return 0;
}
