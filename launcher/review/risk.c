#include "launcher/review/risk.h"

#include <string.h>

#include "common/paths.h"
#include "common/scope.h"

enum {
	MAX_PLACES = 24
};

/*
 * A place covers all below it. It may lie in any directory, unless it begins with a slash. A "*"
 * stands for the rest of a name.
 */
static const struct {
	const char *why;
	const char *places[MAX_PLACES];
} risks[] = {
	{ "shell start-up file",
	  { ".bashrc*",	 ".bash_profile",    ".bash_login", ".bash_logout", ".bash_aliases",
	    ".profile",	 ".zshrc",	     ".zshenv",	    ".zprofile",    ".zlogin",
	    ".zlogout",	 ".kshrc",	     ".cshrc",	    ".tcshrc",	    ".config/fish",
	    ".envrc",	 "/etc/profile*",    "/etc/bash*",  "/etc/zsh*",    "/etc/fish",
	    "/etc/csh*", "/etc/environment*" } },
	{ "git hook", { ".git/hooks", ".git/modules/*/hooks", ".githooks", ".husky" } },
	{ "git config",
	  { ".git/config*", ".git/commondir", ".git/modules/*/config", ".gitconfig", ".config/git",
	    "/etc/gitconfig" } },
	{ "cron job", { "/etc/cron*", "/etc/anacrontab", "/var/spool/cron", "/var/spool/at*" } },
	{ "systemd unit",
	  { ".config/systemd", ".local/share/systemd", "/etc/systemd", "/lib/systemd",
	    "/usr/lib/systemd", "/usr/local/lib/systemd", "/run/systemd/system" } },
	{ "ssh key or config", { ".ssh", "/etc/ssh" } },
	{ "runs at boot or login",
	  { ".config/autostart", ".config/environment.d", ".xinitrc", ".xprofile", ".xsession*",
	    ".pam_environment", "/etc/xdg/autostart", "/etc/init.d", "/etc/rc*", "/etc/udev",
	    "/lib/udev/rules.d", "/usr/lib/udev/rules.d", "/etc/modprobe.d", "/etc/modules*",
	    "/etc/update-motd.d" } },
	{ "grants privilege",
	  { "/etc/sudoers*", "/etc/doas.conf", "/etc/passwd", "/etc/shadow", "/etc/group",
	    "/etc/gshadow", "/etc/pam.d", "/etc/security", "/etc/polkit-1" } },
	{ "run by other programs",
	  { "/etc/ld.so.preload", "/etc/ld.so.conf*", "/etc/apt/apt.conf*", ".gdbinit", ".vimrc",
	    ".config/nvim", ".emacs*", ".vscode/tasks.json", ".npmrc", ".cargo/config*",
	    "sitecustomize.py", "usercustomize.py" } },
};

/* A link or a renamed directory `stands_in` for every place that would lie below it. */
static bool matches(const char *path, const char *place, bool stands_in)
{
	for (; *place; place++) {
		if (*place == '*')
			path += strcspn(path, "/");
		else if (*place != *path)
			return stands_in && !*path && *place == '/';
		else
			path++;
	}
	return !*path || *path == '/';
}

static const char *risk_at(const char *path, bool stands_in)
{
	for (size_t i = 0; i < ARRAY_SIZE(risks); i++)
		for (const char *const *place = risks[i].places; *place; place++)
			if (**place == *path && matches(path, *place, stands_in))
				return risks[i].why;
	return NULL;
}

const char *change_risk(const struct change *change)
{
	mode_t mode = change->now.st_mode;
	bool stands_in = S_ISLNK(mode) || renames_directory(change);
	const char *suffix = strrchr(path_name(change->path), '.');

	if (change->kind == CHANGE_DELETED || (S_ISDIR(mode) && !stands_in))
		return NULL;
	if (S_ISREG(mode) && (mode & (S_ISUID | S_ISGID)))
		return mode & S_ISUID ? "setuid" : "setgid";
	/* Each new repository has a dozen, which git never runs. */
	if (suffix && strcmp(suffix, ".sample") == 0 && strstr(change->path, ".git/hooks/"))
		return NULL;

	const char *why = risk_at(change->path, stands_in);
	for (const char *slash = change->path; !why && slash; slash = strchr(slash + 1, '/'))
		why = risk_at(slash + 1, stands_in);
	return why;
}
