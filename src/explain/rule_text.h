/*
 * The text of the rules, as it is compiled into the program.
 *
 * Most of it is advice, of which a run shows one piece. So a rule is parsed alone, and again when its advice is needed.
 */
#pragma once

#include "base/json.h"

/* Parses the first rule after `*at` in a file of rules/, and moves `*at` past it. NULL at the end, or for bad JSON. */
json_t *rule_text_next(const char **at);
/* Whether no rule is left after `at`. */
bool rule_text_ended(const char *at);
/* Gives back the memory of the text that was read. Its pages return from the program's file when touched. */
void rule_text_release(void);
