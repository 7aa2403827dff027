/* What this process may use of the machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Processors, within the affinity mask and the quotas of our cgroup and those above it. At least 1. */
int machine_cpus(void);

/* Bytes of memory, within the limits of the same cgroups. */
uint64_t machine_memory(void);

/* How many processes the kernel has killed for memory since it started, in any cgroup. False where it does not say. */
bool machine_memory_kills(uint64_t *count);

/* Free bytes on the filesystem of `path`, or of its nearest folder that exists. 0 when it has no inode left. */
bool machine_free_disk(const char *path, uint64_t *bytes);
/* Whether two paths, which need not exist yet, draw on the same free space. */
bool machine_same_disk(const char *left, const char *right);
