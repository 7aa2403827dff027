#include "cli/output.h"

#include "base/actions.h"
#include "base/log.h"
#include "base/strbuf.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

void output_json(const json_t *value)
{
    auto_free char *pretty = json_pretty(value);
    /* The same JSON, but GitHub Actions no longer sees a command in a string. */
    auto_free char *text = text_replace(pretty, "##[", "#\\u0023[");
    fputs(text, stdout);
}

void output_table(const struct table *table)
{
    auto_free int *widths = xcalloc(table->columns, sizeof(int));
    for (size_t i = 0; i < table->cells.count; i++) {
        int width = (int)strlen(table->cells.items[i]);
        if (width > widths[i % table->columns])
            widths[i % table->columns] = width;
    }
    for (size_t row = 0; row + table->columns <= table->cells.count; row += table->columns) {
        auto_strbuf struct strbuf line = {0};
        for (size_t column = 0; column < table->columns; column++)
            strbuf_addf(&line, "%-*s  ", widths[column], table->cells.items[row + column]);
        while (line.length && line.data[line.length - 1] == ' ')
            strbuf_truncate(&line, line.length - 1);
        auto_free char *safe = log_safe(strbuf_text(&line));
        puts(safe);
    }
}

void output_summary_table(const struct table *table)
{
    auto_strbuf struct strbuf markdown = {0};
    for (size_t i = 0; i < table->cells.count; i++) {
        auto_free char *cell = actions_markdown(table->cells.items[i]);
        strbuf_addf(&markdown, "| %s %s", cell, (i + 1) % table->columns ? "" : "|\n");
        for (size_t column = 1; i + 1 == table->columns && column <= table->columns; column++)
            strbuf_add(&markdown, column < table->columns ? "|---" : "|---|\n");
    }
    actions_summary(strbuf_text(&markdown));
}

void table_clear(struct table *table)
{
    strlist_clear(&table->cells);
}
