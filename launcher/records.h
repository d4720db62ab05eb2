/*
 * The text files of a stored jail: one "KEY VALUE" a line. Values are escaped (common/escape.h),
 * so they can hold any path and the files are safe to print.
 */
#pragma once

#include <stdio.h>

void record_write(FILE *out, const char *key, const char *value);

/* Returns 0 to go on. `value` lasts until it returns. */
typedef int record_visitor(void *context, const char *key, const char *value);

/* Visit each line of the file `name`. -EBADMSG for one that is no record. */
int records_read(int dir_fd, const char *name, record_visitor *visit, void *context);

typedef void records_writer(FILE *out, const void *context);

/* Make or replace the file `name` in one step that outlasts a crash. */
int records_replace(int dir_fd, const char *name, records_writer *write, const void *context);
