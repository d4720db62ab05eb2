/*
 * A vault's copy may be on a filesystem that takes no extended attributes, such as tmpfs before
 * Linux 6.6. What a slot would lose there lies beside it instead, in "SLOT.xattrs".
 */
#pragma once

/* After the directory `vault` was copied to `copy`. */
int sidecars_write(int vault, int copy);

/* After the copy back to `copy`: give each slot its attributes again, and remove the sidecars. */
int sidecars_apply(int vault, int copy);
