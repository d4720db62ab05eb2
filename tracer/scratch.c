#include "tracer/scratch.h"

#include <linux/kcmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/alloc.h"

struct scratch {
	size_t users, count;
	uint64_t *slots;
};

struct scratch *scratch_new(void)
{
	struct scratch *scratch = xalloc(sizeof(*scratch));

	scratch->users = 1;
	return scratch;
}

void scratch_drop(struct scratch *scratch)
{
	if (--scratch->users > 0)
		return;
	free(scratch->slots);
	free(scratch);
}

/* Where kcmp fails, a task maps a slot that it could have borrowed. Nothing else follows. */
struct scratch *scratch_inherit(struct scratch *scratch, pid_t creator, pid_t child)
{
	if (syscall(SYS_kcmp, creator, child, KCMP_VM, 0L, 0L) != 0)
		return scratch_new();
	scratch->users++;
	return scratch;
}

uint64_t scratch_take(struct scratch *scratch)
{
	return scratch->count ? scratch->slots[--scratch->count] : 0;
}

void scratch_give(struct scratch *scratch, uint64_t slot)
{
	APPEND(scratch->slots, scratch->count, slot);
}

struct call scratch_mapping_call(void)
{
	return (struct call){
		.syscall = syscall_by_number(SYS_mmap),
		.number = SYS_mmap,
		.args = { 0, SLOT_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  UINT64_MAX, 0 },
	};
}
