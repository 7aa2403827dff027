/*
 * Making a draft, so that jobs which race all end in the same one.
 *
 * GitHub has no lock and allows duplicates. So a job that has made a draft waits
 * until the list shows it, takes the oldest of that tag, and deletes the empty rest.
 */
#pragma once

#include "github/release.h"

/* For a draft that has to be made. All are optional. */
struct draft_details {
    const char *title;
    const char *notes;
    const char *commit;
    bool prerelease;
};

/* Finds the release, or makes a draft. After a dry run its id may be 0. */
bool draft_ensure(struct github *github, const struct release_choice *choice, const struct draft_details *details,
                  struct release *release, struct error *err);

/* Deletes another draft of the tag of `kept`, unless it has assets, or notes of its own. */
bool draft_discard(struct github *github, json_int_t id, const struct release *kept, struct error *err);
