# This build, installed or packaged and then unpacked elsewhere, runs the demo.
set(check ${PROJECT_SOURCE_DIR}/scripts/check-install)
add_test(NAME install.prefix COMMAND ${check} ${PROJECT_BINARY_DIR})
foreach(generator DEB TGZ)
  add_test(NAME install.${generator} COMMAND sh -ec [[
    test "$1" = TGZ || command -v dpkg-shlibdeps || exit 77
    rm -rf "$1"
    "$2" --config "$3" -G "$1" -B "$PWD/$1"
    "$4" "$1"/gpualign*]]
    sh ${generator} ${CMAKE_CPACK_COMMAND} ${PROJECT_BINARY_DIR}/CPackConfig.cmake ${check})
endforeach()
# Each writes the build folder's install manifest.
set_tests_properties(install.prefix install.DEB install.TGZ PROPERTIES
  RESOURCE_LOCK install SKIP_RETURN_CODE 77)
set_tests_properties(install.DEB install.TGZ PROPERTIES LABELS slow)

# The README's first command in a clone of HEAD. One architecture keeps the build short.
add_test(NAME install.clone COMMAND sh -ec [[
  test -e "$1/.git" || exit 77
  CUDAARCHS=${CUDAARCHS:-90} "$2" clone]]
  sh ${PROJECT_SOURCE_DIR} ${check})
set_tests_properties(install.clone PROPERTIES
  LABELS slow SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 3600)
