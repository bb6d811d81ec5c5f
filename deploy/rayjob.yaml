# A job on KubeRay 1.5.1 or later: kubectl apply -f deploy/rayjob.yaml
# Set the bucket and the image. The service account `rayem` must have access to the bucket.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: rayem
spec:
  entrypoint: >-
    rayem run /app/jobs/news-train.yaml --address auto --workers 1:512
    --set input=s3://BUCKET/news --set out=s3://BUCKET/rayem
  backoffLimit: 3  # another try continues where the last one stopped
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions: {mode: token}  # Ray wants a token, and KubeRay gives one to every pod
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          serviceAccountName: rayem
          containers:
            - name: head
              image: &image rayem:0.1.0
              resources:
                requests: {cpu: "4", memory: 16Gi}
                limits: {cpu: "4", memory: 16Gi}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 64
        rayStartParams: {}
        template:
          spec:
            serviceAccountName: rayem
            containers:
              - name: worker
                image: *image
                resources:
                  # A worker may need 2 GiB, and Ray kills workers when 95% of the memory is used.
                  requests: {cpu: "8", memory: 32Gi}
                  limits: {cpu: "8", memory: 32Gi}
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 4
        rayStartParams: {num-cpus: "0"}
        template:
          spec:
            serviceAccountName: rayem
            containers:
              - name: worker
                image: *image
                resources:
                  limits: {cpu: "3", memory: 12Gi, nvidia.com/gpu: "1"}
