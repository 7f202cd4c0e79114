# A simulated fleet under attack, through Kafka, to Prometheus, Alertmanager and Grafana:
#   export FIXWATCH_TOKEN=$(openssl rand -hex 16)
#   docker compose -f deploy/compose/compose.yaml up --build
# Ports are published on loopback only. The token is also the password of Grafana's admin.
name: fixwatch

x-fixwatch: &fixwatch
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  environment:
    FIXWATCH_KAFKA_BROKERS: kafka:9092
    FIXWATCH_TOKEN_FILE: /run/secrets/token
  secrets: [token]
  volumes:
    - ./topology.yaml:/etc/fixwatch/topology.yaml:ro
  depends_on:
    topics:
      condition: service_completed_successfully

services:
  kafka:
    image: apache/kafka:4.0.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 15s
      timeout: 15s
      start_period: 60s

  topics:
    <<: *fixwatch
    restart: "no"
    command: [topics, --replicas, "1"]
    depends_on:
      kafka:
        condition: service_healthy

  fixwatch:
    <<: *fixwatch
    command: [run, --topology, /etc/fixwatch/topology.yaml, --host, 0.0.0.0, --port, "9477"]
    ports: ["127.0.0.1:9477:9477"]

  fleet:
    <<: *fixwatch
    entrypoint: [sh, -c]
    command: ["fixwatch simulate | fixwatch ingest -"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    secrets: [token]
    volumes:
      - ../prometheus:/etc/prometheus:ro
    ports: ["127.0.0.1:9090:9090"]

  alertmanager:
    image: prom/alertmanager:v0.28.1
    restart: unless-stopped
    volumes:
      - ../alertmanager:/etc/alertmanager:ro
    ports: ["127.0.0.1:9093:9093"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/token
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/fixwatch/dashboard.json
    secrets: [token]
    volumes:
      - ../grafana/datasource.yml:/etc/grafana/provisioning/datasources/fixwatch.yml:ro
      - ../grafana/provider.yml:/etc/grafana/provisioning/dashboards/fixwatch.yml:ro
      - ../grafana/dashboard.json:/etc/fixwatch/dashboard.json:ro
    ports: ["127.0.0.1:3000:3000"]

secrets:
  token:
    environment: FIXWATCH_TOKEN

volumes:
  kafka:
