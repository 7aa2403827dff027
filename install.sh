#!/bin/sh
# Installs the one-file xlabuild from a release, after checking it against that release's checksum.txt.
set -eu

# The copy in a release has these two filled in.
repository=
version=

usage() {
  cat <<'END'
Usage: install.sh [OPTION...]

  --repo OWNER/NAME   xlabuild's repository (default: the one that released this script)
  --version VERSION   Such as 0.1.0 (default: this script's)
  --sha256 HEX        Verify against this checksum, and not the release's list
  --dir DIR           Where to put it (default: ~/.local/bin)

It prints the program's path. GITHUB_SERVER_URL names another server than github.com.
END
}

# fail STATUS PROBLEM HINT
fail() {
  printf 'install.sh: %s\nhint: %s\n' "$2" "$3" >&2
  exit "$1"
}

read_options() {
  folder=${HOME:-.}/.local/bin
  expected=
  while [ $# -gt 0 ]; do
    case $1 in
      -h | --help) usage && exit ;;
      --repo | --version | --sha256 | --dir) [ -n "${2:-}" ] || fail 2 "'$1' needs a value" "see --help" ;;
      *) fail 2 "unknown option '$1'" "see --help" ;;
    esac
    case $1 in
      --repo) repository=$2 ;;
      --version) version=${2#xlabuild-} && version=${version#v} ;;
      --sha256) expected=$(printf %s "$2" | tr A-F a-f) ;;
      --dir) folder=$2 ;;
    esac
    shift 2
  done
  case $repository in
    */*/* | *[!A-Za-z0-9._/-]* | /* | */) false ;;
    */*) ;;
    *) false ;;
  esac || fail 2 "'$repository' is not a repository's name" "give xlabuild's own, as --repo OWNER/NAME"
  case $version in
    '' | *[!A-Za-z0-9.+-]*) fail 2 "'$version' is not a version" "give one, as in --version 0.1.0" ;;
  esac
  case $folder in /*) ;; *) folder=$PWD/$folder ;; esac
}

platform() {
  case $(uname -m)-$(uname -s) in
    x86_64-Linux) echo x86_64-linux ;;
    aarch64-Linux) echo aarch64-linux ;;
    x86_64-Darwin) echo x86_64-darwin ;;
    arm64-Darwin) echo aarch64-darwin ;;
    *) fail 3 "there is no xlabuild for $(uname -s) on $(uname -m)" "build it from its source with CMake" ;;
  esac
}

# download NAME
download() {
  curl --fail --silent --show-error --location --retry 5 --connect-timeout 30 --speed-limit 1 --speed-time 60 \
    --output "$staging/$1" "$release/$1" ||
    fail 6 "cannot download '$1' of xlabuild $version from '$repository'" "check the version, the repository and the network"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

main() {
  read_options "$@"
  command -v curl >/dev/null || fail 3 "curl is not installed" "install it, and run this again"
  name=xlabuild-$version-$(platform)
  release=${GITHUB_SERVER_URL:-https://github.com}/$repository/releases/download/xlabuild-v$version
  [ ! -d "$folder/xlabuild" ] || fail 2 "'$folder/xlabuild' is a folder" "choose another place with --dir"
  # Beside the program, so that it takes its name in one step.
  { mkdir -p "$folder" && staging=$(mktemp -d "$folder/.xlabuild.XXXXXX"); } ||
    fail 1 "cannot write in '$folder'" "choose another place with --dir"
  trap 'rm -rf "$staging"' EXIT
  trap 'exit 130' HUP INT TERM

  if [ -z "$expected" ]; then
    download checksum.txt
    expected=$(awk -v name="$name" '$2 == name { print $1 }' "$staging/checksum.txt")
    [ -n "$expected" ] || fail 5 "the release's checksum.txt does not list '$name'" "choose another version"
  fi
  download "$name"
  found=$(sha256 <"$staging/$name")
  [ "$found" = "$expected" ] ||
    fail 5 "'$name' has the checksum $found, not $expected" "nothing was installed; try again, and report it if it stays so"
  chmod 755 "$staging/$name"
  "$staging/$name" --version >/dev/null || fail 3 "'$name' does not run here" "build it from its source with CMake"
  mv -f "$staging/$name" "$folder/xlabuild"

  case :$PATH: in
    *:"$folder":*) ;;
    *) printf "install.sh: add '%s' to your PATH\n" "$folder" >&2 ;;
  esac
  printf '%s\n' "$folder/xlabuild"
}

# Last, so that a download that was cut short runs nothing.
main "$@"
