"""How `explain` reads a log, and chooses among its lines."""

import bz2
import gzip
import lzma
import os
import pty
import signal
import subprocess
import zipfile

import pytest

from support.failure_lines import FAILED_ACTION, HARMLESS, KINDS, SUCCESS, TRAILERS

KILLED = KINDS["compiler-killed"][0]
DISK_FULL = KINDS["disk-full"][1]
UNKNOWN = "xla/a.cc:40:9: error: no member named 'size' in 'xla::Shape'"
LOG = [*HARMLESS, FAILED_ACTION, HARMLESS[4], UNKNOWN, "   40 |   s.size();", "      |     ^", *TRAILERS]
CAUSE = {"line_number": LOG.index(UNKNOWN) + 1, "line": UNKNOWN, "action": "Compiling xla/a.cc"}


@pytest.fixture
def explain(xlabuild, tmp_path):
    """Takes a log's lines, or its bytes."""

    def run(*lines):
        raw = lines[0] if isinstance(lines[0], bytes) else "".join(line + "\n" for line in lines).encode()
        (tmp_path / "a.log").write_bytes(raw)
        return xlabuild("explain", "--json", "a.log").json

    return run


def blamed(found):
    assert found["outcome"] == "failed"
    return found["line_number"]


def test_an_unknown_failure_shows_the_actions_own_error(xlabuild):
    result = xlabuild("explain", input="\n".join(LOG))
    assert result.stderr == ""
    assert result.stdout.splitlines() == [
        f"stdin:{CAUSE['line_number']}: the first error; no fix is known for it",
        f"  | {UNKNOWN}",
        "  |    40 |   s.size();",
        "  |       |     ^",
        "while: Compiling xla/a.cc",
    ]


def test_a_known_failure_shows_its_fix(xlabuild):
    lines = xlabuild("explain", "-", input=f"{FAILED_ACTION}\n{KILLED}\n").stdout.splitlines()
    assert lines[0].startswith("stdin:2: a compiler was killed")
    assert lines[-1].startswith("fix: Run again with a lower --jobs")


def test_the_answer_is_short_whatever_the_log(xlabuild):
    log = [FAILED_ACTION, UNKNOWN + "x" * 50_000, *["   40 | " + "y" * 5000] * 100, *[UNKNOWN] * 100]
    answer = xlabuild("explain", input="\n".join(log)).stdout
    assert UNKNOWN in answer
    assert len(answer.splitlines()) < 12 and len(answer) < 2000


@pytest.mark.parametrize(
    "form",
    [
        "{}\r",
        "{}\r\r",
        "{}   ",
        "    {}",
        "\x1b[31m\x1b[1m{}\x1b[0m",
        "\x1b(B\x1b[m\x1b]0;a title\x07{}",
        "[12 / 90] Compiling\r\x1b[1A\x1b[K{}",
        "#8 29.42 {}",
        "0.439 {}",
        "(07:43:32) {}",
        "[2026-01-31T10:00:00.123Z] {}",
        "2026-01-31 10:00:00,123 {}",
        "2026-01-31T10:00:00.1234567Z #14 1803.2 \x1b[91m{}",
        "build (cpu)\tRun the build\t2026-01-31T10:00:00.1234567Z {}",
        "builder-1  | {}",
        "remote: {}",
    ],
)
def test_it_sees_through(explain, form):
    assert CAUSE.items() <= explain(*map(form.format, LOG)).items()
    assert explain(*map(form.format, HARMLESS))["outcome"] == "no-failure"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_it_reads_what_windows_saves(explain, encoding):
    filler = ["INFO: é"] * 30_000
    found = explain("\r\n".join(filler + LOG).encode(encoding))
    assert (found["line"], found["line_number"]) == (UNKNOWN, CAUSE["line_number"] + len(filler))
    assert explain("ERROR: build interrupted".encode(encoding))["kind"] == "interrupted"


def test_it_reads_a_log_copied_from_a_web_page(explain):
    assert CAUSE.items() <= explain(*(line.replace(" ", "\N{NO-BREAK SPACE}") for line in LOG)).items()


def test_it_reads_gzip(explain):
    assert CAUSE.items() <= explain(gzip.compress("\n".join(LOG).encode())).items()
    noise = "".join(f"INFO: {os.urandom(40).hex()}\n" for _ in range(9000))
    assert blamed(explain(gzip.compress(noise.encode()) + gzip.compress(KILLED.encode()))) == 9001


@pytest.mark.parametrize("compress", [bz2.compress, lzma.compress, lambda data: bz2.compress(data, 1)])
def test_it_reads_other_compressions(explain, compress):
    assert CAUSE.items() <= explain(compress("\n".join(LOG).encode())).items()


