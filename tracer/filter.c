#include "tracer/filter.h"

#include <linux/seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "tracer/guards.h"

#define STOP SCMP_ACT_TRACE(0)
/* Numbers from here on belong to the x32 ABI. */
#define FOREIGN_NUMBERS 0x40000000

static void release_context(scmp_filter_ctx *context)
{
	seccomp_release(*context);
}

static int new_context(uint32_t default_action, scmp_filter_ctx *context)
{
	*context = seccomp_init(default_action);
	if (!*context)
		return -ENOSYS;
	/* No rule would hold for 32-bit calls. The default action ends only one thread. */
	return seccomp_attr_set(*context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
}

static void append_code(struct sock_fprog *program, const void *code, size_t size)
{
	size_t count = size / sizeof(struct sock_filter);

	program->filter =
		xrealloc(program->filter, program->len + count, sizeof(struct sock_filter));
	memcpy(program->filter + program->len, code, size);
	program->len = (unsigned short)(program->len + count);
}

/* seccomp_load() would compile in the program's process, and free memory under the new rules. */
static int append_context(struct sock_fprog *program, scmp_filter_ctx context)
{
	AUTO_CLOSE int fd = SYS(memfd_create("filter", MFD_CLOEXEC));
	AUTO_FREE char *code = NULL;
	int rc = fd < 0 ? fd : seccomp_export_bpf(context, fd);

	if (rc < 0)
		return rc;

	ssize_t size = read_all(fd, BPF_MAXINSNS * sizeof(struct sock_filter), &code);
	if (size < 0)
		return (int)size;
	append_code(program, code, (size_t)size);
	return 0;
}

/* A call that the tracer is to see is refused there: an errno here would outrank the stop. */
static uint32_t refusal(const struct plan *plan, const struct syscall *syscall, int error)
{
	if (plan_stops_at(plan, syscall) || (plan->counts_refusals && error == EPERM))
		return STOP;
	return SCMP_ACT_ERRNO((uint32_t)error);
}

/* libseccomp cannot compare a call's number, and a list of all known calls is slow to build. */
static void refuse_newer_calls(const struct plan *plan, struct sock_fprog *program)
{
	const struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_SYSCALL, 0, 2),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FOREIGN_NUMBERS, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, refusal(plan, UNKNOWN_SYSCALL, ENOSYS)),
	};

	append_code(program, code, sizeof(code));
}

static int add_guard(scmp_filter_ctx context, const struct plan *plan, const struct guard *guard)
{
	if (guard->conflict && !plan->attaches)
		return 0;

	uint32_t action = guard->conflict
				  ? STOP
				  : refusal(plan, syscall_by_number(guard->number), guard->error);
	return seccomp_rule_add_array(context, action, guard->number, 1, &guard->test);
}

static int build_guards(const struct plan *plan, struct sock_fprog *program)
{
	AUTO(release_context) scmp_filter_ctx context = NULL;
	int rc = new_context(SCMP_ACT_ALLOW, &context);

	for (size_t row = 0; rc == 0 && row < syscall_count; row++) {
		const struct syscall *syscall = &syscalls[row];
		int error = fixed_error(syscall);

		if (error && syscall->number >= 0)
			rc = seccomp_rule_add(context, refusal(plan, syscall, error),
					      syscall->number, 0);
	}
	for (size_t i = 0; rc == 0 && i < guard_count; i++)
		rc = add_guard(context, plan, &guards[i]);
	if (rc < 0)
		return rc;
	refuse_newer_calls(plan, program);
	return append_context(program, context);
}

static uint32_t action_for(const struct treatment *treatment)
{
	if (treatment->stops)
		return STOP;
	if (treatment->verdict == VERDICT_ALLOW)
		return SCMP_ACT_ALLOW;
	return SCMP_ACT_ERRNO((uint32_t)-treatment->result);
}

static struct scmp_arg_cmp variant_test(const struct split *split, int variant)
{
	uint64_t mask = (uint64_t)split->mask;

	if (mask == UINT64_MAX)
		return SCMP_CMP(split->arg, variant ? SCMP_CMP_NE : SCMP_CMP_EQ, 0, 0);
	return SCMP_CMP(split->arg, SCMP_CMP_MASKED_EQ, mask, variant ? mask : 0);
}

static int add_call(scmp_filter_ctx context, uint32_t default_action, const struct syscall *syscall,
		    const struct treatment treatments[VARIANTS])
{
	bool split = action_for(&treatments[0]) != action_for(&treatments[1]);
	int address = find_arg(syscall, ARG_SOCKADDR, 0), rc = 0;

	for (int variant = 0; rc == 0 && variant <= split; variant++) {
		uint32_t action = action_for(&treatments[variant]);
		struct scmp_arg_cmp tests[2];
		unsigned count = 0;

		if (action == default_action)
			continue;
		if (split)
			tests[count++] = variant_test(&syscall->split, variant);
		/* send() is sendto() without an address, and need not stop for the sake of one. */
		if (address >= 0 &&
		    (treatments[0].stops | treatments[1].stops) == STOP_FOR_ADDRESS &&
		    action == STOP)
			tests[count++] = SCMP_CMP((unsigned)address, SCMP_CMP_NE, 0, 0);
		rc = seccomp_rule_add_array(context, action, syscall->number, count, tests);
	}
	return rc;
}

static int build_rules(const struct plan *plan, struct sock_fprog *program)
{
	/* What goes for the unknown calls goes for most, so the program lists the exceptions. */
	uint32_t default_action = action_for(plan->treatments[syscall_row(UNKNOWN_SYSCALL)]);
	AUTO(release_context) scmp_filter_ctx context = NULL;
	int rc = new_context(default_action, &context);

	for (size_t row = 0; rc == 0 && row < syscall_count; row++)
		if (syscalls[row].number >= 0)
			rc = add_call(context, default_action, &syscalls[row],
				      plan->treatments[row]);
	return rc < 0 ? rc : append_context(program, context);
}

int filter_build(const struct plan *plan, struct filter *filter)
{
	*filter = (struct filter){ 0 };

	/* Saves libseccomp probing for what every kernel since 4.14 has. */
	int rc = seccomp_api_set(3);
	if (rc == 0)
		rc = build_guards(plan, &filter->guards);
	if (rc == 0 && plan->treatments)
		rc = build_rules(plan, &filter->rules);
	return rc < 0 ? fail(rc, "cannot build the system call filter") : 0;
}

void filter_release(struct filter *filter)
{
	free(filter->guards.filter);
	free(filter->rules.filter);
}

static int load_program(const struct sock_fprog *program)
{
	return SYS(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program));
}

int filter_load(const struct filter *filter)
{
	int rc = SYS(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));

	if (rc == 0)
		rc = load_program(&filter->guards);
	/* Last: the rules may deny prctl, and of two errnos the newer program's is returned. */
	if (rc == 0 && filter->rules.len)
		rc = load_program(&filter->rules);
	return rc < 0 ? fail(rc, "cannot load the system call filter") : 0;
}
