# The image that deploy/rayjob.yaml runs. From the project's root:
#   docker build -f deploy/Dockerfile -t rayem:0.1.0 .
FROM python:3.11-slim
# Triton compiles the GPU decoder with gcc when it first runs, and KubeRay's probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev wget \
    && rm -r /var/lib/apt/lists
ENV RAY_free_objects_period_milliseconds=0
WORKDIR /app
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY rayem rayem
COPY jobs jobs
# spaCy uses a GPU only through CuPy.
RUN pip install --no-cache-dir -c constraints.txt '.[spacy]' cupy-cuda13x \
    && python -m spacy download en_core_web_sm \
    && rm -r rayem build
