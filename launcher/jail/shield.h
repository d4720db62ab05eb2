/* A jail on the host's network would share its abstract Unix sockets, which no path rule covers. */
#pragma once

/* Cut the caller and its children off from them. Needs no_new_privs. Records the error. */
int shield_abstract_sockets(void);
