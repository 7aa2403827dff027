"""`explain` on the logs of programs that embed XLA: which line it chooses, and whose advice it gives."""

import pytest

from support.explaining import explain
from support.failure_lines import FAILED_ACTION, KINDS, TRAILERS

TRACEBACK = ["Traceback (most recent call last):", '  File "/v/site-packages/jax/_src/api.py", line 9, in f', "    g()"]
LOGGED = "E0101 10:00:00.1 7 stream.cc:45] the stream is in a bad state"
NO_GPU = "E0101 10:00:00.1 7 cuda_platform.cc:51] failed call to cuInit: CUDA_ERROR_NO_DEVICE"
ON_CPU = KINDS["jax-no-gpu"][0]
MEMORY = "RESOURCE_EXHAUSTED: Out of memory while trying to allocate 8 bytes."


@pytest.mark.parametrize(
    "log",
    [
        [LOGGED, *TRACEBACK, "ValueError: CAUSE"],
        [NO_GPU, ON_CPU, *TRACEBACK, "KeyError: CAUSE"],
        [LOGGED, "F0101 10:00:00.1 7 a.cc:1] CAUSE", "Aborted (core dumped)"],
        ["a.b.XlaRuntimeError: CAUSE", "During handling of the above exception, another occurred:", "RuntimeError: b"],
        ["ImportError: Traceback (most recent call last):", *TRACEBACK[1:], "OSError: CAUSE"],
        ["error: subprocess-exited-with-error", "error: CAUSE", "subprocess.CalledProcessError: Command 'a' failed"],
        ["** (exit) exited in: GenServer.call(A)", "    ** (EXIT) an exception was raised:", "** (File.Error) CAUSE"],
        ["terminate called after throwing an instance of 'x'", "  CAUSE", "Aborted"],
        [
            "     61     msg = 'but this version of jax requires version'",
            "---> 63     fail('Error: x')",
            "OSError: CAUSE",
        ],
        ["    raise RuntimeError('No space left on device')", LOGGED, "E   RuntimeError: CAUSE"],
        [
            "INFO:jax:Unable to initialize backend 'rocm': Could not find registered platform with name: a",
            "Error: CAUSE",
        ],
        ["I0101 10:00:00.1 7 run.py:25] starting", "I0101 10:00:00.1 7 run.py:25] jax.errors.JaxRuntimeError: CAUSE"],
        ["I0101 10:00:00.1 7 run.py:25] 2026-01-01 10:00:00.1: F a.cc:1] CAUSE"],
        ["INFO: From Compiling a.cu:", "a.cu(3): error: CAUSE", "ERROR: /s/BUILD:1:1: output 'a.o' was not created"],
        ["INFO: From Compiling a.cc:", "a.cc:3:1: error: CAUSE", FAILED_ACTION, TRAILERS[2]],
        ["clang: error: CAUSE", FAILED_ACTION, TRAILERS[2]],
        ['ERROR: LoadError: InitError: could not load library "/a/libb.so"', "/a/libb.so: undefined symbol: CAUSE"],
        ["thread 'main' panicked at src/CAUSE.rs:3:5:", "ValueError      Traceback (most recent call last)"],
        [FAILED_ACTION, "CAUSE", "  Inherited 'common' options: --isatty=1"],
        [
            "You have bazel 5.1.0 installed.",
            "sudo: unable to resolve host a: Name or service not known",
            "Error: CAUSE",
        ],
        ["E: Unable to locate package CAUSE", TRAILERS[-1], "STEP 1/3: FROM base", "Error: no such image"],
    ],
)
def test_the_line_that_stopped_the_program_is_chosen(xlabuild, log):
    found = explain(xlabuild, *log)
    assert (found["outcome"], "CAUSE" in found["line"]) == ("failed", True), found


@pytest.mark.parametrize("form", ["> {}", "> > {}", "`{}`", "```{}", "**{}**", "<pre>{}"])
def test_a_paste_in_markdown_is_read(xlabuild, form):
    found = explain(xlabuild, *map(form.format, [FAILED_ACTION, "cannot go on", *TRAILERS[2:5]]))
    assert (found["line_number"], found["action"]) == (2, "Compiling xla/a.cc")


def test_a_warning_alone_is_shown_and_is_no_failure(xlabuild):
    found = explain(xlabuild, "starting", ON_CPU, "done")
    assert (found["outcome"], found["kind"], found["line_number"]) == ("no-failure", "jax-no-gpu", 2)
    text = xlabuild("explain", input=ON_CPU).stdout
    assert text.startswith("stdin: no error found, but") and found["fix"] in text
    assert explain(xlabuild, NO_GPU)["outcome"] == "failed"


def test_a_complaint_is_a_cause_only_just_before_a_failure(xlabuild):
    complaint = "Could not open the widget"
    found = explain(xlabuild, complaint, "done")
    assert (found["outcome"], found["line"], found["fix"]) == ("no-failure", complaint, None)
    found = explain(xlabuild, "cannot see a gadget", complaint, TRAILERS[-1])
    assert (found["outcome"], found["line"]) == ("failed", complaint)
    assert explain(xlabuild, complaint, *["going on"] * 5, TRAILERS[-1])["outcome"] == "no-cause"
    assert explain(xlabuild, complaint, "INFO: Build completed successfully")["line"] is None


