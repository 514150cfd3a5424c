# From the top of the checkout: docker build -f deploy/Dockerfile -t timely-tips:0.1.0 .

# numba's code is compiled for this processor. "generic" runs on all of an architecture.
ARG NUMBA_CPU_NAME=generic

# The full image has a compiler, for a platform on which some dependency has no wheel.
FROM python:3.11-bookworm AS build
ARG NUMBA_CPU_NAME
ENV NUMBA_CPU_NAME=$NUMBA_CPU_NAME NUMBA_CPU_FEATURES=""
WORKDIR /source
COPY . .
RUN python -m venv /opt/timely-tips \
 && /opt/timely-tips/bin/pip install --no-cache-dir --constraint constraints.txt '.[avro,aws,protobuf]'
# The demo runs all three roles, which leaves their compiled code beside the installed sources.
# `score` adds the word tables that it keeps there.
RUN /opt/timely-tips/bin/timely-tips demo \
 && /opt/timely-tips/bin/timely-tips score "Get the pancakes"

FROM python:3.11-slim-bookworm
ARG NUMBA_CPU_NAME
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home timely-tips \
 && install --directory --owner 10001 --group 10001 /data
COPY --from=build /opt/timely-tips /opt/timely-tips
# Code that the demo did not need is compiled at its first use, and kept on the volume.
ENV PATH=/opt/timely-tips/bin:$PATH \
    HOME=/data \
    NUMBA_CPU_NAME=$NUMBA_CPU_NAME \
    NUMBA_CPU_FEATURES="" \
    NUMBA_CACHE_DIR=/data/numba \
    TIMELY_TIPS_DATA=/data/state \
    TIMELY_TIPS_HTTP_HOST=0.0.0.0 \
    TIMELY_TIPS_HTTP_PORT=8080
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
  CMD ["python", "-c", "import os, urllib.request as r; r.urlopen(f'http://127.0.0.1:{os.environ[\"TIMELY_TIPS_HTTP_PORT\"]}/healthz')"]
ENTRYPOINT ["timely-tips"]
CMD ["worker"]
