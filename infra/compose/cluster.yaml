# Three nodes on PostgreSQL, with their files in MinIO, behind a load balancer. See docs/deploy.md.
name: tripline-cluster

services:
  tripline:
    extends: { file: services.yaml, service: tripline }
    deploy: { replicas: 3 }
    environment:
      TRIPLINE_DATABASE: postgres://tripline@postgres/tripline
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
      TRIPLINE_TOKEN: ${TRIPLINE_TOKEN:?Set it in .env}
      TRIPLINE_ENCRYPTION_KEY: ${TRIPLINE_ENCRYPTION_KEY:?Set it in .env}
      TRIPLINE_STORAGE: s3://tripline
      AWS_ENDPOINT_URL: http://minio:9000
      AWS_REGION: us-east-1
      AWS_ACCESS_KEY_ID: admin
      AWS_SECRET_ACCESS_KEY: ${MINIO_PASSWORD:?Set it in .env}
    depends_on:
      postgres: { condition: service_healthy }

  balancer:
    image: haproxy:3.2-alpine
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    depends_on: [tripline]

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: tripline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the server that sets up a new database answers on its socket too.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tripline]
      interval: 5s
      retries: 12

  minio:
    extends: { file: services.yaml, service: minio }

volumes:
  minio:
  postgres:
