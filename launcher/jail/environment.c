#include "launcher/jail/environment.h"

#include <string.h>

#include "common/alloc.h"
#include "common/scope.h"

/* Who the user is and how they like text shown. None of these holds a secret or leads to one. */
static const char *const allowed[] = {
	"PATH",		  "HOME",
	"USER",		  "LOGNAME",
	"SHELL",	  "TERM",
	"COLORTERM",	  "NO_COLOR",
	"COLUMNS",	  "LINES",
	"LS_COLORS",	  "LANG",
	"LANGUAGE",	  "TZ",
	"EDITOR",	  "VISUAL",
	"PAGER",	  "LC_ALL",
	"LC_ADDRESS",	  "LC_COLLATE",
	"LC_CTYPE",	  "LC_IDENTIFICATION",
	"LC_MEASUREMENT", "LC_MESSAGES",
	"LC_MONETARY",	  "LC_NAME",
	"LC_NUMERIC",	  "LC_PAPER",
	"LC_TELEPHONE",	  "LC_TIME",
};

static const char *const admin_directories[] = { "/usr/local/sbin", "/usr/sbin", "/sbin" };

static int inherit(char **inherited, const char *name)
{
	size_t length = strlen(name);

	for (; inherited && *inherited; inherited++)
		if (strncmp(*inherited, name, length) == 0 && (*inherited)[length] == '=')
			return putenv(*inherited) ? -ENOMEM : 0;
	return 0;
}

/* Package managers refuse to work unless they find ldconfig and its like. */
static int look_like_root(void)
{
	int rc = SYS(setenv("USER", "root", true));

	if (rc == 0)
		rc = SYS(setenv("LOGNAME", "root", true));
	for (size_t i = 0; rc == 0 && i < ARRAY_SIZE(admin_directories); i++) {
		AUTO_FREE char *present = xformat(":%s:", getenv("PATH"));
		AUTO_FREE char *wanted = xformat(":%s:", admin_directories[i]);
		AUTO_FREE char *longer = xformat("%s%s", present + 1, admin_directories[i]);

		if (!strstr(present, wanted))
			rc = SYS(setenv("PATH", longer, true));
	}
	return rc;
}

int environment_apply(const struct options *options)
{
	char **inherited = environ;
	int rc = 0;

	environ = NULL;
	for (char **entry = inherited; rc == 0 && options->keep_env && entry && *entry; entry++)
		rc = putenv(*entry) ? -ENOMEM : 0;
	for (size_t i = 0; rc == 0 && i < ARRAY_SIZE(allowed); i++)
		rc = inherit(inherited, allowed[i]);
	if (rc == 0)
		rc = SYS(setenv("PATH", DEFAULT_PATH, false));
	if (rc == 0)
		rc = SYS(setenv("PWD", options->chdir, true));
	if (rc == 0 && options->root)
		rc = look_like_root();
	for (size_t i = 0; rc == 0 && i < options->env.count; i++) {
		char *entry = options->env.items[i];

		if (strchr(entry, '='))
			rc = putenv(entry) ? -ENOMEM : 0;
		else
			rc = inherit(inherited, entry);
	}
	return rc;
}
