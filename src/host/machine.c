#include "host/machine.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/units.h"

#include <sched.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The number in word `index` of a cgroup file; 0 for "max", and where there are no cgroups. */
static uint64_t cgroup_number(const char *name, size_t index)
{
    auto_free char *path = path_join("/sys/fs/cgroup", name);
    auto_free char *line = fs_read_line(path);
    auto_strlist struct strlist words = {0};
    strlist_split(&words, line ? line : "", " ");
    uint64_t number = 0;
    return index < words.count && parse_count(words.items[index], &number) ? number : 0;
}

static uint64_t within(uint64_t amount, uint64_t limit)
{
    return limit && limit < amount ? limit : amount;
}

static uint64_t quota_cpus(uint64_t quota, uint64_t period)
{
    return period ? (quota + period - 1) / period : 0;
}

int machine_cpus(void)
{
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t cpus = online > 0 ? (uint64_t)online : 1;
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cpus = within(cpus, (uint64_t)CPU_COUNT(&allowed));
#endif
    cpus = within(cpus, quota_cpus(cgroup_number("cpu.max", 0), cgroup_number("cpu.max", 1)));
    cpus =
        within(cpus, quota_cpus(cgroup_number("cpu/cpu.cfs_quota_us", 0), cgroup_number("cpu/cpu.cfs_period_us", 0)));
    return (int)cpus;
}

uint64_t machine_memory(void)
{
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return within(within(bytes, cgroup_number("memory.max", 0)), cgroup_number("memory/memory.limit_in_bytes", 0));
}

static char *nearest_existing(const char *path)
{
    char *existing = path_absolute(path);
    while (!fs_exists(existing) && !text_among(existing, WORDS("/", ".")))
        replace_text(&existing, path_dirname(existing));
    return existing;
}

bool machine_same_disk(const char *left, const char *right)
{
    auto_free char *one = nearest_existing(left);
    auto_free char *other = nearest_existing(right);
    struct stat first;
    struct stat second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev;
}

bool machine_free_disk(const char *path, uint64_t *bytes)
{
    auto_free char *existing = nearest_existing(path);
    struct statvfs disk;
    if (statvfs(existing, &disk) != 0)
        return false;
    *bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    return true;
}
