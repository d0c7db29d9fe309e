language: c++
# The targets must run on the release that the Dockerfile builds them on.
base_os_version: ubuntu-24-04
