#include "tracer/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>

void memory_select(struct memory *memory, pid_t tid)
{
	memory->tid = tid;
	memory->loaded = false;
}

/* The bytes at `address`, or NULL. Lowers `length` to what the block holds. */
static const char *view(struct memory *memory, uint64_t address, size_t *length)
{
	size_t offset = address % MEMORY_BLOCK;

	if (!memory->loaded || memory->address != address - offset) {
		struct iovec local = { memory->block, MEMORY_BLOCK };
		struct iovec remote = { (void *)(address - offset), MEMORY_BLOCK };

		memory->address = address - offset;
		memory->loaded =
			memory->address != 0 &&
			process_vm_readv(memory->tid, &local, 1, &remote, 1, 0) == MEMORY_BLOCK;
	}
	*length = MIN(*length, MEMORY_BLOCK - offset);
	return memory->loaded ? memory->block + offset : NULL;
}

bool memory_read(struct memory *memory, uint64_t address, void *bytes, size_t length)
{
	for (size_t done = 0, step; done < length; done += step) {
		step = length - done;

		const char *part = view(memory, address + done, &step);
		if (!part)
			return false;
		memcpy((char *)bytes + done, part, step);
	}
	return true;
}

bool memory_write(struct memory *memory, uint64_t address, void *bytes, size_t length)
{
	struct iovec local = { bytes, length }, remote = { (void *)address, length };

	memory->loaded = false;
	return process_vm_writev(memory->tid, &local, 1, &remote, 1, 0) == (ssize_t)length;
}

ssize_t memory_read_string(struct memory *memory, uint64_t address, char *text, size_t size)
{
	for (size_t done = 0, step; done < size; done += step) {
		step = size - done;

		const char *part = view(memory, address + done, &step);
		if (!part)
			return -EFAULT;

		const char *end = memccpy(text + done, part, '\0', step);
		if (end)
			return end - 1 - text;
	}
	text[size - 1] = '\0';
	return -ENAMETOOLONG;
}
