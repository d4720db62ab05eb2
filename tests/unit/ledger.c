#include "unionfuse/ledger.h"

#include <sys/mman.h>

#include "common/scope.h"
#include "tests/harness/unit.h"

static const struct stamp older = { 1, 2, -3, 4, 0100644 }, newer = { 5, 6, 7, 8, 040755 };

START_TEST(the_last_line_for_a_path_stands)
{
	AUTO_CLOSE int fd = memfd_create("ledger", 0);
	struct ledger *ledger;

	ck_assert_int_eq(ledger_append(fd, "/a b\n", &newer), 0);
	ck_assert_int_eq(ledger_append(fd, "/a b\n", &older), 0);
	ck_assert_int_eq(ledger_load(fd, &ledger), 0);
	ck_assert(stamp_equal(ledger_find(ledger, "/a b\n"), &older));
	ck_assert_ptr_null(ledger_find(ledger, "/a"));
	ledger_free(ledger);
}
END_TEST

START_TEST(a_torn_line_vouches_for_nothing_and_harms_no_other)
{
	AUTO_CLOSE int fd = memfd_create("ledger", 0);
	struct ledger *ledger;

	ck_assert_int_eq(ledger_append(fd, "/abc", &older), 0);
	ck_assert_int_eq(ftruncate(fd, lseek(fd, -_i, SEEK_END)), 0);
	ck_assert_int_eq(ledger_append(fd, "/next", &newer), 0);
	ck_assert_int_eq(ledger_load(fd, &ledger), 0);
	ck_assert_ptr_null(ledger_find(ledger, "/abc"));
	ck_assert_ptr_null(ledger_find(ledger, "/ab"));
	ck_assert(stamp_equal(ledger_find(ledger, "/next"), &newer));
	ledger_free(ledger);
}
END_TEST

Suite *unit_suite(void)
{
	Suite *suite = suite_create("ledger");
	TCase *tcase = tcase_create("lines");

	tcase_add_test(tcase, the_last_line_for_a_path_stands);
	tcase_add_loop_test(tcase, a_torn_line_vouches_for_nothing_and_harms_no_other, 1, 34);
	suite_add_tcase(suite, tcase);
	return suite;
}
