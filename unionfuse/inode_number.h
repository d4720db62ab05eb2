/*
 * The union spans several filesystems but is one device, so it makes its own inode numbers: the
 * file's own in the low bits, and above them a tag for its volume. The top layer's volume has tag
 * 0, so its files keep their numbers and a git index made on the host stays valid.
 */
#pragma once

#include "unionfuse/hash.h"

#define INO_OWN_BITS 40
#define INO_TAG_MASK ((UINT32_C(1) << 23) - 1)
#define INO_UPPER_TAG INO_TAG_MASK

/* Set for a base file whose number a copied-up file carries already. */
#define INO_SUCCESSOR (UINT64_C(1) << 63)

static inline uint64_t inode_number(uint32_t tag, uint64_t own)
{
	uint64_t overflow = own >> INO_OWN_BITS;
	uint64_t high = (overflow ? hash_mix(tag, overflow) : tag) & INO_TAG_MASK;

	return high << INO_OWN_BITS | (own & ((UINT64_C(1) << INO_OWN_BITS) - 1));
}
