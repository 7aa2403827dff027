"""What libxla_extension.so holds only in 0.10.0."""

VERSION_DEPS = [
    "//xla/extension/custom_calls",
    "//xla/tsl/platform:types",
    "@com_github_grpc_grpc//:grpc++",
    "@com_google_absl//absl/log:initialize",
]
