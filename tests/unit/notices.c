#include "launcher/report/notices.h"

#include <string.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "tests/harness/unit.h"

static struct notices *server, *run;
static char told[256];
static size_t told_count;

static void set_up(void)
{
	ck_assert_int_eq(notices_new(false, &server), 0);
	ck_assert_int_eq(notices_open(dup(notices_fd(server)), &run), 0);
	notices_begin(run);
}

static void tear_down(void)
{
	notices_free(server);
	notices_free(run);
}

static void note(void *context, const char *path)
{
	size_t length = strlen(told);

	(void)context;
	snprintf(told + length, sizeof(told) - length, "%s ", path);
	told_count++;
}

static bool read_hidden(const struct notices *notices)
{
	told[0] = '\0';
	told_count = 0;
	return notices_each(notices, NOTICE_HIDDEN, note, NULL);
}

static void record_many(int count)
{
	for (int i = 0; i < count; i++) {
		AUTO_FREE char *path = xformat("/path/%d", i);

		notices_record(server, NOTICE_HIDDEN, path);
	}
}

START_TEST(paths_come_once_in_order_and_by_kind)
{
	for (int i = 0; i < 100000; i++) {
		notices_record(server, NOTICE_HIDDEN, "/b");
		notices_record(server, NOTICE_READ_ONLY, "/c");
		notices_record(server, NOTICE_HIDDEN, "/a");
	}
	ck_assert(read_hidden(run));
	ck_assert_str_eq(told, "/b /a ");
	ck_assert(!notices_seen(run, NOTICE_FULL));
}

START_TEST(a_flood_keeps_the_first_paths_and_a_full_layer)
{
	record_many(100000);
	notices_record(server, NOTICE_FULL, "");
	ck_assert(!read_hidden(run));
	ck_assert_int_eq(strncmp(told, "/path/0 /path/1 ", 16), 0);
	ck_assert(notices_seen(run, NOTICE_FULL));
}

START_TEST(each_run_starts_afresh_however_many_came_before)
{
	notices_record(server, NOTICE_FULL, "");
	for (int round = 0; round < 500; round++) {
		notices_begin(run);
		record_many(100);
		ck_assert(read_hidden(run));
		ck_assert_uint_eq(told_count, 100);
		ck_assert_int_eq(strncmp(told, "/path/0 /path/1 ", 16), 0);
		ck_assert(!notices_seen(run, NOTICE_FULL));
	}
}

START_TEST(a_run_that_others_overtook_reads_no_torn_record)
{
	for (int round = 0; round < 500; round++) {
		notices_begin(server);
		record_many(100);
	}
	ck_assert(!read_hidden(run));
	ck_assert_uint_eq(told_count, 0);
}

Suite *unit_suite(void)
{
	Suite *suite = suite_create("notices");
	TCase *cases = tcase_create("notices");

	tcase_add_checked_fixture(cases, set_up, tear_down);
	tcase_set_timeout(cases, 60);
	tcase_add_test(cases, paths_come_once_in_order_and_by_kind);
	tcase_add_test(cases, a_flood_keeps_the_first_paths_and_a_full_layer);
	tcase_add_test(cases, each_run_starts_afresh_however_many_came_before);
	tcase_add_test(cases, a_run_that_others_overtook_reads_no_torn_record);
	suite_add_tcase(suite, cases);
	return suite;
}
