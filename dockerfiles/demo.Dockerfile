# A compiler, Debian's own Bazel and the rule sets that it loads.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && apt-get install -y bazel-bootstrap bazel-platforms bazel-rules-java bazel-skylib g++ xz-utils \
    && apt-get clean

# Abseil's sources, with its own BUILD files.
RUN for list in /etc/apt/sources.list /etc/apt/sources.list.d/*; do \
        [ ! -f "$list" ] || sed -i -e 's/^Types: deb$/Types: deb deb-src/' -e 's/^deb \(.*\)/&\ndeb-src \1/' "$list"; \
    done \
    && apt-get update \
    && mkdir /opt/abseil && cd /tmp \
    && apt-get source --download-only abseil \
    && tar -xf abseil_*.orig.tar.* -C /opt/abseil --strip-components=1 --no-same-owner \
    && rm abseil_*
