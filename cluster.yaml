# A Ray cluster on AWS for rayem. From the project's root: ray up cluster.yaml
# docs/cloud.md lists what the account needs first.
cluster_name: rayem
max_workers: 68  # each type's own limit below must fit the account's quota
upscaling_speed: 8
idle_timeout_minutes: 2
auth_mode: token

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false
  # Make this group first, as docs/cloud.md shows, and Ray leaves its rules alone. Otherwise Ray
  # makes it with SSH open to every address. A rule here could only add to that one.
  security_group:
    GroupName: rayem

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  # On demand. It offers no CPU, so it runs the driver and the trainer and no worker.
  head:
    resources: {CPU: 0}
    node_config:
      InstanceType: m7i.2xlarge
      ImageId: &ubuntu resolve:ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      IamInstanceProfile: {Name: rayem-head}
      MetadataOptions: &metadata {HttpTokens: required}
      BlockDeviceMappings: &disk
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 120, VolumeType: gp3, Encrypted: true}}
  cpu:
    min_workers: 0
    max_workers: 64
    resources: {CPU: 16}
    node_config:
      # 4 GiB a core. A worker may need 2, and Ray kills workers when 95% of the memory is used.
      InstanceType: m7a.4xlarge
      ImageId: *ubuntu
      InstanceMarketOptions: &spot {MarketType: spot}
      IamInstanceProfile: &worker {Name: rayem-worker}
      MetadataOptions: *metadata
      BlockDeviceMappings: *disk
  # Offering no CPU keeps these from being started for CPU workers.
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 0, GPU: 1}
    node_config:
      InstanceType: g6.xlarge
      ImageId: resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      InstanceMarketOptions: *spot
      IamInstanceProfile: *worker
      MetadataOptions: *metadata
      BlockDeviceMappings: *disk

file_mounts:
  ~/rayem: .
rsync_exclude: ["**/.git", "**/.git/**"]
rsync_filter: [.gitignore]

setup_commands:
  - sudo apt-get -o DPkg::Lock::Timeout=300 update
  # Triton compiles the GPU decoder with gcc, when it first runs.
  - sudo apt-get -o DPkg::Lock::Timeout=300 install -y python3-venv python3-dev gcc
  - python3 -m venv ~/venv
  # Every node gets transformers, since the head and CPU workers load the same models as the GPUs.
  - cd ~/rayem && ~/venv/bin/pip install -c constraints.txt '.[spacy]'
  - ~/venv/bin/python -m spacy download en_core_web_sm
  # spaCy uses a GPU only through CuPy.
  - if command -v nvidia-smi; then ~/venv/bin/pip install -c ~/rayem/constraints.txt cupy-cuda13x; fi
  # Freeing objects at once keeps old gradients out of the workers' memory.
  - grep -q venv/bin ~/.bashrc || echo 'export PATH=~/venv/bin:$PATH RAY_free_objects_period_milliseconds=0' >> ~/.bashrc
head_setup_commands: []

# The dashboard stays on the head's loopback: reach it with `ray dashboard cluster.yaml`.
head_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --head --port=6379 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
