/* As in an OCI image layer, a file ".wh.NAME" says that NAME is deleted. */
#pragma once

#define WHITEOUT_PREFIX ".wh."
/* A name that can be no whiteout. */
#define RESERVED(name) WHITEOUT_PREFIX WHITEOUT_PREFIX name
