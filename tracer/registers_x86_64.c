#include "tracer/registers.h"

#ifdef __x86_64__

#include <sys/ptrace.h>
#include <sys/user.h>

#include "common/scope.h"

#define REGISTER(name) offsetof(struct user, regs.name)
#define SYSCALL_INSTRUCTION_SIZE 2

static int poke(pid_t tid, size_t offset, uint64_t value)
{
	return (int)SYS(ptrace(PTRACE_POKEUSER, tid, offset, value));
}

int registers_set_number(pid_t tid, int number)
{
	return poke(tid, REGISTER(orig_rax), (uint64_t)number);
}

int registers_set_arg(pid_t tid, int index, uint64_t value)
{
	static const size_t offsets[MAX_ARGS] = { REGISTER(rdi), REGISTER(rsi), REGISTER(rdx),
						  REGISTER(r10), REGISTER(r8),	REGISTER(r9) };

	return poke(tid, offsets[index], value);
}

int registers_set_result(pid_t tid, int64_t result)
{
	return poke(tid, REGISTER(rax), (uint64_t)result);
}

int registers_restore_arg(pid_t tid, int index, uint64_t value)
{
	return registers_set_arg(tid, index, value);
}

int registers_repeat(pid_t tid, const struct call *call)
{
	struct user_regs_struct registers;

	if (ptrace(PTRACE_GETREGS, tid, 0L, &registers) < 0)
		return negative_errno();
	registers.rax = (unsigned)call->number;
	registers.rip -= SYSCALL_INSTRUCTION_SIZE;
	return (int)SYS(ptrace(PTRACE_SETREGS, tid, 0L, &registers));
}

#endif
