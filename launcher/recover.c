#include "launcher/recover.h"

#include "common/error.h"
#include "common/scope.h"
#include "launcher/commit/conclude.h"

static int recover_named(const char *name)
{
	AUTO_STORED(jail);

	return stored_open(&jail, name, STORE_EXCLUSIVE) ?: recover_jail(&jail);
}

static void recover_or_warn(const char *name)
{
	int rc = recover_named(name);

	/* Another command is at it. */
	if (rc < 0 && rc != -EBUSY)
		error_print("unionjail", rc);
}

void recover_commits(void)
{
	transaction_each_abandoned(recover_or_warn);
}

int recover_and_open(struct stored *jail, const char *name, enum store_access access)
{
	recover_commits();

	/* A command that was killed a moment ago may have looked alive until we had the lock. */
	int rc = stored_open(jail, name, access);
	if (rc == -EUCLEAN)
		return recover_named(name) ?: stored_open(jail, name, access);
	return rc == 0 && access != STORE_SHARED ? recover_jail(jail) : rc;
}
