genrule(
    name = "edition",
    outs = ["edition.h"],
    cmd = "echo '#define DEMO_EDITION 1' > $@",
)

cc_library(
    name = "words",
    srcs = ["words.cc"],
    hdrs = [
        "edition.h",
        "words.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)
