# The cluster on one Docker host. docs/operations.md explains it.
#   make .env && docker compose up --detach --build --scale classification=4
name: crosstrace

x-private: &private
  restart: unless-stopped
  security_opt: [no-new-privileges:true]

x-crosstrace: &crosstrace
  <<: *private
  image: crosstrace
  pull_policy: never
  init: true
  cap_drop: [ALL]
  read_only: true
  tmpfs: [/tmp]
  volumes: [models:/models]
  # Any other CROSSTRACE_ setting can go in this file too.
  env_file: [{path: .env, required: false}]
  environment:
    CROSSTRACE_DATABASE_URL: postgresql://crosstrace:${POSTGRES_PASSWORD:?run make .env}@postgresql/crosstrace
    CROSSTRACE_REDIS_URL: redis://:${REDIS_PASSWORD:?run make .env}@redis/0
    CROSSTRACE_OPENSEARCH_URL: http://opensearch:9200

x-worker: &worker
  <<: *crosstrace
  stop_grace_period: 1m
  depends_on:
    migrate: {condition: service_completed_successfully}
    models: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  gateway:
    <<: *crosstrace
    # On loopback, for a proxy that adds TLS.
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      migrate: {condition: service_completed_successfully}

  extraction:
    <<: *worker
    command: [worker, extraction]
  language-id:
    <<: *worker
    command: [worker, language_id]
  translation:
    <<: *worker
    command: [worker, translation]
  indexing:
    <<: *worker
    command: [worker, indexing]
  retrieval:
    <<: *worker
    command: [worker, retrieval]
  classification:
    <<: *worker
    command: [worker, classification]
  merge:
    <<: *worker
    command: [worker, merge]

  migrate:
    <<: *crosstrace
    build: {context: ., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [migrate]
    restart: on-failure
    healthcheck: {disable: true}
    depends_on:
      postgresql: {condition: service_healthy}
      opensearch: {condition: service_healthy}
  models:
    <<: *crosstrace
    command: [prepare]
    restart: on-failure
    healthcheck: {disable: true}
    depends_on:
      migrate: {condition: service_completed_successfully}

  postgresql:
    <<: *private
    image: postgres:18
    # An error would otherwise be logged with its statement's values, which may be a text.
    command: [postgres, --log_error_verbosity=terse, --log_min_error_statement=panic, --max_connections=300]
    environment:
      POSTGRES_USER: crosstrace
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make .env}
    volumes: [postgresql:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=crosstrace]
      interval: 5s
      retries: 30
  redis:
    <<: *private
    image: redis:8
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?run make .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make .env}
    volumes: [redis:/data]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 5s
      retries: 30
  opensearch:
    <<: *private
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
      # It holds only hashed terms and ids, and only this project's network can reach it.
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
    ulimits:
      nofile: 65536
    volumes: [opensearch:/usr/share/opensearch/data]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=3s"]
      interval: 10s
      retries: 30

  prometheus:
    <<: *private
    image: prom/prometheus:v3.5.0
    volumes: [./deploy/prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:9090/-/ready"]
      interval: 15s
  grafana:
    <<: *private
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make .env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./deploy/grafana/datasources.yml:/etc/grafana/provisioning/datasources/crosstrace.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/crosstrace.yml:ro
      - ./deploy/grafana/crosstrace.json:/etc/grafana/dashboards/crosstrace.json:ro
      - grafana:/var/lib/grafana
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:3000/api/health"]
      interval: 15s

volumes:
  models:
  postgresql:
  redis:
  opensearch:
  prometheus:
  grafana:
