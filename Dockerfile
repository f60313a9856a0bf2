FROM python:3.11-slim

# PyTorch's CPU build is a tenth of the size. The GPU profile takes PyPI's, which has CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 PORTAL_DATA_DIR=/data HF_HOME=/data/huggingface

# On a GPU, Triton compiles a launcher for each of PyTorch's kernels with the system's C compiler.
ARG PACKAGES=""
RUN if [ -n "$PACKAGES" ]; then \
        apt-get update && apt-get install -y --no-install-recommends $PACKAGES \
        && rm -rf /var/lib/apt/lists/*; \
    fi

WORKDIR /source
COPY requirements.txt .
RUN pip install --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.txt)" \
    && pip install -r requirements.txt "django-storages[s3]"
COPY . .
RUN pip install --no-deps . \
    && useradd --create-home portal \
    && install -d -o portal -m 700 /data

USER portal
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["dialogue-portal"]
CMD ["serve", "--host", "0.0.0.0"]
