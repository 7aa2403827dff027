# ROCm, from AMD's repository. That has suites for Ubuntu only, so Debian takes the one of its own age.
RUN . /etc/os-release \
    && case ${UBUNTU_CODENAME:-$VERSION_CODENAME} in \
        focal | bullseye) suite=focal ;; \
        jammy | bookworm) suite=jammy ;; \
        *) suite=noble ;; \
    esac \
    && curl -fsSL --retry 5 --retry-connrefused --create-dirs -o /etc/apt/keyrings/rocm.asc {{rocm_key_url}} \
    && chmod 755 /etc/apt/keyrings \
    && echo "deb [arch=amd64 signed-by=/etc/apt/keyrings/rocm.asc] {{rocm_apt_url}}/{{rocm_version}} $suite main" \
        > /etc/apt/sources.list.d/rocm.list \
    && printf '%s\n' 'Package: *' 'Pin: release o=repo.radeon.com' 'Pin-Priority: 600' > /etc/apt/preferences.d/rocm \
    && apt-get update \
    && apt-get install -y --install-recommends rocm-dev rocm-libs \
    && apt-get clean \
    && ls {{rocm_path}}/bin/hipcc

# ROCm's compiler takes its C++ headers from the newest GCC folder, which a library alone can have made.
# XLA's last step links with -lnuma.
RUN apt-get update \
    && apt-get install -y libnuma-dev "libstdc++-$(ls /usr/lib/gcc/x86_64-linux-gnu | sort -n | tail -n 1)-dev" \
    && apt-get clean
