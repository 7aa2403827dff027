/*
 * The record of which archive a folder came from.
 *
 * It also holds a digest of the inode, size and change time of all in the folder,
 * so it stops counting once anything there is touched. It therefore cannot be
 * wrong after a crash, whichever of the folder and the stamp got to the disk.
 */
#pragma once

#include "base/sha256.h"

bool stamp_write(const char *path, const char *folder, const char *archive_sha256, struct error *err);

/* False unless there is a stamp, and the folder is as it was. */
bool stamp_read(const char *path, const char *folder, char archive_sha256[SHA256_HEX_SIZE]);
