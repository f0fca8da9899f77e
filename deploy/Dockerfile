# This file has not been run: see docs/installing.md. Build it from the top of the checkout:
#   docker build --file deploy/Dockerfile --tag aid .
FROM debian:12 AS build
COPY . /source
RUN /source/dev package

FROM debian:12-slim
RUN --mount=from=build,source=/source/build/packages,target=/packages \
    apt-get update && apt-get install --yes /packages/aid_*.deb && rm -r /var/lib/apt/lists && \
    useradd --system --user-group aid && install -d -o aid -g aid -m 700 /var/lib/aid/blobs /credentials
USER aid
ENV AID_BLOB_DIR=/var/lib/aid/blobs
ENTRYPOINT ["aid"]
