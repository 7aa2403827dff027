#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "demo/edition.h"

namespace demo
{

std::string Greeting();

// Names the word that occurs most often, and how often. Fails on text without words.
absl::StatusOr<std::string> CommonestWord(absl::string_view text);

} // namespace demo
