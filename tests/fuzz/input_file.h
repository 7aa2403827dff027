/* The input as a file, since that is how the program meets archives and libraries. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The descriptor of a nameless file, at its start. The next call reuses it. */
static int input_file(const uint8_t *data, size_t size)
{
    static FILE *file;
    file = file ? file : tmpfile();
    int fd = file ? fileno(file) : -1;
    if (ftruncate(fd, (off_t)size) != 0 || pwrite(fd, data, size, 0) != (ssize_t)size || lseek(fd, 0, SEEK_SET) != 0)
        abort();
    return fd;
}
