#include "archive/inflater.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

enum {
    GZIP_ONLY = 16,       /* added to zlib's window bits */
    BETWEEN_BLOCKS = 128, /* in zlib's data_type */
};

struct inflater {
    z_stream zlib;
#ifdef HAVE_ISAL
    bool past_header;
    struct inflate_state isal;
#endif
};

struct inflater *inflater_new(void)
{
    struct inflater *inflater = xcalloc(1, sizeof *inflater);
    if (inflateInit2(&inflater->zlib, MAX_WBITS + GZIP_ONLY) != Z_OK)
        out_of_memory();
    return inflater;
}

void inflater_free(struct inflater *inflater)
{
    inflateEnd(&inflater->zlib);
    free(inflater);
}

static enum inflate_result run_zlib(z_stream *z, struct window *in, struct window *out, int flush)
{
    z->next_in = in->next;
    z->avail_in = (uInt)in->left;
    z->next_out = out->next;
    z->avail_out = (uInt)out->left;
    int status = inflate(z, flush);
    *in = (struct window){z->next_in, z->avail_in};
    *out = (struct window){z->next_out, z->avail_out};

    if (status == Z_OK || status == Z_BUF_ERROR)
        return INFLATE_MORE;
    if (status == Z_STREAM_END) {
        inflateReset(z);
        return INFLATE_MEMBER_END;
    }
    bool in_trailer = z->msg && (strstr(z->msg, "data check") || strstr(z->msg, "length check"));
    return in_trailer ? INFLATE_BAD_TRAILER : INFLATE_BAD_DATA;
}

#ifdef HAVE_ISAL

static enum inflate_result run_isal(struct inflate_state *isal, struct window *in, struct window *out)
{
    isal->next_in = in->next;
    isal->avail_in = (uint32_t)in->left;
    isal->next_out = out->next;
    isal->avail_out = (uint32_t)out->left;
    int status = isal_inflate(isal);
    *in = (struct window){isal->next_in, isal->avail_in};
    *out = (struct window){isal->next_out, isal->avail_out};

    if (status == ISAL_INCORRECT_CHECKSUM)
        return INFLATE_BAD_TRAILER;
    if (status != ISAL_DECOMP_OK)
        return INFLATE_BAD_DATA;
    return isal->block_state == ISAL_BLOCK_FINISH ? INFLATE_MEMBER_END : INFLATE_MORE;
}

enum inflate_result inflater_run(struct inflater *inflater, struct window *in, struct window *out)
{
    /* zlib reads each header, with its optional fields, and stops before the first block. */
    if (!inflater->past_header) {
        enum inflate_result result = run_zlib(&inflater->zlib, in, out, Z_BLOCK);
        if (result != INFLATE_MORE || !(inflater->zlib.data_type & BETWEEN_BLOCKS))
            return result;
        inflateReset(&inflater->zlib);
        isal_inflate_init(&inflater->isal);
        inflater->isal.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    enum inflate_result result = run_isal(&inflater->isal, in, out);
    inflater->past_header = result != INFLATE_MEMBER_END;
    return result;
}

#else

enum inflate_result inflater_run(struct inflater *inflater, struct window *in, struct window *out)
{
    return run_zlib(&inflater->zlib, in, out, Z_NO_FLUSH);
}

#endif
