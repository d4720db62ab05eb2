#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "launcher/commands.h"
#include "launcher/commit/commit.h"
#include "launcher/commit/conclude.h"
#include "launcher/review/copy.h"
#include "launcher/review/diff.h"
#include "launcher/review/question.h"
#include "launcher/screen.h"
#include "launcher/then.h"

enum {
	/* An answer's result when the question is still open. */
	ASK_AGAIN = 256
};

int then_check(enum then then, const struct view *view)
{
	if (then == THEN_COMMIT)
		return check_committable(view);
	if (then != THEN_ASK)
		return 0;

	AUTO_FCLOSE FILE *terminal = question_open();
	if (terminal)
		return 0;
	error_hint("Without a terminal, use --name and review the changes afterwards.");
	return -ENOTTY;
}

static int copy_ledger(int from, int to)
{
	AUTO_FREE char *lines = NULL;
	ssize_t length = read_all(from, SIZE_MAX, &lines);

	return length < 0 ? (int)length : write_all(to, lines, (size_t)length);
}

/* With no name, under one made of the time. */
static int keep(const struct jail_files *files, const char *name, struct stored *jail)
{
	char dated[32];

	strftime(dated, sizeof(dated), "run-%Y%m%d-%H%M%S", localtime(&(time_t){ time(NULL) }));

	int rc = name ? stored_create(jail, name, files->view)
		      : stored_create_like(jail, dated, files->view);
	if (rc < 0)
		return rc;
	rc = copy_ledger(files->ledger_fd, jail->files.ledger_fd)
		     ?: copy_tree(files->upper_fd, jail->files.upper_fd);
	if (rc == 0)
		return 0;
	store_remove(jail->store);
	return fail(rc, "cannot keep the changes in %s", jail->store->path);
}

static void say_where(const struct stored *jail)
{
	say("the changes are kept in the jail '%s'", jail->store->name);
	fprintf(stderr, "  Next: unionjail status|diff|commit|rm %s\n", jail->store->name);
}

/* By way of a stored jail, so that neither a conflict nor a crash costs the run's work. */
static int commit_unnamed(const struct jail_files *files)
{
	AUTO_STORED(jail);
	int rc = check_committable(files->view) ?: keep(files, NULL, &jail);
	if (rc < 0)
		return rc;

	rc = commit_jail(&jail, &(struct commit_request){ 0 });
	if (rc < 0)
		error_print("unionjail", rc);
	if (rc != 0) {
		say_where(&jail);
		return STATUS_PARTIAL;
	}
	rc = forget_last_commit(&jail) ?: store_remove(jail.store);
	if (rc < 0)
		error_print("unionjail", rc);
	return 0;
}

static int answer_diff(const struct jail_files *files, FILE *terminal, const char *word)
{
	(void)word;
	return diff_print(terminal, files, &(struct diff_request){ 0 }) ?: ASK_AGAIN;
}

static int answer_commit(const struct jail_files *files, FILE *terminal, const char *word)
{
	(void)terminal;
	(void)word;
	return commit_unnamed(files);
}

static int answer_keep(const struct jail_files *files, FILE *terminal, const char *word)
{
	AUTO_STORED(jail);
	AUTO_FREE char *name =
		word[0] ? xstrdup(word) : question_ask(terminal, "Name of the jail: ");
	int rc = name ? keep(files, name[0] ? name : NULL, &jail) : ASK_AGAIN;

	if (rc == 0)
		say_where(&jail);
	return rc;
}

static int answer_discard(const struct jail_files *files, FILE *terminal, const char *word)
{
	(void)files;
	(void)word;
	fputs("Discarded.\n", terminal);
	return 0;
}

static const struct {
	const char *word, *letter;
	int (*act)(const struct jail_files *files, FILE *terminal, const char *next_word);
} answers[] = {
	{ "diff", "d", answer_diff },
	{ "commit", "c", answer_commit },
	{ "keep", "k", answer_keep },
	{ "discard", "x", answer_discard },
};

static int obey(const struct jail_files *files, FILE *terminal, char *line)
{
	const char *word = strsep(&line, " "), *rest = line ? line + strspn(line, " ") : "";

	for (size_t i = 0; i < ARRAY_SIZE(answers); i++)
		if ((!strcasecmp(word, answers[i].word) || !strcasecmp(word, answers[i].letter)) &&
		    (!rest[0] || answers[i].act == answer_keep))
			return answers[i].act(files, terminal, rest);
	fputs("  d, diff       show the changes\n"
	      "  c, commit     apply them to the host\n"
	      "  k, keep NAME  store them as a jail, to decide later\n"
	      "  x, discard    drop them\n",
	      terminal);
	return ASK_AGAIN;
}

static int ask(const struct changes *changes)
{
	AUTO_FCLOSE FILE *terminal = question_open();
	AUTO_FREE char *prompt = xformat("%s: diff, commit, keep or discard? [d/c/k/x] ",
					 count_of(changes->count, "change").text);
	int rc = terminal ? ASK_AGAIN : -ENOTTY;

	while (rc == ASK_AGAIN) {
		AUTO_FREE char *line = question_ask(terminal, prompt);

		if (!line) {
			fputc('\n', terminal);
			return answer_discard(&changes->files, terminal, "");
		}
		rc = obey(&changes->files, terminal, line);
		if (rc < 0) {
			error_print("unionjail", rc);
			rc = ASK_AGAIN;
		}
	}
	return rc;
}

/* The standard descriptors may be a terminal that is not ours to ask on, as under setsid. */
static bool is_interactive(void)
{
	return isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) >= 0;
}

int then_decide(enum then then, const struct changes *changes)
{
	if (changes->count == 0)
		return 0;
	if (then == THEN_COMMIT)
		return commit_unnamed(&changes->files);
	return then == THEN_ASK || (then == THEN_DEFAULT && is_interactive()) ? ask(changes) : 0;
}
