/* Holding files against a list of checksums. */
#pragma once

#include "archive/checksum.h"
#include "base/strlist.h"

/*
 * Reads the list at `list_path`, and gives the files to check, each with the
 * checksum that it should have: those of `only`, or if that is empty, all.
 *
 * A listed name is taken from the current folder, as sha256sum takes it, or
 * failing that from the list's. A checksum alone in "X.sha256" is for X.
 */
bool checksum_list_expected(const char *list_path, const struct strlist *only, struct checksum_list *expected,
                            struct error *err);
