/* With shifted ids the program is a stranger to all host files. An id-mapped mount mends that. */
#pragma once

#include "launcher/jail/identity.h"

/* Make the detached `tree` show its owner's files as the program's. The caller words the error. */
int adopt_mount(const struct identity *identity, int tree);
