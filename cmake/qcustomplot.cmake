# Provides QCustomPlotQt6::QCustomPlotQt6. Where the system lacks it, as conda-forge does, Debian's copy of its source is
# fetched and built. With no network, unpack that yourself and name it in FETCHCONTENT_SOURCE_DIR_QCUSTOMPLOT.

option(TDSCOPE_FETCH_QCUSTOMPLOT "Build QCustomPlot from source even if the system has it" OFF)
if(NOT TDSCOPE_FETCH_QCUSTOMPLOT)
  find_package(QCustomPlotQt6 QUIET)
endif()
if(TARGET QCustomPlotQt6::QCustomPlotQt6)
  return()
endif()

include(FetchContent)
FetchContent_Declare(qcustomplot
  URL http://deb.debian.org/debian/pool/main/q/qcustomplot/qcustomplot_2.1.1+dfsg1.orig.tar.xz
  URL_HASH SHA256=7d8ec48b42900cb4a1ceb33cf77d7ff714b65e1342f89338c1a5aa7ac91759aa)
FetchContent_MakeAvailable(qcustomplot)

add_library(qcustomplot STATIC ${qcustomplot_SOURCE_DIR}/qcustomplot.cpp ${qcustomplot_SOURCE_DIR}/qcustomplot.h)
add_library(QCustomPlotQt6::QCustomPlotQt6 ALIAS qcustomplot)
set_target_properties(qcustomplot PROPERTIES AUTOMOC ON COMPILE_OPTIONS -w)
target_include_directories(qcustomplot SYSTEM PUBLIC ${qcustomplot_SOURCE_DIR})
target_link_libraries(qcustomplot PUBLIC Qt6::Widgets Qt6::PrintSupport)
