/*
 * An output tree that lies in an engine's volume, because the engine runs in a VM.
 *
 * The tree's folder in the cache then holds only a note that names the volume.
 */
#pragma once

#include "base/error.h"

bool volume_note(const char *output, const char *program, const char *volume, struct error *err);

/* Removes the volume that the folder's note names, if it has one. Warns when the engine does not. */
void volume_remove_noted(const char *output);
