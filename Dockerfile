# A static binary on a base that has only certificates and a user. See docs/deploying.md.
ARG BUILD_IMAGE=docker.io/library/golang:1.26-bookworm
ARG RUN_IMAGE=gcr.io/distroless/static-debian12:nonroot

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -buildvcs=false -trimpath -ldflags='-s -w' -o /out/shoal ./cmd/shoal \
    && mkdir -p /out/data/store /out/data/temp

FROM ${RUN_IMAGE}
COPY --from=build /out/shoal /usr/local/bin/shoal
COPY --from=build --chown=65532:65532 /out/data /var/lib/shoal
USER 65532:65532
ENV SHOAL_STORE=/var/lib/shoal/store SHOAL_TEMP_DIR=/var/lib/shoal/temp \
    SHOAL_LISTEN=0.0.0.0:5432 SHOAL_HTTP_LISTEN=0.0.0.0:9432 \
    SHOAL_GOSSIP_LISTEN=0.0.0.0:7946 SHOAL_PEER_LISTEN=0.0.0.0:7947
VOLUME /var/lib/shoal
EXPOSE 5432 9432 7946 7946/udp 7947
HEALTHCHECK --interval=10s --timeout=6s --start-period=30s CMD ["/usr/local/bin/shoal", "health"]
ENTRYPOINT ["/usr/local/bin/shoal"]
CMD ["serve"]
