# Each program's folder holds its main.cpp, and what only it uses.
function(gpualign_program name)
  add_executable(${name} ${name}/main.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

gpualign_part(build_command SOURCES gpualign-build/command.cpp
              LINK gpualign_builder nlohmann_json::nlohmann_json)
gpualign_part(compare
  SOURCES gpualign-compare/command.cpp gpualign-compare/comparison.cpp
          gpualign-compare/record_table.cpp gpualign-compare/sam_lines.cpp
  LINK gpualign_base deps::hts)
gpualign_part(inspect
  SOURCES gpualign-inspect/command.cpp gpualign-inspect/index_text.cpp gpualign-inspect/listings.cpp
  LINK gpualign_index gpualign_io)
gpualign_part(simulate
  SOURCES gpualign-simulate/block_writer.cpp gpualign-simulate/genome.cpp
          gpualign-simulate/gzip_member.cpp gpualign-simulate/reads.cpp
          gpualign-simulate/template_text.cpp
  LINK gpualign_fasta gpualign_io ZLIB::ZLIB)

gpualign_program(gpualign gpualign_bowtie1)
gpualign_program(gpualign-build gpualign_build_command)
gpualign_program(gpualign-compare gpualign_compare)
gpualign_program(gpualign-inspect gpualign_inspect)
gpualign_program(gpualign-kernel-bench gpualign_bowtie1)
gpualign_program(gpualign-samples gpualign_sheet)
gpualign_program(gpualign-simulate gpualign_simulate)
gpualign_program(gpualign2 gpualign_bowtie2)
gpualign_program(gpualign2-build gpualign_build_command)
gpualign_program(gpualign2-inspect gpualign_inspect)
gpualign_unoptimised(gpualign-build/command.cpp gpualign-kernel-bench/main.cpp)

# With this folder first on PATH, pipelines get gpualign when they call Bowtie.
set(compat ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compat)
file(MAKE_DIRECTORY ${compat})
foreach(suffix "" -build -inspect)
  file(CREATE_LINK ../gpualign${suffix} ${compat}/bowtie${suffix} SYMBOLIC)
endforeach()

# Bowtie 2's names have a folder of their own, so that each tool can be replaced without the other.
file(MAKE_DIRECTORY ${compat}2)
foreach(suffix "" -build -inspect)
  file(CREATE_LINK ../gpualign2${suffix} ${compat}2/bowtie2${suffix} SYMBOLIC)
endforeach()
foreach(width s l)
  file(CREATE_LINK ../gpualign2 ${compat}2/bowtie2-align-${width} SYMBOLIC)
  foreach(tool build inspect)
    file(CREATE_LINK ../gpualign2-${tool} ${compat}2/bowtie2-${tool}-${width} SYMBOLIC)
  endforeach()
endforeach()
