/* Results on stdout. main checks that they were written. */
#pragma once

#include "base/json.h"

void output_json(const json_t *value);

/* Rows of cells in aligned columns. Start from {.columns = N}, and add each row's cells to .cells. */
struct table {
    size_t columns;
    struct strlist cells;
};

void output_table(const struct table *table);
/* Under GitHub Actions, adds the table to the step's summary. The first row is its heading. */
void output_summary_table(const struct table *table);
void table_clear(struct table *table);
#define auto_table CLEANUP(table_clear)
