#include "unionfuse/base/matcher.h"

#include <string.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "tests/harness/unit.h"

static int read_link(void *context, const char *path, char **target)
{
	static const char *const links[][2] = {
		{ "/lib", "usr/lib" },
		{ "/home/u/.ssh", "../../dot[s]/ssh" },
		{ "/loop", "/loop" },
	};

	(void)context;
	for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
		if (strcmp(path, links[i][0]) == 0) {
			*target = xstrdup(links[i][1]);
			return 0;
		}
	}
	return -EINVAL;
}

static const struct path_rule rules[] = {
	{ PATH_HIDE, "/home/u/.ssh" },	  { PATH_ALLOW, "/home/u/.ssh/known_hosts" },
	{ PATH_ALLOW, "/home/u" },	  { PATH_HIDE, "/home/u/work/**/*.pem" },
	{ PATH_SEAL, "/home/u/state" },	  { PATH_ALLOW, "/home/u/state/jail" },
	{ PATH_READ, "/lib/libc.so" },	  { PATH_SHOW, "/etc" },
	{ PATH_HIDE, "/loop/x" },	  { PATH_HIDE, "/home/u/star\\*" },
	{ PATH_READ_ONLY, "/home/u/ro" },
};

static struct verdict judge(const char *path)
{
	struct pattern *root = matcher_compile(rules, ARRAY_SIZE(rules), read_link, NULL);
	struct match match = match_root(root, true);
	AUTO_FREE char *copy = xstrdup(path + 1);

	for (char *rest = copy, *name; (name = strsep(&rest, "/"));) {
		struct match next = match_step(&match, name);

		match_release(&match);
		match = next;
	}
	match_release(&match);
	matcher_free(root);
	return match.verdict;
}

static const struct {
	const char *path;
	bool is_directory, shows;
} sights[] = {
	{ "/home", true, true },
	{ "/home", false, false },
	{ "/home/other", true, false },
	{ "/home/u/notes", false, true },
	{ "/home/u/.ssh/id", false, false },
	{ "/home/u/.ssh/known_hosts", false, true },
	{ "/dot[s]/ssh/id", false, false },
	{ "/dot[s]/ssh/known_hosts", false, true },
	{ "/home/u/work/key.pem", false, false },
	{ "/home/u/work/a/b/.key.pem", false, false },
	{ "/home/u/work/a/key.pem.txt", false, true },
	{ "/home/u/key.pem", false, true },
	{ "/home/u/state/jail", true, false },
	{ "/lib", false, true },
	{ "/usr/lib/libc.so", false, true },
	{ "/usr/lib/libm.so", false, false },
	{ "/etc", true, true },
	{ "/etc/passwd", false, false },
	{ "/home/u/star*", false, false },
	{ "/home/u/start", false, true },
};

START_TEST(the_deepest_rule_decides_what_shows)
{
	ck_assert_msg(verdict_shows(judge(sights[_i].path), sights[_i].is_directory) ==
			      sights[_i].shows,
		      "%s", sights[_i].path);
}
END_TEST

START_TEST(only_what_is_allowed_may_change)
{
	ck_assert(judge("/usr/lib/libc.so").frozen);
	ck_assert(!judge("/home/u/notes").frozen);
	ck_assert(!judge("/home/u/notes").read_only);
	ck_assert(judge("/home/u/ro/deep/file").read_only);
}
END_TEST

Suite *unit_suite(void)
{
	Suite *suite = suite_create("path rules");
	TCase *tcase = tcase_create("matching");

	tcase_add_loop_test(tcase, the_deepest_rule_decides_what_shows, 0, ARRAY_SIZE(sights));
	tcase_add_test(tcase, only_what_is_allowed_may_change);
	suite_add_tcase(suite, tcase);
	return suite;
}
