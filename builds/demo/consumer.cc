// Uses the demo's archive as EXLA uses XLA's: one include folder and one library.
#include <iostream>

#include "demo/words.h"

int main()
{
    absl::StatusOr<std::string> commonest = demo::CommonestWord("to be or not to be");
    std::cout << demo::Greeting() << ": " << commonest.value() << "\n";
    return 0;
}
