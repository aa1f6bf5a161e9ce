# From the repository's root: docker build -f infra/Dockerfile -t tripline .
# BASE is any Debian or Ubuntu image with Node.js and npm on its PATH.
ARG BASE=node:26-slim

FROM ${BASE} AS system
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates python-is-python3 python3-venv tini \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

FROM system AS build
WORKDIR /opt/tripline
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build \
 && npm prune --omit=dev --ignore-scripts \
 && cd node_modules/better-sqlite3 \
 && rm -rf deps src \
 && find prebuilds -type f ! -name "linux-$(node -p process.arch).node" -delete

FROM system
LABEL org.opencontainers.image.title="Tripline" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /opt/tripline/package.json /opt/tripline/LICENSE /opt/tripline/
COPY --from=build /opt/tripline/node_modules /opt/tripline/node_modules
COPY --from=build /opt/tripline/flows /opt/tripline/flows
COPY --from=build /opt/tripline/dist /opt/tripline/dist
# The root group may write too, for platforms that choose the user themselves.
RUN ln -s /opt/tripline/dist/tripline.js /usr/local/bin/tripline \
 && useradd --uid 10001 --no-create-home --home-dir /tmp tripline \
 && install -d -o tripline -g root -m 770 /data \
 && install -d /flows

ENV TRIPLINE_HOST=0.0.0.0 TRIPLINE_DATA=/data TRIPLINE_FLOWS=/flows HOME=/tmp
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /data
# Nothing else is written to, so the root may be read-only.
VOLUME ["/data", "/tmp"]
EXPOSE 8080

# The service leaves its address in the data folder, so this follows --port.
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
  CMD node -e 'fetch(`${process.argv[1]}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))' "$(cat "$TRIPLINE_DATA/url")"

# tini passes signals on, and reaps the processes that scripts leave behind.
ENTRYPOINT ["tini", "--", "tripline"]
CMD ["serve"]
