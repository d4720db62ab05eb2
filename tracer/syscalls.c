#include "tracer/syscalls.h"

#include <pthread.h>
#include <strings.h>

static uint16_t row_of_number[LAST_SYSCALL + 1];

static void index_numbers(void)
{
	for (size_t row = 0; row < syscall_count; row++)
		if (syscalls[row].number >= 0)
			row_of_number[syscalls[row].number] = (uint16_t)row;
}

const struct syscall *syscall_by_number(int number)
{
	static pthread_once_t indexed = PTHREAD_ONCE_INIT;

	if (number < 0 || number > LAST_SYSCALL)
		return UNKNOWN_SYSCALL;
	pthread_once(&indexed, index_numbers);
	return &syscalls[row_of_number[number]];
}

const struct syscall *syscall_by_name(const char *name)
{
	for (size_t row = 1; row < syscall_count; row++)
		if (strcasecmp(syscalls[row].name, name) == 0)
			return &syscalls[row];
	return NULL;
}

int find_arg(const struct syscall *syscall, enum arg_kind kind, int start)
{
	for (int i = start; i < MAX_ARGS; i++)
		if (syscall->args[i] == kind)
			return i;
	return -1;
}

int arg_count(const struct syscall *syscall)
{
	int end = find_arg(syscall, ARG_NONE, 0);

	return end < 0 ? MAX_ARGS : end;
}
