#include "archive/checksum.h"
#include "fuzz.h"

#include <string.h>

/* Whatever is accepted can be written out, and reads back with the same checksums. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_error struct error err = {0};
    auto_checksum_list struct checksum_list list = {0};
    if (!checksum_list_parse(data, size, "list", &list, &err))
        return 0;
    const char *found = checksum_list_find(&list, list.entries[0].name);
    if (!found || strcmp(found, list.entries[0].sha256) != 0)
        abort();
    for (size_t i = 0; i < list.count; i++) {
        auto_strbuf struct strbuf line = {0};
        auto_checksum_list struct checksum_list again = {0};
        checksum_format_line(list.entries[i].name, list.entries[i].sha256, &line);
        if (!checksum_list_parse(line.data, line.length, "line", &again, &err) || again.count != 1 ||
            strcmp(again.entries[0].sha256, list.entries[i].sha256) != 0)
            abort();
    }
    return 0;
}
