# The header of the PJRT C API. xlabuild copies this file and headers.bzl to xla/extension in
# XLA's workspace. The plugins are XLA's own targets, built by name: the GPU one is visible to
# no other package.

load(":headers.bzl", "header_list")

package(default_visibility = ["//visibility:private"])

header_list(
    name = "headers",
    deps = ["//xla/pjrt/c:pjrt_c_api_hdrs"],
)
