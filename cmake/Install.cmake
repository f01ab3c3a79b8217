# `cmake --install`, and CPack's .deb and tarball. Every installed path is relative to the prefix.

include(GNUInstallDirs)

set(GPUALIGN_BUNDLE_FROM "" CACHE PATH "Install the shared libraries used from this folder too")
set(GPUALIGN_BUNDLED_LICENCES "" CACHE PATH "A folder with the licences of what is bundled")

set(programs gpualign gpualign-build gpualign-inspect gpualign-compare gpualign-samples
             gpualign-simulate gpualign2 gpualign2-build gpualign2-inspect)
set(shared_dir ${CMAKE_INSTALL_DATADIR}/gpualign)
# Not CMAKE_INSTALL_LIBDIR, whose name differs between systems and so would in the manual.
set(private_dir lib/gpualign)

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

# Links, so that the programs still find bundled libraries from their own place.
file(RELATIVE_PATH compat_to_bin /${private_dir}/compat /${CMAKE_INSTALL_BINDIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/installed-compat)
foreach(suffix "" -build -inspect)
  file(CREATE_LINK ${compat_to_bin}/gpualign${suffix}
       ${PROJECT_BINARY_DIR}/installed-compat/bowtie${suffix} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/installed-compat/ DESTINATION ${private_dir}/compat)
set(compat2 ${PROJECT_BINARY_DIR}/installed-compat2)
file(MAKE_DIRECTORY ${compat2})
foreach(suffix "" -build -inspect)
  file(CREATE_LINK ${compat_to_bin}/gpualign2${suffix} ${compat2}/bowtie2${suffix} SYMBOLIC)
endforeach()
foreach(width s l)
  file(CREATE_LINK ${compat_to_bin}/gpualign2 ${compat2}/bowtie2-align-${width} SYMBOLIC)
endforeach()
install(DIRECTORY ${compat2}/ DESTINATION ${private_dir}/compat2)

# Each program's help is its man page.
set(man_dir ${PROJECT_BINARY_DIR}/share/man/man1)
file(MAKE_DIRECTORY ${man_dir})
function(gpualign_man_page program help_option summary)
  set(page ${man_dir}/${program}.1)
  set(additions ${PROJECT_SOURCE_DIR}/cmake/man-pages.h2m)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} ${additions} VERBATIM
    COMMAND ${HELP2MAN} --no-info --name=${summary} --help-option=${help_option}
            --version-string=${PROJECT_VERSION} --include=${additions} --output=${page}
            $<TARGET_FILE:${program}>)
  add_custom_target(${program}-man ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

gpualign_man_page(gpualign --help-all "align short reads on a GPU")
gpualign_man_page(gpualign-build --help "build an index")
gpualign_man_page(gpualign-inspect --help "print what an index holds")
gpualign_man_page(gpualign2 --help-all "align reads on a GPU, as Bowtie 2 does")
gpualign_man_page(gpualign2-build --help "build a Bowtie 2 index")
gpualign_man_page(gpualign2-inspect --help "print what a Bowtie 2 index holds")
gpualign_man_page(gpualign-compare --help "check that two files hold the same alignments")
gpualign_man_page(gpualign-samples --help "check a sample sheet")
gpualign_man_page(gpualign-simulate --help "simulate a genome or reads")

install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY data DESTINATION ${shared_dir} USE_SOURCE_PERMISSIONS)
install(PROGRAMS scripts/cluster/slurm-submit scripts/cluster/slurm-task
        DESTINATION ${shared_dir}/cluster)
install(FILES scripts/cluster/Snakefile DESTINATION ${shared_dir}/cluster)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME gpualign-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gpualign project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Aligns short DNA reads on an NVIDIA GPU, or on the CPU where there is none.")
include(CPack)
