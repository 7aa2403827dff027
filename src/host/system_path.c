#include "host/system_path.h"

#include "base/text.h"

char *system_path(const char *path)
{
    const char *root = env_text("XLABUILD_SYSROOT");
    return xformat("%s%s", root ? root : "", path);
}
