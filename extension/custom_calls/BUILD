# The matrix decompositions that EXLA calls on the CPU.

# buildifier: disable=native-cc-library
cc_library(
    name = "custom_calls",
    srcs = [
        "decompositions.cc",
        "decompositions.h",
        "handlers.cc",
        "register.cc",
    ],
    hdrs = ["handlers.h"],
    visibility = ["//xla/extension:__pkg__"],
    deps = [
        "//xla/ffi:ffi_api",
        "//xla/ffi/api:ffi",
        "@eigen_archive//:eigen3",
    ],
    # Nothing refers to register.cc, whose static initialisers do its work.
    alwayslink = True,
)
