gpualign_part(base
  SOURCES byte_buffer.cpp cgroup.cpp command_line.cpp error.cpp option_values.cpp
          standard_streams.cpp system.cpp text.cpp
  LINK fmt::fmt)
