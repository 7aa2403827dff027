#include "host/system_path.h"

static const char *system_root;

void system_path_set_root(const char *folder)
{
    system_root = folder;
}

char *system_path(const char *path)
{
    return xformat("%s%s", system_root ? system_root : "", path);
}
