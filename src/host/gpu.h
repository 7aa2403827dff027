/*
 * This machine's GPUs and their software. No ROCm program is needed or run.
 *
 * Every path is read through system_path.
 */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

enum { GPU_MOST = 128 };

struct amd_gpu {
    unsigned node; /* its number in the driver's topology, which counts processors too */
    char gfx[16];  /* such as "gfx90a" */
};

/* The AMD GPUs, in the driver's order. There are none without the amdgpu driver. */
size_t gpu_amd_cards(struct amd_gpu cards[GPU_MOST]);

struct rocm_install {
    char *root;    /* without links; "/usr" where the distribution packages ROCm */
    char *version; /* "6.4.1", or "6.4" when only the series is known */
};

/* Looks in ROCM_PATH, /opt/rocm, its newest core-*, the newest /opt/rocm-* and /usr. False when there is none. */
bool gpu_find_rocm(struct rocm_install *install);
void rocm_install_clear(struct rocm_install *install);
#define auto_rocm_install CLEANUP(rocm_install_clear)

/* Appends the install's sonames for the library of `soname`, such as "libx.so.5" when asked about "libx.so.4". */
void gpu_rocm_sonames(const struct rocm_install *install, const char *soname, struct strlist *found);

/* True when the install's rocBLAS has kernels for some targets, and none for `gfx`. */
bool gpu_rocblas_lacks(const struct rocm_install *install, const char *gfx);

/* Appends each different compute capability that NVIDIA's driver reports, such as "8.6". Errors have STATUS_HOST. */
bool gpu_nvidia_capabilities(struct strlist *capabilities, struct error *err);
