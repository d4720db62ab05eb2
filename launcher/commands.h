/*
 * One function for each command; `argv[0]` is the command's name. Each returns its exit status,
 * or a negative errno with the error recorded, which becomes a message and STATUS_OWN_FAILURE.
 */
#pragma once

enum {
	/* A conflict, or a partial result. */
	STATUS_PARTIAL = 1,
	STATUS_TIME_LIMIT = 124,
	STATUS_OWN_FAILURE = 125,
	STATUS_CANNOT_EXECUTE = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNAL_BASE = 128,
};

int command_run(int argc, char **argv);
int command_start(int argc, char **argv);
int command_stop(int argc, char **argv);
int command_status(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_commit(int argc, char **argv);
int command_undo(int argc, char **argv);
int command_reset(int argc, char **argv);
int command_export(int argc, char **argv);
int command_list(int argc, char **argv);
int command_rm(int argc, char **argv);
int command_doctor(int argc, char **argv);
