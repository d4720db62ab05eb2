/* The table of system calls, the parsing of rules, and when a tracer is needed. */
#include <seccomp.h>
#include <string.h>

#include "common/error.h"
#include "common/scope.h"
#include "tests/harness/unit.h"
#include "tracer/plan.h"

START_TEST(the_table_agrees_with_libseccomp)
{
	for (const struct syscall *call = syscalls + 1; call < syscalls + syscall_count; call++) {
		int number = seccomp_syscall_resolve_name(call->name);

		ck_assert_ptr_eq(syscall_by_name(call->name), call);
		if (number != __NR_SCMP_ERROR)
			ck_assert_int_eq(call->number, number);
		if (call->number >= 0)
			ck_assert_ptr_eq(syscall_by_number(call->number), call);
	}
}
END_TEST

START_TEST(the_table_lacks_only_calls_that_kernels_have_dropped)
{
	static const char dropped[] =
		"_sysctl afs_syscall create_module epoll_ctl_old epoll_wait_old get_kernel_syms "
		"getpmsg lookup_dcookie nfsservctl putpmsg query_module security tuxcall uselib "
		"vserver, and for the kernel's own trampolines: uprobe uretprobe";

	for (int number = 0; number <= LAST_SYSCALL; number++) {
		AUTO_FREE char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number);

		if (name && syscall_by_number(number) == UNKNOWN_SYSCALL)
			ck_assert_msg(strstr(dropped, name), "%s is missing", name);
	}
}
END_TEST

static const struct {
	enum call_rule_kind kind;
	const char *value, *complaint;
} mistakes[] = {
	{ CALL_DENY, "", "is missing" },
	{ CALL_DENY, "read,,write", "is missing" },
	{ CALL_DENY, "opne", "'open'" },
	{ CALL_DENY, "net", "'@net'" },
	{ CALL_DENY, "unknown", "unknown system call" },
	{ CALL_DENY, "@proces", "'@process'" },
	{ CALL_DENY, "read:", "not an errno" },
	{ CALL_DENY, "read:0", "not an errno" },
	{ CALL_DENY, "read:512", "not an errno" },
	{ CALL_DENY, "read:ENOEN", "'ENOENT'" },
	{ CALL_KILL, "read:EPERM", "unknown system call" },
	{ CALL_FAKE, "read", "CALLS:VALUE" },
	{ CALL_FAKE, "read:1x", "not a whole number" },
	{ CALL_FAKE, "read:99999999999999999999", "64 bits" },
	{ CALL_SET_ARG, "mkdir", "CALL:N=VALUE" },
	{ CALL_SET_ARG, "mkdir:2", "CALL:N=VALUE" },
	{ CALL_SET_ARG, "mkdir:0=1", "no argument 0" },
	{ CALL_SET_ARG, "mkdir:3=1", "it takes 2" },
	{ CALL_SET_ARG, "@file:1=1", "unknown system call" },
	{ CALL_REDIRECT, "old", "OLD=NEW" },
	{ CALL_REDIRECT, "=new", "OLD=NEW" },
};

START_TEST(a_mistake_is_named_and_adds_no_rule)
{
	struct call_rules *rules = call_rules_new();

	ck_assert_int_lt(call_rules_add(rules, mistakes[_i].kind, mistakes[_i].value), 0);
	ck_assert_msg(strstr(error_message(), mistakes[_i].complaint), "said: %s", error_message());
	ck_assert_uint_eq(rules->kinds, 0);
	call_rules_free(rules);
}
END_TEST

static const struct {
	const char *value;
	enum call_rule_kind kind;
	bool count_refusals, attaches;
} needs[] = {
	{ "unlink,@net:EACCES", CALL_DENY, false, false },
	{ "unlink", CALL_DENY, true, true },
	{ "execve", CALL_DENY, false, true },
	{ "sync:0", CALL_FAKE, true, false },
	{ "sync:-EIO", CALL_FAKE, false, false },
	{ "getuid:1", CALL_FAKE, false, true },
	{ "unlink", CALL_KILL, false, true },
	{ "execve,write", CALL_ONLY, false, false },
	{ "read", CALL_ONLY, false, true },
};

START_TEST(the_tracer_attaches_only_for_what_bpf_cannot_do)
{
	struct call_rules *rules = call_rules_new();
	struct tracer_config config = { .rules = rules,
					.count_refusals = needs[_i].count_refusals };
	AUTO(plan_release) struct plan plan = { 0 };

	ck_assert_int_eq(call_rules_add(rules, needs[_i].kind, needs[_i].value), 0);
	plan_make(&config, &plan);
	ck_assert_int_eq(plan.attaches, needs[_i].attaches);
	call_rules_free(rules);
}
END_TEST

Suite *unit_suite(void)
{
	Suite *suite = suite_create("call rules");
	TCase *tcase = tcase_create("call rules");

	tcase_add_test(tcase, the_table_agrees_with_libseccomp);
	tcase_add_test(tcase, the_table_lacks_only_calls_that_kernels_have_dropped);
	tcase_add_loop_test(tcase, a_mistake_is_named_and_adds_no_rule, 0, ARRAY_SIZE(mistakes));
	tcase_add_loop_test(tcase, the_tracer_attaches_only_for_what_bpf_cannot_do, 0,
			    ARRAY_SIZE(needs));
	suite_add_tcase(suite, tcase);
	return suite;
}
