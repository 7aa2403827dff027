/* What GitHub's refusals mean: whether one will pass, and what the user can do if not. */
#pragma once

#include "github/github.h"

/* Fails unless the call's reply is a success, and then says in call->response whether and when to try again. */
bool github_check_reply(const struct github *github, struct github_call *call, struct error *err);
