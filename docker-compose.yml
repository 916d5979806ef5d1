# A whole farm: `docker compose up`, or on an NVIDIA host `docker compose --profile gpu up`.
# docs/deploy.md says more.
name: gpufarm

x-service: &service
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 5
  start_period: 60s

x-agent: &agent
  <<: *service
  build: .
  read_only: true
  environment:
    TMPDIR: /var/lib/gpufarm
  depends_on:
    coordinator: {condition: service_healthy}
  healthcheck:
    <<: *health
    test: ss -Htn state established dport = :7421 | grep -q .

services:
  database:
    <<: *service
    build: {context: ., target: database}
    read_only: true
    shm_size: 256mb
    stop_grace_period: 60s
    environment:
      GPUFARM_DATABASE_URL: &database-url postgresql://gpufarm@database/postgres
      PGPASSFILE: /secrets/database/pgpass
    volumes:
      - database:/var/lib/gpufarm
      - database-secrets:/secrets/database
      - grafana-secrets:/secrets/grafana
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1]

  coordinator:
    <<: *service
    build: .
    read_only: true
    # A replaced token is revoked by its file's host and path, so a new container keeps the name.
    hostname: coordinator
    command:
      - start-coordinator
      - --agents=0.0.0.0:7421
      # Plain HTTP, which is published on loopback alone.
      - --api=0.0.0.0:${API_PORT:-7420}
      - --behind-proxy
      - --api-token-file=/var/lib/gpufarm/api-token
      - --join-token-file=/secrets/join/token
    environment:
      GPUFARM_DATABASE_URL: *database-url
      PGPASSFILE: /secrets/database/pgpass
      # Imports wait there.
      TMPDIR: /var/lib/gpufarm
      # For `docker compose exec coordinator gpufarm ...`.
      GPUFARM_URL: http://127.0.0.1:${API_PORT:-7420}
      GPUFARM_TOKEN_FILE: /var/lib/gpufarm/api-token
      GRAFANA_URL: http://127.0.0.1:${GRAFANA_PORT:-3000}
    ports:
      - 127.0.0.1:${API_PORT:-7420}:${API_PORT:-7420}
      - ${AGENTS_ADDRESS:-127.0.0.1:7421}:7421
    volumes:
      - coordinator:/var/lib/gpufarm
      - database-secrets:/secrets/database:ro
      - join-token:/secrets/join
    depends_on:
      database: {condition: service_healthy}
    healthcheck:
      <<: *health
      # The port opens after the migrations, which may be long.
      start_period: 24h
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:${API_PORT:-7420}/healthz"]

  agent:
    <<: *agent
    command:
      - gpufarm-agent
      - --coordinator=coordinator:7421
      - --join-token-file=/secrets/join/token
      - --state-dir=/var/lib/gpufarm/agent
      - --host=${AGENT_HOST:-compose}
    volumes:
      - agent:/var/lib/gpufarm
      - join-token:/secrets/join:ro

  gpu-agent:
    <<: *agent
    profiles: [gpu]
    command:
      - gpufarm-agent
      - --coordinator=coordinator:7421
      - --join-token-file=/secrets/join/token
      - --state-dir=/var/lib/gpufarm/agent
      - --host=${AGENT_HOST:-compose}-gpu
    volumes:
      - gpu-agent:/var/lib/gpufarm
      - join-token:/secrets/join:ro
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

  grafana:
    <<: *service
    image: docker.io/grafana/grafana:12.2.1
    # The image reads only its own variables from files.
    entrypoint:
      - sh
      - -ec
      - |
        GPUFARM_GRAFANA_PASSWORD=$$(cat /secrets/grafana/reader-password)
        export GPUFARM_GRAFANA_PASSWORD
        exec /run.sh
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/grafana/admin-password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_LOG_LEVEL: warn
      GPUFARM_GRAFANA_ADDRESS: database:5432
      GPUFARM_GRAFANA_DATABASE: postgres
      GPUFARM_GRAFANA_SSLMODE: disable
      GPUFARM_GRAFANA_DASHBOARDS: /etc/grafana/gpufarm
    ports:
      - 127.0.0.1:${GRAFANA_PORT:-3000}:3000
    volumes:
      - grafana:/var/lib/grafana
      - grafana-secrets:/secrets/grafana:ro
      - ./dashboards/grafana/json:/etc/grafana/gpufarm:ro,z
      - ./dashboards/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro,z
      - ./dashboards/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro,z
    depends_on:
      coordinator: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:3000/api/health"]

volumes:
  database: # all of the farm's state
  coordinator: # the admin token
  agent:
  gpu-agent:
  grafana:
  database-secrets: # the password of the database's owner
  grafana-secrets: # the passwords of gpufarm_reader and of Grafana's admin
  join-token:
