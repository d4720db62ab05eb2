#include "launcher/paths/home.h"

#include <pwd.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"

static char *home_of(const struct passwd *account)
{
	return account && account->pw_dir[0] == '/' ? xstrdup(account->pw_dir) : NULL;
}

char *home_directory(void)
{
	const char *home = getenv("HOME");

	return home && home[0] == '/' ? xstrdup(home) : home_of(getpwuid(getuid()));
}

int expand_tilde(const char *typed, char **path)
{
	size_t length = strcspn(typed, "/");
	AUTO_FREE char *home = NULL;

	if (typed[0] == '~' && length == 1) {
		home = home_directory();
		if (!home)
			return refuse(-ENOENT, "cannot expand '%s': HOME is not set", typed);
	} else if (typed[0] == '~') {
		/* With no such user it is a plain name, as in a shell. */
		AUTO_FREE char *user = xstrndup(typed + 1, length - 1);

		home = home_of(getpwnam(user));
	}
	*path = home ? xformat("%s%s", home, typed + length) : xstrdup(typed);
	return 0;
}
