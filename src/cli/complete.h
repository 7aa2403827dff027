/*
 * What can come next on a command line. The scripts in shells/ ask with
 * `xlabuild __complete WORD...`, where the last word is the unfinished one.
 *
 * The first line of the answer is "files", "folders" or "none": what the shell
 * should offer of its own. Each further line is a candidate, then perhaps a tab
 * and its description. For "--option=val", the candidates are values alone.
 */
#pragma once

void complete_print(int count, char **words);
