# HAProxy, three replicas, a Redis that syncs every write to disk, and PostgreSQL for the archive.
#
#   export CARDTABLE_API_KEYS=acme:$(openssl rand -hex 24)
#   export CARDTABLE_TOKEN_SECRET=$(openssl rand -hex 24)
#   export CARDTABLE_RETENTION=forever   # Or else ended tables are kept for 7 days.
#   docker compose --file deploy/compose.yaml up --build

name: cardtable

x-replica: &replica
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    CARDTABLE_REDIS_URL: redis://redis:6379
    CARDTABLE_ARCHIVE_URL: postgresql://cardtable@postgres:5432/cardtable
    CARDTABLE_RETENTION: ${CARDTABLE_RETENTION:-7d}
    CARDTABLE_API_KEYS: ${CARDTABLE_API_KEYS:?set it to tenant:key}
    CARDTABLE_TOKEN_SECRET: ${CARDTABLE_TOKEN_SECRET:?set it to 32 or more random characters}
    CARDTABLE_ALLOWED_ORIGINS: ${CARDTABLE_ALLOWED_ORIGINS:-}
    CARDTABLE_METRICS_PORT: "9090"
    # Docker picks HAProxy's address from these ranges. Only HAProxy and the stores reach a replica.
    CARDTABLE_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  networks: [front, store]
  depends_on:
    redis:
      condition: service_healthy
    postgres:
      condition: service_started # Play does not wait for the archive.
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 15s

services:
  haproxy:
    image: haproxy:2.6-alpine
    ports: ["${LISTEN:-127.0.0.1:8080}:8080"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    environment:
      NAMESERVER: 127.0.0.11:53 # Docker's own.
      ROUTING: ${ROUTING:-on} # Keeps each table's calls on one replica.
      REPLICA_1_HTTP: replica1:8080
      REPLICA_1_GRPC: replica1:50051
      REPLICA_2_HTTP: replica2:8080
      REPLICA_2_GRPC: replica2:50051
      REPLICA_3_HTTP: replica3:8080
      REPLICA_3_GRPC: replica3:50051
    networks: [front]
    depends_on: [replica1, replica2, replica3]
    restart: unless-stopped

  replica1: *replica
  replica2: *replica
  replica3: *replica

  # It has no password, so only the replicas share its network.
  redis:
    image: redis:7.2-alpine
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory, 1gb]
    volumes: ["tables:/data"]
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 60
    restart: unless-stopped

  # It has no password either. To query it: docker compose exec postgres psql -U cardtable
  postgres:
    image: postgres:15-alpine
    environment:
      POSTGRES_USER: cardtable
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes: ["archive:/var/lib/postgresql/data"]
    networks: [store]
    restart: unless-stopped

networks:
  front:
  store:
    internal: true

volumes:
  tables:
  archive:
