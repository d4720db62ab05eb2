#include "tracer/credentials.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"

void credentials_copy(struct credentials *to, const struct credentials *from)
{
	*to = *from;
	if (from->groups) {
		to->groups = xrealloc(NULL, from->group_count, sizeof(*to->groups));
		memcpy(to->groups, from->groups, from->group_count * sizeof(*to->groups));
	}
}

void credentials_after_exec(struct credentials *credentials)
{
	credentials->user.saved = credentials->user.filesystem = credentials->user.effective;
	credentials->group.saved = credentials->group.filesystem = credentials->group.effective;
	credentials->keeps_privilege = false;
}

void credentials_release(struct credentials *credentials)
{
	free(credentials->groups);
}

bool credentials_privileged(const struct credentials *credentials)
{
	return credentials->user.effective == 0 || credentials->keeps_privilege;
}

static bool holds(const struct ids *ids, uint32_t id)
{
	return id == SAME_ID || id == ids->real || id == ids->effective || id == ids->saved;
}

static bool changes(uint32_t id, uint32_t wanted)
{
	return wanted != SAME_ID && wanted != id;
}

static void assign(struct ids *ids, uint32_t real, uint32_t effective, uint32_t saved)
{
	if (real != SAME_ID)
		ids->real = real;
	if (effective != SAME_ID)
		ids->effective = effective;
	if (saved != SAME_ID)
		ids->saved = saved;
	ids->filesystem = ids->effective;
}

int64_t ids_set(struct ids *ids, bool privileged, const uint32_t wanted[3])
{
	uint32_t id = wanted[0], others = privileged ? id : SAME_ID;

	if (id == SAME_ID)
		return -EINVAL;
	if (!privileged && id != ids->real && id != ids->saved)
		return -EPERM;
	assign(ids, others, id, others);
	return 0;
}

int64_t ids_set_real_effective(struct ids *ids, bool privileged, const uint32_t wanted[3])
{
	uint32_t real = wanted[0], effective = wanted[1];
	bool real_is_held = real == SAME_ID || real == ids->real || real == ids->effective;
	bool saves = real != SAME_ID || (effective != SAME_ID && effective != ids->real);

	if (!privileged && !(real_is_held && holds(ids, effective)))
		return -EPERM;
	assign(ids, real, effective, SAME_ID);
	if (saves)
		ids->saved = ids->effective;
	return 0;
}

int64_t ids_set_each(struct ids *ids, bool privileged, const uint32_t wanted[3])
{
	if (!privileged &&
	    !(holds(ids, wanted[0]) && holds(ids, wanted[1]) && holds(ids, wanted[2])))
		return -EPERM;
	/* A call that changes nothing else leaves the filesystem id alone too. */
	if (wanted[1] != SAME_ID || changes(ids->real, wanted[0]) || changes(ids->saved, wanted[2]))
		assign(ids, wanted[0], wanted[1], wanted[2]);
	return 0;
}

int64_t ids_set_filesystem(struct ids *ids, bool privileged, const uint32_t wanted[3])
{
	uint32_t previous = ids->filesystem;

	if (wanted[0] != SAME_ID && (privileged || holds(ids, wanted[0])))
		ids->filesystem = wanted[0];
	return previous;
}
