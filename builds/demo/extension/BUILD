load(":headers.bzl", "header_list")

# Like XLA's extension, the library has no sources: it exports all of its dependencies.
cc_binary(
    name = "libdemo.so",
    linkopts = [
        "-Wl,-soname,libdemo.so",
        "-Wl,-rpath,$$ORIGIN",
        "-Wl,-z,noexecstack",
    ],
    linkshared = True,
    deps = ["//demo:words"],
)

header_list(
    name = "headers",
    deps = ["//demo:words"],
)
