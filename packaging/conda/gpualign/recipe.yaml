context:
  version: "2.0.0"

package:
  name: gpualign
  version: ${{ version }}

source:
  # Bioconda wants a release archive's url and sha256 here.
  path: ../../..

build:
  number: 0
  skip: not (linux and x86_64)
  script:
    file: build.sh
    env:
      GPUALIGN_CUDAARCHS: ${{ env.get("CUDAARCHS", default="") }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ compiler("cuda") }}
    - ${{ stdlib("c") }}
    - cmake >=3.22
    - help2man
    - ninja
  host:
    - bzip2
    - fmt 10.*
    - htslib >=1.16
    - isa-l
    - libcsv
    - libdivsufsort
    - liblzma-devel
    - nlohmann_json
    - zlib
    - zstd
  run_exports:
    - ${{ pin_subpackage("gpualign", upper_bound="x") }}
  ignore_run_exports:
    by_name:
      # CUDA's runtime is linked statically, and the programs work without a driver.
      - cuda-version

tests:
  - package_contents:
      bin:
        - gpualign
        - gpualign2
      files:
        - share/bash-completion/completions/gpualign
        - share/man/man1/gpualign2.1
  - script:
      - gpualign --version | grep -F ${{ version }}
      - $PREFIX/lib/gpualign/compat/bowtie --version | grep -F gpualign
      - $PREFIX/lib/gpualign/compat2/bowtie2 --version | grep -F gpualign
      - $PREFIX/share/gpualign/data/run-demo.sh demo

about:
  summary: GPU short-read aligner with the indexes, command lines and output of Bowtie and Bowtie 2
  license: MIT
  license_family: MIT
  license_file: LICENSE