def test_it_finds_the_failed_job_in_githubs_zip_of_logs(xlabuild, tmp_path):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("cpu/", "")
        archive.writestr("0_finish.txt", "##[error]Process completed with exit code 1.")
        archive.writestr("1_cuda12.txt", f"building\n{KILLED}\n")
        archive.writestr("2_cpu.txt", "INFO: Build completed successfully, 9 total actions\n")
    found = xlabuild("explain", "--json", "logs.zip").json
    assert (found["member"], found["line_number"], found["line"]) == ("1_cuda12.txt", 2, KILLED)
    assert xlabuild("explain", "logs.zip").stdout.startswith("logs.zip(1_cuda12.txt):2: ")


def test_dockers_stream_header_is_not_taken_for_utf_16(explain):
    frames = (b"\2\0\0\0" + len(line).to_bytes(4, "big") + line for line in (b"building\n", KILLED.encode()))
    assert explain(b"".join(frames))["kind"] == "compiler-killed"


def test_bytes_that_are_not_text_do_no_harm(explain):
    found = explain(b"\0" * 5000 + b"\n\xff\xfe\x07 noise\ngcc: \0error: bad \xe2 quote\x08\n")
    assert (found["line_number"], found["line"]) == (3, "gcc: error: bad \ufffd quote")


