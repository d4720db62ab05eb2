/*
 * A stopped task's memory. Its other threads still run and may change any of it, so what is read
 * here serves logs, questions and redirection, and never containment.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Divides every page size, so a block is readable as a whole or not at all. */
#define MEMORY_BLOCK 4096

/* Keeps the last block read: the arguments of one call tend to lie together. */
struct memory {
	pid_t tid;
	bool loaded;
	uint64_t address;
	char block[MEMORY_BLOCK];
};

/* At each stop, since the task has run in between. */
void memory_select(struct memory *memory, pid_t tid);

/* All of it, or false. */
bool memory_read(struct memory *memory, uint64_t address, void *bytes, size_t length);
bool memory_write(struct memory *memory, uint64_t address, void *bytes, size_t length);

/* The string's length, or -EFAULT. With -ENAMETOOLONG, `text` holds as much as fits. */
ssize_t memory_read_string(struct memory *memory, uint64_t address, char *text, size_t size);
