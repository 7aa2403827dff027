# apt never asks a question, tries each download again, and installs only what is named.
ENV DEBIAN_FRONTEND=noninteractive
RUN printf '%s\n' 'Acquire::Retries "5";' 'APT::Install-Recommends "false";' 'APT::Update::Error-Mode "any";' \
        > /etc/apt/apt.conf.d/80xlabuild
