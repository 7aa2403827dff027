/* What this process may use of the machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Processors, within the affinity mask and any cgroup quota. At least 1. */
int machine_cpus(void);

/* Bytes of memory, within any cgroup limit. */
uint64_t machine_memory(void);

/* Free bytes on the filesystem of `path`, or of its nearest folder that exists. */
bool machine_free_disk(const char *path, uint64_t *bytes);
/* Whether two paths, which need not exist yet, draw on the same free space. */
bool machine_same_disk(const char *left, const char *right);
