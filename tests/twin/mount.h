/* The union under test: ./top over ./bottom, with ./upper, on ./mnt. A failure ends the process. */
#pragma once

void mount_start(const char *program);

/* Unmount, and require that the server then ends well. */
void mount_stop(void);

/* Make the kernel forget every entry that is not in use. It takes the right to mount. */
void mount_drop_caches(void);

/* SIGKILL for the server, after this long. */
void mount_kill_after(unsigned microseconds);

/* Wait for that, and clear the dead mount away. */
void mount_await_kill(void);
