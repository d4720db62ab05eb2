/*
 * Small, fixed seccomp filters, written out as BPF. libseccomp would spend a millisecond of each
 * start on generating them.
 */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>

/* The low half of a field of seccomp_data: our architectures are little-endian. */
#define BPF_LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
/* Skip `yes` or `no` instructions. */
#define BPF_TEST(kind, value, yes, no)                                                             \
	BPF_JUMP(BPF_JMP | (kind) | BPF_K, (uint32_t)(value), yes, no)
#define BPF_RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)

/*
 * Set no_new_privs and load `code`, which starts with the call's number loaded. A call of a foreign
 * architecture kills the process.
 */
int bpf_install(const struct sock_filter *code, size_t length);
