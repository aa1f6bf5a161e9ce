# What one-node.yaml and cluster.yaml share.
services:
  tripline:
    build: { context: ../.., dockerfile: infra/Dockerfile }
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Ten seconds more than --drain-timeout.
    stop_grace_period: 35s
    environment:
      ENV_MINIO_URL: http://minio:9000
      TRIPLINE_SECRET_MINIO_PASSWORD: ${MINIO_PASSWORD:?Set it in .env}
    volumes: ["./flows:/flows:ro"]
    depends_on:
      minio: { condition: service_healthy }

  minio:
    image: minio/minio:RELEASE.2025-01-20T14-49-07Z
    restart: unless-stopped
    # On a single drive, each folder at the top is a bucket.
    entrypoint: [sh, -c, "mkdir -p /data/orders /data/tripline && exec minio server /data --console-address :9001"]
    environment:
      MINIO_ROOT_USER: admin
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?Set it in .env}
      MINIO_UPDATE: "off"
    ports: ["127.0.0.1:9000:9000", "127.0.0.1:9001:9001"]
    volumes: ["minio:/data"]
    healthcheck:
      test: [CMD, mc, ready, local]
      interval: 5s
      retries: 12
