/* A plan, carried out: from the source to an audited archive under its final name. */
#pragma once

#include "pipeline/build.h"
#include "store/record.h"

enum build_outcome { OUTCOME_BUILT, OUTCOME_UNCHANGED, OUTCOME_ANALYZED, OUTCOME_SHARD, OUTCOME_STOPPED };

struct build_report {
    enum build_outcome outcome;
    struct slot_record record; /* if it was built or is unchanged */
    struct stage_time stages[MOST_STAGES];
    size_t stage_count;
    struct action_counts actions;
    uint64_t imported;
};

/* `deadline` is on clock_seconds, and 0 is none. */
bool pipeline_run(const struct plan *plan, double deadline, struct build_report *report, struct error *err);
