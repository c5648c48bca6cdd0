cmake_minimum_required(VERSION 3.16)
project(mixed C CXX Fortran)

find_package(MPI REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
if(USE_PACKAGE)
  find_package(inst 1.0 REQUIRED)
  link_libraries(inst::inst)
endif()

add_library(kernel SHARED kernel.c)
target_link_libraries(kernel PRIVATE OpenMP::OpenMP_C)

add_executable(in_c in_c.c)
target_link_libraries(in_c kernel MPI::MPI_C)
add_executable(in_cxx in_cxx.cpp)
target_link_libraries(in_cxx kernel MPI::MPI_CXX)
add_executable(in_fortran in_fortran.f90)
target_link_libraries(in_fortran kernel MPI::MPI_Fortran)
