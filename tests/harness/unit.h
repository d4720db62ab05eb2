/* Each file in tests/unit defines this, and becomes a program of its own. */
#pragma once

#include <check.h>

Suite *unit_suite(void);
