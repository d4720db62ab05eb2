#include "launcher/remedies.h"

#include <fcntl.h>
#include <stdbool.h>

#include "common/error.h"
#include "common/escape.h"
#include "common/scope.h"
#include "launcher/limits/figures.h"

static bool setting_is(const char *path, uint64_t value)
{
	uint64_t figure;

	return read_figure(AT_FDCWD, path, "", &figure) == 0 && figure == value;
}

static void for_fuse_device(int rc)
{
	if (rc == -EACCES)
		error_hint("Open it to all users, as most systems do: sudo chmod 666 /dev/fuse");
	else if (rc != -EPERM)
		error_hint("Load the driver: sudo modprobe fuse");
	error_hint("In a container, pass --device /dev/fuse.");
}

/* The profile names the program by its path, and the one we ship knows only the usual two. */
static void for_apparmor(void)
{
	AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *word = escape_shell_word(program ? program : "/usr/bin/unionjail");

	error_hint("AppArmor restricts user namespaces here. Exempt this program:");
	error_hint(
		"echo 'abi <abi/4.0>, profile unionjail \"'%s'\" flags=(unconfined) { userns, }' | "
		"sudo tee /etc/apparmor.d/unionjail && "
		"sudo apparmor_parser -r /etc/apparmor.d/unionjail",
		word);
}

static void for_namespaces(int rc)
{
	if (rc == -ENOSPC)
		error_hint("User namespaces are switched off, or all in use: "
			   "sudo sysctl user.max_user_namespaces=16384");
	else if (rc == -EINVAL)
		error_hint("This takes a kernel built with CONFIG_USER_NS.");
	else if (setting_is("/proc/sys/kernel/unprivileged_userns_clone", 0))
		error_hint("User namespaces are for root only here: "
			   "sudo sysctl kernel.unprivileged_userns_clone=1");
	else if (setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", 1))
		for_apparmor();
	else
		error_hint("A chroot, a jail or a container can forbid user namespaces. In a "
			   "container, "
			   "pass --security-opt seccomp=unconfined --security-opt "
			   "apparmor=unconfined.");
}

static void for_mounts(int rc)
{
	if (rc == -ENODEV)
		error_hint("Load the driver: sudo modprobe fuse");
	else if (rc == -ENOSPC)
		error_hint("The host has run out of namespaces: see sysctl user");
	else if (rc == -EPERM || rc == -EACCES)
		for_namespaces(rc);
	else if (rc == -ENOSYS)
		error_hint("This takes Linux 6.1 or later, and no seccomp filter around us.");
}

static void for_proc(int rc)
{
	if (rc == -EPERM)
		error_hint("The kernel refuses a new /proc while parts of the old one are masked. "
			   "Pass "
			   "--security-opt systempaths=unconfined to Docker, or "
			   "--security-opt unmask=ALL to Podman.");
}

static void for_seccomp(int rc)
{
	if (rc == -EINVAL || rc == -ENOSYS)
		error_hint("This takes a kernel built with CONFIG_SECCOMP_FILTER.");
	else if (rc == -EPERM)
		error_hint("In a container, pass --security-opt seccomp=unconfined.");
}

static void for_ptrace(int rc)
{
	static const char scope[] = "/proc/sys/kernel/yama/ptrace_scope";

	if (setting_is(scope, 3))
		error_hint("Yama forbids ptrace until the next boot. "
			   "Set kernel.yama.ptrace_scope=1 in /etc/sysctl.d, and reboot.");
	else if (rc == -EPERM)
		error_hint("A process has one tracer, so do not run under strace -f or a debugger. "
			   "In a container, pass --security-opt seccomp=unconfined.");
	if (setting_is(scope, 2))
		error_hint("Yama restricts ptrace here: sudo sysctl kernel.yama.ptrace_scope=1");
}

int remedy(enum need need, int rc)
{
	static void (*const advisers[])(int rc) = {
		[NEED_FUSE_DEVICE] = for_fuse_device, [NEED_USER_NAMESPACE] = for_namespaces,
		[NEED_MOUNTS] = for_mounts,	      [NEED_PROC] = for_proc,
		[NEED_SECCOMP] = for_seccomp,	      [NEED_PTRACE] = for_ptrace,
	};

	advisers[need](rc);
	return rc;
}
