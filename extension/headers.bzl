"""Lists the headers that C++ targets need, so that xlabuild can pack them."""

# CcInfo is built into Bazel 4 to 7, and older copies of rules_cc cannot load it.
# buildifier: disable=native-cc-info
def _header_list_impl(ctx):
    headers = depset(transitive = [
        dep[CcInfo].compilation_context.headers
        for dep in ctx.attr.deps
    ])

    # Args is expanded when the action runs, so it also lists what a generated directory holds.
    paths = ctx.actions.args()
    paths.set_param_file_format("multiline")
    paths.add_all(headers)
    ctx.actions.write(ctx.outputs.paths, paths)

    # Bazel writes a generated header to disk only if it is a requested output: when every
    # compile is a cache hit, nothing else asks for it.
    return [DefaultInfo(files = depset([ctx.outputs.paths], transitive = [headers]))]

# buildifier: disable=native-cc-info
_header_list = rule(
    implementation = _header_list_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo], allow_empty = False),
        "paths": attr.output(mandatory = True),
    },
)

def header_list(name, deps, **kwargs):
    """Builds every header of `deps` and of their dependencies, and lists them in `<name>.txt`.

    The list has one path a line, relative to the execution root. Nothing is compiled or linked.

    Args:
      name: The name of the target.
      deps: C++ libraries or binaries.
      **kwargs: Attributes common to all rules, such as `visibility`.
    """
    _header_list(name = name, deps = deps, paths = name + ".txt", **kwargs)
