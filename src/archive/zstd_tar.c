#include "archive/zstd_tar.h"

#include "archive/tar_header.h"
#include "base/fs.h"
#include "host/machine.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

/* Each thread holds about 20 MB. */
enum { BUFFER_SIZE = 256 << 10, MOST_THREADS = 6, FRAMING = 16 * TAR_BLOCK };

static const unsigned char zeros[2 * TAR_BLOCK];

void zstd_tar_start(struct zstd_tar *tar, int fd, const char *path)
{
    *tar = (struct zstd_tar){ZSTD_createCCtx(), fd, path, xcalloc(2, BUFFER_SIZE)};
    if (!tar->zstd)
        out_of_memory();
    ZSTD_CCtx_setParameter(tar->zstd, ZSTD_c_checksumFlag, 1);
    /* A library without threads refuses this, and works on. */
    ZSTD_CCtx_setParameter(tar->zstd, ZSTD_c_nbWorkers, machine_cpus() < MOST_THREADS ? machine_cpus() : MOST_THREADS);
}

static bool compress(struct zstd_tar *tar, const void *bytes, size_t size, ZSTD_EndDirective until, struct error *err)
{
    ZSTD_inBuffer in = {bytes, size, 0};
    tar->pending += size;
    for (size_t held = 1; until == ZSTD_e_continue ? in.pos < in.size : held > 0;) {
        ZSTD_outBuffer out = {tar->buffers, BUFFER_SIZE, 0};
        held = ZSTD_compressStream2(tar->zstd, &out, &in, until);
        if (ZSTD_isError(held))
            return error_set(err, STATUS_FAILURE, "cannot compress '%s': %s", tar->path, ZSTD_getErrorName(held));
        if (!fs_write_all(tar->fd, out.dst, out.pos, tar->path, err))
            return false;
        tar->written += out.pos;
    }
    return true;
}

static bool add_header(struct zstd_tar *tar, const char *name, uint64_t size, struct error *err)
{
    unsigned char header[TAR_HEADER_MAX];
    return compress(tar, header, tar_header_format(&(struct tar_header){.name = name, .size = size}, header),
                    ZSTD_e_continue, err);
}

bool zstd_tar_add_text(struct zstd_tar *tar, const char *name, const char *text, struct error *err)
{
    return add_header(tar, name, strlen(text), err) && compress(tar, text, strlen(text), ZSTD_e_continue, err) &&
           compress(tar, zeros, tar_padding(strlen(text)), ZSTD_e_continue, err);
}

bool zstd_tar_add_file(struct zstd_tar *tar, const char *name, int fd, const char *path, uint64_t size,
                       struct sha256 *hash, struct error *err)
{
    unsigned char *buffer = tar->buffers + BUFFER_SIZE;
    if (!add_header(tar, name, size, err))
        return false;
    size_t got = 0;
    for (uint64_t left = size; left > 0; left -= got) {
        if (!fs_read_some(fd, buffer, left < BUFFER_SIZE ? left : BUFFER_SIZE, &got, path, err) ||
            !compress(tar, buffer, got, ZSTD_e_continue, err))
            return false;
        if (!got)
            return error_set(err, STATUS_FAILURE, "'%s' shrank while it was being read", path);
        if (hash)
            sha256_add(hash, buffer, got);
    }
    return compress(tar, zeros, tar_padding(size), ZSTD_e_continue, err);
}

bool zstd_tar_has_room(struct zstd_tar *tar, uint64_t size, uint64_t limit, bool *fits, struct error *err)
{
    /* Only a flush shows how well the pending bytes compress, and it stalls the threads. */
    if (tar->settled + ZSTD_compressBound(tar->pending + size + FRAMING) > limit) {
        if (!compress(tar, NULL, 0, ZSTD_e_flush, err))
            return false;
        tar->settled = tar->written;
        tar->pending = 0;
    }
    *fits = tar->settled + ZSTD_compressBound(tar->pending + size + FRAMING) <= limit;
    return true;
}

bool zstd_tar_finish(struct zstd_tar *tar, struct error *err)
{
    return compress(tar, zeros, sizeof zeros, ZSTD_e_end, err);
}

void zstd_tar_clear(struct zstd_tar *tar)
{
    ZSTD_freeCCtx(tar->zstd);
    free(tar->buffers);
}
