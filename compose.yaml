# docker compose up --build                  on CPUs
# docker compose --profile gpu up --build    runs and trainings go to workers on a GPU
x-portal: &portal
  build: .
  restart: unless-stopped
  init: true
  # PyTorch's processes talk through shared memory, of which Docker gives only 64 MB.
  shm_size: 2gb
  environment:
    DATABASE_URL: postgresql://portal:${POSTGRES_PASSWORD:?set it in .env, to letters and digits}@database/portal
    REDIS_URL: redis://broker:6379/0
    # The port is published on loopback alone, so only the host's own proxy can reach it.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
    # These are passed on from the shell or from .env, where they are set.
    PORTAL_URL:
    PORTAL_SECRET_KEY:
    PORTAL_METRICS_TOKEN:
    PORTAL_RATE_LIMIT:
    PORTAL_STORAGE:
    PORTAL_STORAGE_DIR:
    PORTAL_MODELS_DIR:
    PORTAL_BACKBONES_DIR:
    PORTAL_RUNTIME:
    PORTAL_CORPUS_MIRROR:
    PORTAL_MODEL_KEY:
    OMP_NUM_THREADS:
    HF_TOKEN:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
  volumes: [data:/data]
  depends_on:
    database: { condition: service_healthy }
    broker: { condition: service_started }

x-on-a-gpu: &on-a-gpu
  <<: *portal
  profiles: [gpu]
  build:
    context: .
    args: { TORCH_INDEX: "https://pypi.org/simple", PACKAGES: "gcc libc6-dev" }
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

services:
  web:
    <<: *portal
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s
  chat: { <<: *portal, command: [worker, chat] }
  batch: { <<: *portal, command: [worker, batch] }
  train: { <<: *portal, command: [worker, train] }
  batch-gpu: { <<: *on-a-gpu, command: [worker, batch] }
  train-gpu: { <<: *on-a-gpu, command: [worker, train] }
  database:
    image: postgres:17
    shm_size: 256mb
    restart: unless-stopped
    environment:
      POSTGRES_USER: portal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, to letters and digits}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, portal]
      interval: 3s
      retries: 20
  broker:
    image: redis:7
    restart: unless-stopped
    # The database is the record of every job, so the broker need keep nothing.
    command: [redis-server, --save, ""]

volumes:
  data:
  database:
