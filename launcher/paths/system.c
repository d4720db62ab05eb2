/* What --own-files-only leaves of the base: software, and nothing about its users or services. */
#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/paths/defaults.h"

static const char *const software[] = {
	"/bin",
	"/sbin",
	"/lib",
	"/lib32",
	"/lib64",
	"/libx32",
	"/usr/bin",
	"/usr/sbin",
	"/usr/lib",
	"/usr/lib32",
	"/usr/lib64",
	"/usr/libx32",
	"/usr/libexec",
	"/usr/include",
	"/usr/share",
	"/usr/games",
	"/usr/*-linux-*",
	"/usr/local/bin",
	"/usr/local/sbin",
	"/usr/local/lib",
	"/usr/local/lib64",
	"/usr/local/libexec",
	"/usr/local/include",
	"/usr/local/share",
	"/usr/local/go",
	"/nix/store",
	"/gnu/store",
};

static const char *const in_etc[] = {
	"alternatives",	  "ld.so.cache",   "ld.so.conf",      "ld.so.conf.d",
	"ld-musl-*.path", "passwd",	   "selinux/config",  "group",
	"nsswitch.conf",  "hosts",	   "host.conf",	      "resolv.conf",
	"gai.conf",	  "services",	   "protocols",	      "localtime",
	"timezone",	  "locale.alias",  "os-release",      "debian_version",
	"mtab",		  "mime.types",	   "magic",	      "terminfo",
	"inputrc",	  "profile",	   "bash.bashrc",     "shells",
	"fonts",	  "ssl/certs",	   "ssl/cert.pem",    "ssl/openssl.cnf",
	"pki/ca-trust",	  "pki/tls/certs", "crypto-policies", "python[23]*",
	"perl",		  "php",	   "java*",	      "R",
	"ghc*",		  "mono",
};

/* Places where programs create files or look for settings. What they hold stays hidden. */
static const char *const empty[] = { "/tmp",	 "/var/tmp", "/run",
				     "/var/run", "/usr/etc", "/usr/local/etc" };

void show_system(struct path_rules *rules)
{
	for (size_t i = 0; i < ARRAY_SIZE(software); i++)
		path_rules_add(rules, PATH_READ, xstrdup(software[i]));
	for (size_t i = 0; i < ARRAY_SIZE(in_etc); i++)
		path_rules_add(rules, PATH_READ, path_join("/etc", in_etc[i]));
	for (size_t i = 0; i < ARRAY_SIZE(empty); i++)
		path_rules_add(rules, PATH_SHOW, xstrdup(empty[i]));
}
