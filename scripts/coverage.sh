# shellcheck shell=bash disable=SC2154
# Part of ./dev: which lines of src/ the tests run.

least_coverage=85

# dev_coverage [PYTEST_ARGUMENT...]
dev_coverage() {
  local folder=build/coverage failed=''
  install_packages build engine bootstrap lint test cover
  # The build runs the program for its man page, which would trip over old counts and add new ones.
  [ ! -d $folder ] || find $folder -name '*.gcda' -delete
  compile $folder -DBUILD_TESTING=ON -DCMAKE_BUILD_TYPE=Debug '-DCMAKE_C_FLAGS=--coverage -fprofile-update=atomic'
  find $folder -name '*.gcda' -delete
  ctest --test-dir $folder -L unit --output-on-failure >&2 || failed=yes
  XLABUILD_BINARY=$folder/xlabuild run_pytest -n auto --dist loadgroup "$@" >&2 || failed=yes
  mkdir -p $folder/html
  gcovr $folder --root . --filter src/ --print-summary --txt - --html-details $folder/html/index.html \
    --fail-under-line $least_coverage || die "line coverage is below $least_coverage%; see $folder/html/index.html"
  [ -z "$failed" ] || die "some tests failed, so the figure is not to be trusted"
}
