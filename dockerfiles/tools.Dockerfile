# What XLA's rules and scripts call, and what xlabuild runs around Bazel.
RUN apt-get update \
    && apt-get install -y build-essential ca-certificates curl git patchelf python3 python3-numpy unzip xxd \
    && apt-get clean \
    && ln -sf python3 /usr/bin/python
