# From the root of the checkout: docker build -f deploy/Dockerfile -t crumple .
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends \
      g++ cmake ninja-build pkg-config dpkg-dev file \
      libasio-dev libboost1.81-dev libcurl4-openssl-dev \
      libdraco-dev libfixmath-dev libflatbuffers-dev libfmt-dev libglm-dev libhwy-dev liblua5.4-dev libmeshoptimizer-dev libpng-dev \
      libfast-float-dev libsodium-dev libtomlplusplus-dev libutfcpp-dev libxxhash-dev libzstd-dev nlohmann-json3-dev prometheus-cpp-dev \
      flatbuffers-compiler flatbuffers-compiler-dev
COPY . /source
RUN cmake -S /source -B /build -G Ninja -DCMAKE_BUILD_TYPE=Release \
      -DCRUMPLE_BUILD_TESTS=OFF -DCRUMPLE_BUILD_VIEWER=OFF \
 && cmake --build /build && cd /build && cpack

FROM debian:12-slim
COPY --from=build /build/crumple_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates /tmp/crumple_*.deb \
 && rm -rf /tmp/crumple_*.deb /var/lib/apt/lists/* \
 && install -d -o 10001 -g 10001 /data
USER 10001:10001
ENV CRUMPLE_DATA=/data CRUMPLE_LISTEN=0.0.0.0:7777 CRUMPLE_HTTP=0.0.0.0:8080 CRUMPLE_JOURNAL_FORMAT=json
VOLUME /data
EXPOSE 7777/udp 8080/tcp
ENTRYPOINT ["crumple", "serve"]
