# shellcheck shell=bash disable=SC2154
# Part of ./dev: the packages of xlabuild itself. cmake/install.cmake says what they hold.

# dev_package [FOLDER]: prints the path of each package.
dev_package() {
  local folder=${1:-build/packages} generators=TGZ staging=$root/build/cpack
  install_packages package
  dev_build
  [ "$(package_manager)" != apt-get ] || generators='TGZ;DEB'
  rm -rf "$staging"
  (umask 022 && cpack --config build/CPackConfig.cmake -G "$generators" -B "$staging" >&2)
  mkdir -p "$folder"
  rm -f "$folder"/xlabuild_*.deb "$folder"/xlabuild-*.tar.gz
  mv "$staging"/xlabuild[-_]* "$folder"
  rm -rf "$staging"
  printf '%s\n' "$folder"/xlabuild[-_]*
}
