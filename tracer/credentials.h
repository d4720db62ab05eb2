/* The ids that a task under --root believes it has, changed by the rules of credentials(7). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As an argument: leave that id as it is. */
#define SAME_ID UINT32_MAX

struct ids {
	uint32_t real, effective, saved, filesystem;
};

/* All zeros is root. */
struct credentials {
	struct ids user, group;
	uint32_t *groups;
	size_t group_count;
	/* PR_SET_KEEPCAPS: the task stays privileged under another user id. */
	bool keeps_privilege;
};

void credentials_copy(struct credentials *to, const struct credentials *from);
void credentials_after_exec(struct credentials *credentials);
void credentials_release(struct credentials *credentials);
bool credentials_privileged(const struct credentials *credentials);

/* setuid, setreuid, setresuid and setfsuid, or the same for groups. Each returns as they do. */
typedef int64_t id_setter(struct ids *ids, bool privileged, const uint32_t wanted[3]);
id_setter ids_set, ids_set_real_effective, ids_set_each, ids_set_filesystem;
