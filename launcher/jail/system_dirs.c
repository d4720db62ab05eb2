#include "launcher/jail/system_dirs.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "common/error.h"
#include "common/mounts.h"
#include "common/scope.h"
#include "common/tree.h"
#include "common/units.h"
#include "launcher/jail/mounting.h"
#include "launcher/remedies.h"

/* In /sys. Masks are copies of these. */
#define EMPTY_DIRECTORY "fs/cgroup"
#define EMPTY_FILE "fs/.empty"

enum {
	INERT = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC
};

/* For a tmpfs that holds only mount points. */
static const struct tmpfs_caps SMALL = { MIB, 4096 };

static const char *const devices[] = { "null", "zero", "full", "random", "urandom", "tty" };

static const struct {
	const char *name, *target;
} device_links[] = {
	{ "fd", "/proc/self/fd" },	 { "stdin", "/proc/self/fd/0" },
	{ "stdout", "/proc/self/fd/1" }, { "stderr", "/proc/self/fd/2" },
	{ "ptmx", "pts/ptmx" },
};

/* What C libraries, language runtimes and lscpu read. */
static const char *const sys_parts[] = { "devices/system", "kernel/mm" };

static const char *const proc_controls[] = { "sys", "sysrq-trigger", "irq", "bus", "fs" };

static const char *const proc_secrets[] = {
	"proc/kcore",	   "proc/keys",	       "proc/key-users",     "proc/kallsyms",
	"proc/timer_list", "proc/timer_stats", "proc/latency_stats", "proc/sched_debug",
	"proc/acpi",	   "proc/asound",      "proc/scsi",
};

/* Show each of `names` in the host's `host_dir` at the same name in `dir`, if the host has it. */
static int borrow(const char *host_dir, int dir, const char *const *names, size_t count,
		  bool directories)
{
	AUTO_CLOSE int host = SYS(open(host_dir, O_PATH | O_DIRECTORY | O_CLOEXEC));
	int rc = host;

	for (size_t i = 0; rc >= 0 && i < count; i++) {
		if (faccessat(host, names[i], F_OK, 0) < 0)
			continue;
		rc = mounting_make_point(dir, names[i], directories);
		if (rc == 0)
			rc = mounting_bind(host, names[i], dir, names[i], INERT);
	}
	return rc < 0 && host != -ENOENT ? rc : 0;
}

static int mount_terminals(int dev)
{
	static const char *const settings[] = { "source=devpts", "ptmxmode=0666", "mode=0620",
						"max=256", NULL };
	AUTO_CLOSE int tree =
		detached_new("devpts", settings, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC);
	int rc = mounting_make_point(dev, "pts", true);

	return rc < 0 ? rc : mounting_attach(tree, dev, "pts");
}

static int mount_shared_memory(int dev, struct tmpfs_caps caps)
{
	int rc = mounting_make_point(dev, "shm", true);
	AUTO_CLOSE int shm = rc < 0 ? rc : mounting_tmpfs(dev, "shm", 01777, caps);

	return shm < 0 ? shm : 0;
}

int system_mount_dev(int root, struct tmpfs_caps scratch)
{
	AUTO_CLOSE int dev = mounting_tmpfs(root, "dev", 0755, SMALL);
	int rc = dev < 0 ? dev : borrow("/dev", dev, devices, ARRAY_SIZE(devices), false);

	for (size_t i = 0; rc == 0 && i < ARRAY_SIZE(device_links); i++)
		rc = SYS(symlinkat(device_links[i].target, dev, device_links[i].name));
	if (rc == 0)
		rc = mount_terminals(dev);
	if (rc == 0)
		rc = mount_shared_memory(dev, scratch);
	return rc < 0 ? fail(rc, "cannot mount the jail's /dev") : 0;
}

int system_mount_sys(int root)
{
	AUTO_CLOSE int sys = mounting_tmpfs(root, "sys", 0755, SMALL);
	int rc = sys < 0 ? sys : borrow("/sys", sys, sys_parts, ARRAY_SIZE(sys_parts), true);

	if (rc == 0)
		rc = mounting_make_point(sys, EMPTY_DIRECTORY, true);
	if (rc == 0)
		rc = mounting_make_point(sys, EMPTY_FILE, false);
	if (rc == 0)
		rc = mounting_make_read_only(sys, "");
	return rc < 0 ? fail(rc, "cannot mount the jail's /sys") : 0;
}

int system_mount_proc(int root)
{
	static const char *const settings[] = { "source=proc", NULL };
	AUTO_CLOSE int tree = detached_new(
		"proc", settings, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC);
	if (tree < 0)
		return remedy(NEED_PROC, fail(tree, "cannot make a /proc for the jail"));

	int rc = mounting_attach(tree, root, "proc");
	return rc < 0 ? fail(rc, "cannot mount the jail's /proc") : 0;
}

static int mask(int root, const char *path, const char *file)
{
	AUTO_CLOSE int point = open_beneath(root, path, O_PATH);
	struct stat masked;

	if (point < 0)
		return point;
	if (fstat(point, &masked) < 0)
		return negative_errno();
	return mounting_bind(root, S_ISDIR(masked.st_mode) ? "sys/" EMPTY_DIRECTORY : file, root,
			     path, INERT | MOUNT_ATTR_NODEV);
}

/* A device on a nodev mount does not open, whereas an empty file would pass for the real one. */
int system_mask(int root, const char *path)
{
	return mask(root, path, "dev/null");
}

int system_cover_proc(int root)
{
	AUTO_CLOSE int proc = open_beneath(root, "proc", O_PATH | O_DIRECTORY);

	for (size_t i = 0; i < ARRAY_SIZE(proc_controls); i++) {
		int rc = mounting_bind(proc, proc_controls[i], proc, proc_controls[i], INERT);

		if (rc < 0 && rc != -ENOENT)
			return fail(rc, "cannot cover /proc/%s", proc_controls[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(proc_secrets); i++) {
		int rc = mask(root, proc_secrets[i], "sys/" EMPTY_FILE);

		if (rc < 0 && rc != -ENOENT)
			return fail(rc, "cannot cover /%s", proc_secrets[i]);
	}
	return 0;
}
