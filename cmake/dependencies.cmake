if(ASSAY_STATIC)
  set(Protobuf_USE_STATIC_LIBS ON)
  add_link_options(-static)
endif()

find_package(Protobuf REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

if(ASSAY_BUILD_TESTS)
  find_package(GTest REQUIRED)
endif()
