# shellcheck shell=bash
# Builds the libraries that conda-forge lacks, for the tarball and for the conda package.
# The caller sets $sources, a work folder; $toolchain, the conda prefix to install into; $jobs and $CC.
# shellcheck disable=SC2154

# The upstream archives of this system's source packages, by way of a private apt state.
fetch_sources() {
  local apt=$sources/apt list name
  rm -rf "$sources"
  mkdir -p "$apt/lists/partial" "$apt/parts"
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [[ -f $list ]] || continue
    sed -E 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$list" >"$apt/parts/${list##*/}"
  done
  local options=(-q -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$apt/parts"
    -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt")
  apt-get "${options[@]}" update
  for name in htslib htscodecs libdivsufsort libcsv; do
    (cd "$sources" && apt-get "${options[@]}" source --tar-only "$name")
    mkdir "$sources/$name"
    tar -xf "$sources/$name"_*.orig.tar.* -C "$sources/$name" --strip-components=1
  done
  rm -rf "$apt"
}

# Without curl: gpualign opens no URLs.
build_htslib() {
  cp -r "$sources/htscodecs" "$sources/htslib/"
  local version
  version=$(sed -n 's/^AC_INIT(htscodecs, *\([0-9.]*\).*/\1/p' "$sources/htscodecs/configure.ac")
  echo "#define HTSCODECS_VERSION_TEXT \"$version\"" >"$sources/htslib/htscodecs/htscodecs/version.h"
  printf '#define %s\n' '_XOPEN_SOURCE 600' HAVE_{LIBBZ2,LIBLZMA,LZMA_H,LIBDEFLATE,DRAND48}' 1' \
    >"$sources/htslib/config.h"
  make -C "$sources/htslib" -j"$jobs" libhts.so CC="$CC" NONCONFIGURE_OBJS= \
    CFLAGS="-O2 -fvisibility=hidden -I$toolchain/include" LDFLAGS="-L$toolchain/lib" \
    LIBS="-ldeflate -llzma -lbz2 -lz -lm"
  cp -P "$sources"/htslib/libhts.so* "$toolchain/lib/"
  cp -r "$sources/htslib/htslib" "$toolchain/include/"
}

build_libdivsufsort() {
  cmake -S "$sources/libdivsufsort" -B "$sources/libdivsufsort/build" -G Ninja -Wno-deprecated \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$toolchain" -DBUILD_SHARED_LIBS=OFF \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_DIVSUFSORT64=ON -DBUILD_EXAMPLES=OFF
  cmake --build "$sources/libdivsufsort/build" -j"$jobs" --target install
}

# Shared, so that users can replace it, as its licence (LGPL) asks.
build_libcsv() {
  "$CC" -O2 -fPIC -shared -Wl,-soname,libcsv.so.3 -o "$toolchain/lib/libcsv.so.3" \
    "$sources/libcsv/libcsv.c"
  ln -sf libcsv.so.3 "$toolchain/lib/libcsv.so"
  cp "$sources/libcsv/csv.h" "$toolchain/include/"
}
