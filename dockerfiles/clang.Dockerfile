# Clang and lld: the base image's own if it has this version, or else LLVM's packages.
RUN apt-get update \
    && if ! apt-get install --simulate clang-{{clang_version}} lld-{{clang_version}} > /dev/null 2>&1; then \
        . /etc/os-release && suite=${UBUNTU_CODENAME:-$VERSION_CODENAME} \
        && curl -fsSL --retry 5 --retry-connrefused --create-dirs -o /etc/apt/keyrings/llvm.asc {{llvm_key_url}} \
        && chmod 755 /etc/apt/keyrings \
        && echo "deb [signed-by=/etc/apt/keyrings/llvm.asc] {{llvm_apt_url}}/$suite llvm-toolchain-$suite-{{clang_version}} main" \
            > /etc/apt/sources.list.d/llvm.list \
        && apt-get update; \
    fi \
    && apt-get install -y clang-{{clang_version}} lld-{{clang_version}} \
    && apt-get clean \
    && ln -sf clang-{{clang_version}} /usr/bin/clang \
    && ln -sf clang++-{{clang_version}} /usr/bin/clang++
