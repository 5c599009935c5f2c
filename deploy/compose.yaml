# Excerpta, Postgres and Caddy on one host. Put EXCERPTA_DOMAIN and POSTGRES_PASSWORD in deploy/.env.

name: excerpta

services:
  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      EXCERPTA_DOMAIN: ${EXCERPTA_DOMAIN:?set it to the site's host name}
      EXCERPTA_NODES: excerpta:8080
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks:
      front:
        ipv4_address: 172.29.0.2

  excerpta:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    environment:
      DATABASE_URL: postgres://excerpta@postgres/excerpta
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a random password}
      EXCERPTA_PUBLIC_URL: https://${EXCERPTA_DOMAIN}
      EXCERPTA_TRUSTED_PROXIES: 172.29.0.2
    volumes:
      - secret:/var/lib/excerpta
    networks: [front, back]
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=256MB, -c, max_wal_size=4GB]
    environment:
      POSTGRES_USER: excerpta
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes:
      - database:/var/lib/postgresql/data
    networks: [back]
    healthcheck:
      # Over TCP, because the server that only sets the database up listens on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, excerpta]
      interval: 2s
      retries: 30

networks:
  front:
    ipam:
      config:
        # Caddy's address is outside the range that is handed out.
        - subnet: 172.29.0.0/24
          ip_range: 172.29.0.128/25
  back:
    internal: true

volumes:
  certificates:
  database:
  secret:
