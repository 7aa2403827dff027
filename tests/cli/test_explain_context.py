"""What the rest of a log changes about a line: its prefix, the tool that printed it, and what is already set."""

import pytest

from support.explaining import explain
from support.failure_lines import FAILED_ACTION, HARMLESS, KINDS, TRAILERS
from support.stand_ins import podman_info

OWN_LINE = "xlabuild: cpu: bazel"
GENRULE = [
    "INFO: Analyzed target //xla:a (2 packages loaded).",
    *HARMLESS,
    "ERROR: /src/BUILD:3:8: Executing genrule //xla:gen failed: (Exit 1): bash failed: error executing command",
    "",
    "the table has no row 7",
    *TRAILERS[2:5],
]


@pytest.mark.parametrize(
    "form",
    [
        "2026-01-31T10:00:{n:02}.123456Z 01{stream} {line}",
        "\x1b_bk;t=17000000{n:02}000\x07{line}",
        'Step #2 - "build xla": {line}',
        "[CI/build  ]   | {line}",
        "| {line}",
        "Jan  9 10:00:{n:02} worker-3 run.sh[4{n}]: {line}",
        "xla-extension> {line}",
        "[pod/xla-7d9f/main] {line}",
        "<{n}> made up, job 7 ({stream}) >> {line}",
        "Step #0: #8 {n}.25 {line}",
    ],
)
def test_a_prefix_of_any_shape_hides_nothing(xlabuild, form):
    found = explain(xlabuild, *(form.format(n=n, stream="OE"[n % 2], line=line) for n, line in enumerate(GENRULE)))
    assert (found["line"], found["action"]) == ("the table has no row 7", "Executing genrule //xla:gen")


def test_a_prefix_is_learnt_from_apts_errors_too(xlabuild):
    assert explain(xlabuild, f"354 s | {KINDS['apt-stale-index'][0]}")["kind"] == "apt-stale-index"


def test_a_tools_own_error_is_not_taken_for_a_compilers(xlabuild):
    summary = "Error: the rebuild failed with: Error: Command failed"
    assert explain(xlabuild, summary, KINDS["xcode-licence"][0])["kind"] == "xcode-licence"


def test_a_line_that_only_mentions_an_error_teaches_no_prefix(xlabuild):
    for mention in (f"+ echo {FAILED_ACTION}", f"  | {FAILED_ACTION}", f"WARNING: it said {FAILED_ACTION}"):
        assert explain(xlabuild, mention, "more")["outcome"] == "no-failure"


@pytest.mark.parametrize(
    "line",
    [
        "E1027 15:11:27.184481 3266602 stream.cc:456] the stream is in a bad state",
        "F0000 00:00:1695743368.222415    2429 executable.cc:9] no such thunk",
        "E external/xla/xla/a.cc:70] the stream is in a bad state",
        "docker: Error response from daemon: Conflict. The name is taken.",
    ],
)
def test_it_is_an_error(xlabuild, line):
    noise = "E0000 00:00:1.1 7 cuda_dnn.cc:8310] Unable to register cuDNN factory: one has already been registered"
    assert explain(xlabuild, noise, "W0101 10:00:00.1 7 a.cc:1] slow: error: none", line)["line"] == line


def test_xlas_warning_is_the_cause_only_of_a_failure_that_has_no_other(xlabuild):
    warning = "W0101 10:00:00.1 7 dso_loader.cc:64] dlerror: libcudnn.so.9: cannot open shared object file"
    assert explain(xlabuild, warning)["outcome"] == "no-failure"
    assert explain(xlabuild, warning, "** (ArgumentError) bad shape")["line_number"] == 2
    assert explain(xlabuild, warning, KINDS["cudnn-start"][1])["kind"] == "cudnn-missing"


@pytest.mark.parametrize(
    "log",
    [
        [
            "ERROR: An error occurred during the fetch of repository 'local_config_x':",
            "Error in fail: Repository command failed",
            "CAUSE",
            "  more about it",
        ],
        ["ERROR: Skipping '//a': no such package '@x//': Repository command failed", "CAUSE", "more"],
        ["The following packages have unmet dependencies:", " a : Depends: CAUSE but no", KINDS["apt-conflict"][1]],
        ["** (RuntimeError) Failed to load NIF library.", "Failed to load NIF library /priv/libexla: CAUSE"],
        ["UNKNOWN: Failed to determine best cudnn convolution algorithm:", "Original error: CAUSE: No BLAS support"],
        ["Cannot connect to Podman. Check it", "Error: unable to connect: server API version is too old. CAUSE"],
        [
            "PkgPrecompileError: The following 1 direct dependency failed to precompile:",
            "a.so: undefined symbol: CAUSE",
        ],
    ],
)
def test_a_summary_gives_way_to_the_cause_beside_it(xlabuild, log):
    assert "CAUSE" in explain(xlabuild, *log, TRAILERS[2])["line"]


def test_the_advice_is_for_the_tool_that_failed(xlabuild):
    missing = "a.h:1:10: fatal error: 'xla/b.h' file not found"
    standard = "a.h:1:10: fatal error: 'memory' file not found"
    assert "BUILD file" in explain(xlabuild, "==> exla", FAILED_ACTION, missing)["fix"]
    assert "mix deps.clean" in explain(xlabuild, "INFO: Analyzed target", "==> exla", missing)["fix"]
    quoted = ["  (cd /o && \\", "  clang a.o)", "# Execution platform: @host//:host"]
    assert explain(xlabuild, FAILED_ACTION, *quoted, KINDS["link-undefined"][0])["kind"] == "link-undefined"
    assert "gcc-c++" in explain(xlabuild, "==> exla", standard)["fix"]
    assert "xcode-select" in explain(xlabuild, "==> exla", "c++ -I/Users/dev/erts", standard)["fix"]
    assert "+sssdcpu" in explain(xlabuild, "Erlang/OTP 27", "Segmentation fault")["fix"]
    assert "another compiler" in explain(xlabuild, FAILED_ACTION, "Segmentation fault")["fix"]


@pytest.mark.parametrize(
    "kind",
    ["link-undefined", "linker-missing", "link-not-pic", "linker-crash", "link-architecture", "assembler-missing"],
)
def test_a_failure_of_exlas_make_gets_no_advice_on_bazel(xlabuild, kind):
    found = explain(xlabuild, "==> exla", KINDS[kind][0])
    assert found["kind"] == kind and "bazel" not in found["fix"].lower()


@pytest.mark.parametrize("kind", ["registered-twice", "openmp-twice", "libtpu-missing", "driver-probe"])
def test_an_elixir_program_gets_no_advice_on_python(xlabuild, kind):
    found = explain(xlabuild, "Erlang/OTP 27", KINDS[kind][0])
    assert found["kind"] == kind and "pip" not in found["fix"] and "tensorflow-cpu" not in found["fix"]


def test_what_an_earlier_warning_shows_decides_the_fix(xlabuild):
    ignored = "ld: warning: ignoring file libei.a, building for macOS-x86_64 but linking a file built for macOS-arm64"
    assert "another processor" in explain(xlabuild, ignored, "Undefined symbols for architecture x86_64:")["fix"]
    no_index = "W: Some index files failed to download. They have been ignored"
    assert "DNS" in explain(xlabuild, no_index, KINDS["apt-package"][0])["fix"]


@pytest.mark.parametrize(
    ("command", "kind", "advice"),
    [
        ("podman run --network=host image", "no-network", "--network host"),
        ("podman run --pids-limit=-1 image", "process-limit", "--pids-limit"),
        ("bazel build --jobs=1", "compiler-killed", "lower --jobs"),
        ("bazel build --disk_cache= //a", "disk-full", "--no-disk-cache"),
        ("bazel --host_jvm_args=-Djavax.net.ssl.trustStore=/a build", "untrusted-certificate", "with --ca-cert"),
    ],
)
def test_no_advice_suggests_what_is_already_set(xlabuild, command, kind, advice):
    assert advice in explain(xlabuild, OWN_LINE, "$ bazel build --jobs=12 --disk_cache=/a", KINDS[kind][0])["fix"]
    found = explain(xlabuild, OWN_LINE, f"$ {command}", KINDS[kind][0])
    assert (found["kind"], advice in found["fix"]) == (kind, False)


def test_an_empty_pipe_is_no_verdict(xlabuild, tmp_path):
    done = xlabuild("explain", input="")
    assert "no failure" not in done.stdout and "2>&1" in done.stderr
    log = tmp_path / "builds/output/cpu/build.log"
    log.parent.mkdir(parents=True)
    log.write_text(KINDS["disk-full"][1])
    assert xlabuild("explain", "--json", input="").json["kind"] == "disk-full"
    assert xlabuild("explain", "--json", "-", input="").json["outcome"] == "empty"


def test_the_build_doctor_and_explain_agree_on_an_engines_refusal(in_engine, engine, xlabuild):
    engine.answer("docker", podman_info())
    in_engine.build()
    refusal = "Error: runc: error setting rlimits for ready process: error setting rlimit type 7: not permitted"
    engine.answer("docker", podman_info(), faults={"run": (126, refusal)})
    build = in_engine.run("--force", status=3).stderr
    found = xlabuild("explain", "--json").json
    assert (found["kind"], found["line"]) == ("engine-limits", refusal)
    assert found["fix"] in build and "xlabuild doctor" not in build
    checks = in_engine.run("--json", command="doctor", status=3).json["checks"]
    (problem,) = [check for check in checks if check["status"] == "problem"]
    assert problem["name"] == "container" and found["fix"] in problem["fix"]


def test_an_unknown_refusal_keeps_the_builds_own_hint(in_engine, engine):
    engine.answer("docker", podman_info())
    in_engine.build()
    engine.answer("docker", podman_info(), faults={"run": (125, KINDS["engine-failed"][0])})
    assert "xlabuild doctor" in in_engine.run("--force", status=3).stderr


NO_CUDART = "Could not load dynamic library 'libcudart.so.12'; libcudart.so.12: cannot open shared object file"
NO_PLATFORM = 'Could not find registered platform with name: "cuda". Available are: Host'


@pytest.mark.parametrize(
    "survived",
    [
        NO_CUDART,
        f"(worker pid=12) 2026-01-31 10:00:00.123: W tensorflow/dso_loader.cc:64] {NO_CUDART}",
        f"[2026-01-31 10:00:00,123][bridge][INFO] - {NO_PLATFORM}",
        f"WARNING:root:{NO_PLATFORM}",
        "/bin/sh: 1: lspci: not found",
        "KeyError: 3",
        "[error] Listener failed with reason:",
    ],
)
def test_what_a_program_survived_does_not_hide_its_exception(xlabuild, survived):
    assert explain(xlabuild, survived, "RuntimeError: the table has no row 7")["line_number"] == 2


@pytest.mark.parametrize(
    "before",
    [
        ["UnknownError: 2 root error(s) found."],
        ["ImportError:", "IMPORTANT: PLEASE READ THIS FOR ADVICE"],
        ["InvalidArgumentError: Graph execution error:", "Detected at node a defined at:", 'File "a.py", line 3, in f'],
        ["InvalidArgumentError: Graph execution error:", "Detected at node a defined at:", "Node: 'a'"],
        ["ERROR: /src/BUILD:3:1:"],
    ],
)
def test_a_message_on_a_later_line_is_the_cause(xlabuild, before):
    assert explain(xlabuild, *before, "the table has no row 7")["line"] == "the table has no row 7"


