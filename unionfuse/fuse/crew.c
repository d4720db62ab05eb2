#include "unionfuse/fuse/crew.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "common/units.h"
#include "unionfuse/fuse/wire.h"

/* How long one request may keep the leader, at the least and at twice that the most. */
#define PATIENCE (4 * MILLISECOND)
/* How long the leader looks for the next request before it sleeps. */
#define SPIN (50 * MICROSECOND)

enum {
	MAX_THREADS = 128,
	MAX_SPARES = 4
};

struct crew {
	struct fuse_session *session;
	int fd, ended_fd;

	/* Odd while the leader serves a request. Whoever else moves it then has taken the lead. */
	_Atomic uint64_t turn;
	/* The standby has found the leader idle, and waits to be told of the next request. */
	atomic_bool dozing;

	pthread_mutex_t lock;
	pthread_cond_t standby_wake, spare_wake, all_gone;
	unsigned threads, spares;
	bool has_leader, has_standby, urgent, ended;
	int error;
	/* Each thread that leaves joins the one that left before it. */
	pthread_t departed;
	bool has_departed;
};

static _Thread_local struct crew *own_crew;

static void *work(void *context);

/* With the lock held. */
static int add_thread(struct crew *crew)
{
	pthread_t thread;
	int rc = crew->threads < MAX_THREADS ? -pthread_create(&thread, NULL, work, crew) : -EAGAIN;

	crew->threads += rc == 0;
	return rc;
}

static void end(struct crew *crew, int error)
{
	pthread_mutex_lock(&crew->lock);
	crew->ended = true;
	crew->error = error == -ENODEV || error == -ECONNABORTED ? 0 : error;
	pthread_cond_broadcast(&crew->standby_wake);
	pthread_cond_broadcast(&crew->spare_wake);
	pthread_mutex_unlock(&crew->lock);
	if (eventfd_write(crew->ended_fd, 1) < 0)
		abort();
}

/* `*spins` says whether the last request came soon, which makes it likely that the next will. */
static ssize_t receive(struct crew *crew, void *buffer, bool *spins)
{
	uint64_t start = 0;

	for (;;) {
		ssize_t length = SYS(read(crew->fd, buffer, wire_buffer_size()));

		/* ENOENT is a request that was interrupted as we took it. */
		if (length != -EAGAIN && length != -EINTR && length != -ENOENT)
			return length;
		if (!start)
			start = monotonic_now();
		if (*spins && monotonic_now() < start + SPIN) {
			/* The caller that we wait for may be waiting for this CPU. */
			sched_yield();
			continue;
		}
		if (poll(&(struct pollfd){ crew->fd, POLLIN, 0 }, 1, -1) < 0 && errno != EINTR)
			return negative_errno();
		*spins = monotonic_now() < start + SPIN;
	}
}

static void alert_standby(struct crew *crew, bool urgent)
{
	pthread_mutex_lock(&crew->lock);
	crew->dozing = false;
	crew->urgent |= urgent;
	pthread_cond_signal(&crew->standby_wake);
	pthread_mutex_unlock(&crew->lock);
}

void crew_step_aside(void)
{
	alert_standby(own_crew, true);
}

/* Serve requests until another thread has taken over, or the connection ends. */
static void lead(struct crew *crew, void *buffer)
{
	bool spins = true;
	uint64_t turn;

	do {
		ssize_t length = receive(crew, buffer, &spins);

		if (length <= 0)
			return end(crew, length < 0 ? (int)length : -EPROTO);
		turn = ++crew->turn;
		if (crew->dozing)
			alert_standby(crew, false);
		wire_amend_request(buffer, (size_t)length);
		fuse_session_process_buf(
			crew->session, &(struct fuse_buf){ .mem = buffer, .size = (size_t)length });
	} while (atomic_compare_exchange_strong(&crew->turn, &turn, turn + 1));
}

static void wait_briefly(struct crew *crew)
{
	const struct timespec time = timespec_of(monotonic_now() + PATIENCE);

	while (!crew->urgent && !crew->ended &&
	       pthread_cond_clockwait(&crew->standby_wake, &crew->lock, CLOCK_MONOTONIC, &time) ==
		       0)
		continue;
}

/* With the lock held. Returns when this thread has taken the lead, or all has ended. */
static void stand_by(struct crew *crew)
{
	while (!crew->ended) {
		uint64_t before = crew->turn;

		wait_briefly(crew);

		uint64_t turn = crew->turn;
		bool stuck = turn == before || crew->urgent;
		crew->urgent = false;
		if (stuck && turn % 2 &&
		    atomic_compare_exchange_strong(&crew->turn, &turn, turn + 1))
			return;
		/* Said before the last look, so that a request in between is sure to be announced.
		 */
		crew->dozing = true;
		while (crew->dozing && crew->turn == before && !crew->ended)
			pthread_cond_wait(&crew->standby_wake, &crew->lock);
		crew->dozing = false;
	}
}

/* With the lock held. Returns whether this thread now leads; otherwise it is not needed. */
static bool await_lead(struct crew *crew)
{
	if (crew->has_standby && crew->spares == MAX_SPARES)
		return false;
	crew->spares++;
	while (crew->has_standby && !crew->ended)
		pthread_cond_wait(&crew->spare_wake, &crew->lock);
	crew->spares--;

	if (crew->has_leader) {
		crew->has_standby = true;
		stand_by(crew);
		crew->has_standby = false;
	}
	crew->has_leader = true;
	if (crew->ended)
		return false;

	/* If no thread can be had, the next one to finish its request stands by. */
	if (crew->spares > 0)
		pthread_cond_signal(&crew->spare_wake);
	else
		(void)add_thread(crew);
	return true;
}

/* With the lock held. libfuse keeps a pipe for each thread, until the very end of that thread. */
static void join_departed(struct crew *crew)
{
	if (crew->has_departed && pthread_join(crew->departed, NULL) != 0)
		abort();
}

static void *work(void *context)
{
	struct crew *crew = context;
	AUTO_FREE void *buffer = xrealloc(NULL, wire_buffer_size(), 1);

	own_crew = crew;
	pthread_mutex_lock(&crew->lock);
	while (await_lead(crew)) {
		pthread_mutex_unlock(&crew->lock);
		lead(crew, buffer);
		pthread_mutex_lock(&crew->lock);
	}
	join_departed(crew);
	crew->departed = pthread_self();
	crew->has_departed = true;
	if (--crew->threads == 0)
		pthread_cond_signal(&crew->all_gone);
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

int crew_start(struct fuse_session *session, int ended_fd, struct crew **result)
{
	AUTO_FREE struct crew *crew = xalloc(sizeof(*crew));

	*crew = (struct crew){
		.session = session,
		.fd = fuse_session_fd(session),
		.ended_fd = ended_fd,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.standby_wake = PTHREAD_COND_INITIALIZER,
		.spare_wake = PTHREAD_COND_INITIALIZER,
		.all_gone = PTHREAD_COND_INITIALIZER,
	};
	if (fcntl(crew->fd, F_SETFL, O_NONBLOCK) < 0)
		return negative_errno();

	pthread_mutex_lock(&crew->lock);
	int rc = add_thread(crew);
	pthread_mutex_unlock(&crew->lock);
	if (rc == 0)
		*result = take_pointer(&crew);
	return rc;
}

int crew_finish(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	while (crew->threads > 0)
		pthread_cond_wait(&crew->all_gone, &crew->lock);
	join_departed(crew);

	int error = crew->error;
	pthread_mutex_unlock(&crew->lock);
	free(crew);
	return error;
}
