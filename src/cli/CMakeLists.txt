gpualign_part(cli_common SOURCES command_line.cpp option_values.cpp
              LINK gpualign_files)

gpualign_part(cli SOURCES align_arguments.cpp align_command.cpp LINK gpualign_cli_common)

# With this folder first on PATH, pipelines get gpualign when they call Bowtie.
set(compat ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compat)
file(MAKE_DIRECTORY ${compat})
foreach(suffix "" -build -inspect)
  file(CREATE_LINK ../gpualign${suffix} ${compat}/bowtie${suffix} SYMBOLIC)
endforeach()
