# What is installed, in four components that are also the Debian packages: window, cli, library and headers.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(resources ${PROJECT_SOURCE_DIR}/resources)
set(app_id org.tdscope.tdscope)

function(tdscope_install_program program component page)
  set(man ${PROJECT_BINARY_DIR}/man/${program}.1)
  set(script ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake)
  add_custom_command(OUTPUT ${man}.gz DEPENDS ${program} ${script} ${resources}/man/${page}.1.in
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DTEMPLATE=${resources}/man/${page}.1.in
            -DOUTPUT=${man} -DVERSION=${PROJECT_VERSION} -P ${script})
  add_custom_target(${program}-man ALL DEPENDS ${man}.gz)
  install(TARGETS ${program} COMPONENT ${component})
  install(FILES ${man}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
  if(NOT page MATCHES bench)
    install(FILES ${resources}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
      RENAME ${program} COMPONENT ${component})
  endif()
endfunction()

function(tdscope_install_licence component package licence)
  set(folder ${CMAKE_INSTALL_DATADIR}/doc/${package})
  install(FILES LICENSE DESTINATION ${folder} RENAME copyright COMPONENT ${component})
  install(FILES LICENSES/${licence}.txt DESTINATION ${folder}/LICENSES COMPONENT ${component})
endfunction()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tdscope)
install(TARGETS tdscope_core EXPORT tdscope
  LIBRARY COMPONENT library NAMELINK_COMPONENT headers
  FILE_SET HEADERS COMPONENT headers)
install(EXPORT tdscope NAMESPACE tdscope:: FILE tdscopeConfig.cmake DESTINATION ${config_folder} COMPONENT headers)
write_basic_package_version_file(tdscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tdscopeConfigVersion.cmake DESTINATION ${config_folder} COMPONENT headers)
install(DIRECTORY examples/sample_batch DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libtdscope-dev/examples
  COMPONENT headers)
tdscope_install_licence(library libtdscope0 Apache-2.0)
tdscope_install_licence(headers libtdscope-dev Apache-2.0)

if(TDSCOPE_BUILD_PROGRAMS)
  tdscope_install_program(tdscope-cli cli tdscope-cli)
  tdscope_install_licence(cli tdscope-cli Apache-2.0)
  install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tdscope-cli/manual COMPONENT cli)
endif()
if(TDSCOPE_BUILD_BENCHMARKS)
  tdscope_install_program(tdscope-bench cli tdscope-bench)
endif()

if(TDSCOPE_BUILD_WINDOW)
  tdscope_install_program(tdscope window tdscope)
  tdscope_install_licence(window tdscope GPL-3.0-or-later)
  if(TDSCOPE_BUILD_BENCHMARKS)
    tdscope_install_program(tdscope-bench-views window tdscope-bench)
  endif()
  install(FILES ${resources}/${app_id}.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT window)
  install(FILES ${resources}/${app_id}.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo COMPONENT window)
  install(FILES ${resources}/${app_id}.mime.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages
    RENAME ${app_id}.xml COMPONENT window)
  install(FILES ${resources}/icons/tdscope.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps
    RENAME ${app_id}.svg COMPONENT window)
endif()
