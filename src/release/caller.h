/* The workflow with which another repository calls xlabuild's reusable one. */
#pragma once

#include "release/selection.h"

#define CALLER_PATH ".github/workflows/xla.yml"
/* No account can have this name, so a workflow that keeps it runs nobody's code. */
#define CALLER_UNKNOWN_OWNER "XLABUILD_OWNER"

struct caller {
    const char *uses;   /* OWNER/NAME@REF of xlabuild; NULL means where this program was released, if it was */
    const char *recipe; /* as the workflow finds it, or NULL */
    struct selection selection;
    int shards; /* or 0 */
};

/* Errors have STATUS_USAGE. */
bool caller_render(const struct caller *caller, char **text, struct error *err);
