gpualign_part(util SOURCES byte_buffer.cpp cgroup.cpp error.cpp system.cpp text.cpp
              LINK fmt::fmt)
