# The part of XLA that EXLA links to. xlabuild copies this package to xla/extension in XLA's
# workspace, with one file of versions/ as version.bzl.

load("@local_config_cuda//cuda:build_defs.bzl", "if_cuda")
load("@local_config_rocm//rocm:build_defs.bzl", "if_rocm")
load("//xla/stream_executor:build_defs.bzl", "if_cuda_or_rocm")
load(":headers.bzl", "header_list")
load(":version.bzl", "VERSION_DEPS")

package(default_visibility = ["//visibility:private"])

# It has no sources: XLA's rc file links every dependency whole, which exports their symbols.
# buildifier: disable=native-cc-binary
cc_binary(
    name = "libxla_extension.so",
    copts = ["-fvisibility=default"],
    features = ["-use_header_modules"],
    # The run path lets it open a PJRT plugin that lies beside it, such as libtpu.so.
    linkopts = select({
        "//xla/tsl:macos": [
            "-Wl,-install_name,@rpath/libxla_extension.so",
            "-Wl,-rpath,@loader_path/",
        ],
        "//conditions:default": [
            "-Wl,-soname,libxla_extension.so",
            "-Wl,-rpath='$$ORIGIN'",
            # One assembly file with no stack note would ask for an executable stack, which
            # SELinux and glibc 2.41 refuse.
            "-Wl,-z,noexecstack",
        ],
    }),
    linkshared = True,
    deps = [
        "//xla:autotune_results_proto_cc_impl",
        "//xla:autotuning_proto_cc_impl",
        "//xla:literal",
        "//xla:shape_util",
        "//xla:types",
        "//xla:util",
        "//xla:xla_data_proto_cc_impl",
        "//xla:xla_proto_cc_impl",
        "//xla/hlo/builder:xla_computation",
        "//xla/hlo/builder/lib:lu_decomposition",
        "//xla/hlo/builder/lib:math",
        "//xla/hlo/builder/lib:qr",
        "//xla/hlo/builder/lib:self_adjoint_eig",
        "//xla/hlo/builder/lib:sorting",
        "//xla/hlo/builder/lib:svd",
        "//xla/hlo/translate/hlo_to_mhlo:hlo_to_mlir_hlo",
        "//xla/mlir/utils:error_util",
        "//xla/mlir_hlo",
        "//xla/mlir_hlo:all_passes",
        "//xla/pjrt:mlir_to_hlo",
        "//xla/pjrt:pjrt_c_api_client",
        "//xla/pjrt:pjrt_client",
        "//xla/pjrt:pjrt_compiler",
        "//xla/pjrt:tfrt_cpu_pjrt_client",
        "//xla/pjrt/distributed",
        "//xla/pjrt/distributed:client",
        "//xla/pjrt/distributed:service",
        "//xla/pjrt/gpu:se_gpu_pjrt_client",
        "//xla/service:buffer_assignment_proto_cc_impl",
        "//xla/service:custom_call_target_registry",
        "//xla/service:hlo_proto_cc_impl",
        "//xla/service:metrics_proto_cc_impl",
        "//xla/service/gpu:backend_configs_cc_impl",
        "//xla/service/gpu/model:hlo_op_profile_proto_cc_impl",
        "//xla/service/memory_space_assignment:memory_space_assignment_proto_cc_impl",
        "//xla/stream_executor:device_description_proto_cc_impl",
        "//xla/stream_executor:stream_executor_impl",
        "//xla/stream_executor/cuda:cuda_compute_capability_proto_cc_impl",
        "//xla/stream_executor/gpu:gpu_init_impl",
        "//xla/stream_executor/host:host_platform",
        "//xla/tsl/concurrency:async_value",
        "//xla/tsl/framework:allocator",
        "//xla/tsl/framework:allocator_registry_impl",
        "//xla/tsl/platform:status",
        "//xla/tsl/platform:statusor",
        "//xla/tsl/profiler/backends/cpu:annotation_stack_impl",
        "//xla/tsl/profiler/backends/cpu:traceme_recorder_impl",
        "//xla/tsl/profiler/utils:time_utils_impl",
        "//xla/tsl/protobuf:dnn_proto_cc_impl",
        "//xla/tsl/protobuf:protos_all_cc_impl",
        "//xla/tsl/util:determinism",
        "@com_google_absl//absl/base:log_severity",
        "@com_google_absl//absl/types:optional",
        "@com_google_absl//absl/types:span",
        "@com_google_protobuf//:protobuf",
        # XLA's headers include any.pb.h and its kin, which the target above does not list.
        "@com_google_protobuf//:protobuf_headers",
        "@llvm-project//llvm:Support",
        "@llvm-project//llvm:config",
        "@llvm-project//mlir:FuncDialect",
        "@llvm-project//mlir:IR",
        "@llvm-project//mlir:Parser",
        "@llvm-project//mlir:Pass",
        "@llvm-project//mlir:ReconcileUnrealizedCasts",
        "@llvm-project//mlir:SparseTensorDialect",
        "@ml_dtypes_py//ml_dtypes:float8",
        "@ml_dtypes_py//ml_dtypes:intn",
        "@ml_dtypes_py//ml_dtypes:mxfloat",
        "@tsl//tsl/platform:env_impl",
        "@tsl//tsl/platform:errors",
        "@tsl//tsl/platform:fingerprint",
        "@tsl//tsl/platform:platform_port",
        "@tsl//tsl/platform:statusor",
        "@tsl//tsl/platform:tensor_float_32_utils",
    ] + VERSION_DEPS + if_cuda_or_rocm([
        "//xla/service:gpu_plugin",
    ]) + if_cuda([
        "//xla/stream_executor:cuda_platform",
    ]) + if_rocm([
        "//xla/stream_executor:rocm_platform",
    ]),
)

header_list(
    name = "headers",
    deps = [":libxla_extension.so"],
)
