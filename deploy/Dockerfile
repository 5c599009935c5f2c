# From the repository's root: docker build --file deploy/Dockerfile --tag excerpta .

FROM node:22-trixie-slim AS node

FROM rust:1.95-trixie AS build
COPY --from=node /usr/local/bin /usr/local/bin
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:trixie-slim
# pg_dump and pg_restore are for backups, and curl for the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/excerpta --create-home excerpta
COPY --from=build /source/target/release/excerpta /usr/local/bin/
USER 10001
ENV EXCERPTA_DATA_DIR=/var/lib/excerpta EXCERPTA_LISTEN=0.0.0.0:8080
VOLUME /var/lib/excerpta
EXPOSE 8080
HEALTHCHECK CMD ["sh", "-c", "curl -fs http://127.0.0.1:8080/readyz || curl -fsk https://127.0.0.1:8080/readyz"]
ENTRYPOINT ["excerpta"]