@pytest.mark.parametrize("before", [0, 65_536 - 30, 131_072 - 30, 3_000_000])
def test_a_cause_is_found_anywhere_in_a_very_long_line(explain, before):
    found = explain("x" * 1_000_000, "é" * (before // 2) + f" {KILLED} " + "y" * 200_000, DISK_FULL)
    assert (found["kind"], found["line_number"]) == ("compiler-killed", 2)
    assert KILLED in found["line"] and "\ufffd" not in found["line"] and len(found["line"]) < 600


def test_a_very_long_harmless_line_is_harmless_to_its_end(explain):
    assert explain("WARNING: " + "x" * 200_000 + DISK_FULL)["outcome"] == "no-failure"


def test_the_first_of_several_failures_wins(explain):
    assert blamed(explain(FAILED_ACTION, UNKNOWN, FAILED_ACTION, KILLED)) == 2
    assert blamed(explain(FAILED_ACTION, UNKNOWN, KINDS["header-missing"][0])) == 2
    assert blamed(explain(DISK_FULL, FAILED_ACTION, KILLED)) == 1


def test_the_assemblers_complaint_about_a_killed_compiler_is_not_the_cause(explain):
    assembler = "{standard input}:90211: Error: unknown pseudo-op: `.lbe'"
    assert explain(FAILED_ACTION, assembler, KILLED)["out_of_memory"]
    assert blamed(explain(FAILED_ACTION, assembler, "more")) == 2


def test_an_action_with_no_error_line_is_blamed_for_its_last_words(explain):
    assert blamed(explain(FAILED_ACTION, "starting", "cannot go on", HARMLESS[4], *TRAILERS)) == 3
    running = [HARMLESS[10], "    Compiling xla/b.cc; 9s local", "    Compiling xla/c.cc; 2s local"]
    silent = explain(FAILED_ACTION, HARMLESS[4], *running, *TRAILERS)
    assert silent["line"] == "ERROR: /src/xla/BUILD:12:11: Compiling xla/a.cc failed: (Exit 1)"


@pytest.mark.parametrize("between", [HARMLESS[10], "xlabuild: 1204 of 15744 actions", "INFO: the tool's own log"])
def test_lines_between_a_failure_and_its_output_do_not_part_them(explain, between):
    assert blamed(explain(FAILED_ACTION, between, UNKNOWN)) == 3


def test_the_failed_command_is_not_evidence(explain):
    assert blamed(explain(f"{FAILED_ACTION} -DM='{DISK_FULL}'", UNKNOWN)) == 2
    assert blamed(explain(FAILED_ACTION.replace("(Exit 1): ", ""), UNKNOWN)) == 2
    quoted = ["  (cd /o && \\", f"  /bin/bash -c 'echo {DISK_FULL}')", "# Execution platform: @host//:host"]
    assert blamed(explain(FAILED_ACTION, *quoted, UNKNOWN)) == 5
    sandbox = "1650000000.1: src/main/tools/linux-sandbox.cc:233: child exited normally with code 1"
    assert blamed(explain(FAILED_ACTION, *quoted[:2], sandbox, *TRAILERS)) == 1, "as Bazel 4 prints it"


def test_quoted_source_is_not_evidence(explain):
    bare = ["a.cc:3:3: warning: unused", '  Fail("No space left on device");', "  ^~~~"]
    assert blamed(explain(FAILED_ACTION, *bare, UNKNOWN)) == 5
    assert explain(*bare)["outcome"] == "no-failure"
    traceback = [
        "ERROR: An error occurred during the fetch of repository 'local_config_rocm':",
        "   Traceback (most recent call last):",
        '\tFile "/src/rocm_configure.bzl", line 330, column 32, in _select_rocm_lib_paths',
        '\t\tauto_configure_fail("Cannot find rocm library %s" % name)',
        "Error in fail: ",
        "ROCm Configuration Error: Cannot find rocm library hiprand",
    ]
    found = explain(*traceback)
    assert (found["line_number"], found["action"]) == (6, "Fetching repository 'local_config_rocm'")


@pytest.mark.parametrize(
    "survived",
    [
        ["Another command holds the client lock:"],
        ["curl: (6) Could not resolve host: files.example"],
        ["update-alternatives: error: no alternatives for cc"],
        ["ERROR: Failed to query remote execution capabilities: UNAVAILABLE: io exception"],
        ["INFO: From Executing genrule //xla:probe:", "probe.c:1:1: error: expected ';'", DISK_FULL],
    ],
)
def test_what_a_build_survived_is_not_blamed(explain, survived):
    assert blamed(explain(*survived, FAILED_ACTION, UNKNOWN)) == len(survived) + 2
    assert explain(*survived, SUCCESS)["outcome"] == "no-failure"


def test_an_image_step_that_passed_is_not_blamed_for_the_next(explain):
    log = ["STEP 2/3: RUN a", "error: ignored", "STEP 3/3: RUN b", "E: Unable to locate package clang-18", TRAILERS[-1]]
    assert blamed(explain(*log)) == 4


def test_after_a_retry_for_memory_the_last_attempt_counts(explain):
    first = [FAILED_ACTION, KILLED, TRAILERS[2], "xlabuild: trying again with 1 job", "$ bazel build --jobs=1"]
    assert blamed(explain(*first, FAILED_ACTION, UNKNOWN)) == 7
    assert explain(*first, "Error: no such container")["out_of_memory"]
    assert blamed(explain(*first, SUCCESS, KINDS["glibc-too-old"][0])) == 7

    recovered = explain(*first, SUCCESS)
    assert (recovered["outcome"], recovered["line_number"], recovered["out_of_memory"]) == ("recovered", 2, False)


def test_an_error_of_xlabuilds_own_is_a_failure_with_no_cause(explain):
    found = explain(SUCCESS, "xlabuild: the archive failed its audit", "hint: see the list above")
    assert (found["outcome"], found["line_number"]) == ("no-cause", 2)


def test_an_explanation_in_a_log_is_not_blamed(xlabuild):
    answers = [xlabuild("explain", input=signs[0]).stdout for signs in KINDS.values()]
    assert xlabuild("explain", "--json", input="".join(answers)).json["outcome"] == "no-failure"


def test_quoted_text_hides_passwords_and_cannot_command_the_runner(xlabuild):
    line = "::stop-commands::x ##[add-mask]y fatal: unable to access 'https://me:hunter2@git.example/xla'"
    for flags in ([], ["--json"]):
        answer = xlabuild("explain", *flags, input=line, env={"GITHUB_ACTIONS": "true"}).stdout
        assert "git.example" in answer and "hunter2" not in answer
        assert "##[" not in answer and not any(row.lstrip().startswith("::") for row in answer.splitlines())


def test_without_input_it_takes_the_newest_builds_log(xlabuild, tmp_path):
    for slot, line, time in (("cpu", KILLED, 1000), ("cuda12", DISK_FULL, 3000), ("rocm-6.4", UNKNOWN, 2000)):
        log = tmp_path / "builds/output" / slot / "build.log"
        log.parent.mkdir(parents=True)
        log.write_text(line)
        os.utime(log, (time, time))
    expected = "builds/output/cuda12/build.log:1: a disk is full"
    assert xlabuild("explain").stdout.startswith(expected)

    leader, terminal = pty.openpty()
    with open(leader), open(terminal):
        assert xlabuild("explain", stdin=terminal).stdout.startswith(expected)

    (tmp_path / "builds/output").rename(tmp_path / "else [where]")
    assert xlabuild("explain", "--output-dir", "else [where]", "--json").json["kind"] == "disk-full"
    assert "there is no build log under 'builds/output'" in xlabuild("explain", status=2).stderr


def test_an_empty_log_is_said_to_be_empty(xlabuild, explain):
    assert xlabuild("explain", input="\n").stdout == "stdin: the log is empty, so there is nothing to judge\n"
    assert explain(b"")["outcome"] == "empty"


def test_what_cannot_be_read_is_refused(xlabuild, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress("\n".join(LOG).encode())[:200])
    for name, status, words in (
        ("missing.log", 1, "No such file"),
        (".", 1, "Is a directory"),
        ("cut.gz", 2, "damaged or incomplete"),
    ):
        result = xlabuild("explain", name, status=status)
        assert result.stdout == "" and words in result.stderr


def test_a_signal_stops_it_while_it_waits_for_input(xlabuild):
    process = xlabuild.start("explain", stdin=subprocess.PIPE)
    # More than a pipe holds, so it is reading by the time this returns.
    process.stdin.write("INFO: x\n" * 100_000)
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) in (130, -signal.SIGINT)


def test_without_a_log_a_failed_build_on_the_host_is_found(on_host, bazel, xlabuild):
    del on_host.env["XLABUILD_OUTPUT_DIR"]
    bazel.act("echo 'a.cc:3:1: error: no member named x'; exit 1")
    on_host.run(status=4)
    assert "/slots/tiny-cpu/build.log" in xlabuild("explain").stdout
    xlabuild("explain", "--output-dir", "elsewhere", status=2)
