// The demo recipe's test. It uses the demo's archive as EXLA uses XLA's: one include folder and one library.
#include <iostream>

#include "demo/words.h"

int main()
{
    absl::StatusOr<std::string> commonest = demo::CommonestWord("to be or not to be");
    std::cout << demo::Greeting() << ": " << commonest.value() << "\n";
    if (commonest.value() == "'to' occurs 2 times")
        return 0;
    std::cerr << "wrong answer: the commonest word is 'to', twice\n";
    return 1;
}
