/* What --version prints: xlabuild's version, then those of the libraries that it runs with. */
#pragma once

void version_print(void);
