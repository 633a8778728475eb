# Cross-compiles for 64-bit Arm with Debian's g++-aarch64-linux-gnu, and runs tests under qemu.

if(CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL aarch64)
  return() # An Arm host builds natively.
endif()

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

include(${CMAKE_CURRENT_LIST_DIR}/qemu.cmake)
set(CMAKE_CROSSCOMPILING_EMULATOR ${ASSAY_QEMU})

# The compiler brings its own C and C++ libraries. The rest come from this folder, which the script
# fills unless it is complete.
get_filename_component(assay_root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
set(assay_sysroot ${assay_root}/build/arm64-sysroot)
execute_process(COMMAND ${assay_root}/scripts/arm64-sysroot COMMAND_ERROR_IS_FATAL ANY)

set(CMAKE_FIND_ROOT_PATH ${assay_sysroot})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${assay_sysroot})
set(ENV{PKG_CONFIG_LIBDIR} ${assay_sysroot}/usr/lib/aarch64-linux-gnu/pkgconfig)
