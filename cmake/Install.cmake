# `cmake --install`, and CPack's .deb and tarball. Every installed path is relative to the prefix.

include(GNUInstallDirs)

set(GPUALIGN_BUNDLE_FROM "" CACHE PATH "Install the shared libraries used from this folder too")
set(GPUALIGN_BUNDLED_LICENCES "" CACHE PATH "A folder with the licences of what is bundled")

set(shared_dir ${CMAKE_INSTALL_DATADIR}/gpualign)
# Not CMAKE_INSTALL_LIBDIR, whose name differs between systems and so would in the manual.
set(private_dir lib/gpualign)

# Adds to `programs`, which are all that users get. Each one's help is its man page.
set(programs "")
set(man_dir ${PROJECT_BINARY_DIR}/share/man/man1)
file(MAKE_DIRECTORY ${man_dir})
function(gpualign_installed program help_option summary)
  set(programs ${programs} ${program} PARENT_SCOPE)
  set(page ${man_dir}/${program}.1)
  set(additions ${PROJECT_SOURCE_DIR}/cmake/man-pages.h2m)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} ${additions} VERBATIM
    COMMAND ${HELP2MAN} --no-info --name=${summary} --help-option=${help_option}
            --version-string=${PROJECT_VERSION} --include=${additions} --output=${page}
            $<TARGET_FILE:${program}>)
  add_custom_target(${program}-man ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

function(gpualign_install_link path target)
  get_filename_component(folder ${path} DIRECTORY)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/installed-links/${folder})
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/installed-links/${path} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/installed-links/${path} DESTINATION ${folder})
endfunction()

gpualign_installed(gpualign --help-all "align short reads on a GPU")
gpualign_installed(gpualign-build --help "build an index")
gpualign_installed(gpualign-inspect --help "print what an index holds")
gpualign_installed(gpualign2 --help-all "align reads on a GPU, as Bowtie 2 does")
gpualign_installed(gpualign2-build --help "build a Bowtie 2 index")
gpualign_installed(gpualign2-inspect --help "print what a Bowtie 2 index holds")
gpualign_installed(gpualign-compare --help "check that two files hold the same alignments")
gpualign_installed(gpualign-samples --help "check a sample sheet")
gpualign_installed(gpualign-simulate --help "simulate a genome or reads")

if(GPUALIGN_BUNDLE_FROM)
  install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries)
  install(RUNTIME_DEPENDENCY_SET libraries
          DIRECTORIES ${GPUALIGN_BUNDLE_FROM}
          PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so"
          LIBRARY DESTINATION ${private_dir})
  # The toolchain's linker adds its own folder to every search path, so set them afterwards.
  install(CODE "
    set(prefix \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")
    foreach(program ${programs})
      file(RPATH_SET FILE \"\${prefix}/${CMAKE_INSTALL_BINDIR}/\${program}\"
           NEW_RPATH \"\$ORIGIN/../${private_dir}\")
    endforeach()
    file(GLOB libraries \"\${prefix}/${private_dir}/*.so*\")
    foreach(library IN LISTS libraries)
      file(RPATH_SET FILE \"\${library}\" NEW_RPATH \"\$ORIGIN\")
    endforeach()")
  install(DIRECTORY ${GPUALIGN_BUNDLED_LICENCES}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party)
else()
  install(TARGETS ${programs})
endif()

# The build's links, aimed at the installed programs: a copy would not find bundled libraries.
file(RELATIVE_PATH compat_to_bin /${private_dir}/compat /${CMAKE_INSTALL_BINDIR})
file(GLOB links RELATIVE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compat*/*)
foreach(link IN LISTS links)
  file(READ_SYMLINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${link} target)
  string(REGEX REPLACE "^\\.\\./([^/]+)$" "${compat_to_bin}/\\1" target ${target})
  gpualign_install_link(${private_dir}/${link} ${target})
endforeach()

# The bash-completion package loads a command's file by the command's name.
set(completions ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
set(completion ${PROJECT_SOURCE_DIR}/packaging/completion/gpualign.bash)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${completion})
file(READ ${completion} functions)
list(JOIN programs " " names)
file(WRITE ${PROJECT_BINARY_DIR}/share/bash-completion/completions/gpualign
     "${functions}\ncomplete -F _gpualign ${names}\n")
install(FILES ${PROJECT_BINARY_DIR}/share/bash-completion/completions/gpualign
        DESTINATION ${completions})
foreach(program IN LISTS programs)
  if(NOT program STREQUAL gpualign)
    gpualign_install_link(${completions}/${program} gpualign)
  endif()
endforeach()

file(GLOB pages CONFIGURE_DEPENDS *.md)
install(FILES ${pages} CITATION.cff LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY data scripts/cluster DESTINATION ${shared_dir} USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE PATTERN .snakemake EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME gpualign-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gpualign project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS bash-completion)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU short-read aligner that replaces Bowtie and Bowtie 2")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Aligns short DNA reads on an NVIDIA GPU, or on the CPU where there is none.")
include(CPack)
