# Mirrors the regression corpus and the seeds of the folder `from` in `to`.
foreach(name regressions seeds)
  file(REMOVE_RECURSE ${to}/${name})
  file(MAKE_DIRECTORY ${to}/${name})
  if(EXISTS ${from}/${name})
    file(COPY ${from}/${name} DESTINATION ${to})
  endif()
endforeach()
