"""Lines that tools print: each kind of failure with its signs, and lines that only look like one."""

HOME = "/home/dev"
LIBRARY = "/app/priv/xla_extension/lib/libxla_extension.so"
UNOPENED = "cannot open shared object file: No such file or directory"
UNDECLARED = (
    "ERROR: /src/xla/gpu/BUILD:9:11: Compiling xla/gpu/a.cc failed: undeclared inclusion(s) in rule '//xla/gpu:a':\n"
    "this rule is missing dependency declarations for the following files included by 'xla/gpu/a.cc':\n"
)
FETCH = "Error in download_and_extract: java.io.IOException: "
DOWNLOAD = FETCH + "Error downloading [https://files.example/llvm.tar.gz] to /out/external/llvm/temp1/llvm.tar.gz: "

# A sign of several lines is blamed on its first.
KINDS = {
    "archive-header": [
        "/t/unpacked/xla/include/xla/a.pb.h:9:10: fatal error: google/protobuf/any.pb.h: No such file or directory",
        "/t/unpacked/xla/include/xla/a.pb.h:9:10: fatal error: 'google/protobuf/any.pb.h' file not found",
    ],
    "absolute-include": [
        "ERROR: /src/xla/BUILD:9:11: Compiling xla/a.cu.cc failed: absolute path inclusion(s) found in rule '//xla:a':"
    ],
    "wrong-answer": ["wrong answer: the custom call for QR gave 4 in place of 5"],
    "compiler-killed": [
        "gcc: fatal error: Killed signal terminated program cc1plus",
        "gcc: internal compiler error: Killed (program cc1plus)",
        "clang: error: unable to execute command: Killed",
        "clang: error: clang frontend command failed due to signal (use -v to see invocation)",
        "nvcc error   : 'cicc' died due to signal 9 (Kill signal)",
        "cc1plus: out of memory allocating 65536 bytes after a total of 3161141248 bytes",
        "virtual memory exhausted: Cannot allocate memory",
        "ERROR: /src/xla/BUILD:3:11: Compiling xla/a.cc failed: (Killed)",
        "ERROR: /src/xla/BUILD:3:11: C++ compilation of rule '//xla:a' failed (Exit 137)",
    ],
    "linker-killed": [
        "collect2: error: ld terminated with signal 9 [Killed]",
        "ERROR: /src/xla/extension/BUILD:3:10: Linking xla/extension/libxla_extension.so failed: (Killed)",
    ],
    "bazel-killed": [
        "Server terminated abruptly (error code: 14, error message: 'Socket closed', log file: '/o/server/jvm.out')",
        "Server terminated abruptly (error code: 14, error message: '', log file: '/o/server/jvm.out')",
    ],
    "bazel-heap": ["java.lang.OutOfMemoryError: Java heap space"],
    "container-killed": [
        "Killed",
        'ERROR: failed to solve: process "/bin/sh -c make" did not complete successfully: exit code: 137',
    ],
    "disk-full": [
        f"ERROR: /src/BUILD:1:1: Compiling a.cc failed: I/O exception during sandboxed execution: {HOME}/.cache/x:"
        " No space left on device",
        "Error processing tar file(exit status 1): write /opt/rocm/lib/librocblas.so: no space left on device",
        "xla/a.cc:90:1: fatal error: error writing to /tmp/ccX.s: No space left on device",
        DOWNLOAD + "No space left on device",
    ],
    "process-limit": [
        "bash: fork: retry: Resource temporarily unavailable",
        "java.lang.OutOfMemoryError: unable to create native thread: possibly out of memory or process limits reached",
    ],
    "engine-permission": [
        "permission denied while trying to connect to the Docker daemon socket at unix:///var/run/docker.sock: Get",
        "Got permission denied while trying to connect to the Docker daemon socket at unix:///var/run/docker.sock",
    ],
    "engine-limits": [
        "crun: setrlimit `RLIMIT_NOFILE`: Operation not permitted",
        "runc create failed: error setting rlimits for ready process: error setting rlimit type 6: not permitted",
    ],
    "engine-down": [
        "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?"
    ],
    "image-short-name": [
        'Error: short-name "ubuntu:20.04" did not resolve to an alias and no unqualified-search registries are'
        ' defined in "/etc/containers/registries.conf"'
    ],
    "mount-missing": [f"Error: statfs {HOME}/builds/output: no such file or directory"],
    "mount-denied": [
        f"Error: Output base directory '{HOME}/x/.cache' could not be created: (error: 13): Permission denied"
    ],
    "subordinate-ids": [
        "potentially insufficient UIDs or GIDs available in user namespace (requested 0:42 for /etc/gshadow)",
        "there might not be enough IDs available in the namespace (requested 0:42 for /etc/shadow): lchown",
    ],
    "no-emulation": [
        "exec /bin/sh: exec format error",
        'standard_init_linux.go:211: exec user process caused "exec format error"',
    ],
    "cache-owner": [
        "ERROR: /root/.cache (Permission denied).",
        f"FATAL: mkdir('{HOME}/.cache/bazel/_bazel_dev'): (error: 13): Permission denied",
    ],
    "bazel-lock": ["Another command holds the client lock:"],
    "interrupted": ["ERROR: build interrupted", "Bazel caught terminate signal; cancelling pending invocation."],
    "ci-time-limit": [
        "The job running on runner GitHub Actions 2 has exceeded the maximum execution time of 360 minutes."
    ],
    "distribution-retired": ["E: The repository 'http://apt.example buster Release' does not have a Release file."],
    "rocm-repository": ["Err:7 https://repo.radeon.com/rocm/apt/6.4.0 jammy Release\n  404  Not Found"],
    "mirror-sync": ["File has unexpected size (68560 != 29552). Mirror sync in progress? [IP: 192.0.2.1 443]"],
    "llvm-script": ["[error] Distribution 'ubuntu' in version '20.04' is not supported by this script."],
    "pip-refused": ["error: externally-managed-environment"],
    "checksum-mismatch": [DOWNLOAD + f"Checksum was {'a' * 64} but wanted {'b' * 64}"],
    "untrusted-certificate": [
        "PKIX path building failed: sun.security.provider.certpath.SunCertPathBuilderException: unable to find valid"
        " certification path to requested target",
        DOWNLOAD + "PKIX path building failed",
    ],
    "no-network": ["curl: (6) Could not resolve host: github.com", DOWNLOAD + "Unknown host: files.example"],
    "download-failed": [DOWNLOAD + "Read timed out"],
    "offline-missing": [FETCH + "Failed to download repository @@llvm-raw: download is disabled."],
    "remote-executor": [
        "ERROR: /src/BUILD:1:8: Compiling a.cc failed: (Exit 34): UNAVAILABLE: io exception",
        "ERROR: Failed to query remote execution capabilities: UNAVAILABLE: io exception",
    ],
    "remote-cache-evicted": [
        "ERROR: /src/BUILD:1:8: Compiling a.cc failed: Failed to fetch blobs because they do not exist remotely."
    ],
    "bazel-download": [
        "could not download Bazel: HTTP GET https://files.example/bazel failed: read: connection reset by peer"
    ],
    "half-checkout": [
        f"ln: failed to create symbolic link '{HOME}/.cache/xla_extension/x/xla/extension': No such file or directory"
    ],
    "bazel-version": [
        "ERROR: The project you're trying to build requires Bazel 3.1.0 (specified in /src/.bazelversion), but it"
        " wasn't found in /usr/bin.",
        "ERROR: --distinct_host_configuration=false :: Unrecognized option: --distinct_host_configuration=false",
        "No repository visible as '@rules_python'",
    ],
    "bazel-flag": ["ERROR: --job=2 :: Unrecognized option: --job=2"],
    "python-missing": [
        "/usr/bin/env: 'python': No such file or directory",
        "/usr/bin/env: ‘python3’: No such file or directory",
        "unknown command: python. Perhaps you have to reshim?",
    ],
    "xxd-missing": ["/bin/bash: line 35: xxd: command not found"],
    "program-missing": ["/bin/bash: line 1: unzip: command not found", "/bin/sh: 1: wget: not found"],
    "clang-flags-to-gcc": [
        "gcc: error: unrecognized command-line option â\x80\x98-Qunused-argumentsâ\x80\x99",
        "gcc: error: unrecognized command line option ‘-Qunused-arguments’",
        "gcc: error: unrecognized command-line option '--cuda-path=external/cuda_nvcc'",
    ],
    "compiler-too-old": [
        "clang: error: unknown argument: '-mavxvnniint8'",
        "gcc: error: unrecognized command-line option '-mavxvnniint8'; did you mean '-mavxvnni'?",
    ],
    "compiler-crash": [
        "clang: error: unable to execute command: Segmentation fault (core dumped)\n"
        "clang: error: clang frontend command failed due to signal (use -v to see invocation)"
    ],
    "header-missing": [
        "xla/gpu/emitter.cc:32:10: fatal error: xla/gpu/thunk.h: No such file or directory",
        "xla/gpu/emitter.cc:32:10: fatal error: 'xla/gpu/thunk.h' file not found",
    ],
    "stale-toolchain": [
        UNDECLARED + "  '/usr/lib/clang/7.0.1/include/stddef.h'",
        "undeclared inclusion(s) in rule '@zlib_archive//:zlib':\n  '/usr/lib/clang/7.0.1/include/stddef.h'",
    ],
    "rocm-symlink": [UNDECLARED + "  '/opt/rocm/llvm/lib/clang/16.0.0/include/__clang_hip_runtime_wrapper.h'"],
    "undeclared-header": [UNDECLARED + "  'xla/gpu/b.h'"],
    "label-missing": [
        "ERROR: /src/xla/BUILD: no such target '//xla:gone': target 'gone' not declared in package 'xla'",
        "ERROR: no such package '@@tsl//tsl/gone': BUILD file not found in directory 'tsl/gone'",
    ],
    "cuda-version": [
        'Error in fail: The supported CUDNN versions are ["9.3.0", "9.8.0"]. Please provide a supported version in'
        ' ["HERMETIC_CUDNN_VERSION", "TF_CUDNN_VERSION"] environment variable(s) or add JSON URL for version=9.11.0.'
    ],
    "rocm-incomplete": [
        'ERROR: MIOpen version file "None" not found',
        "Cannot find rocm library rocprofiler-sdk",
        "Cannot find rocm library hiprand",
        "HIP Runtime version file not found",
    ],
    "gfx-unknown": ["clang-14: error: invalid target ID 'gfx1100'; format is a processor name followed by features"],
    "rocprim-mismatch": [
        "explicit specialization of undeclared template entity 'float_bit_mask'",
        "xla/cub_sort.cu.cc:34:8: error: explicit specialization of undeclared template struct 'float_bit_mask'",
    ],
    "glibc-too-old": [
        "'Failed to load NIF library: /app/priv/libexla: libm.so.6: version `GLIBC_2.35\\' not found'",
        f"/usr/lib/aarch64-linux-gnu/libm.so.6: version `GLIBC_2.35' not found (required by {LIBRARY})",
    ],
    "libstdcxx-too-old": [
        "/lib/x86_64-linux-gnu/libstdc++.so.6: version `GLIBCXX_3.4.32\\' not found (required by /app/libexla.so)"
    ],
    "nvrtc-builtins": ["libnvrtc-builtins.so.13.0 => not found", f"libnvrtc-builtins.so.12.9: {UNOPENED}"],
    "nvshmem-missing": ["nvshmem_transport_ibrc.so.3 => not found", f"libnvshmem_host.so.3: {UNOPENED}"],
    "nccl-missing": [f"{LIBRARY}: undefined symbol: ncclMemFree", f"libnccl.so.2: {UNOPENED}"],
    "executable-stack": [
        "libxla_extension.so: cannot enable executable stack as shared object requires: Permission denied",
        "xla_extension.so: cannot enable executable stack as shared object requires: Invalid argument",
    ],
    "rocm-mismatch": [f"librocblas.so.3: {UNOPENED}", "Could not load libamdhip64.so.6"],
    "gpu-unsupported": [
        "Ignoring visible gpu device (device: 0, name: Radeon) with AMDGPU version : gfx1100. The supported AMDGPU"
        " versions are gfx1030, gfx900.",
        "unsupported AMDGPU version: gfx1150",
    ],
    "amd-kernels-missing": [
        "hipErrorNoBinaryForGPU: Unable to find code object for all current devices!",
        "hipErrorNoBinaryForGpu: Coudn't find binary for current devices!",
    ],
    "rocblas-kernels-missing": [
        "rocBLAS error: Cannot read /opt/rocm/lib/rocblas/TensileLibrary.dat: Illegal seek for GPU arch : gfx1103"
    ],
    "rocm-bitcode": ["bitcode module is required by this HLO module but was not found at ./opencl.bc"],
    "rocm-linker": ["unable to find ld.lld in PATH: No such file or directory"],
    "llvm-twice": [
        ": CommandLine Error: Option 'x86-disable-avoid-SFB' registered more than once!",
        "LLVM ERROR: inconsistency in registered CommandLine options",
    ],
    "gpu-permission": ["Unable to open /dev/kfd read-write: Permission denied"],
    "cuda-kernels-missing": [
        "cudaErrorNoKernelImageForDevice: no kernel image is available for execution on the device"
    ],
    "wrong-architecture": [
        f"/usr/bin/ld: skipping incompatible {LIBRARY} when searching for -lxla_extension",
        "scrub-otp-release.sh: ERROR: Unexpected executable format for '/app/priv/libexla.so'",
    ],
    "wrong-target": [
        'Could not find registered platform with name: "cuda". Available platform names are: Interpreter Host'
    ],
    "load-failed": [f"Failed to load NIF library /app/priv/libexla: '{LIBRARY}: undefined symbol: other'"],
    "no-archive": [
        "** (RuntimeError) none of the precompiled archives matches your target",
        "no precompiled XLA archive available for this target: x86_64-linux-musl-cpu.",
    ],
    "rate-limit": ["** (RuntimeError) could not find v0.6.0 release under https://github.com/elixir-nx/xla/releases"],
    "archive-download": ["** (RuntimeError) failed to download the XLA archive from https://files.example/x.tar.gz"],
    "asset-upload": [
        "HTTP 422: Validation Failed (https://uploads.github.com/repos/o/r/releases/1/assets)",
        "ReleaseAsset.name already exists",
        "Error uploading release asset: Bad Gateway (HTTP 502)",
    ],
    "stale-archive": [
        "make: '/root/.cache/xla/0.3.0/cache/build/xla_extension-x86_64-linux-cpu.tar.gz' is up to date."
    ],
    "app-file-missing": ['could not find an app file at "_build/prod/lib/xla/ebin/xla.app". This may happen if'],
    "gpu-runtime-missing": [
        'docker: Error response from daemon: could not select device driver "nvidia" with capabilities:'
        " [[compute gpu]].",
        "Error response from daemon: unknown or invalid runtime name: nvidia",
    ],
    "cdi-missing": ["Error: setting up CDI devices: unresolvable CDI devices nvidia.com/gpu=0"],
    "image-needs-driver": ["nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.9"],
    "container-gpu-driver": ["nvidia-container-cli: initialization error: nvml error: driver not loaded: unknown."],
    "device-missing": [
        "docker: Error response from daemon: error gathering device information while adding custom device"
        ' "/dev/kfd": no such file or directory.'
    ],
    "registry-limit": ["toomanyrequests: You have reached your unauthenticated pull rate limit."],
    "image-platform": ["no matching manifest for linux/arm64/v8 in the manifest list entries"],
    "image-missing": [
        "Error response from daemon: manifest for example/cuda:1 not found: manifest unknown",
        "ERROR: failed to solve: a/b:1: failed to resolve source metadata for docker.io/a/b:1: not found",
    ],
    "registry-unreachable": [
        'Error response from daemon: Get "https://registry.example/v2/": net/http: TLS handshake timeout'
    ],
    "credential-helper": [
        'error getting credentials - err: exec: "docker-credential-desktop": executable file not found in $PATH'
    ],
    "rootless-tools": [
        'Error: command required for rootless mode with multiple IDs: exec: "newuidmap": executable file'
        " not found in $PATH"
    ],
    "storage-driver": ["Error: 'overlay' is not supported over overlayfs, a mount_program is required"],
    "apt-key": [
        "The following signatures couldn't be verified because the public key is not available: NO_PUBKEY"
        " 0123456789ABCDEF"
    ],
    "apt-signature": ["At least one invalid signature was encountered."],
    "apt-clock": [
        "E: Release file for http://apt.example/InRelease is not valid yet (invalid for another 3h 2min 1s)."
    ],
    "rocm-apt-pin": ["rocm-hip-sdk : Depends: rocminfo (= 1.0.0.70200-1) but 5.7.1-3 is to be installed"],
    "apt-conflict": [
        "clang-18 : Depends: libc6 (>= 2.38) but 2.31-0ubuntu9 is to be installed",
        "E: Unable to correct problems, you have held broken packages.",
    ],
    "apt-package": ["E: Unable to locate package clang-99", "E: Version '1.2-3' for 'libnccl2' was not found"],
    "apt-stale-index": ["E: Failed to fetch http://apt.example/pool/main/a/a_1.deb  404  Not Found"],
    "windows": ['** (MatchError) no match of right hand side value: {"aarch64", "windows"}'],
    "target-unknown": ['** (RuntimeError) expected XLA_TARGET to be one of "cpu", "cuda12", but got: "cuda120"'],
    "archive-damaged": ["** (Mix) failed to extract xla archive, reason: :eof"],
    "build-tools-missing": [
        '** (Mix) "make" not found in the path. If you have set the MAKE environment variable,',
        "make: g++: No such file or directory",
    ],
    "erlang-headers": ["c_src/exla/ipc.h:3:10: fatal error: erl_nif.h: No such file or directory"],
    "std-specialization": [
        "include/xla/a.h:9:8: error: 'is_unsigned' cannot be specialized: not allowed [-Winvalid-specialization]"
    ],
    "template-keyword": [
        "include/xla/b.h:4:2: error: a template argument list is expected after a name prefixed by the template keyword"
    ],
    "cxx17-missing": [
        "include/xla/shape.h:19:20: fatal error: string_view: No such file or directory",
        "g++: error: unrecognized command line option '-std=c++17'",
    ],
    "standard-headers": [
        "c_src/exla/exla.cc:1:10: fatal error: 'vector' file not found",
        "xla/a.cc:1:10: fatal error: cstdint: No such file or directory",
    ],
    "c-headers": ["/usr/include/c++/12/cstdlib:75:15: fatal error: stdlib.h: No such file or directory"],
    "exla-nvcc": ["c_src/exla/exla_cuda.cc:4:10: fatal error: cuda_runtime.h: No such file or directory"],
    "exla-header": ["c_src/exla/exla_client.h:9:10: fatal error: xla/pjrt/pjrt_client.h: No such file or directory"],
    "exla-link": ["/usr/bin/ld: cannot find -lxla_extension: No such file or directory"],
    "exla-shadowed": [
        "c_src/exla/exla.cc:7:1: error: no type named 'X'\n/opt/homebrew/include/absl/base/config.h:9:1:"
        " note: declared here"
    ],
    "exla-compile": ["c_src/exla/exla_client.cc:88:14: error: no member named 'Await' in 'xla::PjRtBuffer'"],
    "lc-uuid": ["dyld[411]: missing LC_UUID load command"],
    "xcode-licence": ["You have not agreed to the Xcode license agreements."],
    "apple-tools-missing": [
        "xcrun: error: invalid active developer path (/Library/Developer/CommandLineTools), missing xcrun"
    ],
    "xcode-missing": [
        'xcrun: error: SDK "macosx10.11" cannot be located',
        "Error in fail: Could not determine Xcode version at all.",
    ],
    "macos-target": ["xla/a.cc:3:9: error: 'path' is unavailable: introduced in macOS 10.15"],
    "apple-zlib": ["/SDKs/MacOSX.sdk/usr/include/_stdio.h:318:7: error: expected identifier or '('"],
    "macos-too-old": [
        "dlopen(a.so, 2): Symbol not found: __ZNSt3__1x Referenced from: b.so (which was built for Mac OS X 14.2)"
    ],
    "macos-architecture": [
        "dlopen(libexla.so, 0x0002): tried: 'libexla.so' (mach-o file, but is an incompatible architecture"
        " (have 'x86_64', need 'arm64'))"
    ],
    "macos-signature": ["dlopen(libxla_extension.so, 0x0002): code signature invalid in <UUID>"],
    "cuda-capability": [
        "nvcc fatal   : Unsupported gpu architecture 'compute_52'",
        "clang: error: unsupported CUDA gpu architecture: sm_120",
    ],
    "cuda-host-compiler": [
        "crt/host_config.h:143:2: error: #error -- unsupported GNU version! gcc versions later than 13 are"
        " not supported!"
    ],
    "cuda-too-new": [
        'xla/a.h(9): error: no instance of overloaded function "cub::BlockLoad" matches the specified type'
    ],
    "cuda-not-found": ["Could not find any cudnn.h, cudnn_version.h matching version '8' in any subdirectory:"],
    "ptx-newer-than-ptxas": ["ptxas /tmp/a.s, line 5; fatal   : Unsupported .version 8.5; current version is '8.2'"],
    "link-too-big": [
        "ld.lld: error: a.o:(.text+0x9): relocation R_X86_64_PC32 out of range: 2247483648 is not in"
        " [-2147483648, 2147483647]"
    ],
    "link-not-pic": [
        "ld: liba.a(a.o): relocation R_X86_64_32 against `.rodata' can not be used when making a shared"
        " object; recompile with -fPIC"
    ],
    "linker-missing": [
        "clang: error: invalid linker name in argument '-fuse-ld=lld'",
        "collect2: fatal error: cannot find 'ld'",
    ],
    "link-library": [
        "/usr/bin/ld: cannot find -lstdc++: No such file or directory",
        "ld.lld: error: unable to find library -lnuma",
    ],
    "link-duplicate": [
        "ld.lld: error: duplicate symbol: xla::Shape::rank()",
        "b.cc:(.text+0x0): multiple definition of `f()'",
    ],
    "link-runtime": ["a.o:(.text+0x4): undefined reference to `std::__throw_bad_array_new_length()'"],
    "link-undefined": [
        "a.cc:(.text+0x1f): undefined reference to `xla::Missing()'",
        "ld.lld: error: undefined symbol: xla::Missing()",
    ],
    "driver-mismatch": ["Failed to initialize NVML: Driver/library version mismatch"],
    "driver-too-old": ["INTERNAL: CUDA driver version is insufficient for CUDA runtime version"],
    "driver-missing": [f"libcuda.so.1: {UNOPENED}"],
    "cuda-no-device": ["E0101 10:00:00.000001 7 cuda_platform.cc:52] failed call to cuInit: CUDA_ERROR_NO_DEVICE"],
    "cudnn-version": [
        "E0101 10:00:00.000001 7 cuda_dnn.cc:9] Loaded runtime CuDNN library: 9.1.0 but source was compiled"
        " with: 9.8.0.",
        "libxla_extension.so: undefined symbol: cudnnGetLastErrorString",
    ],
    "cudnn-missing": [f"libcudnn.so.9: {UNOPENED}"],
    "cuda-library-missing": [f"libcublas.so.12: {UNOPENED}"],
    "cuda-mixed": ["libcusparse.so.12: undefined symbol: __nvJitLinkCreate_12_9, version libnvJitLink.so.12"],
    "gpu-memory": ["** (RuntimeError) Out of memory while trying to allocate 8589934592 bytes."],
    "cudnn-start": [
        "Could not create cudnn handle: CUDNN_STATUS_NOT_INITIALIZED",
        "** (RuntimeError) DNN library initialization failed.",
    ],
    "gpu-library-failed": ["failed to create cublas handle: CUBLAS_STATUS_NOT_INITIALIZED"],
    "libdevice-missing": ["** (RuntimeError) libdevice not found at ./libdevice.10.bc"],
    "ptxas-too-old": ["ptxas fatal   : Value 'sm_120' is not defined for option 'gpu-name'"],
    "ptxas-missing": [
        "NOT_FOUND: Couldn't find a suitable version of ptxas. The following locations were considered: ./bin/ptxas"
    ],
    "card-too-new": ["'sm_120' is not a recognized processor for this target (ignoring processor)"],
    "nccl-failed": ["INTERNAL: NCCL operation ncclGroupEnd() failed: unhandled system error"],
    "rocm-no-device": ["E0101 10:00:00.000001 7 rocm_platform.cc:50] failed call to hipInit: HIP_ERROR_NoDevice"],
    "rocm-fault": [
        "Memory access fault by GPU node-1 (Agent handle: 0x55d0) on address 0x7f00. Reason: Page not present."
    ],
    "miopen-failed": [
        "MIOpen Error: sqlite_db.cpp:220: Internal error while accessing SQLite database: unable to open database file"
    ],
    "jit-symbol": ["JIT session error: Symbols not found: [ __extendhfsf2 ]"],
    "custom-call-missing": [
        "** (RuntimeError) No FFI handler registered for qr_cpu_custom_call_f32 on a platform Host"
    ],
    "illegal-instruction": ["Illegal instruction (core dumped)"],
    "host-memory": ['eheap_alloc: Cannot allocate 6801972448 bytes of memory (of type "heap").'],
    "vm-crash": [
        "erts_dcpus_2[4242]: segfault at 7f3c0a7fdff8 ip 00007f3c5e1 sp 00007f3c0a7fe000 error 6",
        "Segmentation fault      (core dumped) mix test",
    ],
    "tpu-unavailable": ["ABORTED: The TPU is already in use by process with pid 4242."],
    "python-module": ["ModuleNotFoundError: No module named 'numpy'"],
    "python-version": ["Could not find requirements_lock.txt file matching specified Python version."],
    "compiler-missing": ["gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory"],
    "assembler-too-old": ["/tmp/ccA.s:91: Error: no such instruction: `vpdpbusd %ymm2,%ymm1,%ymm0'"],
    "compiler-flag": ["clang: error: unknown argument: '-fno-canonical-system-headers'"],
    "compiler-too-new": ["external/a/a.h:31:3: error: 'uint64_t' does not name a type"],
    "warning-as-error": [
        "external/upb/upb.c:9:3: error: defining a type within 'offsetof' is an extension"
        " [-Werror,-Wgnu-offsetof-extensions]"
    ],
    "system-header": [
        "external/a/a.cc:7:1: error: no member named 'X'\n/usr/local/include/absl/base/config.h:9:1: note:"
        " declared here"
    ],
    "protobuf-mismatch": [
        "xla/a.pb.h:17:2: error: #error This file was generated by an older version of protoc which is"
    ],
    "musl": ["Error loading shared library ld-linux-x86-64.so.2: No such file or directory"],
    "static-tls": ["libgomp.so.1: cannot allocate memory in static TLS block"],
    "archive-not-beside": [
        f"libxla_extension.so: {UNOPENED}",
        "dlopen(libexla.so, 0x0002): Library not loaded: @rpath/libxla_extension.so",
    ],
    "nif-missing": [f"/app/priv/libexla.so: {UNOPENED}"],
    "nif-stale": ["/app/priv/libexla.so: undefined symbol: _ZN3xla5ShapeD1Ev"],
    "library-missing": [f"Failed to load NIF library /app/priv/libexla: 'libnuma.so.1: {UNOPENED}'"],
    "bazel-missing": ["/bin/sh: 4: bazel: not found"],
    "git-transfer": ["error: RPC failed; curl 92 HTTP/2 stream 0 was not closed cleanly"],
    "unpack-failed": [FETCH + "Error extracting /o/llvm.tar.gz to /o/llvm: Unexpected end of ZLIB input stream"],
    "cuda-too-old": ["Found cuBLAS version 120103, but this was built against version 120901, which is newer."],
    "cuda-fault": ["** (RuntimeError) could not synchronize: CUDA_ERROR_ILLEGAL_ADDRESS"],
}

OUT_OF_MEMORY = {"compiler-killed", "linker-killed", "bazel-killed", "bazel-heap", "container-killed"}

HARMLESS = [
    "WARNING: Download from https://files.example/llvm.tar.gz failed: class java.io.FileNotFoundException GET returned"
    " 404 Not Found",
    "HERMETIC_PYTHON_VERSION variable was not set correctly, using default version.",
    "DEBUG: /src/third_party/repo.bzl:132:14: ",
    "Warning: skipping import of repository 'llvm-raw' because it already exists.",
    "external/crosstool/bin/wrapper:23: SyntaxWarning: invalid escape sequence '\\.'",
    "tools/linux-sandbox-pid1.cc:422: remount(nullptr, /sys, 2101281) failure (Operation not permitted) ignored",
    f"NCCL INFO NET/Plugin: dlerror: libnccl-net.so: {UNOPENED}",
    "I0000 cuda_executor.cc:998] successful NUMA node read from SysFS had negative value (-1), but there must be one",
    "xla/a.cc:7:3: warning: ignoring return value, error: unchecked [-Wunused-result]",
    '    7 |   Report("No space left on device");',
    "[1,204 / 15,744] Compiling xla/tsl/platform/errors.cc; 3s local ... (8 actions running)",
    "INFO: Found applicable config definition build:linux: --copt=-Werror=switch --copt=-Wno-error=c23-extensions",
    "Setting up libgpg-error0:amd64 (1.37-1) ...",
    "STEP 4/9: RUN test -e /x || echo 'xxd: command not found'",
    "+ grep 'exec format error' old.log",
    "$ bazel build --copt='-DMESSAGE=No space left on device'",
    "xlabuild: warning: a compiler was killed: No space left on device",
]

# These say that something failed, and never why.
TRAILERS = [
    "crosstool_wrapper_driver_is_not_gcc failed: error executing command",
    'could not compile dependency :xla, "mix compile" failed. Errors may have been logged above.',
    "ERROR: Build did NOT complete successfully",
    "FAILED: Build did NOT complete successfully",
    "Target //xla/extension:libxla_extension.so failed to build",
    "make: *** [Makefile:26: xla_extension.tar.gz] Error 1",
    "collect2: error: ld returned 1 exit status",
    "##[error]Process completed with exit code 1.",
    'Error: building at STEP "RUN make": while running runtime: exit status 2',
]

FAILED_ACTION = (
    "ERROR: /src/xla/BUILD:12:11: Compiling xla/a.cc failed: (Exit 1): crosstool_wrapper_driver_is_not_gcc failed:"
    " error executing CppCompile command (from target //xla:a) external/crosstool/bin/wrapper -MD -MF a.d"
    " ... (remaining 50 arguments skipped)"
)
SUCCESS = "INFO: Build completed successfully, 15744 total actions"
