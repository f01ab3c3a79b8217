name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      # The tests compare with this release's Bowtie, samtools and featureCounts.
      image: debian:12
      # Tests wait for killed processes to be gone, so something must reap orphans.
      options: --init
    steps:
      - name: Install git and nvcc
        working-directory: /tmp
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          curl -fsSLO https://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/cuda-keyring_1.1-1_all.deb
          dpkg -i cuda-keyring_1.1-1_all.deb
          apt-get update
          apt-get install -y --no-install-recommends cuda-nvcc-13-0
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # clang-tidy checks what differs from the parent
          persist-credentials: false
      - run: .ci/run
