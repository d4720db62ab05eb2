/*
 * The messages on /dev/fuse, where the kernel knows more than libfuse 3.14 does. Each gap is
 * closed here, by amending a message on its way in or out, and the same way for every release.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

/* Large enough for any request. */
size_t wire_buffer_size(void);

/*
 * O_TMPFILE becomes a CREATE with an empty name, and any newer request one that libfuse refuses.
 * Call on the thread that will reply.
 */
void wire_amend_request(void *request, size_t length);

/* Of the WRITE that this thread is serving: whether the writer lacks CAP_FSETID. */
bool wire_write_drops_set_id(void);

/* Send a reply or a notification. The reply to INIT gains the features that libfuse leaves out. */
ssize_t wire_send(int fd, struct iovec *parts, int count, void *unused);
