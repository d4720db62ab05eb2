/*
 * The callbacks for a file's data. Writes go straight through, since the writeback cache would
 * make errors late and freeze the sizes of base files.
 */
#pragma once

#include "unionfuse/fuse/mount.h"

bool kernel_can_bypass(const struct fuse_conn_info *connection);

/* Choose how the descriptor that creates a file will reach it. */
void prepare_creator(const struct mount *mount, struct fuse_file_info *file);

void on_open(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *file);
void on_read(fuse_req_t req, fuse_ino_t id, size_t size, off_t offset, struct fuse_file_info *file);
void on_write(fuse_req_t req, fuse_ino_t id, const char *bytes, size_t size, off_t offset,
	      struct fuse_file_info *file);
void on_copy_file_range(fuse_req_t req, fuse_ino_t from, off_t from_offset,
			struct fuse_file_info *from_file, fuse_ino_t to, off_t to_offset,
			struct fuse_file_info *to_file, size_t size, int flags);
void on_fallocate(fuse_req_t req, fuse_ino_t id, int mode, off_t offset, off_t length,
		  struct fuse_file_info *file);
void on_lseek(fuse_req_t req, fuse_ino_t id, off_t offset, int whence, struct fuse_file_info *file);
void on_fsync(fuse_req_t req, fuse_ino_t id, int data_only, struct fuse_file_info *file);
