#include "host/machine.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/units.h"
#include "host/system_path.h"

#include <sched.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static uint64_t within(uint64_t amount, uint64_t limit)
{
    return limit && limit < amount ? limit : amount;
}

static char *read_system_file(const char *name)
{
    auto_free char *path = system_path(name);
    return fs_read_line(path) ?: xstrdup("");
}

/* Where a line of /proc/self/cgroup has the controller: "" for cgroup v2, its name for v1, or else NULL. */
static const char *hierarchy_of(const char *names, const char *controller)
{
    auto_strlist struct strlist list = strlist_pieces(names, ",");
    return !list.count ? "" : strlist_has(&list, controller) ? controller : NULL;
}

/* Our own group and those above it, since systemd and Slurm set their limits on any of them. */
static void cgroup_folders(const char *controller, struct strlist *folders)
{
    auto_free char *text = read_system_file("/proc/self/cgroup");
    auto_strlist struct strlist lines = strlist_pieces(text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *names = strchr(lines.items[i], ':');
        char *group = names ? strchr(++names, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        const char *hierarchy = hierarchy_of(names, controller);
        for (char *end = strchr(group, '\0'); hierarchy && end; end = strrchr(group, '/')) {
            *end = '\0';
            strlist_addf(folders, "/sys/fs/cgroup/%s%s", hierarchy, group);
        }
    }
}

/* The number in word `index` of a group's file; 0 for "max", and where there is no such file. */
static uint64_t cgroup_number(const char *folder, const char *name, size_t index)
{
    auto_free char *path = path_join(folder, name);
    auto_free char *line = read_system_file(path);
    auto_strlist struct strlist words = strlist_pieces(line, " ");
    uint64_t number = 0;
    return index < words.count && parse_count(words.items[index], &number) ? number : 0;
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
    auto_strlist struct strlist folders = {0};
    cgroup_folders("cpu", &folders);
    for (size_t i = 0; i < folders.count; i++) {
        const char *group = folders.items[i];
        cpus = within(cpus, quota_cpus(cgroup_number(group, "cpu.max", 0), cgroup_number(group, "cpu.max", 1)));
        cpus = within(cpus, quota_cpus(cgroup_number(group, "cpu.cfs_quota_us", 0),
                                       cgroup_number(group, "cpu.cfs_period_us", 0)));
    }
    return (int)cpus;
}

uint64_t machine_memory(void)
{
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    auto_strlist struct strlist folders = {0};
    cgroup_folders("memory", &folders);
    for (size_t i = 0; i < folders.count; i++)
        for (const char *const *name = WORDS("memory.max", "memory.high", "memory.limit_in_bytes"); *name; name++)
            bytes = within(bytes, cgroup_number(folders.items[i], *name, 0));
    return bytes;
}

bool machine_memory_kills(uint64_t *count)
{
    auto_free char *text = read_system_file("/proc/vmstat");
    auto_strlist struct strlist lines = strlist_pieces(text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *number = text_after(lines.items[i], "oom_kill ");
        if (number)
            return parse_count(number, count);
    }
    return false;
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
    bool out_of_inodes = disk.f_files && !disk.f_favail;
    *bytes = out_of_inodes ? 0 : (uint64_t)disk.f_bavail * disk.f_frsize;
    return true;
}
