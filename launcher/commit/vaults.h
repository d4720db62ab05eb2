/*
 * The vaults of a transaction. One that shares a filesystem with the jail's directory lies in it.
 * Any other lies on the host while it is in use, and is stowed in the jail's directory in between.
 * When both copies exist, the stowed one counts. Each function records the error.
 */
#pragma once

#include "launcher/commit/transaction.h"

int vaults_create(struct transaction *transaction);

/* Wherever each is now. */
int vaults_open(struct transaction *transaction);

/* Wait until the filesystems of the vaults have stored all that was done so far. */
int vaults_sync(const struct transaction *transaction);

/* A vault that cannot be copied stays on the host, and the user is told. */
void vaults_stow(struct transaction *transaction);
int vaults_fetch(struct transaction *transaction);

int vaults_remove(struct transaction *transaction);
