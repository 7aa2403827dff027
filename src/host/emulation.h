/* Whether this kernel can run a container of another processor. */
#pragma once

#include <stdbool.h>

/* True when binfmt_misc has an emulator for `arch` that is enabled, and loaded ahead so that containers can use it. */
bool emulation_is_registered(const char *arch);
