/* The filter alone, in a process that keeps whatever privilege it had. */
#include "tracer/filter.h"

#include <linux/seccomp.h>
#include <seccomp.h>
#include <string.h>
#include <sys/syscall.h>

#include "common/scope.h"
#include "tests/harness/unit.h"

static struct filter build(enum call_rule_kind kind, const char *calls)
{
	struct call_rules *rules = call_rules_new();
	struct filter filter;
	struct plan plan;

	if (calls)
		ck_assert_int_eq(call_rules_add(rules, kind, calls), 0);
	plan_make(&(struct tracer_config){ .rules = rules }, &plan);
	ck_assert_int_eq(filter_build(&plan, &filter), 0);
	plan_release(&plan);
	call_rules_free(rules);
	return filter;
}

#define DEPENDS_ON_ARGUMENTS UINT32_MAX

/* As the kernel fills its bitmap: runs the program on nothing but the architecture and number. */
static uint32_t constant_action(const struct sock_fprog *program, uint32_t number)
{
	uint32_t value = 0;

	for (const struct sock_filter *at = program->filter;; at++) {
		if (at->code == (BPF_RET | BPF_K))
			return at->k;
		if (at->code == (BPF_LD | BPF_W | BPF_ABS) && at->k <= sizeof(number))
			value = at->k ? seccomp_arch_native() : number;
		else if (at->code == (BPF_JMP | BPF_JA))
			at += at->k;
		else if (at->code == (BPF_JMP | BPF_JEQ | BPF_K))
			at += value == at->k ? at->jt : at->jf;
		else if (at->code == (BPF_JMP | BPF_JGE | BPF_K))
			at += value >= at->k ? at->jt : at->jf;
		else if (at->code == (BPF_JMP | BPF_JGT | BPF_K))
			at += value > at->k ? at->jt : at->jf;
		else
			return DEPENDS_ON_ARGUMENTS;
	}
}

START_TEST(calls_that_no_rule_names_need_no_bpf)
{
	AUTO(filter_release) struct filter filter = build(CALL_DENY, "unlink,@ipc");
	char examined[256] = "", *end = examined;

	for (const struct syscall *call = syscalls; call < syscalls + syscall_count; call++) {
		uint32_t number = (uint32_t)call->number;

		if (call->number < 0 || (call->traits & (FORBIDDEN | WITHHELD | GROUP_IPC)))
			continue;
		if (call->family != FAMILY_UNLINK)
			ck_assert_uint_eq(constant_action(&filter.rules, number),
					  SECCOMP_RET_ALLOW);
		if (constant_action(&filter.guards, number) != SECCOMP_RET_ALLOW)
			end = stpcpy(stpcpy(end, " "), call->name);
	}
	ck_assert_str_eq(examined, " ioctl socket socketpair clone unshare seccomp");
}
END_TEST

START_TEST(every_call_newer_than_the_table_is_absent)
{
	AUTO(filter_release) struct filter filter = build(CALL_DENY, NULL);

	ck_assert_uint_eq(constant_action(&filter.guards, LAST_SYSCALL), SECCOMP_RET_ALLOW);
	for (uint32_t number = LAST_SYSCALL + 1; number < 2000; number++)
		ck_assert_uint_eq(constant_action(&filter.guards, number),
				  SECCOMP_RET_ERRNO | ENOSYS);
}
END_TEST

START_TEST(a_rule_on_any_one_call_builds)
{
	for (const struct syscall *call = syscalls + 1; call < syscalls + syscall_count; call++) {
		AUTO(filter_release) struct filter filter = build(CALL_KILL, call->name);

		if (call->number >= 0)
			ck_assert_uint_eq(constant_action(&filter.rules, (uint32_t)call->number),
					  SECCOMP_RET_TRACE);
	}
}
END_TEST

/* clang-format off */
static const long forbidden[] = {
	SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot, SYS_setns, SYS_fsopen, SYS_fsconfig,
	SYS_fsmount, SYS_fspick, SYS_open_tree, SYS_move_mount, SYS_mount_setattr, SYS_add_key,
	SYS_request_key, SYS_keyctl, SYS_syslog, SYS_perf_event_open, SYS_acct, SYS_quotactl,
	SYS_quotactl_fd, SYS_bpf, SYS_userfaultfd, SYS_open_by_handle_at,
};
/* clang-format on */

/* With these arguments none of the calls can do anything. */
static long call_with_nonsense(long number)
{
	return SYS(syscall(number, -1L, -1L, -1L, -1L, -1L, -1L));
}

START_TEST(dangerous_calls_are_refused_even_to_root)
{
	AUTO(filter_release) struct filter filter = build(CALL_DENY, NULL);

	if (geteuid() == 0)
		ck_assert_int_ne(call_with_nonsense(forbidden[_i]), -EPERM);
	ck_assert_int_eq(filter_load(&filter), 0);
	ck_assert_int_eq(call_with_nonsense(forbidden[_i]), -EPERM);
}
END_TEST

Suite *unit_suite(void)
{
	Suite *suite = suite_create("filter");
	TCase *tcase = tcase_create("filter");

	tcase_set_timeout(tcase, 60);
	tcase_add_test(tcase, calls_that_no_rule_names_need_no_bpf);
	tcase_add_test(tcase, every_call_newer_than_the_table_is_absent);
	tcase_add_test(tcase, a_rule_on_any_one_call_builds);
	tcase_add_loop_test(tcase, dangerous_calls_are_refused_even_to_root, 0,
			    ARRAY_SIZE(forbidden));
	suite_add_tcase(suite, tcase);
	return suite;
}
