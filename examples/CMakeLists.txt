# Each example is a project of its own. Built here too, it gets this project's warnings and lint.
find_package(dlpack REQUIRED)

add_executable(sample_batch sample_batch/main.cpp)
target_link_libraries(sample_batch PRIVATE tdscope::core dlpack::dlpack)
