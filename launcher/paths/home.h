/* Home directories. */
#pragma once

/* $HOME if it is absolute, or else the account's home; NULL with neither. The caller frees it. */
char *home_directory(void);

/* "~" or "~USER" in front, as a shell reads it. The caller frees `*path`. Records the error. */
int expand_tilde(const char *typed, char **path);
