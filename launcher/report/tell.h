/* The three ways to tell an outcome. Each only writes to `out`, whose errors the caller checks. */
#pragma once

#include <stdio.h>

#include "launcher/options.h"
#include "launcher/report/outcome.h"

#define SAY "unionjail: "

/* Nothing at all when there is nothing to say. */
void tell_summary(FILE *out, const struct options *options, const struct outcome *outcome);

/* The summary's part on the paths that a rule kept from the program. */
void tell_withheld(FILE *out, const struct options *options, const struct outcome *outcome);

/* These record the error. A policy needs the outcome's findings and notices. */
int tell_json(FILE *out, const struct options *options, const struct outcome *outcome);
int tell_policy(FILE *out, const struct options *options, const struct outcome *outcome);
