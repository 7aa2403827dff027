/*
 * The only reader of xlabuild's variables, and of upstream's that it obeys. Other layers get their values.
 *
 * Those of the system, such as HOME, PATH and the proxies, are read where they apply.
 */
#pragma once

#include "github/github.h"
#include "plan/options.h"
#include "recipe/variant.h"

/* What holds for every command: the secrets to hide, and XLABUILD_SYSROOT. */
void config_start(void);

/* NULL when it is unset or empty. */
const char *config_variable(const char *name);

/* Fills in what no option table does. */
void config_build_options(struct build_options *options);
void config_token(struct github_access *access);

/* XLA_BUILD */
bool config_wants_build(void);

/* XLA_TARGET_PLATFORM if it is set, or else the host. */
bool config_platform(struct platform *platform, struct error *err);

/* variant_select. Without an `operand`, XLA_TARGET decides, or else nvcc, or else it is "cpu". */
bool config_variant(const struct recipe *recipe, const char *operand, const struct platform *platform,
                    struct variant *variant, struct error *err);

/* The same for a build, whose platform follows from its options. */
bool config_build_variant(const struct recipe *recipe, const struct build_options *options, const char *operand,
                          struct variant *variant, struct error *err);