def test_an_exception_is_found_behind_a_prefix_and_in_a_traceback_on_one_line(xlabuild):
    for line in (
        "app[4d89] ord [info]** (RuntimeError) the table has no row 7",
        'Traceback (most recent call last): File "a.py", line 1, in f RuntimeError: the table has no row 7',
    ):
        found = explain(xlabuild, line)
        assert (found["outcome"], found["line"]) == ("failed", line)


@pytest.mark.parametrize(
    "line",
    [
        "W tensorflow/op_kernel.cc:17] OP_REQUIRES failed at a.cc:4 : the table has no row 7",
        "WARNING: could not open the table",
        "Traceback (most recent call last):",
    ],
)
def test_an_alarming_line_is_shown_only_when_there_is_nothing_else(xlabuild, line):
    found = explain(xlabuild, "starting", line)
    assert (found["outcome"], found["line"]) == ("no-failure", line)
    assert explain(xlabuild, line, "INFO: Build completed successfully, 3 total actions")["line"] is None


def test_a_failure_with_no_cause_is_quoted(xlabuild):
    assert explain(xlabuild, "building", TRAILERS[5])["details"] == [TRAILERS[5]]
    assert f"  | {TRAILERS[5]}\nhint: " in xlabuild("explain", input=TRAILERS[5]).stdout


def test_pip_is_told_about_an_index_that_it_could_not_reach(xlabuild):
    retry = "WARNING: Retrying (Retry(total=0, connect=None)) after connection broken by 'Timeout': /simple/jax/"
    missing = KINDS["wheel-missing"][0]
    assert "proxy" in explain(xlabuild, retry, missing)["fix"]
    assert "proxy" not in explain(xlabuild, missing)["fix"]


@pytest.mark.parametrize(
    ("line", "wrong_kind"),
    [
        ("xla/a.cc:1:2: error: 'cudnnPointwiseMode_t' does not name a type", "compiler-too-new"),
        ("<unknown>:0: error: cannot load underlying module for 'Darwin'", "mlir-lowering"),
        ("AttributeError: module 'numpy' has no attribute 'dtypes'", "numpy-version"),
        ("UnimplementedError: UNIMPLEMENTED: File system scheme 's3' not implemented", "xla-unimplemented"),
    ],
)
def test_a_line_that_resembles_a_kind_does_not_get_its_fix(xlabuild, line, wrong_kind):
    assert explain(xlabuild, line)["kind"] not in (wrong_kind, None)


def test_a_warning_explains_the_logged_error_that_follows_it(xlabuild):
    warning = "W tensorflow/dso_loader.cc:64] dlerror: libcuda.so.1: cannot open shared object file"
    found = explain(xlabuild, warning, "E tensorflow/cuda_driver.cc:3] failed call to cuInit: UNKNOWN ERROR (303)")
    assert (found["outcome"], found["kind"]) == ("failed", "driver-missing")


def test_a_module_whose_library_did_not_load_is_not_blamed_on_spelling(xlabuild):
    missing = "** (UndefinedFunctionError) function Sensor.read/0 is undefined (module Sensor is not available)"
    assert explain(xlabuild, missing)["kind"] == "elixir-module"
    warning = [KINDS["nif-on-load"][0], "{:error, {:load_failed, [70, 97]}}"]
    assert explain(xlabuild, *warning, missing)["kind"] == "nif-on-load"


def test_an_error_gives_way_only_to_a_warning_that_can_cause_it(xlabuild):
    error = "RuntimeError: operation cusolverDnCreate(&handle) failed: cuSolver internal error"
    missing = "W tensorflow/dso_loader.cc:64] dlerror: libcusolver.so.11: cannot open shared object file"
    assert explain(xlabuild, missing, error)["kind"] == "cuda-library-missing"
    assert explain(xlabuild, error, missing)["kind"] == "gpu-library-failed"
    assert explain(xlabuild, "WARNING: jax 0.4 does not provide the extra 'cuda'", error)["line"] == error


