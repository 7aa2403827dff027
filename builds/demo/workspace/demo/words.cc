#include "demo/words.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace demo
{

std::string Greeting()
{
    return absl::StrFormat("unpatched demo library, edition %d", DEMO_EDITION);
}

absl::StatusOr<std::string> CommonestWord(absl::string_view text)
{
    absl::flat_hash_map<absl::string_view, int> counts;
    absl::string_view commonest;
    int most = 0;
    for (absl::string_view word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
        if (++counts[word] > most) {
            most = counts[word];
            commonest = word;
        }
    }
    if (most == 0)
        return absl::InvalidArgumentError("there are no words");
    return absl::StrFormat("'%s' occurs %d times", commonest, most);
}

} // namespace demo
