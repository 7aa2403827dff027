# Writes embedded_files.c from the files under ROOT that embedded.list names. See src/base/embedded.h.
file(READ embedded.list paths)
set(arrays "")
set(rows "")
set(index 0)
foreach(path IN LISTS paths)
  file(READ "${ROOT}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)file${index}, sizeof file${index} - 1},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE embedded_files.c
  "#include \"base/embedded.h\"\n${arrays}const struct embedded_file embedded_files[] = {\n${rows}    {0},\n};\n")
