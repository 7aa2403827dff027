#include "store/layout.h"

#include "base/path.h"

char *cache_root(const char *option)
{
    return option ? path_absolute(option) : path_user_cache("xlabuild");
}
