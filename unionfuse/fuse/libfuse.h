/* libfuse's low-level interface, as Debian 12 has it and later releases keep it. */
#pragma once

#define FUSE_USE_VERSION 312
#include <fuse_lowlevel.h>