@pytest.mark.parametrize("line", ["Makefile:2: *** missing separator.  Stop.", "unknown flag: --gpu"])
def test_a_tool_that_stops_without_the_word_error_has_failed(xlabuild, line):
    found = explain(xlabuild, line)
    assert (found["outcome"], found["line"]) == ("failed", line)


@pytest.mark.parametrize("margin", ["", "      "], ids=["bare", "as pip indents it"])
def test_no_line_of_a_statement_that_a_traceback_quotes_is_the_cause(xlabuild, margin):
    lines = [
        "Traceback (most recent call last):",
        '  File "table.py", line 3, in read',
        "    retry(",
        "    ~~~~~^",
        '        on="No space left on device",',
        '        otherwise="RESOURCE_EXHAUSTED: Out of memory")',
        "ValueError: the table has no row 7",
    ]
    found = explain(xlabuild, *(margin + line for line in lines))
    assert (found["line"], found["kind"]) == (lines[-1], None)


def test_an_exception_that_quotes_a_traceback_teaches_no_prefix(xlabuild):
    outer = "ImportError: Traceback (most recent call last):"
    assert explain(xlabuild, outer, "ImportError: No module named 'table'")["kind"] == "module-missing"
    line = "XlaRuntimeError: INTERNAL: a callback failed: Traceback (most recent call last):"
    assert explain(xlabuild, line)["line"] == line


def test_a_cause_that_ends_in_a_colon_comes_with_the_lines_under_it(xlabuild):
    under = ['  "_table_open", referenced from:', "      _main in main.o"]
    found = explain(xlabuild, "Undefined symbols for architecture arm64:", *under, "ld: done", "  and more")
    assert (found["kind"], found["details"]) == ("link-undefined", under)


def test_a_routine_warning_hides_no_other_and_is_not_blamed_for_a_failure(xlabuild):
    routine = "WARNING:absl:No GPU/TPU found, falling back to CPU."
    assert explain(xlabuild, routine)["kind"] == "jax-no-gpu"
    other = "'table' is not a recognized processor for this target (ignoring processor)"
    assert explain(xlabuild, routine, other)["kind"] == explain(xlabuild, other, routine)["kind"] == "cpu-unknown"
    assert explain(xlabuild, routine, "Error: Process completed with exit code 1.")["outcome"] == "no-cause"


def test_javas_own_store_is_named_only_for_javas_error(xlabuild):
    assert "keytool" in explain(xlabuild, "Error in download: PKIX path building failed")["fix"]
    assert "keytool" not in explain(xlabuild, "curl: (60) SSL certificate problem: self-signed")["fix"]


def test_the_command_that_bazel_quotes_on_windows_is_not_the_steps_output(xlabuild):
    header = "ERROR: C:/src/xla/BUILD:3:11: Compiling xla/a.cc failed: (Exit 2): cl.exe failed: error executing command"
    command = ["  cd C:/b/execroot/xla", "  SET INCLUDE=C:/include", "    SET LIB=C:/lib"]
    assert explain(xlabuild, header, *command)["kind"] == "step-silent"
    found = explain(xlabuild, header, *command, "xla/a.cc(9): error C2039: 'x': is not a member of 'y'")
    assert (found["line_number"], found["action"]) == (5, "Compiling xla/a.cc")


@pytest.mark.parametrize(
    ("cause", "symptom"),
    [
        ("gfx-list-mistake", "rocm-call"),
        ("gfx-not-recognized", "native-crash"),
        ("card-left-out", "kernel-load"),
        ("torch-card", "ptxas-failed"),
        ("memory-plan", "cuda-call"),
    ],
)
def test_a_warning_of_a_narrow_kind_explains_its_symptom(xlabuild, cause, symptom):
    found = explain(xlabuild, f"W tensorflow/a.cc:9] {KINDS[cause][0]}", KINDS[symptom][0])
    assert (found["outcome"], found["kind"], found["line_number"]) == ("failed", cause, 1)