def test_a_warning_says_why_a_device_is_unknown(xlabuild):
    found = explain(xlabuild, NO_GPU, *TRACEBACK, "RuntimeError: Unknown backend: 'gpu' requested")
    assert (found["outcome"], found["kind"]) == ("failed", "cuda-no-device")


def test_the_advice_is_for_the_host_even_if_it_shows_itself_later(xlabuild):
    version = KINDS["cudnn-version"][0]
    plain = explain(xlabuild, version)["fix"]
    assert "xlabuild" not in plain and "jax" not in plain
    assert explain(xlabuild, version, *TRACEBACK)["fix"].startswith(plain + " With JAX")
    assert "xlabuild doctor --runtime" in explain(xlabuild, version, "    (exla 0.9.2) lib/exla/client.ex:1")["fix"]
    assert "cuda" not in explain(xlabuild, "[RocmDevice(id=0)]", *TRACEBACK, KINDS["cudnn-start"][1])["fix"]
    assert "EXLA" not in explain(xlabuild, *TRACEBACK, MEMORY)["fix"]
    assert "XLA_PYTHON" not in explain(xlabuild, f"** (RuntimeError) {MEMORY}")["fix"]


def test_a_users_own_command_does_not_bring_xlabuilds_advice(xlabuild):
    assert "--offline" not in explain(xlabuild, "$ docker build --network=host .", KINDS["no-network"][0])["fix"]


def test_a_family_gives_way_to_a_kind_and_does_not_move_the_line(xlabuild):
    assert (
        explain(xlabuild, "RuntimeError: Unable to initialize backend 'tpu': std::bad_alloc")["kind"] == "host-memory"
    )
    assert explain(xlabuild, "E0101 10:00:00.1 7 a.cc:1] CUDA_ERROR_UNKNOWN", "KeyError: 'a'")["line_number"] == 2
    assert explain(xlabuild, "W0101 10:00:00.1 7 a.cc:1] CUDA_ERROR_UNKNOWN")["line"] is None


def test_an_exception_is_not_taken_for_a_compilers_error(xlabuild):
    words = "external/xla/xla/stream_executor/cuda/a.cc:3:1: error: no way"
    assert explain(xlabuild, words)["kind"] == "cuda-compile"
    assert explain(xlabuild, f"ValueError: {words}")["kind"] is None


def test_a_repositorys_name_tells_the_family_of_what_its_rule_says(xlabuild):
    found = explain(xlabuild, KINDS["cuda-configure"][0], "Repository command failed", "an odd number of arguments")
    assert (found["kind"], found["line_number"]) == ("cuda-configure", 3)


def test_apt_is_told_about_an_index_that_it_could_not_read(xlabuild):
    warning = "W: Failed to fetch http://apt.example/dists/old/InRelease  404  Not Found"
    missing = KINDS["apt-package"][0]
    assert "mend that first" in explain(xlabuild, warning, missing)["fix"]
    assert "mend that first" not in explain(xlabuild, missing)["fix"]
    found = explain(xlabuild, warning, "E: Some index files failed to download.")
    assert (found["outcome"], found["kind"], found["line"]) == ("failed", "distribution-retired", warning)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("ERROR: /src/BUILD:3:1: Compiling a.cu.cc failed: (Exit 4)", "step-silent"),
        ("gcc: error: unrecognized command-line option '-mavx2'", "flag-other-processor"),
        ("** (RuntimeError) the world: cannot find %{row: 7}", None),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_120'", "cuda-capability"),
        ("cat: /sys/fs/cgroup/memory.max: Permission denied", None),
    ],
)
def test_a_line_gets_no_more_than_it_proves(xlabuild, line, kind):
    assert explain(xlabuild, line)["kind"] == kind


def test_a_library_that_the_linker_missed_explains_its_undefined_symbols(xlabuild):
    warning = "/usr/bin/ld: warning: libtable.so.7, needed by liba.so, not found (try using -rpath or -rpath-link)"
    undefined = KINDS["link-undefined"][0]
    assert "ldconfig" in explain(xlabuild, FAILED_ACTION, warning, undefined)["fix"]
    assert "ldconfig" not in explain(xlabuild, FAILED_ACTION, undefined)["fix"]


def test_the_cxx_abi_is_named_only_for_a_symbol_that_depends_on_it(xlabuild):
    with_string = "a.o: undefined reference to `f(std::__cxx11::basic_string<char> const&)'"
    assert "_GLIBCXX_USE_CXX11_ABI" in explain(xlabuild, with_string)["fix"]
    assert "_GLIBCXX_USE_CXX11_ABI" not in explain(xlabuild, "a.o: undefined reference to `f(int)'")["fix"]
