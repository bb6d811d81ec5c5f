# The image that deploy/rayjob.yaml runs. From the project's root:
#   docker build -f deploy/Dockerfile -t rayem:0.1.0 .
FROM python:3.11
ENV RAY_free_objects_period_milliseconds=0
WORKDIR /app
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY rayem rayem
COPY jobs jobs
RUN pip install --no-cache-dir -c constraints.txt . && rm -r rayem build
