#include "host/emulation.h"

#include "base/fs.h"
#include "base/text.h"
#include "host/system_path.h"

#include <string.h>

bool emulation_is_registered(const char *arch)
{
    auto_free char *folder = system_path("/proc/sys/fs/binfmt_misc");
    auto_free char *pattern = xformat("*%s", arch);
    auto_strlist struct strlist entries = {0};
    fs_glob(folder, pattern, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        auto_free char *entry = fs_read_line(entries.items[i]);
        const char *flags = entry && text_starts(entry, "enabled") ? strstr(entry, "flags:") : NULL;
        if (flags && memchr(flags, 'F', strcspn(flags, "\n")))
            return true;
    }
    return false;
}
