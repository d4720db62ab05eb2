/* The changes that would run code later or grant privilege, which a reviewer should see first. */
#pragma once

#include "launcher/review/change.h"

/* A few words on why the change is risky, or NULL. */
const char *change_risk(const struct change *change);
