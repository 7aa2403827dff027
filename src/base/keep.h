/* Moving something of the user's out of an output's way, where a refusal would break a script. */
#pragma once

#include "base/error.h"

/*
 * Renames `path` to the first free name of "PATH.kept", "PATH.kept-2" and so on,
 * and warns: "'PATH' <why>, so it is kept as 'NAME'". The caller must keep other
 * runs away from `path`. `kept` gets the new path, unless it is NULL.
 */
bool keep_aside(const char *path, const char *why, char **kept, struct error *err);
