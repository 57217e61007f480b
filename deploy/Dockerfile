# One image for the gateway and every worker. Build from the repository's root:
#   docker build --file deploy/Dockerfile --tag crosstrace .
FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE NOTICE ./
COPY shared shared
COPY services services
RUN python -m venv /opt/crosstrace \
    && /opt/crosstrace/bin/pip install --no-cache-dir --constraint requirements.lock '.[cluster,methods]'

FROM python:3.12-slim
COPY --from=build /opt/crosstrace /opt/crosstrace
# OCR in every language that Tesseract has, LibreOffice for old Word files, and fonts for PDF reports.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr-all libreoffice-writer-nogui \
        fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --no-create-home crosstrace \
    && install --directory --owner crosstrace /models
# The models are not in the image. All workers share one copy, so that they agree on every term.
ENV PATH=/opt/crosstrace/bin:$PATH \
    CROSSTRACE_CACHE=/models/crosstrace \
    HF_HOME=/models/hub \
    NUMBA_CACHE_DIR=/tmp/numba \
    CROSSTRACE_METRICS_HOST=0.0.0.0 \
    CROSSTRACE_METRICS_PORT=8000
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/metrics')"]
ENTRYPOINT ["crosstrace"]
CMD ["gateway", "--host", "0.0.0.0"]
