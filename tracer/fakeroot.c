#include "tracer/fakeroot.h"

#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/alloc.h"
#include "common/scope.h"

struct request {
	struct credentials *credentials;
	/* The user or the group ids, as the call has it. */
	struct ids *ids;
	struct memory *memory;
	const uint64_t *args;
};

static int64_t get_real(const struct request *request)
{
	return request->ids->real;
}

static int64_t get_effective(const struct request *request)
{
	return request->ids->effective;
}

static int64_t get_each(const struct request *request)
{
	uint32_t ids[] = { request->ids->real, request->ids->effective, request->ids->saved };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (!memory_write(request->memory, request->args[i], &ids[i], sizeof(ids[i])))
			return -EFAULT;
	return 0;
}

static int64_t get_groups(const struct request *request)
{
	const struct credentials *credentials = request->credentials;
	int room = (int)request->args[0], count = (int)credentials->group_count;

	if (room == 0)
		return count;
	if (room < count)
		return -EINVAL;
	if (!memory_write(request->memory, request->args[1], credentials->groups,
			  credentials->group_count * sizeof(uint32_t)))
		return -EFAULT;
	return count;
}

static int64_t set_groups(const struct request *request)
{
	struct credentials *credentials = request->credentials;
	size_t count = (uint32_t)request->args[0];

	if (!credentials_privileged(credentials))
		return -EPERM;
	if (count > NGROUPS_MAX)
		return -EINVAL;

	AUTO_FREE uint32_t *groups = xrealloc(NULL, count, sizeof(*groups));
	if (!memory_read(request->memory, request->args[1], groups, count * sizeof(*groups)))
		return -EFAULT;
	free(credentials->groups);
	credentials->groups = take_pointer(&groups);
	credentials->group_count = count;
	return 0;
}

static const struct identity_call {
	int number;
	bool for_group;
	/* One or the other. */
	int64_t (*answer)(const struct request *request);
	id_setter *set;
} identity_calls[] = {
	{ SYS_getuid, false, get_real, NULL },
	{ SYS_getgid, true, get_real, NULL },
	{ SYS_geteuid, false, get_effective, NULL },
	{ SYS_getegid, true, get_effective, NULL },
	{ SYS_getresuid, false, get_each, NULL },
	{ SYS_getresgid, true, get_each, NULL },
	{ SYS_getgroups, true, get_groups, NULL },
	{ SYS_setgroups, true, set_groups, NULL },
	{ SYS_setuid, false, NULL, ids_set },
	{ SYS_setgid, true, NULL, ids_set },
	{ SYS_setreuid, false, NULL, ids_set_real_effective },
	{ SYS_setregid, true, NULL, ids_set_real_effective },
	{ SYS_setresuid, false, NULL, ids_set_each },
	{ SYS_setresgid, true, NULL, ids_set_each },
	{ SYS_setfsuid, false, NULL, ids_set_filesystem },
	{ SYS_setfsgid, true, NULL, ids_set_filesystem },
};

static const struct identity_call *identity_call(const struct syscall *syscall)
{
	for (size_t i = 0; i < ARRAY_SIZE(identity_calls); i++)
		if (identity_calls[i].number == syscall->number)
			return &identity_calls[i];
	return NULL;
}

static int64_t emulate(const struct identity_call *known, struct credentials *credentials,
		       struct memory *memory, const uint64_t *args)
{
	struct ids *ids = known->for_group ? &credentials->group : &credentials->user;
	const uint32_t wanted[] = { (uint32_t)args[0], (uint32_t)args[1], (uint32_t)args[2] };

	if (known->set)
		return known->set(ids, credentials_privileged(credentials), wanted);
	return known->answer(&(struct request){ credentials, ids, memory, args });
}

bool fake_root_concerns(const struct syscall *syscall)
{
	return identity_call(syscall) || syscall->family == FAMILY_CHOWN ||
	       syscall->family == FAMILY_MKNOD || syscall->family == FAMILY_SETXATTR ||
	       syscall->number == SYS_capset || syscall->number == SYS_prctl;
}

static enum pretence enter_prctl(struct credentials *credentials, const struct call *call)
{
	int option = (int)call->args[0];

	if (option == PR_SET_KEEPCAPS)
		credentials->keeps_privilege = call->args[1] != 0;
	if (option == PR_SET_KEEPCAPS || option == PR_SET_SECUREBITS || option == PR_CAPBSET_DROP ||
	    option == PR_CAP_AMBIENT)
		return PRETEND_SUCCESS;
	return PRETEND_NOTHING;
}

/* The name must exist, for the chown and chmod that follow. No device would open here anyway. */
static enum pretence enter_mknod(struct call *call)
{
	uint64_t *mode = &call->args[find_arg(call->syscall, ARG_NODE_MODE, 0)];

	if (!S_ISCHR(*mode) && !S_ISBLK(*mode))
		return PRETEND_NOTHING;
	*mode = S_IFREG | (*mode & ALLPERMS);
	return PRETEND_DEVICE;
}

static enum pretence enter_setxattr(struct memory *memory, const struct call *call)
{
	char name[XATTR_NAME_MAX + 1];
	uint64_t address = call->args[find_arg(call->syscall, ARG_STRING, 0)];

	if (memory_read_string(memory, address, name, sizeof(name)) < 0)
		return PRETEND_NOTHING;
	return strcmp(name, "security.capability") == 0 ? PRETEND_SUCCESS : PRETEND_NOTHING;
}

enum pretence fake_root_enter(struct credentials *credentials, struct memory *memory,
			      struct call *call, int64_t *result)
{
	const struct identity_call *known = identity_call(call->syscall);

	if (known) {
		*result = emulate(known, credentials, memory, call->args);
		return PRETEND_RESULT;
	}
	/* Even without privilege: the ids that the task takes for its own may be unmapped. */
	if (call->syscall->family == FAMILY_CHOWN)
		return PRETEND_SUCCESS;
	if (!credentials_privileged(credentials))
		return PRETEND_NOTHING;
	if (call->syscall->family == FAMILY_MKNOD)
		return enter_mknod(call);
	if (call->syscall->family == FAMILY_SETXATTR)
		return enter_setxattr(memory, call);
	return call->number == SYS_prctl ? enter_prctl(credentials, call) : PRETEND_SUCCESS;
}

bool fake_root_forgives(const struct call *call, int64_t result)
{
	/* chown says EINVAL of an unmapped id, and only after it has found the file. */
	bool unmapped = result == -EINVAL && call->syscall->family == FAMILY_CHOWN;

	return result == -EPERM || unmapped;
}
