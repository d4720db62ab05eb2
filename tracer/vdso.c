#include "tracer/vdso.h"

#include <elf.h>

/* The address behind the null pointer that ends a list. */
static uint64_t skip_list(struct memory *memory, uint64_t at)
{
	uint64_t pointer = 1;

	while (pointer && memory_read(memory, at, &pointer, sizeof(pointer)))
		at += sizeof(pointer);
	return at;
}

void vdso_hide(struct memory *memory, uint64_t stack_pointer)
{
	/* A new stack holds argc, the arguments, the environment and the auxiliary vector. */
	uint64_t at = skip_list(memory, skip_list(memory, stack_pointer + sizeof(uint64_t)));
	Elf64_auxv_t entry;

	for (; memory_read(memory, at, &entry, sizeof(entry)) && entry.a_type; at += sizeof(entry))
		if (entry.a_type == AT_SYSINFO_EHDR)
			memory_write(memory, at, &(Elf64_auxv_t){ AT_IGNORE, { 0 } },
				     sizeof(entry));
}
