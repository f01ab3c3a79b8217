# One of the libraries that conda-forge lacks, with no more than gpualign uses of it.
# ../make-package sets the variables.
context:
  name: ${{ env.get("LIBRARY_NAME") }}

package:
  name: ${{ name }}
  version: ${{ env.get("LIBRARY_VERSION") }}

source:
  - path: ${{ env.get("LIBRARY_SOURCES") }}
    use_gitignore: false
  - path: ../../libraries.sh

build:
  number: 0
  string: for_gpualign_0
  script:
    - source libraries.sh
    - sources=$SRC_DIR toolchain=$PREFIX jobs=$CPU_COUNT
    - mkdir -p "$PREFIX/include" "$PREFIX/lib"
    - build_${{ name }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - if: name == "libdivsufsort"
      then: [cmake 3.*, ninja]
    - if: name == "htslib"
      then: make
  host:
    - if: name == "htslib"
      then: [bzip2, libdeflate, liblzma-devel, zlib]
  run_exports:
    # libdivsufsort is static.
    - if: name != "libdivsufsort"
      then: ${{ pin_subpackage(name, exact=True) }}

about:
  license_file:
    - if: name == "htslib"
      then: [htslib/LICENSE, htscodecs/LICENSE.md]
    - if: name == "libdivsufsort"
      then: libdivsufsort/COPYING
    - if: name == "libcsv"
      then: libcsv/COPYING.LESSER
