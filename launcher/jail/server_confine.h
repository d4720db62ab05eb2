/* The union's server parses what a hostile program sends, so it keeps only what it needs. */
#pragma once

/* Drop all other capabilities and system calls, for good. Records the error. */
int server_confine(void);
