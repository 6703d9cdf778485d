# A Ray cluster on AWS: a CPU head, and spot workers that scale from zero. See docs/clusters.md.
# Before `ray up cluster.yaml`, which is run from this folder, replace each value that is marked CHANGE.
cluster_name: subaspect
max_workers: 40
upscaling_speed: 2.0
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    # It holds no worker, so that a busy stage cannot starve the scheduler.
    resources: {CPU: 0}
    node_config:
      InstanceType: m6i.xlarge
      # CHANGE to an Ubuntu 24.04 image with NVIDIA's driver, such as the Deep Learning Base GPU AMI of your region.
      ImageId: &image ami-00000000000000000
      # CHANGE to a group that allows all traffic between its members, and SSH from your address alone. A group that
      # Ray makes would open SSH to everyone.
      SecurityGroupIds: &group [sg-00000000000000000]
      # CHANGE: it needs the bucket, the right to start and stop the workers, and iam:PassRole for their role.
      IamInstanceProfile: {Name: subaspect-head}
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 150, VolumeType: gp3}
  cpu:
    min_workers: 0
    max_workers: 32
    resources: {CPU: 16}
    node_config:
      InstanceType: m6i.4xlarge
      ImageId: *image
      SecurityGroupIds: *group
      # CHANGE: it needs the bucket.
      IamInstanceProfile: &worker {Name: subaspect-worker}
      InstanceMarketOptions: &spot {MarketType: spot}
      BlockDeviceMappings: *disk
  gpu:
    min_workers: 0
    max_workers: 8
    resources: {CPU: 4, GPU: 1}
    node_config:
      InstanceType: g5.xlarge
      ImageId: *image
      SecurityGroupIds: *group
      IamInstanceProfile: *worker
      InstanceMarketOptions: *spot
      BlockDeviceMappings: *disk

file_mounts:
  ~/subaspect: .
rsync_exclude: ["**/.git", "**/.git/**"]
rsync_filter: [.gitignore]

# The constraints pin Ray, and a torch whose Linux wheel is built for CUDA.
setup_commands:
  - test -x ~/venv/bin/pip || (sudo apt-get update && sudo apt-get install -y python3-venv && python3 -m venv ~/venv)
  - ~/venv/bin/pip install --constraint ~/subaspect/scripts/constraints.txt ~/subaspect
  - grep -q venv/bin/activate ~/.bashrc || echo '. ~/venv/bin/activate' >>~/.bashrc
head_setup_commands: []
worker_setup_commands: []

# The dashboard listens on the head alone. `ray dashboard cluster.yaml` reaches it through SSH.
head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
