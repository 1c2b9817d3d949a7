# docker compose -f deploy/compose.yaml up --build
# Set PUBLIC_ADDRESS to the HOST:PORT at which players reach this machine. All but the game's port is on loopback.
services:
  crumple:
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [derby, --open]
    environment:
      CRUMPLE_PUBLIC_ADDRESS: ${PUBLIC_ADDRESS:-127.0.0.1:7777}
    ports: ["7777:7777/udp", "127.0.0.1:8080:8080"]
    volumes: ["data:/data"]
    restart: unless-stopped
    stop_grace_period: 2m
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  prometheus:
    image: prom/prometheus:v2.53.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:11.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/crumple.json
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["./grafana:/etc/grafana/provisioning:ro"]
    restart: unless-stopped

volumes:
  data:
  prometheus:
