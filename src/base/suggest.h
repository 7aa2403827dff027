/* What the user probably meant to type. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* The choice nearest to `typed`, or NULL when none is near. */
const char *suggest_nearest(const char *typed, const struct strlist *choices);

/* Hints at the nearest choice, or else lists them all. Returns false. */
bool suggest_hint(struct error *err, const char *typed, const struct strlist *choices);
