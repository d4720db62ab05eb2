/* Asking the user on the terminal, after a program that we do not trust has used it. */
#pragma once

#include <stdio.h>

/* The controlling terminal, or NULL with the error recorded. */
FILE *question_open(void);

/*
 * The line that is typed after `prompt` shows, without the spaces around it, for the caller to
 * free. NULL if the terminal ends first, or never stops sending.
 */
char *question_ask(FILE *terminal, const char *prompt);
