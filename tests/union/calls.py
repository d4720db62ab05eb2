"""System calls that Python lacks, and a way to print how one ended, for the union's cases."""
import ctypes
import errno
import os
import struct

NOREPLACE, EXCHANGE, WHITEOUT = 1, 2, 4
AT_FDCWD = -100

libc = ctypes.CDLL(None, use_errno=True)


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def rename2(old, new, flags):
    checked(libc.renameat2(AT_FDCWD, os.fsencode(old), AT_FDCWD, os.fsencode(new), flags))


def fallocate(fd, mode, offset, length):
    checked(libc.fallocate(fd, mode, ctypes.c_long(offset), ctypes.c_long(length)))


def getdents(fd, size):
    """One batch of a listing, as (name, offset of the next entry, inode number)."""
    buffer = ctypes.create_string_buffer(size)
    length = checked(libc.getdents64(fd, buffer, size))
    data, entries = buffer.raw[:length], []
    while data:
        ino, offset, record = struct.unpack_from("=QqH", data)
        entries.append((os.fsdecode(data[19:data.index(0, 19)]), offset, ino))
        data = data[record:]
    return entries


def rest_of_listing(fd):
    entries = []
    while batch := getdents(fd, 4096):
        entries += batch
    return entries


def attempt(call, *arguments):
    """Print the call's name, and its result or the name of its errno."""
    try:
        result = call(*arguments)
    except OSError as error:
        result = errno.errorcode[error.errno]
    print(call.__name__, result)
