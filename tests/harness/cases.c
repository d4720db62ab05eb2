/*
 * Turns end-to-end files into Check suites: cases RUN_CASE SHARE SHARES FILE...
 *
 * A shell function test_NAME runs as root and as an ordinary user, root_test_NAME and
 * user_test_NAME as only that one. ONLY=TEXT keeps the cases whose "WHO:FUNCTION" contains TEXT.
 * Of those it runs every SHARES-th, from number SHARE, so that several runners can divide them.
 */
#include <check.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MAX_CASES = 2048,
	NAME_SIZE = 160
};

static char *run_case;
static struct shell_case {
	char *file;
	char who[8], function[NAME_SIZE], label[NAME_SIZE + 8];
} cases[MAX_CASES];
static int case_count, skipped;
static long share, shares, matched;

START_TEST(holds)
{
	struct shell_case *this = &cases[_i];
	char *argv[] = { run_case, this->who, this->file, this->function, NULL };
	pid_t pid;
	int status;

	ck_assert_int_eq(posix_spawn(&pid, run_case, NULL, NULL, argv, environ), 0);
	ck_assert_int_eq(waitpid(pid, &status, 0), pid);
	ck_assert_msg(status == 0, "failed; its output is above");
}
END_TEST

static void add_case(Suite *suite, char *file, const char *who, const char *function)
{
	struct shell_case *this = &cases[case_count];
	const char *only = getenv("ONLY");

	if (case_count == MAX_CASES)
		abort();
	this->file = file;
	snprintf(this->who, sizeof(this->who), "%s", who);
	snprintf(this->function, sizeof(this->function), "%s", function);
	snprintf(this->label, sizeof(this->label), "%s:%s", who, function);
	if (only && !strstr(this->label, only))
		return;
	if (strcmp(who, "root") == 0 && geteuid() != 0) {
		skipped++;
		return;
	}
	if (matched++ % shares != share)
		return;

	TCase *tcase = tcase_create(this->label);
	/* run-case holds the time limit, since it can also clean up. */
	tcase_set_timeout(tcase, 0);
	tcase_add_loop_test(tcase, holds, case_count, case_count + 1);
	suite_add_tcase(suite, tcase);
	case_count++;
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static Suite *suite_of(char *file)
{
	Suite *suite = suite_create(file);
	FILE *source = fopen(file, "re");
	char line[NAME_SIZE];

	if (!source) {
		perror(file);
		exit(EXIT_FAILURE);
	}
	while (fgets(line, sizeof(line), source)) {
		char *end = strstr(line, "() {");

		if (!end)
			continue;
		*end = '\0';
		if (starts_with(line, "test_") || starts_with(line, "root_test_"))
			add_case(suite, file, "root", line);
		if (starts_with(line, "test_") || starts_with(line, "user_test_"))
			add_case(suite, file, "user", line);
	}
	fclose(source);
	return suite;
}

int main(int argc, char **argv)
{
	SRunner *runner = srunner_create(NULL);

	run_case = argv[1];
	share = strtol(argv[2], NULL, 10);
	shares = strtol(argv[3], NULL, 10);
	for (int i = 4; i < argc; i++)
		srunner_add_suite(runner, suite_of(argv[i]));
	srunner_run_all(runner, CK_ENV);
	if (skipped && share == 0)
		printf("Skipped %d cases that need root.\n", skipped);

	bool passed = srunner_ntests_failed(runner) == 0 && matched > 0;
	srunner_free(runner);
	return passed && !(skipped && getenv("CI")) ? EXIT_SUCCESS : EXIT_FAILURE;
}
