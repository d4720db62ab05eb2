#include "tracer/task.h"

#include "common/alloc.h"

struct task *tasks_find(const struct tasks *tasks, pid_t tid)
{
	struct task *task;

	HASH_FIND_INT(tasks->table, &tid, task);
	return task;
}

struct task *tasks_add(struct tasks *tasks, pid_t tid, const struct task *creator)
{
	struct task *task = xalloc(sizeof(*task));

	task->tid = tid;
	task->scratch =
		creator ? scratch_inherit(creator->scratch, creator->tid, tid) : scratch_new();
	if (creator)
		credentials_copy(&task->credentials, &creator->credentials);
	HASH_ADD_INT(tasks->table, tid, task);
	return task;
}

void tasks_remove(struct tasks *tasks, struct task *task)
{
	if (tasks->turn == task)
		tasks->turn = task->hh.next;
	HASH_DEL(tasks->table, task);
	task_return_slot(task);
	scratch_drop(task->scratch);
	credentials_release(&task->credentials);
	record_release(&task->record);
	free(task->program);
	free(task);
}

void tasks_rename(struct tasks *tasks, struct task *task, pid_t tid)
{
	HASH_DEL(tasks->table, task);
	task->tid = tid;
	HASH_ADD_INT(tasks->table, tid, task);
}

struct task *tasks_next_in_turn(struct tasks *tasks)
{
	if (HASH_COUNT(tasks->table) < 2)
		return NULL;

	struct task *task = tasks->turn ? tasks->turn : tasks->table;
	tasks->turn = task->hh.next;
	return task;
}

void task_return_slot(struct task *task)
{
	if (task->slot)
		scratch_give(task->scratch, task->slot);
	task->slot = 0;
}

void task_after_exec(struct task *task)
{
	scratch_drop(task->scratch);
	task->scratch = scratch_new();
	credentials_after_exec(&task->credentials);
	task->record.ids.tid = task->record.ids.pid;
}
