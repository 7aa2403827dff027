/*
 * Finding a release.
 *
 * Several drafts can share a tag. The tag then means the published release if
 * there is one, or else the oldest draft, so that every job picks the same.
 */
#pragma once

#include "github/github.h"

/* Start from {0}. An id of 0 means that there is no such release. */
struct release {
    json_int_t id;
    json_t *json;
    const char *tag;
    const char *page;
    bool draft;
    bool immutable;
    json_t *twins; /* the other drafts of this tag, if it was found in the list */
};

void release_clear(struct release *release);
#define auto_release CLEANUP(release_clear)

/* Fills `release` from GitHub's description of one. */
bool release_read(json_t *value, struct release *release, struct error *err);

/* Which release the user means. */
struct release_choice {
    const char *tag;
    json_int_t id;  /* or 0; it beats the tag */
    bool tag_given; /* the release of `id` must then have it */
};

/* These succeed with an id of 0 when there is no such release. */
bool release_find_by_id(struct github *github, json_int_t id, struct release *release, struct error *err);
bool release_find_published(struct github *github, const char *tag, struct release *release, struct error *err);
bool release_find(struct github *github, const char *tag, struct release *release, struct error *err);

/* Fails if there is no such release. */
bool release_require(struct github *github, const struct release_choice *choice, struct release *release,
                     struct error *err);
