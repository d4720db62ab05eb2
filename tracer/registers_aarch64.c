#include "tracer/registers.h"

#ifdef __aarch64__

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "common/scope.h"

#define SYSCALL_INSTRUCTION_SIZE 4

static int transfer(enum __ptrace_request request, pid_t tid, long set, void *data, size_t size)
{
	struct iovec vector = { data, size };

	return (int)SYS(ptrace(request, tid, set, &vector));
}

/* There is no POKEUSER here, so one register costs a read and a write of them all. */
static int change(pid_t tid, int index, uint64_t value, uint64_t step_back)
{
	struct user_regs_struct registers;
	int rc = transfer(PTRACE_GETREGSET, tid, NT_PRSTATUS, &registers, sizeof(registers));

	if (rc < 0)
		return rc;
	registers.regs[index] = value;
	registers.pc -= step_back;
	return transfer(PTRACE_SETREGSET, tid, NT_PRSTATUS, &registers, sizeof(registers));
}

/* The kernel has already copied the number out of x8, which thus keeps the original. */
int registers_set_number(pid_t tid, int number)
{
	return transfer(PTRACE_SETREGSET, tid, NT_ARM_SYSTEM_CALL, &number, sizeof(number));
}

int registers_set_arg(pid_t tid, int index, uint64_t value)
{
	return change(tid, index, value, 0);
}

int registers_set_result(pid_t tid, int64_t result)
{
	return change(tid, 0, (uint64_t)result, 0);
}

/* x0 now holds the result. To restart the call, the kernel has its own copy of the argument. */
int registers_restore_arg(pid_t tid, int index, uint64_t value)
{
	return index == 0 ? 0 : change(tid, index, value, 0);
}

int registers_repeat(pid_t tid, const struct call *call)
{
	return change(tid, 0, call->args[0], SYSCALL_INSTRUCTION_SIZE);
}

#endif
