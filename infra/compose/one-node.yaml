# Tripline on SQLite, beside a MinIO whose bucket "orders" it watches. See docs/deploy.md.
name: tripline

services:
  tripline:
    extends: { file: services.yaml, service: tripline }
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/data"]

  minio:
    extends: { file: services.yaml, service: minio }

volumes:
  data:
  minio:
