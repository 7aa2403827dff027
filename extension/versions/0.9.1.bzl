"""What libxla_extension.so holds only in 0.9.1.

It has no custom calls: EXLA 0.10 registers its own under the same names.
"""

load("//xla/tsl:tsl.bzl", "tsl_grpc_cc_dependencies")

VERSION_DEPS = tsl_grpc_cc_dependencies()
