# shellcheck shell=sh
# The files that a compile or a link can read without Bazel knowing. This follows driver.sh in the step that keys the caches.
#
# A place is a line "KIND PATH":
#   headers    every file under the folder
#   libraries  what a linker's -l can find in the folder, which leaves out a library that is only for running programs
#   tree       the headers, libraries and programs anywhere under the folder
# A path that is a file stands for itself.

# program_places NAME...
program_places() {
  for step_program; do
    echo "tree $(command -v "$step_program" || echo "$step_program")"
  done
}

# A Mac's frameworks are many, and change only with the SDK.
# compiler_places NAME...
compiler_places() {
  program_places "$@"
  for step_compiler; do
    command -v "$step_compiler" >/dev/null || continue
    { "$step_compiler" -E -v -x c++ /dev/null || "$step_compiler" -E -v -x c /dev/null || true; } 2>&1 >/dev/null |
      sed -n '/search starts here:$/,/^End of search list/s/^ /headers /p' |
      sed 's| (framework directory)$|/../../../SDKSettings.json|'
    "$step_compiler" -print-search-dirs 2>/dev/null | sed -n 's/^libraries: =*//p' | tr : '\n' | sed 's/^/libraries /'
    "$step_compiler" -print-resource-dir 2>/dev/null | sed 's/^/tree /'
  done
}

# Keeps the places that exist, and gives a folder the one name that has no link in it.
existing_places() {
  while read -r step_kind step_path; do
    case $step_path in /?*) ;; *) continue ;; esac
    if [ -f "$step_path" ]; then
      printf '%s\n' "file $step_path"
    elif cd -P "$step_path" 2>/dev/null; then
      printf '%s\n' "$step_kind $PWD"
    fi
  done | LC_ALL=C sort -u
}

# find fails on a loop of links or a closed folder, neither of which a compiler can read.
files_of_places() {
  set -- -name '*.a' -o -name '*.o' -o -name '*.so' -o -name '*.bc' -o -name '*.dylib' -o -name '*.tbd' -o -name specs
  while read -r step_kind step_path; do
    case $step_kind in
      file) printf '%s\0' "$step_path" ;;
      headers) find -L "$step_path" -type f -print0 ;;
      libraries) find -L "$step_path" -maxdepth 1 \( "$@" \) -type f -print0 ;;
      tree)
        find -L "$step_path" \( "$@" -o -path '*/include/*' -o -path '*/bin/*' -o -name '*.h' -o -name '*.h[hpx]*' \
          -o -name '*.in[cl]' -o -name '*.cuh' \) ! -name '*.pyc' -type f -print0
        ;;
    esac 2>/dev/null || true
  done
}

# Turns places into sorted paths, each ended by a NUL.
list_system() {
  existing_places | files_of_places | LC_ALL=C sort -z -u
}

# Prints the large files that dpkg installed, and that nothing has written since. Their times are their packages' own.
# packaged_files PATHS
packaged_files() {
  # shellcheck disable=SC2016
  xargs -0 -r sh -c 'find "$@" -size +4096k' sh <"$1" | while read -r step_path; do
    step_owner=$(grep -l -s -x -F -e "$step_path" /var/lib/dpkg/info/*.list | sed -n 1p)
    if [ -n "$step_owner" ] && [ -n "$(find "$step_owner" -newer "$step_path")" ]; then
      printf '%s\n' "$step_path"
    fi
  done
}

# Prints a digest of an image's files, or "unknown" if it lacks the tools. Each counts by its contents, except that
# ROCm's gigabytes and their like count by size and time. 123 is xargs' status when a file may not be read.
# digest_system LIST
digest_system() {
  if ! { command -v find && printf '/\0' | xargs -0 realpath -z | grep -z / && sha256sum </dev/null; } >/dev/null 2>&1; then
    echo unknown
    return
  fi
  xargs -0 -r realpath -z <"$1" >"$1.real"
  LC_ALL=C sort -z -u "$1.real" >"$1.unique"
  packaged_files "$1.unique" >"$1.packaged"
  {
    grep -z -v -x -F -f "$1.packaged" "$1.unique" | xargs -0 -r sha256sum 2>/dev/null || [ $? = 123 ]
    tr '\n' '\000' <"$1.packaged" | xargs -0 -r stat -c '%s %Y %n'
    cat "$1" "$1.real"
  } >"$1.facts"
  sha256sum <"$1.facts" | cut -c 1-64
  rm "$1" "$1".*
}

# The packages that bring compilers, headers and libraries. They only explain why two keys differ.
list_packages() {
  dpkg-query -W '*-dev' 'clang*' 'gcc*' 'g++*' binutils 'rocm*' 2>/dev/null | awk 'NF == 2 { print $1, $2 }' || true
}
